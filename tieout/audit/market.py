"""Many securities' total returns on one calendar of sessions."""

from collections.abc import Iterable, Sequence
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.core.period import Period
from tieout.warehouse.metrics.prices import Prices

Floats = NDArray[np.float64]
Whole = NDArray[np.int64]
Flags = NDArray[np.bool_]

BETA_SESSIONS = 252
FEWEST_BETA_SESSIONS = 60


class Market:
    """A row a session that had closed by the as-of instant, and a column a ticker.

    `closes` and `opens` are what 1 invested at the first close had become, with payouts reinvested. `closes`
    repeats the last value on a day with no bar, and `opens` is NaN there. Both are NaN before the first bar.
    """

    def __init__(self, days: Sequence[date], as_of: Instant, benchmark: Prices, securities: Iterable[Prices]) -> None:
        self.days, self.as_of = list(days), as_of
        self.open_instants: Whole = np.array([clock.at(day, 9, 30) for day in days], dtype=np.int64)
        self._row = {day: row for row, day in enumerate(days)}
        series = {benchmark.ticker: self._series(benchmark)}
        series |= {prices.ticker: self._series(prices) for prices in securities if prices.ticker not in series}
        self.column = {ticker: column for column, ticker in enumerate(series)}  # the benchmark's is 0
        self.opens: Floats = np.column_stack([opens for opens, _ in series.values()])
        traded = np.column_stack([closes for _, closes in series.values()])
        self.closes: Floats = pd.DataFrame(traded).ffill().to_numpy()
        rows = np.arange(len(days))[:, None]
        self.last_traded: Whole = np.maximum.accumulate(np.where(np.isnan(traded), -1, rows), axis=0)
        self.betas = self._betas(traded)

    def first_open_after(self, instants: Whole) -> Whole:
        """A row, or one past the last row if that session has not closed yet."""
        return np.searchsorted(self.open_instants, instants, side="right").astype(np.int64)

    def _series(self, prices: Prices) -> tuple[Floats, Floats]:
        opens, closes = np.full(len(self.days), np.nan), np.full(len(self.days), np.nan)
        bars = [bar for bar in prices.bars(self.as_of) if bar.day in self._row]
        if bars and (found := prices.window(Period(bars[0].day, bars[-1].day), self.as_of)):
            growth = dict(zip(found[1].days, found[1].growth, strict=True))
            rows = [self._row[bar.day] for bar in bars]
            closes[rows] = [growth[bar.day] for bar in bars]
            # A split or a dividend takes effect before the open, so the day's open and close share one basis.
            opens[rows] = closes[rows] * np.array([(bar.open or np.nan) / bar.close for bar in bars])
        return opens, closes

    @staticmethod
    def _betas(closes: Floats) -> Floats:
        """On each row, from the year of returns before it. 1 where there are too few."""
        returns = pd.DataFrame(closes).pct_change()
        market = returns.notna().mul(returns[0], axis=0).where(returns.notna())
        own = returns.where(market.notna())

        def mean(values: pd.DataFrame) -> pd.DataFrame:
            return values.rolling(BETA_SESSIONS, min_periods=FEWEST_BETA_SESSIONS).mean()

        slope = (mean(own * market) - mean(own) * mean(market)) / (mean(market**2) - mean(market) ** 2)
        return np.nan_to_num(slope.shift(1).to_numpy(dtype=float), nan=1, posinf=1, neginf=1)
