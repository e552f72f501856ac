"""Values filed in the wrong scale, caught against the company's own other figures.

Each verdict uses only what was public by that filing, so a later one cannot change a past run.
"""

import math
from collections.abc import Callable
from datetime import date
from itertools import groupby
from operator import attrgetter

from msgspec.structs import replace

from tieout.warehouse.metrics.filed import FactIndex, close_to
from tieout.warehouse.metrics.metric import Line
from tieout.warehouse.store.rows import Fact

SUSPECT = 0  # the scale of a value that is wrong, and that nothing corrects
SMALLEST_ERROR = 250  # a tag whose values all lie within this factor has none
INCOME = ("NetIncomeLossAvailableToCommonStockholdersBasic", "NetIncomeLoss", "ProfitLoss")
EPS = ("EarningsPerShareDiluted", "EarningsPerShareBasicAndDiluted", "EarningsPerShareBasic")


def thousands_between(a: float, b: float, slack: float) -> int:
    """n where a is about b times 1000**n, within a factor of `slack`; else 0."""
    if not a or not b or 1 / 30 < a / b < 30:
        return 0
    power = round(math.log(abs(a / b), 1000))
    return power if 1 / slack <= abs(a / b) / 1000**power <= slack else 0


def screened(facts: list[Fact], line: Line, index: FactIndex) -> list[Fact]:
    """One tag's facts in one unit, with `scale` set on those that are wrong."""
    if line.shape == "average":
        facts = [_against_earnings(fact, index) for fact in facts]
    sizes = [abs(fact.value) * fact.scale for fact in facts if fact.value and fact.scale]
    if not sizes or max(sizes) < SMALLEST_ERROR * min(sizes):
        return facts
    accepted: dict[tuple[date | None, date], float] = {}
    doubted: set[tuple[date | None, date, float]] = set()
    verdicts: list[Fact] = []
    least, most = math.inf, 0.0
    order = attrgetter("known_at", "accession")
    for (_, accession), group in groupby(sorted(facts, key=order), order):
        filing = list(group)
        assets = index.largest("Assets", accession)
        if most < SMALLEST_ERROR * least:
            sizes = [abs(fact.value) * fact.scale for fact in filing if fact.value and fact.scale]
            least, most = min([least, *sizes]), max([most, *sizes])
        # The same test as above on what was public so far, or a later value would decide whether this one is judged.
        is_wrong = _judge(filing, accepted, line, assets) if most >= SMALLEST_ERROR * least else lambda fact: False
        for fact in filing:
            repeated = (fact.start, fact.end, fact.value) in doubted and not _beyond_belief(fact, line, assets)
            wrong = not fact.scale or (fact.scale == 1 and is_wrong(fact) and not repeated)
            verdicts.append(replace(fact, scale=SUSPECT) if wrong else fact)
        for fact in verdicts[-len(filing) :]:
            if fact.scale:
                accepted[fact.start, fact.end] = fact.value * fact.scale
            elif (fact.start, fact.end) not in accepted:
                doubted.add((fact.start, fact.end, fact.value))
    return verdicts


def _judge(
    filing: list[Fact], accepted: dict[tuple[date | None, date], float], line: Line, assets: float
) -> Callable[[Fact], bool]:
    """The test for one filing's values, given those accepted before it."""
    for fact in filing:
        before = accepted.get((fact.start, fact.end), 0)
        if fact.scale == 1 and thousands_between(fact.value, before, 1.02):
            # It repeats a period in another scale. The version nearer the other periods is the right one.
            usual = _neighbour(fact, accepted) or before
            if abs(math.log(abs(fact.value / usual))) >= abs(math.log(abs(before / usual))):
                return lambda other: bool(thousands_between(other.value, before, 30)) or other is fact
            return lambda other: False

    def is_wrong(fact: Fact) -> bool:
        if _beyond_belief(fact, line, assets):
            return True
        if not line.steady or (fact.start, fact.end) in accepted:
            return False
        usual = _neighbour(fact, accepted)
        if line.shape == "average":
            return thousands_between(fact.value, usual, 3) != 0
        return abs(usual) > assets / 20 and thousands_between(fact.value, usual, 4) < 0

    return is_wrong


def _beyond_belief(fact: Fact, line: Line, assets: float) -> bool:
    return fact.unit == "USD" and bool(assets) and abs(fact.value) > max(200 * assets, 1e9) and "dei:" not in fact.tag


def _neighbour(fact: Fact, accepted: dict[tuple[date | None, date], float]) -> float:
    """The value for the nearest other period, if one ends within about a year."""
    nearest, found = 400, 0.0
    for (_, end), value in accepted.items():
        if value and 0 < (distance := abs((end - fact.end).days)) < nearest:
            nearest, found = distance, value
    return found


def _against_earnings(shares: Fact, index: FactIndex) -> Fact:
    """Net income over EPS gives a share count, and so the scale that the filed one should have."""
    place = (shares.accession, shares.end, shares.start)
    for tag in EPS:
        if eps := index.places(tag, "USD/shares").get(place):
            break
    for tag in INCOME:
        if income := index.places(tag, "USD").get(place):
            break
    if not eps or not income or not eps.value or not income.value or not shares.value:
        return shares
    implied = income.value / eps.value
    if not (power := thousands_between(implied, shares.value, 2)):
        return shares
    cover = index.largest("dei:EntityCommonStockSharesOutstanding", shares.accession)
    if close_to(cover, shares.value, 0.5):
        return shares  # the cover page agrees with it, so the error is in income or EPS
    proven = close_to(implied, shares.value * 1000**power, 0.05) and 1e5 < implied < 1e12
    return replace(shares, scale=1000**power if proven else SUSPECT)
