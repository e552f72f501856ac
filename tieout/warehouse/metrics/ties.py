"""Accounting identities: quarters sum to their year, and the balance sheet balances."""

from typing import TYPE_CHECKING, NamedTuple

from tieout.core import formats
from tieout.core.figure import Figure, Value
from tieout.core.period import Period
from tieout.warehouse.metrics import lines
from tieout.warehouse.metrics.filed import close_to
from tieout.warehouse.metrics.history import MATERIAL, grain
from tieout.warehouse.metrics.metric import MONEY, PeriodMetric

if TYPE_CHECKING:
    from tieout.warehouse.metrics.statements import Statements


class Mismatch(NamedTuple):
    subject: str
    ours: Figure
    theirs: Figure


def why_untied(books: "Statements", metric: PeriodMetric, figure: Figure) -> str:
    """Why a figure does not add up with its neighbours, or nothing if it does."""
    line, period = metric.line, figure.period
    if not line or not period:
        return ""
    if line is lines.ASSETS and (mismatch := balance_sheet(books, period)):
        return f"Liabilities and equity do not add up to total assets: {_cause(mismatch, 'some part is not tagged')}."
    if line.shape == "flow" and line.unit == MONEY and period.is_quarter:
        year = books.fiscal_year_of(period)
        if year and (mismatch := quarters_against_year(books, metric, year)):
            return f"The quarters do not sum to the {formats.period(year)}: {_cause(mismatch, 'they were filed so')}."
    return ""


def _cause(mismatch: Mismatch, in_one_filing: str) -> str:
    filed = {leaf.known_at for leaf in (*mismatch.ours.leaves, *mismatch.theirs.leaves)}
    return "they were filed or refiled at different times" if len(filed) > 1 else in_one_filing


def quarters_against_year(books: "Statements", metric: PeriodMetric, year: Period) -> Mismatch | None:
    quarters = [metric(books, quarter) for quarter in books.periods("quarter") if year.overlaps(quarter)]
    if len(quarters) != 4 or not quarters[-1].period or quarters[-1].period.end != year.end:
        return None  # after a change of year end, four quarters can overlap a year without being its own
    total = (quarters[0] + quarters[1] + quarters[2] + quarters[3]).named("Sum of the quarters", period=year)
    return _mismatch(f"{metric.label}: the year against its quarters", metric(books, year), total)


def balance_sheet(books: "Statements", period: Period) -> Mismatch | None:
    assets, subject = books.read(lines.ASSETS, period), "Total assets against liabilities and equity"
    if mismatch := _mismatch(subject, assets, books.read(lines.LIABILITIES_AND_EQUITY, period)):
        return mismatch
    parts = books.read(lines.LIABILITIES, period) + all_equity(books, period)
    with_redeemable = parts + books.read(lines.REDEEMABLE, period)
    if with_redeemable and not _mismatch(subject, assets, with_redeemable):
        return None
    return _mismatch(subject, assets, parts.named("Liabilities plus equity"))


def gross_profit(books: "Statements", period: Period) -> Mismatch | None:
    margin = (lines.revenue(books, period) - lines.cost_of_revenue(books, period)).named("Revenue less its cost")
    filed = books.read(lines.GROSS_PROFIT, period)
    if filed and margin and close_to(filed.value, margin.value, MATERIAL):
        return None  # IFRS puts small items between the two, such as unrealised profit on sales to associates
    return _mismatch("Gross profit against revenue less its cost", filed, margin)


def all_equity(books: "Statements", period: Period) -> Value:
    parent = lines.equity(books, period)
    return books.read(lines.ALL_EQUITY, period) or parent + books.read(lines.MINORITY, period) or parent


def _mismatch(subject: str, ours: Value, theirs: Value) -> Mismatch | None:
    if not ours or not theirs:
        return None
    # Each filed value may be off by half the unit that it was rounded to.
    leaves = {leaf.value for leaf in (*ours.leaves, *theirs.leaves)}
    rounding = min(1e6, *map(grain, leaves)) * max(len(leaves) / 2, 1)
    return Mismatch(subject, ours, theirs) if abs(ours.value - theirs.value) > rounding else None
