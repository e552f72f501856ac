"""The demo market's calendar: real NYSE sessions, and each company's fiscal quarters."""

from bisect import bisect_left
from calendar import SATURDAY, monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

import exchange_calendars

from tieout.core.period import ONE_DAY

FIRST_DAY = date(2019, 1, 2)
LAST_DAY = date(2025, 12, 12)
# The books open earlier, so that the first filings have comparatives.
FIRST_FISCAL_YEAR = 2017


class FiscalQuarter(NamedTuple):
    year: int
    number: int
    start: date
    end: date


@cache
def _exchange_days() -> tuple[date, ...]:
    calendar = exchange_calendars.get_calendar("XNYS", start="2016-01-01", end="2026-12-31")
    return tuple(calendar.sessions.date)


@cache
def sessions() -> tuple[date, ...]:
    return tuple(day for day in _exchange_days() if FIRST_DAY <= day <= LAST_DAY)


def session_from(day: date, days_later: int = 0) -> date:
    """The first session at least this many days after the day."""
    days = _exchange_days()
    return days[bisect_left(days, day + timedelta(days_later))]


def session_before(day: date) -> date:
    days = _exchange_days()
    return days[bisect_left(days, day) - 1]


def month_end(year: int, month: int) -> date:
    """Months outside 1 to 12 run over into the years either side."""
    years, index = divmod(month - 1, 12)
    return date(year + years, index + 1, monthrange(year + years, index + 1)[1])


def fiscal_quarters(last_month: int, by_weeks: bool) -> Iterator[FiscalQuarter]:
    """Every quarter that has begun by the last day. A year is named for the one it ends in."""
    for year in range(FIRST_FISCAL_YEAR, LAST_DAY.year + 2):
        edges = [month_end(year - 1, last_month + 3 * number) for number in range(5)]
        if by_weeks:
            # The fourth quarter takes the extra week of a 53-week year.
            opening = _last_saturday(edges[0])
            edges = [opening + timedelta(weeks=13 * number) for number in range(4)] + [_last_saturday(edges[4])]
        for number in range(1, 5):
            if edges[number - 1] < LAST_DAY:
                yield FiscalQuarter(year, number, edges[number - 1] + ONE_DAY, edges[number])


def _last_saturday(day: date) -> date:
    return day - timedelta((day.weekday() - SATURDAY) % 7)
