"""Keeping a crypto asset's bars up to date, whichever vendor gives them."""

from collections.abc import Callable, Iterable
from datetime import date, timedelta
from math import floor, log10

from tieout.core import clock, tickers, utc_days
from tieout.core.clock import DAY, Instant
from tieout.core.errors import NoData, SourceError
from tieout.warehouse.sources.feed import Feed, Need, Parsed
from tieout.warehouse.store import rows, series
from tieout.warehouse.store.coverage import FRESH_SECONDS
from tieout.warehouse.store.tables import BARS

SETTLE_SECONDS = 10 * 60
SECOND_LOOK = timedelta(5)  # a day's bar can be absent at first
INSTRUMENT = "CRYPTOCURRENCY"

Replies = Iterable[tuple[bytes, Parsed]]


def update(feed: Feed, ticker: str, need: Need, first_day: date, ask: Callable[[date], Replies]) -> None:
    """`ask` gives the replies from a day on."""
    covered = feed.covered(BARS.name, ticker)
    if need.met_by(covered):
        return
    last = date.fromisoformat(covered.detail["last"]) if covered.detail.get("last") else None
    stored = {bar.day: bar.close for bar in rows.bars(feed.store, ticker)}
    for body, parsed in ask(last - SECOND_LOOK if last else first_day):
        closes = dict(zip(parsed[BARS.name]["day"], parsed[BARS.name]["close"], strict=True))
        _check_same_series(ticker, closes, stored)
        feed.ingest(ticker, body, parsed)
        last = max(filter(None, (last, *closes)), default=None)
    if not last:
        raise NoData(f"There are no daily prices for {ticker}.")
    feed.cover(BARS.name, ticker, complete_until(utc_days.end_of(last)), last=str(last))


def complete_until(last_end: Instant) -> Instant:
    """A daily series has nothing more to give until its next day ends."""
    return min(last_end + DAY - 1, clock.now() - FRESH_SECONDS)


def significant(price: float | None) -> float | None:
    """Seven digits, which is all that single precision holds, however small the price. Never less than cents."""
    return round(price, max(2, 6 - floor(log10(price)))) if price and price > 0 else None


def _check_same_series(ticker: str, closes: dict[date, float], stored: dict[date, float]) -> None:
    """Coins are redenominated, and their symbols reused. One bar that differs is only a correction."""
    differs = [not series.agree(close, stored[day]) for day, close in closes.items() if day in stored]
    if 2 * sum(differs) > len(differs):
        raise SourceError(
            f"The new prices for {ticker} do not continue the stored ones, so they were not stored. If this lasts, "
            f"delete {tickers.file_name(ticker)}.parquet from the desk's warehouse/bars to start afresh."
        )
