"""Nasdaq's unofficial earnings calendar, one day a request. Only the dates are read: its figures are non-GAAP."""

from datetime import date
from functools import partial

from msgspec import Struct

from tieout.core import clock
from tieout.core.errors import Refused, SourceError
from tieout.core.schedule import AFTER_CLOSE, BEFORE_OPEN, Hour
from tieout.warehouse.sources import calendars
from tieout.warehouse.sources.calendars import Listing
from tieout.warehouse.sources.feed import Feed
from tieout.warehouse.sources.service import Request, Service, decode
from tieout.warehouse.sources.source import Source

SOURCE = "nasdaq"
URL = "https://api.nasdaq.com/api/calendar/earnings"
DAYS_AHEAD = 14
SATURDAY = 5
HOURS: dict[str | None, Hour] = {"time-pre-market": BEFORE_OPEN, "time-after-hours": AFTER_CLOSE}


class Row(Struct):
    symbol: str | None = None
    time: str | None = None


class Day(Struct):
    rows: list[Row | None] | None


class Status(Struct, rename="camel"):
    r_code: int


class Calendar(Struct):
    data: Day | None
    status: Status


def _explain(status: int, body: bytes) -> None:
    if status in (403, 429):
        raise Refused(f"Nasdaq turned this address away (HTTP {status}). FINNHUB_API_KEY gives another calendar.")
    if status >= 500:
        raise SourceError(f"Nasdaq answered with an error (HTTP {status}). Try again later.")


NASDAQ = Service("Nasdaq", 4, _explain, as_browser=True)


def update(feed: Feed) -> None:
    today = clock.day_of(clock.now())
    for day in calendars.unasked(feed, SOURCE, today, DAYS_AHEAD):
        if day.weekday() < SATURDAY:
            body, listings = feed.client.get_soon(Request(NASDAQ, URL, {"date": str(day)}), partial(parse, day=day))
            calendars.keep(feed, SOURCE, today, body, listings, [day], whole=True)


def parse(body: bytes, day: date) -> list[Listing]:
    """An empty day and an error both have no data. Only the inner status tells them apart."""
    calendar = decode(body, Calendar)
    if calendar.status.r_code != 200:
        raise SourceError(f"Nasdaq answered with an error (code {calendar.status.r_code}). Try again later.")
    rows = calendar.data.rows if calendar.data else None
    return [Listing(row.symbol, day, HOURS.get(row.time, "")) for row in rows or () if row]


DECLARED = Source(SOURCE, NASDAQ, "results dates")
