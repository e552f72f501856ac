"""A crypto asset's bars. A session is a UTC day."""

from datetime import date, timedelta

from msgspec.structs import replace

from tieout.core import formats, units
from tieout.core.clock import Instant
from tieout.core.figure import Figure, Gap, Value
from tieout.core.period import Period
from tieout.core.receipt import Reported
from tieout.warehouse.metrics.crypto.readings import REWRITABLE, is_stale
from tieout.warehouse.metrics.maths import Window
from tieout.warehouse.metrics.prices import Prices
from tieout.warehouse.sources import defillama
from tieout.warehouse.store.rows import Action, Bar

LEAST_SHARE_OF_DAYS = 0.95


class CryptoPrices(Prices):
    def last_close(self, as_of: Instant) -> Value:
        close = super().last_close(as_of)
        if close and close.period and is_stale(close.period.end, as_of):
            return Gap(f"the last price for {self.ticker} is from {formats.day(close.period.end)}, which is too old")
        return close

    def last_days(self, days: int, as_of: Instant, skip: int = 0) -> Period | Gap:
        """By the calendar, so that a missing bar cannot stretch the period."""
        if isinstance(latest := self.last_close(as_of), Gap):
            return latest
        last = self._days[self.count(as_of) - 1]
        if (last - self._days[0]).days < days:
            return Gap(f"{self.ticker} has too short a price history")
        if sum(0 <= (last - day).days < days for day in self._days) < days * LEAST_SHARE_OF_DAYS:
            return Gap(f"{self.ticker}'s price history has a hole in it")
        return Period(last - timedelta(days), last - timedelta(skip))

    def open_on(self, day: date, as_of: Instant) -> Figure | None:
        opened = super().open_on(day, as_of)
        return opened and self._per_coin(opened)

    def _close_figure(self, bar: Bar) -> Figure:
        return self._per_coin(super()._close_figure(bar))

    def _window(self, first: int, stop: int, period: Period, as_of: Instant) -> tuple[Figure, Window]:
        figure, window = super()._window(first, stop, period, as_of)
        return _marked(figure), window

    def _receipt(self, field: str, row: Bar | Action, digest: str = "") -> Reported:
        if row.source != defillama.SOURCE:
            return super()._receipt(field, row, digest)
        url = defillama.page_url(self.ticker)
        return Reported(row.source, self.ticker, field, url, row.known_at, digest=digest, body=row.body)

    def _per_coin(self, figure: Figure) -> Figure:
        return _marked(replace(figure, unit=self.currency + units.PER_COIN))


def _marked(figure: Figure) -> Figure:
    return figure.noting(REWRITABLE) if getattr(figure.receipt, "source", "") == defillama.SOURCE else figure
