"""What the market pays for the statements: now, against the company's own past, and against its peers."""

from collections.abc import Callable, Iterable
from datetime import date, timedelta
from typing import TYPE_CHECKING

from tieout.core import clock, formats
from tieout.core.figure import Figure, Gap, Value, derive
from tieout.core.period import Period, Span
from tieout.core.units import MULTIPLE, NUMBER, RATIO
from tieout.warehouse.metrics import financials, lines, ratios
from tieout.warehouse.metrics.dividends import a_year_of_dividends
from tieout.warehouse.metrics.listing import price_of_a_share, unless_split
from tieout.warehouse.metrics.market import price
from tieout.warehouse.metrics.maths import FUNCTIONS
from tieout.warehouse.metrics.metric import (
    GENERAL,
    MONEY,
    NOT_FINANCIAL,
    REIT,
    MarketMetric,
    PeriodMetric,
    market_metric,
)
from tieout.warehouse.metrics.per_share import eps_diluted, shares_outstanding, steady_average
from tieout.warehouse.metrics.ratios import four_times, positive

if TYPE_CHECKING:
    from tieout.warehouse.metrics.view import View

AFTER_SPIN_OFF = "The price is after the spin-off of"

HISTORY_QUARTERS = 20
FEWEST_QUARTERS = 8
FEWEST_PEERS = 2
LEAST_WORTH = 200  # assets over market cap; even a failing bank's is lower


def share_count(view: "View") -> Value:
    view = view.filed  # only a report has a cover page
    counted = view.current(shares_outstanding)
    if counted or isinstance(period := view.latest_period("ttm", needs_start=False), Gap):
        return counted
    weighted = steady_average(view.statements, period)
    worth, assets = price(view) * weighted, view.current(lines.total_assets)
    if worth and assets and worth.unit == assets.unit and worth.value < assets.value / LEAST_WORTH:
        return Gap("no count of shares is filed, and the weighted average seems to be in thousands")
    return weighted.noting("On weighted average shares: no count of shares outstanding is usable.") or counted


def priced(view: "View", metric: PeriodMetric, span: Span = "ttm") -> Value:
    """A statement figure that a price is measured against."""
    return positive(view.beside_price(view.current(metric, span)))


def straddles_a_spin_off(figure: Figure) -> bool:
    return any(note.startswith(AFTER_SPIN_OFF) for note in figure.notes)


def across_spin_off(view: "View", ratio: Value, span: Span = "ttm") -> Value:
    """A ratio of the price to a period's results, with a warning if part of the business has left since it began."""
    if ratio and (period := view.statements.latest(span)) and period.start:
        day = _spin_off(view, period.start)
        if day:
            return ratio.noting(f"{AFTER_SPIN_OFF} {formats.day(day)}, and some results are before it.")
    return ratio


def spun_off_since(view: "View", value: Value) -> date | None:
    """The day of a spin-off that the price reflects and a statement figure does not at all."""
    return _spin_off(view, value.period.end) if value and value.period else None


def _spin_off(view: "View", since: date) -> date | None:
    unlisted = (each.day for each in view.books.prices.breaks_after(since, view.as_of) if not each.is_split)
    return view.basis.spin_off(since, view.as_of) or max(unlisted, default=None)


def _beside_balance(view: "View", ratio: Value, balance: Value) -> Value:
    if day := spun_off_since(view, balance):
        return ratio.noting(f"{AFTER_SPIN_OFF} {formats.day(day)}, and the balance sheet before it.")
    return ratio


@market_metric("Market cap", MONEY)
def market_cap(view: "View") -> Value:
    """Price times the shares outstanding of all classes."""
    each = price_of_a_share(view)
    return each and each * share_count(view)


@market_metric("Enterprise value", MONEY, NOT_FINANCIAL)
def enterprise_value(view: "View") -> Value:
    """Market cap less net cash, plus any minority interests and preferred stock at book value."""
    filed = view.filed
    cash, period = filed.current(ratios.net_cash), filed.latest_period("ttm", needs_start=False)
    value = market_cap(view) - cash
    for line in (lines.MINORITY, lines.PREFERRED):
        if isinstance(period, Period) and (claim := filed.statements.read(line, period)) and claim.value:
            value = value + claim
    return _beside_balance(view, value, cash)


@market_metric("P/E", MULTIPLE)
def pe(view: "View") -> Value:
    """Price over diluted EPS for the last twelve months. A gap if that is a loss."""
    return across_spin_off(view, price_of_a_share(view) / priced(view, eps_diluted))


@market_metric("P/E at the latest quarter's rate", MULTIPLE)
def pe_run_rate(view: "View") -> Value:
    """Price over a year of the latest quarter's diluted EPS. It ignores seasons."""
    return across_spin_off(view, price_of_a_share(view) / four_times(priced(view, eps_diluted, "quarter")), "quarter")


@market_metric("Price to sales", MULTIPLE)
def ps(view: "View") -> Value:
    """Market cap over revenue for the last twelve months."""
    return across_spin_off(view, market_cap(view) / priced(view, lines.revenue))


