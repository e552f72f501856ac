"""A company as it was known at one instant."""

from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from tieout.core import clock, formats
from tieout.core.clock import Instant
from tieout.core.figure import Gap, Value
from tieout.core.period import Period, Span
from tieout.warehouse.metrics import ties
from tieout.warehouse.metrics.metric import METRICS, MONEY, PER_SHARE, MarketMetric, PeriodMetric
from tieout.warehouse.metrics.preliminary import Overlay, Preliminary
from tieout.warehouse.metrics.prices import Prices
from tieout.warehouse.metrics.release import Release
from tieout.warehouse.metrics.share_basis import ShareBasis
from tieout.warehouse.metrics.statements import KIND_NAMES, Statements
from tieout.warehouse.store.rows import Filing

if TYPE_CHECKING:
    from tieout.warehouse.metrics.books import Books

# A period is too old once its successor is past the latest deadline that the SEC allows.
QUARTERLY_SHELF_DAYS = 200
ANNUAL_SHELF_DAYS = 500


class Priced(Protocol):
    """What a company's view and a coin's have in common."""

    @property
    def as_of(self) -> Instant: ...
    @property
    def prices(self) -> Prices: ...
    @property
    def benchmark(self) -> Prices | None: ...


class View:
    def __init__(self, books: "Books", statements: Statements, as_of: Instant, unread: Overlay | None = None) -> None:
        self.books, self.statements, self.as_of = books, statements, as_of
        self.preliminary = statements if isinstance(statements, Preliminary) else None
        self.unread = unread  # a release, newer than the statements, that the desk could not fetch or read
        self.day = clock.day_of(as_of)
        self.report = books.calendar.latest_report(as_of)  # when it was filed, its period's end and its form
        self.share_price: Value | None = None  # kept by `listing`, since every multiple asks for it
        self._computed: dict[MarketMetric, Value] = {}
        self._periods: dict[tuple[Span, bool], Period | Gap] = {}

    @property
    def prices(self) -> Prices:
        return self.books.prices

    @property
    def basis(self) -> ShareBasis:
        return self.statements.edition.basis

    @property
    def benchmark(self) -> Prices | None:
        return self.books.around.benchmark()

    @property
    def filed(self) -> "View":
        """The same instant by XBRL alone."""
        return self._without_releases if self.preliminary or self.unread else self

    @cached_property
    def _without_releases(self) -> "View":
        return self.books.as_filed_at(self.as_of)

    def value(self, name: str, span: Span = "ttm") -> Value:
        """A metric for the latest period. If that period's report lacks it, a gap: never an older value."""
        metric = METRICS[name]
        return self.compute(metric) if isinstance(metric, MarketMetric) else self.current(metric, span)

    def latest(self, name: str, span: Span = "ttm") -> Value:
        return self.presented(METRICS[name], self.value(name, span), span)

    def history(self, name: str, span: Span = "ttm") -> list[Value]:
        """Every period, oldest first, each as known at this instant."""
        metric, periods = METRICS[name], self.statements.periods(span)
        if name == "price" and (closes := self._closes()):
            return [self.presented(metric, close, span) for close in closes]
        if isinstance(metric, MarketMetric) or not periods:
            return [self.latest(name, span)]
        values = [metric(self.statements, period) for period in periods]
        if self.preliminary and len(values) > 1 and self.preliminary.leaves_out(metric, values[-1]):
            values.pop()
        return [self.presented(metric, value, span) for value in values]

    def _closes(self) -> list[Value]:
        """Each session's close, on this instant's share basis."""
        basis, closes = self.basis, self.books.prices.closes(self.as_of)
        return [basis.rebased(close, clock.end_of(close.period.end), self.as_of) for close in closes if close.period]

    def current(self, metric: PeriodMetric, span: Span = "ttm") -> Value:
        period = self.latest_period(span, needs_start=not (metric.line and metric.line.shape == "balance"))
        value = period.named(metric.label) if isinstance(period, Gap) else self.statements.compute(metric, period)
        if self.preliminary and self.preliminary.leaves_out(metric, value):
            return self.filed.current(metric, span)
        return value

    def beside_price(self, value: Value) -> Value:
        """A statement figure that is to meet the price, with a warning if the price already knows later results."""
        overlay = self.unread or (self.preliminary and self.preliminary.overlay)
        if not overlay or not value or not value.period or (not self.unread and value.period.end == overlay.checks.end):
            return value
        results, end = formats.day(overlay.filing.filed), formats.day(value.period.end)
        return value.noting(f"Rests on the period to {end}, from before the results of {results}.")

    def releases(self) -> list[Release]:
        """The item 2.02 filings public by now, of those that were loaded, newest first."""
        books, awaiting = self.books, self.books.awaiting_xbrl(self.as_of)
        loaded = filter(
            None, (books.overlay(f, self.as_of) for f in reversed(books.releases) if f.known_at <= self.as_of)
        )
        return [
            Release(each, self.as_of, each.filing in awaiting and (each.is_unread or books.is_news(each, self.as_of)))
            for each in loaded
        ]

    def release(self) -> Release | None:
        """The newest of them that may hold results. One with no income statement only if there is no other."""
        found = self.releases()
        return next((each for each in found if each.status != "no income statement"), found[0] if found else None)

    def latest_period(self, span: Span, needs_start: bool = True) -> Period | Gap:
        if (period := self._periods.get((span, needs_start))) is None:
            period = self._periods[span, needs_start] = self._latest_period(span, needs_start)
        return period

    def _latest_period(self, span: Span, needs_start: bool) -> Period | Gap:
        if not (report := self.report):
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
            if not value:
                value = Gap(value.reason, label=metric.label)
            else:
                value = value.named(metric.label, unit=value.unit if metric.unit in (MONEY, PER_SHARE) else metric.unit)
            self._computed[metric] = value
        return value

    def filings(self) -> list[Filing]:
        return [filing for filing in self.books.filings if filing.known_at <= self.as_of]

    def filed_since(self, instant: Instant) -> list[Filing]:
        """Those that a run at an earlier instant had not seen. It timed its own day's filings by their headers."""
        fresh, day = [filing for filing in self.filings() if filing.known_at > instant], clock.day_of(instant)
        accepted = self.books.around.accepted() if any(filing.filed == day for filing in fresh) else {}
        return [filing for filing in fresh if accepted.get(filing.accession, filing.known_at) > instant]

    def presented(self, metric: PeriodMetric | MarketMetric, value: Value, span: Span) -> Value:
        """A value as a user meets it: named for its metric, and saying so if it does not tie out."""
        untied = ties.why_untied(self.statements, metric, value) if value and isinstance(metric, PeriodMetric) else ""
        return value.named(metric.label, metric=metric.name, span=span, untied=untied)
