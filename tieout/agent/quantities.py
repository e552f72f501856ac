"""Finds quantities that an analyst wrote itself, in digits, in words or by altering a cited figure."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

from tieout.agent.names import NAME, NAMES
from tieout.agent.periods import without_periods
from tieout.agent.vocabulary import CARDINAL, COUNTED, NOT_A_COUNT, ORDINAL, SCALE, either
from tieout.core import units
from tieout.core.debate import REFERENCE
from tieout.core.figure import Figure

# Number words that count nothing.
IDIOMS = re.compile(
    r"\b"
    + either(
        r"""third_part(?:y|ies) double_edged doubl(?:e|es|ed|ing)_down double_count\w* double_check\w*
        double_dip zero_sum two_(?:sided|way|edged) half_(?:hearted|baked) half_the_(?:story|picture)
        (?:the|'s|its)_(?:third|fourth|fifth)_(?:claim|point|argument|rebuttal)
        triple_net (?:the|these|those)_two(?=[,.;]|_(?:are|is|do|have|should|disagree|differ|diverge|agree))
        (?:the|these|those)_two_(?:figures|sources|sides|cases|measures|numbers|values|multiples|views)"""
    )
    + r"\b",
    re.IGNORECASE,
)

NUMBER_WORD = rf"(?:one)?(?:{CARDINAL}|{SCALE})(?:{CARDINAL}|{SCALE}|one|and(?=\w))*(?:s|ths?|ish|x|percent)?"
MULTIPLIER = either(
    rf"""(?:doubl|tripl|trebl|(?:quadr|quint|sext|sept|oct|dec)upl)(?:e|es|ed|ing) halv(?:e|es|ed|ing) half
    twice thrice (?:{CARDINAL}|{SCALE}|many|multi|several)+_?fold \w*bagger orders?_of_magnitude"""
)
BALLPARK = either(
    """teens (?:twen|thir|for|fif|six|seven|eigh|nine)ties tens scores_of digits? nil nought naught
    (?:dec|quart|quint|percent)iles? (?:a|one)_(?:quarter)_(?:of|more|less|higher|lower)
    (?:by|about|nearly|almost|roughly|fell|rose|up|down)_(?:a|one)_quarter(?!_(?:ago|earlier|later))"""
)
UNIT = either(
    """per_?cent pct basis_points? bps? percentage_points? pp(?:ts?)?(?!&) cents? bn mn mln bln trn tn bil
    (?:a|one)_(?:penny|nickel|dime|buck) (?:by|rose|fell|gained|lost|up|down)_a_(?:point|turn|dollar)
    a_(?:full|whole|couple(?:_of)?)_(?:points?|turns?) a_dollar_(?:a|per)_share"""
)
RANK = either(
    """(?:first|second)_(?:straight|consecutive|successive) second_(?:largest|biggest|best|highest|lowest)
    number_one rank(?:s|ed)_(?:first|second)"""
)
# "One" is mostly a pronoun. It is a quantity only beside a unit, or as a level.
LEVEL = either("above below under over near than of at to around about exceeds?")
ONE = (
    rf"one[ -]{either('dollar euro point turn times x to in out_of for_one and_a per')}\b"
    rf"|{LEVEL} one(?=[,.;)]|$| and\b| but\b)"
)
QUANTITY = re.compile(
    rf"[\d%$#]|\b(?:{NUMBER_WORD}|{ORDINAL}s?|{MULTIPLIER}|{BALLPARK}|{UNIT}|{RANK}|{ONE})\b", re.IGNORECASE
)
WHOLE_WORD = re.compile(rf"{NUMBER_WORD}|{MULTIPLIER}|percent", re.IGNORECASE)
BROKEN_WORD = re.compile(r"\b[A-Za-z]+(?:[-_.'/|~^+][A-Za-z]+)+|\b[A-Za-z](?:\.? [A-Za-z]\b){2,}")

ROMAN = r"(?=[MDCLXVI]{2})M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})"
ROMAN_LOOKALIKES = either("CD DC MD CX DX CV CI CLI MI XL MIX DIV")
ROMAN_AMOUNT = re.compile(
    rf"\b(?!{ROMAN_LOOKALIKES}\b(?! {COUNTED}\b)){ROMAN}x?\b(?<=\w)"
    rf"|\b(?!(?:mix|div|mi|di)\b){ROMAN.lower()}\b(?<=\w)|\b[VXLCDM] {COUNTED}\b"
    r"|\b[lI][lIO]*O[lIO]*[KMBx]?\b(?<!\bIO)"  # letters drawn as digits
)
NUMBERED_NAME = re.compile(rf"(?<=[a-z] )[A-Z][a-z]+ [IVX]{{2,4}}{NOT_A_COUNT}")  # as in "the Vision II"

STUCK_BEFORE = re.compile(
    r"(?:[\w$+.}-]|\([-+]\) ?|\b(?:of|at|is|was|by|to) [-+] |\b(?:minus|USD|EUR|GBP) )$", re.IGNORECASE
)
STUCK_AFTER = re.compile(r"[\w+^]|[.,]\{| (?:[KMBTkmbx]|MM|mm|squared|grand)\b(?![&-])|[ -]fold\b")
TIMES = re.compile(r" (?:times|turns)\b")
TIME_UNIT = re.compile(r" (?:days|weeks|months|years|quarters)\b")
COUNT = re.compile(rf" (?!per|each|apiece|times|days|points to){COUNTED}\b")


@lru_cache(maxsize=2048)  # the rules analyst says the same things of many names
def holds_quantity(prose: str, this_year: int, horizon: int) -> bool:
    """`prose` is ASCII, with a stand-in for each reference."""
    prose = without_periods(NAMES.sub(NAME, prose), this_year, horizon)
    prose = NUMBERED_NAME.sub(NAME, IDIOMS.sub(NAME, prose))
    if QUANTITY.search(prose.replace("_", " ")) or ROMAN_AMOUNT.search(prose):
        return True
    pieces = [*BROKEN_WORD.findall(prose), *map("".join, pairwise(prose.split()))]
    return any(WHOLE_WORD.fullmatch(re.sub(r"[\W_]", "", piece)) for piece in pieces)


def alters_a_figure(sentence: str, figures: Mapping[str, Figure]) -> bool:
    """Whether a sign, a scale or a unit beside a reference would make its value read as another."""
    for cited in REFERENCE.finditer(sentence):
        if figure := figures.get(cited[1]):
            start, end = cited.span()
            before = sentence[max(start - 8, 0) : start]
            if STUCK_BEFORE.search(before) or STUCK_AFTER.match(sentence, end):
                return True
            if TIMES.match(sentence, end) and figure.unit not in (units.MULTIPLE, units.NUMBER):
                return True
            if TIME_UNIT.match(sentence, end):
                return True
            if COUNT.match(sentence, end) and figure.unit not in (units.SHARES, units.NUMBER):
                return True
    return False
