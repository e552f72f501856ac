"""Price, returns and risk."""

from typing import TYPE_CHECKING

from tieout.core.figure import Gap, Value
from tieout.core.units import NUMBER, POINTS, RATIO
from tieout.warehouse.metrics.metric import PER_SHARE, market_metric

if TYPE_CHECKING:
    from tieout.warehouse.metrics.view import View

MONTH, QUARTER, YEAR = 21, 63, 252  # sessions


def _own(view: "View", function: str, sessions: int, skip: int = 0) -> Value:
    prices = view.books.prices
    return prices.measure(function, RATIO, prices.last_sessions(sessions, view.as_of, skip), view.as_of)


def _excess(view: "View", own: Value) -> Value:
    if not own or not own.period:
        return own
    if not (benchmark := view.books.around.benchmark()):
        return Gap("the desk has no benchmark prices")
    theirs = benchmark.measure("total_return", RATIO, own.period, view.as_of)
    return own - theirs.named(f"{benchmark.ticker} total return")


@market_metric("Price", PER_SHARE)
def price(view: "View") -> Value:
    """The latest close, as traded."""
    return view.books.prices.last_close(view.as_of)


@market_metric("1-month return", RATIO)
def return_1m(view: "View") -> Value:
    """Total return over 21 sessions, with dividends reinvested."""
    return _own(view, "total_return", MONTH)


@market_metric("3-month return", RATIO)
def return_3m(view: "View") -> Value:
    """Total return over 63 sessions, with dividends reinvested."""
    return _own(view, "total_return", QUARTER)


@market_metric("12-month return", RATIO)
def return_12m(view: "View") -> Value:
    """Total return over 252 sessions, with dividends reinvested."""
    return _own(view, "total_return", YEAR)


@market_metric("3-month return less the benchmark's", POINTS)
def excess_return_3m(view: "View") -> Value:
    """The 63-session total return less the benchmark's."""
    return _excess(view, return_3m(view))


@market_metric("12-month return less the benchmark's", POINTS)
def excess_return_12m(view: "View") -> Value:
    """The 252-session total return less the benchmark's."""
    return _excess(view, return_12m(view))


@market_metric("Momentum", RATIO)
def momentum(view: "View") -> Value:
    """Total return over twelve months, leaving out the last one, which tends to reverse."""
    return _own(view, "total_return", YEAR, skip=MONTH)


@market_metric("Volatility", RATIO)
def volatility(view: "View") -> Value:
    """The standard deviation of daily returns over 252 sessions, annualised."""
    return _own(view, "volatility", YEAR)


@market_metric("Drawdown from the 52-week high", RATIO)
def drawdown(view: "View") -> Value:
    """How far total return stands below its highest close of the last 252 sessions. Zero or negative."""
    return _own(view, "drawdown", YEAR)


@market_metric("Beta", NUMBER)
def beta(view: "View") -> Value:
    """The slope of daily returns on the benchmark's, over 252 sessions."""
    prices, benchmark = view.books.prices, view.books.around.benchmark()
    if not benchmark:
        return Gap("the desk has no benchmark prices")
    return prices.measure("beta", NUMBER, prices.last_sessions(YEAR, view.as_of), view.as_of, benchmark)
