"""Revenue by business segment, by product and by geography."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tieout.core.period import Period
from tieout.warehouse.documents.inline import DimensionalFact, Dimensions
from tieout.warehouse.documents.members import label
from tieout.warehouse.documents.partition import Line, adds_up, exact_parts, without_subtotals

View = Literal["segment", "product", "geography"]

BANK_REVENUE = "us-gaap:RevenuesNetOfInterestExpense"
WITH_SALES_TAX = "us-gaap:RevenueFromContractWithCustomerIncludingAssessedTax"
REVENUE_TAGS = (
    BANK_REVENUE,
    "us-gaap:Revenues",
    "us-gaap:RevenueFromContractWithCustomerExcludingAssessedTax",
    "us-gaap:RegulatedAndUnregulatedOperatingRevenue",
    WITH_SALES_TAX,
)
AXES: dict[View, str] = {
    "segment": "StatementBusinessSegmentsAxis",
    "product": "ProductOrServiceAxis",
    "geography": "StatementGeographicalAxis",
}
SUBSEGMENTS = "SubsegmentsAxis"
CONSOLIDATION = "ConsolidationItemsAxis"
OPERATING = "us-gaap:OperatingSegmentsMember"
# Hedging or a minor line can leave parts this far from the total. Any further over it, and some overlap.
NEARLY = 0.02


class Part(NamedTuple):
    label: str
    fact: DimensionalFact


@dataclass(frozen=True)
class Breakdown:
    view: View
    parts: tuple[Part, ...]
    total: DimensionalFact  # the filing's total revenue

    @property
    def period(self) -> Period:
        return self.total.period

    @property
    def miss(self) -> float:
        """The revenue that the parts leave out. Negative where they exceed the total."""
        return self.total.value - sum(part.fact.value for part in self.parts)

    @property
    def adds_up(self) -> bool:
        """Whether the miss is no more than rounding."""
        return adds_up([part.fact for part in self.parts], self.total)


def revenue_breakdowns(facts: Sequence[DimensionalFact]) -> list[Breakdown]:
    """At most one breakdown a view and period, newest period first."""
    revenue = [fact for fact in facts if fact.tag in REVENUE_TAGS and fact.start]
    if not revenue:
        return []
    # A convenience translation repeats some figures in a second currency.
    currency = Counter(fact.unit for fact in revenue).most_common(1)[0][0]
    revenue = [fact for fact in revenue if fact.unit == currency]
    totals = _totals(revenue)
    tables = [_Table([fact for fact in revenue if fact.tag == tag], totals) for tag in REVENUE_TAGS]
    found = []
    for period in sorted(totals, key=lambda period: (period.end, -period.days), reverse=True):
        for view in AXES:
            best = _best(view, totals[period], [parts for t in tables for parts in t.direct(view, period)])
            if best is None or not best.adds_up:
                crossed = _best(view, totals[period], [p for t in tables for p in t.crossed(view, period)])
                best = min(filter(None, (best, crossed)), key=_unexplained, default=None)
            if best:
                found.append(best)
    return found


def _totals(revenue: Sequence[DimensionalFact]) -> Line:
    """A filer may use any of the tags for just a part of its revenue, so the largest is the total."""
    whole = [fact for fact in revenue if not fact.dimensions]
    whole.sort(key=lambda fact: (fact.tag == BANK_REVENUE, fact.tag != WITH_SALES_TAX, fact.value))
    return {fact.period: fact for fact in whole}


def _best(view: View, total: DimensionalFact, choices: Sequence[Sequence[DimensionalFact]]) -> Breakdown | None:
    options = [Breakdown(view, _labelled(view, facts), total) for facts in choices if len(facts) > 1]
    # Segments also sell to each other, so theirs may well exceed the total.
    options = [each for each in options if view == "segment" or -each.miss <= NEARLY * total.value]
    return min(options, key=lambda each: (_unexplained(each), -len(each.parts)), default=None)


def _unexplained(breakdown: Breakdown) -> float:
    return 0 if breakdown.adds_up else abs(breakdown.miss)


def _members(dimensions: Dimensions) -> dict[str, str]:
    """By the axis's bare name, since some moved from us-gaap to srt. "Operating segments" narrows nothing."""
    return {axis.partition(":")[2]: member for axis, member in dimensions if member != OPERATING}


