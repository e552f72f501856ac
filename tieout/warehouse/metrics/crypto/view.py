"""A coin or a protocol as it was known at one instant: the only way from its rows to a figure."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from tieout.core import clock, formats, tickers, utc_days
from tieout.core.clock import Instant
from tieout.core.figure import Figure, Gap
from tieout.warehouse.metrics.crypto.prices import CryptoPrices
from tieout.warehouse.metrics.crypto.readings import figure_of, is_stale
from tieout.warehouse.store.readings import Reading


class CryptoView(NamedTuple):
    prices: CryptoPrices
    benchmark: CryptoPrices | None  # None for the benchmark itself, which is judged against cash
    load: Callable[[str, str, str], list[Reading]]  # by subject, field and the start of the item
    mint: str
    as_of: Instant
    fetched_by: Instant  # a run as of now gets its snapshots and corrections just after its own instant

    @property
    def ticker(self) -> str:
        return self.prices.ticker

    def days(self, field: str, subject: str = "") -> dict[date, Figure] | Gap:
        """A daily series, oldest first, each day as last corrected."""
        if not tickers.is_protocol(self.ticker):
            return Gap("it applies only to a protocol")
        subject = subject or self.ticker
        ended = (row for row in self.load(subject, field, "") if row.stamp + clock.DAY <= self.as_of)
        known = {row.stamp: row for row in ended if row.known_at <= self.fetched_by}
        found = {utc_days.day_of(stamp): figure_of(subject, row) for stamp, row in known.items()}
        return found or Gap(f"DefiLlama has given the desk none by {formats.day(clock.day_of(self.as_of))}")

    def snapshot(self, subject: str, field: str, item_prefix: str = "") -> list[Figure] | Gap:
        """The latest snapshot's readings, largest first."""
        known = [row for row in self.load(subject, field, item_prefix) if row.known_at <= self.fetched_by]
        if not known or is_stale(utc_days.day_of(known[-1].stamp), self.as_of):
            return Gap("the desk has no recent snapshot that lists it, and takes them only in runs as of now")
        latest = (figure_of(subject, row) for row in known if row.stamp == known[-1].stamp)
        return sorted(latest, key=lambda figure: -figure.value)