@market_metric("Price to sales at the latest quarter's rate", MULTIPLE)
def ps_run_rate(view: "View") -> Value:
    """Market cap over a year of the latest quarter's revenue. It ignores seasons."""
    return across_spin_off(view, market_cap(view) / four_times(priced(view, lines.revenue, "quarter")), "quarter")


@market_metric("Price to book", MULTIPLE)
def pb(view: "View") -> Value:
    """Market cap over equity, less any preferred stock that is tagged."""
    book, period = view.current(lines.equity), view.filed.latest_period("ttm", needs_start=False)
    if isinstance(period, Period) and (preferred := view.statements.read(lines.PREFERRED, period)) and preferred.value:
        book = (book - preferred).named("Common equity")
    return _beside_balance(view, market_cap(view) / positive(view.beside_price(book)), book)


@market_metric("EV to EBITDA", MULTIPLE, NOT_FINANCIAL)
def ev_to_ebitda(view: "View") -> Value:
    """Enterprise value over EBITDA for the last twelve months."""
    return across_spin_off(view, positive(enterprise_value(view)) / priced(view, ratios.ebitda))


@market_metric("Price to funds from operations", MULTIPLE, REIT)
def price_to_ffo(view: "View") -> Value:
    """Market cap over estimated funds from operations for the last twelve months."""
    return across_spin_off(view, market_cap(view) / priced(view, financials.ffo))


@market_metric("Free cash flow yield", RATIO, NOT_FINANCIAL)
def fcf_yield(view: "View") -> Value:
    """Free cash flow for the last twelve months over market cap."""
    worth, flow = market_cap(view), view.beside_price(view.current(ratios.free_cash_flow))
    return worth and across_spin_off(view, flow / worth).named("", period=worth.period)


@market_metric("Dividend yield", RATIO)
def dividend_yield(view: "View") -> Value:
    """Dividends a share that went ex in the last twelve months, special ones included, over the price."""
    now = unless_split(view, view.day - timedelta(365), price(view))
    return across_spin_off(view, now and a_year_of_dividends(view) / now).named("", period=now.period)


@market_metric("Altman Z-score", NUMBER, GENERAL)
def altman(view: "View") -> Value:
    """Altman's 1968 score of distress, fitted to manufacturers. Below 1.8 is weak, and above 3 is safe."""
    assets, now = priced(view, lines.total_assets), view.filed.current
    working = now(lines.current_assets) - now(lines.current_liabilities)
    earned = 1.2 * working + 1.4 * now(lines.retained_earnings) + 3.3 * now(lines.operating_income)
    return 0.6 * market_cap(view) / positive(now(ratios.total_liabilities)) + (earned + now(lines.revenue)) / assets


def _median(values: Iterable[Value], fewest: int, too_few: str) -> Value:
    found = [value for value in values if isinstance(value, Figure)]
    if len(found) < fewest:
        return Gap(too_few)
    days = [figure.period.end for figure in found if figure.period]
    period = Period(min(days) if min(days) < max(days) - timedelta(7) else None, max(days))
    template = f"median({', '.join('{}' for _ in found)})"
    median = derive(FUNCTIONS["median"](*(figure.value for figure in found)), MULTIPLE, period, template, *found)
    return median.named("", notes=())  # a note on one point is not a note on their median


def _quarter_ends(before: date) -> list[date]:
    latest = before.year * 4 + (before.month - 1) // 3
    starts = (date(n // 4, n % 4 * 3 + 1, 1) for n in range(latest - HISTORY_QUARTERS + 1, latest + 1))
    return [start - timedelta(1) for start in starts]


def _compare(multiple: MarketMetric) -> None:
    """Define NAME_median and NAME_peers."""

    def own_past(view: "View") -> Value:
        # By XBRL alone, or the median would depend on which past releases the desk happens to hold.
        past = (multiple(view.books.as_filed_at(clock.end_of(day))) for day in _quarter_ends(view.day))
        found = [value for value in past if value]
        median = _median(found, FEWEST_QUARTERS, f"it had a value at fewer than {FEWEST_QUARTERS} recent quarter ends")
        if len(found) < HISTORY_QUARTERS:
            return median.noting(f"It had a value at only {len(found)} of the {HISTORY_QUARTERS} quarter ends.")
        return median

    def peers(view: "View") -> Value:
        if not (group := view.books.around.peers()):
            return Gap(f"no peers are listed under [tickers.{view.books.ticker}] in config.toml")
        theirs = (multiple(peer.as_of(view.as_of)).named(f"{peer.ticker} {multiple.label}") for peer in group)
        return _median(theirs, FEWEST_PEERS, f"fewer than {FEWEST_PEERS} of the listed peers have one")

    formulas: dict[str, tuple[Callable[[View], Value], str, str]] = {
        "median": (own_past, "five-year median", "at the last 20 quarter ends, each as known on its day"),
        "peers": (peers, "peer median", "of the peers that the user lists"),
    }
    for suffix, (formula, label, over) in formulas.items():
        formula.__name__, formula.__doc__ = (
            f"{multiple.name}_{suffix}",
            f"The median `{multiple.name}` {over}.",
        )
        market_metric(f"{multiple.label}, {label}", MULTIPLE, multiple.kinds)(formula)


for _multiple in (pe, ps, pb, ev_to_ebitda):
    _compare(_multiple)