def _labelled(view: View, facts: Sequence[DimensionalFact]) -> tuple[Part, ...]:
    """Each part takes its narrowest name, and its segment's too if any two would read the same."""
    order = (SUBSEGMENTS, CONSOLIDATION, AXES[view], AXES["segment"])
    names = [
        [label(members[axis]) for axis in dict.fromkeys(order) if axis in members]
        for members in (_members(fact.dimensions) for fact in facts)
    ]
    clash = len({name[0] for name in names}) < len(names)
    return tuple(
        Part(f"{name[0]} ({name[-1]})" if clash and len(name) > 1 else name[0], fact)
        for name, fact in zip(names, facts, strict=True)
    )


class _Table:
    """One revenue tag's facts, a line for each set of dimensions."""

    def __init__(self, facts: Sequence[DimensionalFact], total: Line) -> None:
        self.lines: dict[Dimensions, dict[Period, DimensionalFact]] = {}
        for fact in facts:
            self.lines.setdefault(fact.dimensions, {})[fact.period] = fact
        self.total = total

    def direct(self, view: View, period: Period) -> Iterator[list[DimensionalFact]]:
        for parts in self._partitions(AXES[view], period):
            yield (self._opened(parts, SUBSEGMENTS, period) if view == "segment" else [p[period] for p in parts])

    def crossed(self, view: View, period: Period) -> Iterator[list[DimensionalFact]]:
        """For a view filed only within another: the main product's regions, or each segment's products."""
        for other in AXES.values():
            if other == AXES[view]:
                continue
            crossing = self._on({AXES[view], other})
            for member in dict.fromkeys(_members(key)[other] for key in crossing):
                within = [line for key, line in crossing.items() if _members(key)[other] == member]
                parts = exact_parts(within, self.total, period) or without_subtotals(within, period)
                total = self.total[period].value
                if abs(total - sum(line[period].value for line in parts)) <= NEARLY * total:
                    yield [line[period] for line in parts]
        if view == "product":
            for segments in self._partitions(AXES["segment"], period):
                if len(opened := self._opened(segments, AXES[view], period)) > len(segments):
                    yield opened

    def _on(self, axes: set[str]) -> dict[Dimensions, Line]:
        return {
            key: line
            for key, line in self.lines.items()
            if _members(key).keys() == axes and any(fact.value for fact in line.values())
        }

    def _partitions(self, axis: str, period: Period) -> Iterator[list[Line]]:
        """A member may be filed twice, with and without sales to other segments. Each kind is tried apart."""
        lines = self._on({axis})
        operating = [line for key, line in lines.items() if len(key) > 1]
        plain = [line for key, line in lines.items() if len(key) == 1]
        reconciling = list(self._on({CONSOLIDATION}).values()) if axis == AXES["segment"] else []
        pools = [pool for pool in (operating, plain) if any(period in line for line in pool)]
        if len(pools) == 2 and len({_members(key)[axis] for key in lines}) == len(lines):
            pools.append(operating + plain)
        for pool in pools:
            members = pool + reconciling
            yield (
                exact_parts(members, self.total, period)
                or exact_parts(members, self.lines.get((), {}), period)
                or without_subtotals(members, period)
            )

    def _opened(self, segments: Sequence[Line], axis: str, period: Period) -> list[DimensionalFact]:
        """Replace each segment by its parts on another axis, where they add up to it."""
        segment_axis = AXES["segment"]
        inner = self._on({segment_axis, axis}) | self._on({segment_axis, CONSOLIDATION})
        facts = []
        for segment in segments:
            member = _members(segment[period].dimensions).get(segment_axis)
            within = [line for key, line in inner.items() if _members(key)[segment_axis] == member]
            parts = exact_parts(within, segment, period)
            divided = any(axis in _members(part[period].dimensions) for part in parts)
            facts += [part[period] for part in parts] if divided else [segment[period]]
        return facts
