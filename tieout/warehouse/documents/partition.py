"""Telling the parts of a total from its subtotals and overlaps, by arithmetic alone.

A filer lists them all on one axis. With a dozen members some set of them adds up by luck, so a
sum counts only if it holds in every period that has the same members.
"""

from collections.abc import Mapping, Sequence
from itertools import chain, combinations, islice

from tieout.core.period import Period
from tieout.warehouse.documents.inline import DimensionalFact

# One member's facts, or a total's, in each period that the filing shows.
Line = Mapping[Period, DimensionalFact]

# Enough to try every set of 14 members. Past that, luck would outweigh the arithmetic.
MOST_TRIES = 2**14


def adds_up(parts: Sequence[DimensionalFact], total: DimensionalFact) -> bool:
    slack = total.rounding + sum(part.rounding for part in parts)
    return abs(total.value - sum(part.value for part in parts)) <= slack


def exact_parts(lines: Sequence[Line], total: Line, period: Period) -> list[Line]:
    """The most lines, two at least, that add up to the total. Empty if no set of them does."""
    if period not in total:
        return []
    present = [line for line in lines if period in line]
    periods = [other for other in _alike(lines, period) if other in total]
    largest_first = chain.from_iterable(combinations(present, size) for size in range(len(present), 1, -1))
    for parts in islice(largest_first, MOST_TRIES):
        if _always_adds_up(parts, total, periods):
            return list(parts)
    return []


def without_subtotals(lines: Sequence[Line], period: Period) -> list[Line]:
    """Drop each line that is the sum of a run of others, as a table prints its subtotals."""
    periods = _alike(lines, period)
    kept = [line for line in lines if period in line]
    for line in sorted(kept, key=lambda line: abs(line[period].value)):
        others = [other for other in kept if other is not line]
        runs = (others[first : last + 1] for first, last in combinations(range(len(others)), 2))
        if any(_always_adds_up(run, line, periods) for run in runs):
            kept = others
    return kept


def _always_adds_up(parts: Sequence[Line], total: Line, periods: Sequence[Period]) -> bool:
    return all(adds_up([part[period] for part in parts], total[period]) for period in periods)


def _alike(lines: Sequence[Line], period: Period) -> list[Period]:
    shown = dict.fromkeys(chain.from_iterable(lines))
    return [other for other in shown if all((other in line) == (period in line) for line in lines)]
