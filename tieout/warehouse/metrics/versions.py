"""One period's value as a filing gave it, and what later filings said of it."""

from bisect import bisect_right
from collections import defaultdict
from datetime import date
from typing import NamedTuple

from msgspec import Struct

from tieout.core.clock import Instant
from tieout.core.period import Period, day_before
from tieout.warehouse.metrics.breaks import NEVER
from tieout.warehouse.metrics.filed import Recipe
from tieout.warehouse.metrics.fiscal import Key
from tieout.warehouse.store.rows import Fact

SPLIT_SIZED = 1.19  # a refiled share count that moves by this factor has been split


class Version(Struct, gc=False):
    key: Key
    period: Period
    quarters: int
    value: float
    recipe: Recipe
    filed: dict[str, Fact]
    seen: list[Instant]  # when it was first filed, then each time that a filing repeated it
    is_sound: bool  # False if it was filed in the wrong scale

    def last_seen(self, cut: Instant) -> Instant:
        """A value that a filing repeats unchanged is on that filing's share basis."""
        return self.seen[bisect_right(self.seen, cut) - 1]


class Comparison(Struct, gc=False):
    """A period filed again: did it change?"""

    known_at: Instant
    period: Period
    changed: bool
    since: Instant  # when it had last been filed
    ratio: float = 1


class Recast(NamedTuple):
    """From this filing on, the company reports the line on another basis."""

    known_at: Instant
    ratio: float
    evidence: list[Comparison]

    @property
    def is_split_sized(self) -> bool:
        return not 1 / SPLIT_SIZED < self.ratio < SPLIT_SIZED

    def reaches(self, period: Period, cut: Instant) -> bool:
        """Whether a value for this period, filed earlier, is out of date. The nearest refiled period tells."""
        known = [item for item in self.evidence if item.known_at <= cut]
        if any(item.changed and item.period.overlaps(period) for item in known):
            return True
        return min(known, key=lambda item: (abs(item.period.end - period.end), not item.changed)).changed


Term = tuple[int, Version]  # with +1 to add it or -1 to take it away
Step = tuple[Instant, Instant, date, Term]  # from and until when a version is in force, and the day that it leads to


class Steps(dict[date, list[Step]]):
    """A line's versions as ways from each period boundary to others. Few boundaries are ever asked for."""

    def __init__(self, versions: dict[Key, list[Version]]) -> None:
        self._meeting: dict[date, list[list[Version]]] = defaultdict(list)
        for (end, _), each in versions.items():
            if start := each[0].period.start:
                self._meeting[end].append(each)
                self._meeting[day_before(start)].append(each)

    def __missing__(self, day: date) -> list[Step]:
        """The longest come first, so that tiling prefers a year to the quarters inside it."""
        found = []
        for versions in sorted(self._meeting.get(day, ()), key=lambda each: -each[0].quarters):
            until = NEVER
            for version in versions[::-1]:
                (start, end), since = version.period, version.seen[0]
                found.append((since, until, day_before(start), (1, version)) if end == day else (since, until, end, (-1, version)))
                until = since
        self[day] = found
        return found
