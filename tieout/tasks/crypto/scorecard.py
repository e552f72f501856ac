"""Crypto calls, scored on UTC days against the crypto benchmark."""

from datetime import date

import pandas as pd

from tieout.core import utc_days
from tieout.core.clock import DAY, Instant
from tieout.tasks.crypto import assets
from tieout.tasks.record.scorecard import Scorecard
from tieout.warehouse.metrics.prices import Prices


class CryptoScorecard(Scorecard):
    is_crypto = True

    def scores(self, horizon: int, only: "pd.Series[bool] | None" = None) -> pd.DataFrame:
        scores = super().scores(horizon, only)
        against_cash = (scores["ticker"] == self.benchmark.ticker) & scores["benchmark"].notna()
        return scores.assign(benchmark=scores["benchmark"].mask(against_cash, 0.0))

    def _benchmark(self) -> Prices:
        return next(self._prices([self.work.settings.crypto_benchmark]))

    def _sessions(self, first: date) -> dict[date, tuple[Instant, Instant]]:
        days = utc_days.between(first, utc_days.day_of(self.work.as_of + DAY))
        return {day: (utc_days.start_of(day), utc_days.end_of(day)) for day in days}

    def _update(self, ticker: str) -> None:
        assets.update_prices(self.work, ticker)
