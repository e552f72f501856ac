"""Instants, and the one rule for turning what a user types into one."""

import time
from datetime import date, datetime
from datetime import time as clock_time
from functools import lru_cache
from zoneinfo import ZoneInfo

from tieout.core.errors import BadInput

NEW_YORK = ZoneInfo("America/New_York")
DAY = 86_400
NEVER = 2**62  # later than any instant
EARLIEST_YEAR = 1971

# Whole seconds since 1970, UTC. Every as-of comparison is between two of these.
Instant = int
When = str | date | datetime | None


def now() -> Instant:
    return int(time.time())


def at(day: date, hour: int, minute: int = 0, second: int = 0) -> Instant:
    """The instant at which New York's clocks show this time."""
    return int(datetime.combine(day, clock_time(hour, minute, second), NEW_YORK).timestamp())


@lru_cache(maxsize=32_768)
def end_of(day: date) -> Instant:
    return at(day, 23, 59, 59)


@lru_cache(maxsize=32_768)
def day_of(instant: Instant) -> date:
    return datetime.fromtimestamp(instant, NEW_YORK).date()


@lru_cache(maxsize=32_768)
def iso(instant: Instant) -> str:
    return datetime.fromtimestamp(instant, NEW_YORK).isoformat()


def from_iso(text: str) -> Instant:
    return int(datetime.fromisoformat(text).timestamp())


def as_of(when: When) -> Instant:
    """A day means its end in New York, a timestamp is exact, and nothing means now."""
    present = now()
    if when is None:
        return present
    moment = _parse(when) if isinstance(when, str) else when
    if not (isinstance(moment, date) and moment.year >= EARLIEST_YEAR):  # pandas' NaT has NaN for a year
        raise BadInput(f"The as-of date {when} is not a date from {EARLIEST_YEAR} on.")
    if isinstance(moment, datetime) and moment.tzinfo is None:
        if moment.time() != clock_time(0) or isinstance(when, str):
            raise BadInput(f"The as-of time {when} has no offset. Write it like 2024-06-07T16:00:00-04:00.")
        moment = moment.date()  # pandas spells a plain day as its midnight
    if isinstance(moment, datetime):
        instant = int(moment.timestamp())
    else:
        instant = present if moment == day_of(present) else end_of(moment)
    if instant > present:
        raise BadInput(f"The as-of date {when} is in the future. Today in New York is {day_of(present)}.")
    return instant


def _parse(text: str) -> date | datetime:
    text = text.strip()
    try:
        return datetime.fromisoformat(text) if len(text) > len("2024-06-07") else date.fromisoformat(text)
    except ValueError:
        raise BadInput(
            f"Cannot read {text!r} as a date. Write it like 2024-06-07 or 2024-06-07T16:00:00-04:00."
        ) from None
