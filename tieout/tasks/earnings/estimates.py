"""The user's own estimates: stored as dated, and found again for a quarter."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from msgspec import Struct

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.core.figure import Figure
from tieout.core.period import Period
from tieout.core.receipt import Reported
from tieout.tasks.workspace import Workspace
from tieout.warehouse.store.rows import KNOWN_AT
from tieout.warehouse.store.store import Store
from tieout.warehouse.store.tables import ESTIMATES

SOURCE = "estimate"
REVENUE, EPS, EPS_NON_GAAP = "revenue", "eps_diluted", "eps_non_gaap"
LABELS = {REVENUE: "Estimated revenue", EPS: "Estimated diluted EPS", EPS_NON_GAAP: "Estimated non-GAAP EPS"}
UNITS = {REVENUE: "USD", EPS: "USD/share", EPS_NON_GAAP: "USD/share"}
SAME_QUARTER_DAYS = 7


class Stored(NamedTuple):
    metric: str
    period_end: date
    made: date
    source: str  # whose estimate it is, in the user's words
    value: float
    line: int
    date_order: str
    known_at: Instant
    body: str


class Shown(Struct):
    ticker: str
    period_end: date
    metric: str
    value: float
    unit: str
    date: date
    source: str


def before(work: Workspace, ticker: str, period_end: date, instant: Instant) -> dict[str, Figure]:
    """By metric, the quarter's latest estimate dated before the instant's day. Never compare `eps_non_gaap`."""
    day = clock.day_of(instant)
    return {
        row.metric: figure(ticker, row)
        for row in in_force(work.store, ticker, work.as_of)
        if row.made < day and _same_quarter(row.period_end, period_end)
    }


def listed(store: Store, tickers: Sequence[str], as_of: Instant | None) -> list[Shown]:
    """With no tickers, all that have estimates."""
    files = store.path(ESTIMATES, "").parent.glob("*.parquet")
    return [
        Shown(ticker, row.period_end, row.metric, row.value, UNITS[row.metric], row.made, row.source)
        for ticker in tickers or sorted(file.stem for file in files)
        for row in sorted(in_force(store, ticker, as_of), key=lambda row: (row.period_end, row.metric))
    ]


def stored(store: Store, ticker: str) -> list[Stored]:
    columns = f"metric, period_end, made, source, value, line, date_order, {KNOWN_AT}, body"
    return [Stored(*row) for row in store.select(ESTIMATES, ticker, columns, "ORDER BY made, known_at, source")]


def in_force(store: Store, ticker: str, as_of: Instant | None = None) -> list[Stored]:
    """Oldest first, each as last corrected."""
    known = (row for row in stored(store, ticker) if as_of is None or row.known_at <= as_of)
    return list({(row.metric, row.period_end, row.made, row.source): row for row in known}.values())


def field_of(row: Stored) -> str:
    return f"{row.metric} as estimated on {row.made}" + (f" by {row.source}" if row.source else "")


def figure(ticker: str, row: Stored) -> Figure:
    receipt = Reported(SOURCE, ticker, field_of(row), "", row.known_at, body=row.body)
    return Figure(row.value, UNITS[row.metric], Period(None, row.period_end), receipt, LABELS[row.metric])


def _same_quarter(one: date, other: date) -> bool:
    """People write the month's end for a quarter that ends on a Saturday near it."""
    return abs((one - other).days) <= SAME_QUARTER_DAYS or (one.year, one.month) == (other.year, other.month)
