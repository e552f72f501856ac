"""A backtest's statistics as figures. Their receipts lead to the daily table, which the desk keeps as a raw body."""

import io
import json
import math
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from tieout.audit.backtest import COLUMNS
from tieout.audit.market import Floats
from tieout.core.clock import Instant
from tieout.core.figure import Figure, Gap, Value, derive
from tieout.core.period import Period
from tieout.core.receipt import Reported
from tieout.core.units import NUMBER, RATIO
from tieout.warehouse.metrics.maths import SESSIONS_A_YEAR
from tieout.warehouse.store import raw

SOURCE = "backtest"
SUBJECT = "daily"
UNIT = "sessions"
SHORTEST_YEAR = 248  # sessions; a shorter run is not annualised, since that would multiply its luck


class Curve:
    """One portfolio's sessions, or one year of them. A choice names columns and the value to keep of each."""

    def __init__(self, table: pd.DataFrame, choice: Mapping[str, str]) -> None:
        for name, value in choice.items():
            table = table[table[name] == value]
        self.size, self.days = len(table), table["day"].tolist()
        self.before, self.equity, self.traded, self.costs, self.borrow, self.longs, self.shorts = (
            table[name].to_numpy(dtype=float) for name in COLUMNS
        )

    def share_of_start(self, amount: float) -> float:
        return float(amount / self.before[0]) if self.size and self.before[0] else math.nan

    def share_of_equity(self, amounts: Floats) -> Floats:
        """For each session that began with something left."""
        return np.asarray(amounts[self.before > 0] / self.before[self.before > 0])

    @property
    def drawdowns(self) -> Floats:
        """The starting equity is the first peak."""
        peaks = np.maximum.accumulate(np.maximum(self.equity, self.before))
        return np.asarray(np.divide(self.equity, peaks, out=np.full(self.size, np.nan), where=peaks > 0) - 1)


class Statistic(NamedTuple):
    label: str
    unit: str
    compute: Callable[[Curve], float]  # NaN where the curve does not define it


def _growth(curve: Curve) -> float:
    return curve.share_of_start(curve.equity[-1])


def _annual_return(curve: Curve) -> float:
    return _growth(curve) ** (SESSIONS_A_YEAR / curve.size) - 1 if curve.size >= SHORTEST_YEAR else math.nan


def _annual_volatility(curve: Curve) -> float:
    changes = curve.share_of_equity(curve.equity)
    return float(changes.std(ddof=1) * math.sqrt(SESSIONS_A_YEAR)) if len(changes) > 1 else math.nan


def _annual_turnover(curve: Curve) -> float:
    """Half of what was bought and sold, so that replacing the whole portfolio once a year is 100%."""
    traded = curve.share_of_equity(curve.traded)
    return float(traded.mean() / 2 * SESSIONS_A_YEAR) if len(traded) else math.nan


STATISTICS = {
    "net_return": Statistic("Total return", RATIO, lambda curve: _growth(curve) - 1),
    "annual_return": Statistic("Annualised return", RATIO, _annual_return),
    "annual_volatility": Statistic("Annualised volatility", RATIO, _annual_volatility),
    "worst_drawdown": Statistic("Worst drawdown", RATIO, lambda curve: float(curve.drawdowns.min())),
    "last_drawdown": Statistic("Drawdown at the end", RATIO, lambda curve: float(curve.drawdowns[-1])),
    "annual_turnover": Statistic("Turnover a year", RATIO, _annual_turnover),
    "trading_costs": Statistic("Trading costs paid", RATIO, lambda curve: curve.share_of_start(curve.costs.sum())),
    "borrow_costs": Statistic("Borrow costs paid", RATIO, lambda curve: curve.share_of_start(curve.borrow.sum())),
    "mean_longs": Statistic("Mean names held long", NUMBER, lambda curve: float(curve.longs.mean())),
    "mean_shorts": Statistic("Mean names held short", NUMBER, lambda curve: float(curve.shorts.mean())),
    "time_invested": Statistic("Sessions invested", RATIO, lambda c: float((c.longs + c.shorts > 0).mean())),
}


class Evidence:
    """`table` has COLUMNS for each `curve` and `day`, and the day's `year`."""

    def __init__(self, table: pd.DataFrame, known_at: Instant) -> None:
        self.table, self._known_at = table, known_at
        self.body = table.to_parquet(index=False, compression=None)
        self.name = raw.name_of(self.body)

    def measure(self, choice: Mapping[str, str], names: Iterable[str]) -> dict[str, Value]:
        curve = Curve(self.table, choice)
        receipt = Reported(SOURCE, SUBJECT, json.dumps(choice), "", self._known_at, digest=self.name)
        label = f"Simulated sessions: {', '.join(choice.values())}"
        table = Figure(curve.size, UNIT, Period(curve.days[0], curve.days[-1]), receipt, label)
        return {name: _figure(name, curve, table) for name in names}


def reopen(body: bytes, receipt: Reported) -> Curve:
    """The curve that a receipt names, from the stored table."""
    return Curve(pd.read_parquet(io.BytesIO(body)), json.loads(receipt.field))


def _figure(name: str, curve: Curve, table: Figure) -> Value:
    label, unit, compute = STATISTICS[name]
    if math.isnan(value := compute(curve)):
        return Gap("too few sessions", label=label, metric=name)
    return derive(value, unit, table.period, f"{name}({{}})", table).named(label, metric=name)
