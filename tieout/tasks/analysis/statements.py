"""The three statements, with periods across."""

from typing import NamedTuple

from tieout.core.errors import BadInput
from tieout.core.figure import Gap, Value
from tieout.core.period import Period, Span
from tieout.core.records import Record
from tieout.tasks.analysis import lookups
from tieout.tasks.workspace import Workspace
from tieout.warehouse.metrics.catalog import METRICS
from tieout.warehouse.metrics.metric import PeriodMetric
from tieout.warehouse.metrics.view import View

# In reading order. Lines that do not apply to the company's kind are left out.
STATEMENTS = {
    "Income statement": """net_interest_income noninterest_income premiums_earned investment_income rental_income
        revenue cost_of_revenue gross_profit provisions noninterest_expense claims research_development
        selling_general operating_income interest_expense pretax_income income_tax net_income eps_basic
        eps_diluted shares_basic shares_diluted""",
    "Balance sheet": """cash securities receivables inventory current_assets loans real_estate goodwill total_assets
        current_liabilities deposits debt total_liabilities retained_earnings equity""",
    "Cash flow statement": """depreciation_amortization stock_pay operating_cash_flow capex investing_cash_flow
        dividends_paid buybacks financing_cash_flow free_cash_flow""",
}
DEFAULT_PERIODS = 5


class Statements(NamedTuple):
    periods: list[Period]  # oldest first
    lines: dict[str, list[list[Value]]]  # by statement; each line has a value a period


def statements(view: View, span: Span, count: int = DEFAULT_PERIODS) -> Statements | Gap:
    books = view.statements
    if not (periods := books.periods(span)[-count:]):
        missing = view.latest_period(span)
        return missing if isinstance(missing, Gap) else Gap("the filings give no such periods")
    lines = {
        heading: [
            [view.presented(metric, metric(books, period), span) for period in periods]
            for metric in map(METRICS.__getitem__, names.split())
            if isinstance(metric, PeriodMetric) and books.kind in metric.kinds
        ]
        for heading, names in STATEMENTS.items()
    }
    return Statements(periods, lines)


def rows(work: Workspace, ticker: str, span: str = "year", periods: int = DEFAULT_PERIODS) -> list[Record]:
    """Figure rows, each with its `statement`."""
    chosen = lookups.checked_span(span)
    if periods < 1:
        raise BadInput("Ask for at least one period.")
    view = only_company(work, ticker)
    if isinstance(found := statements(view, chosen, periods), Gap):
        gap = found.named("Statements", metric="statements", span=chosen)
        return [row | {"statement": None} for row in lookups.shown(work, view.books.ticker, [gap])]
    return [
        row | {"statement": heading}
        for heading, lines in found.lines.items()
        for row in lookups.shown(work, view.books.ticker, [value for line in lines for value in line])
    ]


def only_company(work: Workspace, ticker: str) -> View:
    if "," in ticker:
        raise BadInput("Name one ticker.")
    return next(lookups.each_company(work, [ticker])).as_of(work.as_of)
