"""Rules such as `pe < 20`: reading them, and judging a company by them at any instant."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from tieout.core import units
from tieout.core.errors import BadInput
from tieout.core.figure import Gap, Value
from tieout.core.period import Span
from tieout.tasks.analysis.lookups import checked_span
from tieout.warehouse.metrics import catalog
from tieout.warehouse.metrics.metric import MONEY, PER_SHARE
from tieout.warehouse.metrics.view import View

Result = Literal["passed", "failed", "not judged"]

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
NAME = r"[a-z][\w-]*(?:\.[a-z]+)?"
NUMBER = r"(?P<minus>-?)\$?(?P<digits>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e\d\d?)?|\.\d+)\s*(?P<suffix>[%xkmbt]?)"
RULE = re.compile(rf"(?P<left>{NAME})\s*(?P<sign>{'|'.join(COMPARISONS)})\s*(?:{NUMBER}|(?P<right>{NAME}))", re.ASCII)
POWERS = {"": 0, "x": 0, "%": -2, "k": 3, "m": 6, "b": 9, "t": 12}
FRACTIONS = (units.RATIO, units.POINTS)
THRESHOLD_CURRENCY = "USD"


class Term(NamedTuple):
    metric: str
    span: Span

    @property
    def unit(self) -> str:
        return catalog.METRICS[self.metric].unit


class Rule(NamedTuple):
    text: str
    left: Term
    sign: str
    right: Term | float

    @property
    def terms(self) -> list[Term]:
        return [side for side in (self.left, self.right) if isinstance(side, Term)]


class Judgement(NamedTuple):
    result: Result
    reasons: list[str]  # the rules that it broke, or the gaps that stood in the way


def term(text: str, span: Span) -> Term:
    """METRIC, or METRIC.SPAN for a span of its own."""
    name, _, own_span = text.partition(".")
    return Term(catalog.known(name), checked_span(own_span) if own_span else span)


def parse(texts: Iterable[str], span: Span = "ttm") -> list[Rule]:
    return [_rule(clause.strip(), span) for text in texts for clause in re.split(r"\band\b", text, flags=re.IGNORECASE)]


def judge(view: View, rules: Sequence[Rule]) -> Judgement:
    """Any gap leaves the name unjudged, so that missing data never reads as a pass or a fail."""
    answers = [(rule, holds(view, rule)) for rule in rules]
    if gaps := [answer.reason for _, answer in answers if isinstance(answer, Gap)]:
        return Judgement("not judged", list(dict.fromkeys(gaps)))
    broken = [rule.text for rule, answer in answers if not answer]
    return Judgement("failed" if broken else "passed", broken)


def holds(view: View, rule: Rule) -> bool | Gap:
    left = _value(view, rule.left)
    right = _value(view, rule.right) if isinstance(rule.right, Term) else rule.right
    if isinstance(left, Gap):
        return left
    if isinstance(right, Gap):
        return right
    if isinstance(right, float | int):
        ours, theirs, threshold = units.currency_of(left.unit), THRESHOLD_CURRENCY, right
    else:
        ours, theirs, threshold = units.currency_of(left.unit), units.currency_of(right.unit) or "", right.value
    if ours and ours != theirs and threshold:
        return Gap(f"{rule.left.metric}: it is in {ours}, and the rule is in {theirs}")
    return COMPARISONS[rule.sign](left.value, threshold)


def _value(view: View, wanted: Term) -> Value:
    value = view.value(*wanted)
    return Gap(f"{wanted.metric}: {value.reason}") if isinstance(value, Gap) else value


def _rule(text: str, span: Span) -> Rule:
    if not (found := RULE.fullmatch(text.lower())):
        raise BadInput(f'Cannot read the rule {text[:60]!r}. Write it like "pe < 20" or "revenue_growth > 10%".')
    left = term(found["left"], span)
    if found["right"]:
        right = term(found["right"], span)
        if right.unit != left.unit:
            raise BadInput(f"{left.metric} and {right.metric} are in different units, so they cannot be compared.")
        return Rule(text, left, found["sign"], right)
    suffix = found["suffix"]
    threshold = float(Decimal(found["minus"] + found["digits"].replace(",", "")).scaleb(POWERS[suffix]))
    if suffix == "%" and left.unit not in FRACTIONS:
        raise BadInput(f"{left.metric} is not a percentage, so write its rule without the % sign.")
    if left.unit in FRACTIONS and suffix != "%" and abs(threshold) > 1 and suffix != "x":
        raise BadInput(f"{left.metric} is a fraction, so {text[:60]!r} is probably a slip. Add a % sign.")
    if "$" in text and left.unit not in (MONEY, PER_SHARE):
        raise BadInput(f"{left.metric} is not an amount of money, so write its rule without the $ sign.")
    return Rule(text, left, found["sign"], threshold)
