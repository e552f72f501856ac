"""The New York Stock Exchange's sessions. Only fetching and scheduling load the calendar."""

import threading
from datetime import date
from functools import lru_cache

from tieout.core import clock
from tieout.core.clock import Instant

FIRST_DAY = date(2006, 1, 1)  # before the earliest period in any XBRL filing
_building = threading.Lock()


def closes() -> dict[date, Instant]:
    """Each session's closing instant, early closes included, through next year."""
    with _building:
        return _closes(clock.day_of(clock.now()).year + 1)


@lru_cache(maxsize=1)
def _closes(last_year: int) -> dict[date, Instant]:
    import exchange_calendars

    times = exchange_calendars.get_calendar("XNYS", start=FIRST_DAY, end=date(last_year, 12, 31)).closes
    return dict(zip(times.index.date, times.dt.as_unit("s").astype("int64").tolist(), strict=True))
