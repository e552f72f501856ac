"""What the vendors of results dates share: one snapshot a day."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from tieout.core import clock, tickers
from tieout.core.errors import BadInput
from tieout.core.schedule import Hour
from tieout.warehouse.sources.feed import Feed
from tieout.warehouse.store.store import literal
from tieout.warehouse.store.tables import CALENDARS


class Listing(NamedTuple):
    symbol: str | None  # as the vendor spells it
    day: date | None
    hour: Hour


def unasked(feed: Feed, source: str, today: date, days_ahead: int) -> list[date]:
    """The days that today's snapshot lacks, so that a run takes up where a failed one stopped."""
    asked = feed.store.select(CALENDARS, str(today), "day", f"WHERE source = {literal(source)} AND ticker = ''")
    return sorted({today + timedelta(ahead) for ahead in range(days_ahead + 1)} - {day for (day,) in asked})


def keep(
    feed: Feed, source: str, today: date, body: bytes, listings: Iterable[Listing], days: Sequence[date], whole: bool
) -> None:
    """Add one reply about `days` to today's snapshot."""
    hours: dict[tuple[date | None, str], str] = {(day, ""): "" for day in days}
    hours |= {(day, ticker): hour for symbol, day, hour in listings if (ticker := _ticker(symbol))}
    fetched_at = clock.now()
    rows = [(source, day, ticker, hour, whole, fetched_at) for (day, ticker), hour in hours.items()]
    feed.ingest(str(today), body, {CALENDARS.name: CALENDARS.gather(rows)})


def _ticker(symbol: str | None) -> str:
    try:
        return tickers.normalize(symbol or "")
    except BadInput:
        return ""
