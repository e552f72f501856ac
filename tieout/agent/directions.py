"""Finds sentences whose words point one way while the figures they cite point the other.

A word counts only where it plainly governs a figure, so a negated or hypothetical clause is left alone.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from tieout.agent.standing import AHEAD, BEHIND, is_said_to_lead
from tieout.agent.vocabulary import either
from tieout.core.debate import REFERENCE
from tieout.core.figure import Figure

UP = either(
    """grew grow(?:s|n|ing)? r[io]se[sn]? rising up higher increas(?:e|es|ed|ing) gain(?:s|ed|ing)?
    climb(?:s|ed|ing)? (?:jump|soar|expand|widen)(?:s|ed|ing)? (?:surg|advanc|improv)(?:e|es|ed|ing)
    rall(?:y|ied|ies) expansion improvement
    (?:strong|robust|healthy|solid|rapid)_(?:\\w+_)?(?:growth|momentum)"""
)
DOWN = either(
    """fell fall(?:s|en|ing)? down lower shr[aiu]nk(?:s|ing)? (?:declin|decreas|plung|tumbl)(?:e|es|ed|ing)
    drop(?:s|ped|ping)? (?:slip|dip)(?:s|ped|ping)? slid sank lost contract(?:ed|ing|ion)
    (?:narrow|compress|slump)(?:ed|ing|ion) deteriorated"""
)
# Only these may stand between a word and the figure that it governs. "To" and "from" lead to a level.
FILLER = either(
    r"""\w+ly an?_\w+(?:ive|ing|able|ful|ous) by at of a an the its is was are were about just only some
    another still over in on year years quarter months? latest last past trailing twelve three rate pace fast
    healthy strong solid modest sharp steep benchmark market index SPY sales revenue earnings EPS margins?
    shares"""
)


def _governing(words: str) -> str:
    return rf"\b{words}\b(?:[ ,:(-]+{FILLER}\b){{0,7}}[ ,:(]+$"


class Sign(NamedTuple):
    """The words that call a kind of figure positive, and those that call it negative."""

    metrics: re.Pattern[str]
    wording: re.Pattern[str]


def _sign(metrics: str, positive: str, negative: str) -> Sign:
    wording = f"(?P<positive>{_governing(positive)})|{_governing(negative)}"
    return Sign(re.compile(metrics), re.compile(wording, re.IGNORECASE))


CHANGES = r"growth|change|return_\d|momentum|dilution|drawdown"
SIGNS = (
    _sign(CHANGES, UP, DOWN),
    _sign("excess_return", AHEAD, BEHIND),
    _sign(r"^(?:net_income|operating_income|eps_diluted)", either("profit earned"), either("loss lost")),
    _sign(r"^(?:net|operating)_margin(?!_)", "profitable", either("unprofitable loss_making")),
    _sign("cash_flow", either("generat(?:es|ed|ing)"), either("burn(?:s|ed|ing)? outflow")),
    _sign("net_cash", either("cushion"), either("net_debt")),
    _sign("upside", "undervalued", either("downside overvalued")),
    _sign("", "positive", "negative"),
)
IS_A_CHANGE = re.compile(CHANGES)
RISE, FALL = either("increase gain rise jump higher"), either("decline drop fall decrease lower")
NAMED_AFTER = re.compile(rf" (?:(?P<positive>{RISE})|{FALL})\b(?! than)")
# "At {{growth}}, sales are growing."
MOVING = either("sales revenue earnings EPS profits? the_(?:stock|shares|business|company)")
TOLD_AFTER = re.compile(rf", {MOVING} (?:is|are) (?:still )?(?=\w+ing\b)(?:(?P<positive>{UP})|{DOWN})\b")
# "Growth is lower, at ..." moves the rate, and says nothing of its sign.
RATE_MOVES = re.compile(r"\b(?:growth|returns?|momentum|dilution|rate|pace)(?: \w+){0,3} $", re.IGNORECASE)
# A level, and the figure that says which way it moved.
GROWTH_OF = {
    "revenue": "revenue_growth",
    "revenue.quarter": "revenue_growth.quarter",
    "eps_diluted": "eps_growth",
    "eps_diluted.quarter": "eps_growth.quarter",
    "operating_margin.quarter": "operating_margin_change.quarter",
}
MOVED = rf"\b(?:(?P<positive>{UP})|{DOWN})(?: {FILLER}\b){{0,4}}"
MOVED_TO = re.compile(rf"{MOVED} to $", re.IGNORECASE)
MOVED_FROM = re.compile(rf"{MOVED} from (?:[\w'-]+ ){{0,4}}$", re.IGNORECASE)

MORE = either(
    r"""above exceed(?:s|ed|ing)? (?:higher|greater|larger|bigger|more|faster|richer)(?:_\w+)?_than tops
    outpac\w+ outstrip\w+ surpass\w+ dwarfs premium_to ahead_of up_from"""
)
LESS = either(
    r"""below beneath (?:lower|smaller|less|slower|cheaper)(?:_\w+)?_than trails lags discount_to short_of
    down_from (?:is|sits|trades|well|just)_under"""
)
COMPARED = re.compile(rf"\b(?:(?P<positive>{MORE})|{LESS}) (?P<object>(?:[\w'&/-]+,? ){{0,7}}\(?)$", re.IGNORECASE)
# "Cheaper than its peers, at {{ours}} against {{theirs}}."
COMPARED_FIRST = re.compile(rf"\b(?:(?P<positive>{MORE})|{LESS}) (?:[\w'-]+ ){{0,3}}[\w'-]+(?:, at |: | \()$")
AGAINST = re.compile(r" (?:against|versus|vs\.?) ")
BY_SIZE = re.compile(r"exceed|larger|bigger|greater|smaller|more|less|faster|slower|outpac|dwarf")
SAME_SUBJECT = re.compile(r"^\)?,? (?:(?:and|but|yet|though) )?(?:\w+ly |well |far |still |also |is )*$")
NEW_CLAUSE = re.compile(
    r"[;:]|\b(?:and|but|while|whereas|although|though|yet|because|despite|with|so|when|given|after|by)\b"
)
CLAUSE_BREAK = re.compile(r";|\b(?:but|while|whereas|although|yet|because)\b", re.IGNORECASE)
HYPOTHETICAL = re.compile(
    r"n't\b|\b"
    + either(
        """not no never nor hardly without if unless until whether would could should might may must will
        needs? fail(?:s|ed)? from_being rather_than instead"""
    )
    + r"\b",
    re.IGNORECASE,
)


class Says(NamedTuple):
    """That a figure is greater (or less) than another, or than zero. Equal values contradict nothing."""

    name: str
    greater: bool
    than: str | None = None
    by_size: bool = False  # "a larger loss" is a smaller number


def contradicts(sentence: str, figures: Mapping[str, Figure]) -> bool:
    return any(_is_false(said, figures) for said in _assertions(sentence))


def _is_false(said: Says, figures: Mapping[str, Figure]) -> bool:
    figure, other = figures.get(said.name), figures.get(said.than or "")
    if not figure or (said.than and (not other or other.unit != figure.unit)):
        return False
    level = other.value if other else 0
    if said.by_size and min(figure.value, level) < 0 and abs(figure.value) != abs(level):
        either_reading = {figure.value > level, abs(figure.value) > abs(level)}
        return said.greater not in either_reading
    return figure.value < level if said.greater else figure.value > level


@lru_cache(maxsize=2048)  # the rules analyst says the same things of many names
def _assertions(sentence: str) -> tuple[Says, ...]:
    parts = REFERENCE.split(sentence)
    texts, names = parts[::2], parts[1::2]
    said: list[Says] = []
    subject = ""
    for index, name in enumerate(names):
        said += _signs(name, texts[index], texts[index + 1])
        if index and (compared := _comparison(names[index - 1], name, texts[index - 1], texts[index], subject)):
            said.append(compared)
            subject = compared.name
        else:
            subject = ""
    return tuple(said)


def _signs(name: str, before: str, after: str) -> Iterator[Says]:
    if _is_hypothetical(before):
        return
    subject, colon, metric = name.rpartition(":")  # an answer's names begin with a ticker
    for sign in SIGNS:
        found = sign.metrics.search(metric) and sign.wording.search(before)
        if found and not (sign is SIGNS[0] and _moves_the_rate(found)):
            yield Says(name, bool(found["positive"]))
    if IS_A_CHANGE.search(metric):
        found = NAMED_AFTER.match(after) or (TOLD_AFTER.match(after) if before == "At " else None)
        if found:
            yield Says(name, bool(found["positive"]))
    if (leads := is_said_to_lead(metric, before, after)) is not None:
        yield Says(name, leads)
    if metric in GROWTH_OF and (found := MOVED_TO.search(before)) and not after.startswith(" from"):
        yield Says(subject + colon + GROWTH_OF[metric], bool(found["positive"]))


def _moves_the_rate(found: re.Match[str]) -> bool:
    return bool(RATE_MOVES.search(found.string, 0, found.start()))


def _comparison(left: str, right: str, before: str, between: str, subject: str) -> Says | None:
    if _is_hypothetical(before) or HYPOTHETICAL.search(between):
        return None
    if re.fullmatch(r"(?: [\w-]+){0,4} to ", between) and (found := MOVED_FROM.search(before)):
        return Says(right, bool(found["positive"]), left)
    if re.fullmatch(r",? from (?:[\w'-]+ ){0,4}", between) and (found := MOVED_TO.search(before)):
        return Says(left, bool(found["positive"]), right)
    if AGAINST.fullmatch(between) and (found := COMPARED_FIRST.search(before)):
        return Says(left, bool(found["positive"]), right, by_size=True)
    found = COMPARED.search(between)
    if not found or NEW_CLAUSE.search(found["object"]):
        return None
    lead = between[: found.start()]
    if subject and SAME_SUBJECT.match(lead):  # "above its median but below its peers"
        left = subject
    elif NEW_CLAUSE.search(lead) or (lead == " " and IS_A_CHANGE.search(left)):
        return None
    return Says(left, bool(found["positive"]), right, bool(BY_SIZE.match(found[0])))


def _is_hypothetical(before: str) -> bool:
    return bool(HYPOTHETICAL.search(CLAUSE_BREAK.split(before)[-1]))
