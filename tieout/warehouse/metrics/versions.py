"""One period's value as a filing gave it, and what later filings said of it."""

from bisect import bisect_right
from typing import NamedTuple

from msgspec import Struct

from tieout.core.clock import Instant
from tieout.core.period import Period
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
        # There is none where a filing contradicts itself, and then nothing shows how far that goes.
        if not known or any(item.changed and item.period.overlaps(period) for item in known):
            return True
        return min(known, key=lambda item: (abs(item.period.end - period.end), not item.changed)).changed
