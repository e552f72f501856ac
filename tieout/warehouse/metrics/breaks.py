"""Jumps in a price that the company's filings put down to a spin-off or a split, and that its vendor does not list.

The filings give no ratio, so nothing is adjusted: what would be measured across such a jump is a gap.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from tieout.core import formats
from tieout.core.clock import NEVER, Instant
from tieout.warehouse.metrics.filed import close_to
from tieout.warehouse.sources import sec
from tieout.warehouse.sources.prices import lists_spin_offs
from tieout.warehouse.store.rows import Action, Bar, Bars, Fact, Filing
from tieout.warehouse.store.series import SAME_EVENT_DAYS

# An 8-K is due within four business days of a disposal, and the shares go ex on its day or the next session.
BEFORE_FILING, AFTER_FILING = timedelta(6), timedelta(4)
LEAST_SPIN_OFF = 1.03
LEAST_IF_VENDOR_LISTS_THEM = 1.10  # a smaller fall is then likelier to be the market's doing
UNUSUAL = 3  # times the median day's move over the quarter before
LEAST_SPLIT = 1.4
CHARTER_ITEMS = ("3.03", "5.03")
CHARTER_DAYS = 10


class Break(NamedTuple):
    day: date
    is_split: bool
    evidence: str
    since: Instant  # when the evidence was public
    until: Instant = NEVER  # when something else explained the jump

    def reason(self, ticker: str) -> str:
        event, day = "split" if self.is_split else "spin-off", formats.day(self.day)
        return f"{ticker}'s price jumps on {day} {self.evidence}, and its vendor may have left out a {event}"


class Jump(NamedTuple):
    before: Bar
    bar: Bar

    @property
    def ratio(self) -> float:
        """As a split's: 2 if the price halved overnight."""
        return self.before.close / (self.bar.open or self.bar.close)

    def found(self, is_split: bool, evidence: str, since: Instant = 0, until: Instant = NEVER) -> Break:
        return Break(self.bar.day, is_split, evidence, max(since, self.bar.known_at), until)


def find(
    bars: Bars, actions: Sequence[Action], filings: Sequence[Filing], counts: Callable[[], Sequence[Fact]]
) -> list[Break]:
    """`counts` gives the shares on each report's cover. It is seldom called."""
    found = [each for filing in filings if "2.01" in filing.items for each in _spin_offs(bars, filing, filings)]
    least, most = 1 / LEAST_SPLIT, LEAST_SPLIT
    for at, (before, opened, close) in enumerate(zip(bars.closes, bars.opens[1:], bars.closes[1:], strict=False)):
        if not least < before / (opened or close) < most:
            found += _splits(Jump(bars[at], bars[at + 1]), filings, counts())
    return [each._replace(until=min(each.until, _listed_at(each.day, bars, actions))) for each in found]


def _spin_offs(bars: Bars, disposal: Filing, filings: Sequence[Filing]) -> Iterator[Break]:
    first = bisect_left(bars.days, disposal.filed - BEFORE_FILING)
    stop = bisect_left(bars.days, disposal.filed + AFTER_FILING)
    for at in range(max(first, 2), min(stop + 1, len(bars))):
        jump = Jump(bars[at - 1], bars[at])
        fall = min(jump.ratio, jump.before.close / jump.bar.close)
        least = LEAST_IF_VENDOR_LISTS_THEM if lists_spin_offs(jump.bar.source) else LEAST_SPIN_OFF
        if fall < least or jump.bar.day > disposal.filed + AFTER_FILING:
            continue
        usual = median(abs(new.close / old.close - 1) for old, new in pairwise(bars[max(at - 64, 0) : at]))
        if fall - 1 > UNUSUAL * usual:
            results = (f.known_at for f in _overnight(jump, filings) if sec.announces_results(f.form, f.items))
            evidence = "beside an 8-K of a completed deal (item 2.01)"
            yield jump.found(False, evidence, disposal.known_at, min(results, default=NEVER))


def _splits(jump: Jump, filings: Sequence[Filing], counts: Sequence[Fact]) -> Iterator[Break]:
    day, size = jump.bar.day, max(jump.ratio, 1 / jump.ratio)
    if close_to(size, round(size), 0.03) and any(filing.filed < day for filing in filings):
        news = min((filing.known_at for filing in _overnight(jump, filings)), default=NEVER)
        yield jump.found(True, "by a whole ratio, with no news filed", until=news)
    for filing in filings:
        if abs((filing.filed - day).days) <= CHARTER_DAYS and any(item in filing.items for item in CHARTER_ITEMS):
            yield jump.found(True, "beside an 8-K of a change to its charter or its shares", filing.known_at)
    in_order = sorted(counts, key=lambda count: count.known_at)
    after = next((count for count in in_order if count.end >= day), None)
    earlier = [count for count in in_order if after and count.end < day and count.known_at <= after.known_at]
    if after and earlier and close_to(after.value, earlier[-1].value * jump.ratio, 0.08):
        yield jump.found(True, "by the ratio by which its share count then changed", after.known_at)


def _overnight(jump: Jump, filings: Sequence[Filing]) -> Iterator[Filing]:
    return (filing for filing in filings if jump.before.day <= filing.filed <= jump.bar.day)


def _listed_at(day: date, bars: Bars, actions: Sequence[Action]) -> Instant:
    """When the vendor listed a split there, or a payout that accounts for much of the fall."""
    at = bisect_left(bars.days, day)
    fall = abs(bars[at - 1].close - (bars[at].open or bars[at].close))
    near = (action for action in actions if abs((action.day - day).days) <= SAME_EVENT_DAYS)
    return min((a.known_at for a in near if a.kind == "split" or a.value > fall / 3), default=NEVER)
