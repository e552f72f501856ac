"""A company as it was known at one instant."""

from datetime import date
from typing import TYPE_CHECKING

from tieout.core import clock, formats
from tieout.core.clock import Instant
from tieout.core.figure import Gap, Value
from tieout.core.period import Period, Span
from tieout.warehouse.metrics import ties
from tieout.warehouse.metrics.metric import METRICS, MONEY, PER_SHARE, MarketMetric, PeriodMetric
from tieout.warehouse.metrics.statements import KIND_NAMES, Statements
from tieout.warehouse.store.rows import Filing

if TYPE_CHECKING:
    from tieout.warehouse.metrics.books import Books

# A period is too old once its successor is past the latest deadline that the SEC allows.
QUARTERLY_SHELF_DAYS = 200
ANNUAL_SHELF_DAYS = 500


class View:
    def __init__(self, books: "Books", statements: Statements, as_of: Instant) -> None:
        self.books, self.statements, self.as_of = books, statements, as_of
        self.share_price: Value | None = None  # kept by `listing`, since every multiple asks for it
        self._computed: dict[MarketMetric, Value] = {}
        self._periods: dict[tuple[Span, bool], Period | Gap] = {}

    @property
    def day(self) -> date:
        return clock.day_of(self.as_of)

    def value(self, name: str, span: Span = "ttm") -> Value:
        """A metric for the latest period. If that period lacks it, a gap: never an older value."""
        metric = METRICS[name]
        return self.compute(metric) if isinstance(metric, MarketMetric) else self.current(metric, span)

    def latest(self, name: str, span: Span = "ttm") -> Value:
        return self.presented(METRICS[name], self.value(name, span), span)

    def history(self, name: str, span: Span = "ttm") -> list[Value]:
        """Every period, oldest first, each as known at this instant."""
        metric, periods = METRICS[name], self.statements.periods(span)
        if isinstance(metric, MarketMetric) or not periods:
            return [self.latest(name, span)]
        return [self.presented(metric, metric(self.statements, period), span) for period in periods]

    def current(self, metric: PeriodMetric, span: Span = "ttm") -> Value:
        period = self.latest_period(span, needs_start=not (metric.line and metric.line.shape == "balance"))
        return period.named(metric.label) if isinstance(period, Gap) else metric(self.statements, period)

    def latest_period(self, span: Span, needs_start: bool = True) -> Period | Gap:
        if (period := self._periods.get((span, needs_start))) is None:
            period = self._periods[span, needs_start] = self._latest_period(span, needs_start)
        return period

    def _latest_period(self, span: Span, needs_start: bool) -> Period | Gap:
        report = self.books.calendar.latest_report(self.as_of)
        if not report:
            return Gap(f"the desk has no financial statements that were public by {formats.day(self.day)}")
        period = self.statements.latest(span)
        if not period and not needs_start and span != "year":
            period = Period(None, report[1])
        end = period.end if period else report[1]
        quarterly = span != "year" and self.statements.reports_quarterly
        if (self.day - end).days > (QUARTERLY_SHELF_DAYS if quarterly else ANNUAL_SHELF_DAYS):
            return Gap(f"the latest statements are to {formats.day(end)}, which is too old")
        length = "quarter" if span == "quarter" else "full year"
        return period or Gap(f"the filings give no {length} to {formats.day(end)}")

    def compute(self, metric: MarketMetric) -> Value:
        if (value := self._computed.get(metric)) is None:
            kind = self.statements.kind
            value = metric.formula(self) if kind in metric.kinds else Gap(f"it does not apply to {KIND_NAMES[kind]}")
            if isinstance(value, Gap):
                value = Gap(value.reason, label=metric.label)
            else:
                value = value.named(metric.label, unit=value.unit if metric.unit in (MONEY, PER_SHARE) else metric.unit)
            self._computed[metric] = value
        return value

    def filings(self) -> list[Filing]:
        return [filing for filing in self.books.filings if filing.known_at <= self.as_of]

    def presented(self, metric: PeriodMetric | MarketMetric, value: Value, span: Span) -> Value:
        """A value as a user meets it: named for its metric, and saying so if it does not tie out."""
        untied = ties.why_untied(self.statements, metric, value) if value and isinstance(metric, PeriodMetric) else ""
        return value.named(metric.label, metric=metric.name, span=span, untied=untied)
