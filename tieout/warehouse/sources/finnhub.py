"""Finnhub's earnings calendar. Only the dates are read: its figures are non-GAAP and overwritten in place."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from tieout.core import clock
from tieout.core.errors import Refused, SourceError
from tieout.core.schedule import AFTER_CLOSE, BEFORE_OPEN, Hour
from tieout.core.settings import keys
from tieout.warehouse.sources import calendars
from tieout.warehouse.sources.calendars import Listing
from tieout.warehouse.sources.feed import Feed
from tieout.warehouse.sources.service import Request, Service, day_or_none, decode
from tieout.warehouse.sources.source import Source

SOURCE = "finnhub"
URL = "https://finnhub.io/api/v1/calendar/earnings"
DAYS_AHEAD = 60
NEAR_THE_CAP = 1_400  # a reply stops at 1,500 rows and does not say so
HOURS: dict[str | None, Hour] = {"bmo": BEFORE_OPEN, "amc": AFTER_CLOSE}


class Row(Struct):
    symbol: str | None = None
    date: str | None = None
    hour: str | None = None


class Calendar(Struct, rename="camel"):
    earnings_calendar: list[Row | None] | None


def _explain(status: int, body: bytes) -> None:
    error = body[:300].lower() if re.match(rb'\s*\{\s*"error"', body) else b""
    if status == 429 or b"limit" in error:
        raise Refused("Finnhub's limit on requests is reached. Try again in a minute.")
    if status == 403 or b"access" in error:
        raise Refused("The earnings calendar is not in this Finnhub plan. Change FINNHUB_API_KEY, or unset it.")
    if status == 401 or b"key" in error:
        raise Refused("Finnhub refused the key. Correct FINNHUB_API_KEY, or unset it.")
    if status >= 500 or error:
        raise SourceError(f"Finnhub answered with an error (HTTP {status}). Try again later.")


FINNHUB = Service("Finnhub", 1, _explain, key_parameter="token")


def update(feed: Feed) -> None:
    """The whole market's dates take a few requests. Name by name they would take a second each."""
    today = clock.day_of(clock.now())
    if days := calendars.unasked(feed, SOURCE, today, DAYS_AHEAD):
        _fetch(feed, today, days)


def parse(body: bytes) -> list[Listing]:
    rows = decode(body, Calendar).earnings_calendar or ()
    return [Listing(row.symbol, day_or_none(row.date), HOURS.get(row.hour, "")) for row in rows if row]


def _fetch(feed: Feed, today: date, days: Sequence[date]) -> None:
    window = {"from": str(days[0]), "to": str(days[-1])}
    body, listings = calendars.ask(feed, Request(FINNHUB, URL, window, keys=keys(feed.settings.finnhub_api_key)), parse)
    whole, half = len(listings) < NEAR_THE_CAP, len(days) // 2
    if whole or not half:
        calendars.keep(feed, SOURCE, today, body, listings, days, whole)
    else:
        _fetch(feed, today, days[:half])
        _fetch(feed, today, days[half:])


DECLARED = Source(SOURCE, FINNHUB, "results dates", "FINNHUB_API_KEY")
