"""The stretch of time that a figure describes."""

from datetime import date, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

Span = Literal["quarter", "year", "ttm"]
SPANS: tuple[Span, ...] = ("quarter", "year", "ttm")
ONE_DAY = timedelta(1)


class Period(NamedTuple):
    """Both ends are inclusive. A balance or a price has no start."""

    start: date | None
    end: date

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1 if self.start else 0

    @property
    def is_quarter(self) -> bool:
        # From 12 weeks to the 17 that a 16-week quarter has in a 53-week year.
        return 80 <= self.days <= 120

    @property
    def is_year(self) -> bool:
        return 357 <= self.days <= 374

    def overlaps(self, other: "Period") -> bool:
        return (self.start or self.end) <= other.end and (other.start or other.end) <= self.end


@lru_cache(maxsize=16_384)
def day_before(day: date) -> date:
    """Cached, since a date that is made afresh must be hashed afresh."""
    return day - ONE_DAY
