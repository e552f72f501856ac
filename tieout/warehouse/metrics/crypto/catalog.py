"""The metrics of coins and protocols."""

import operator
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import partial, reduce
from typing import NamedTuple

from tieout.core import formats, tickers, utc_days
from tieout.core.figure import Figure, Gap, Value
from tieout.core.period import Period
from tieout.core.units import NUMBER, POINTS, RATIO
from tieout.warehouse.metrics.crypto.readings import is_stale
from tieout.warehouse.metrics.crypto.view import CryptoView
from tieout.warehouse.sources import defillama, helius

MONTH, QUARTER, YEAR = 30, 91, 365  # days
WEEK, WEEKS = 7, 4  # fees follow the days of the week, so they are added up over whole ones
LARGEST_ACCOUNTS = 10
IS_THE_BENCHMARK = Gap("it is the crypto benchmark, and is judged against cash")
ONLY_CRYPTO = "it applies only to a coin or a protocol"

Series = Callable[[CryptoView], dict[date, Figure] | Gap]


class Metric(NamedTuple):
    label: str
    formula: Callable[[CryptoView], Value]
    series: Series | None = None  # where it has a history


def _own(view: CryptoView, days: int, function: str = "total_return", skip: int = 0) -> Value:
    return view.prices.measure(function, RATIO, view.prices.last_days(days, view.as_of, skip), view.as_of)


def _excess(view: CryptoView, days: int) -> Value:
    if not view.benchmark:
        return IS_THE_BENCHMARK
    period = view.prices.last_days(days, view.as_of)
    own, theirs = (
        prices.measure("total_return", RATIO, period, view.as_of).named(f"{prices.ticker} total return")
        for prices in (view.prices, view.benchmark)
    )
    return (own - theirs).named("", unit=POINTS)


def _beta(view: CryptoView) -> Value:
    if not view.benchmark:
        return IS_THE_BENCHMARK
    return view.prices.measure("beta", NUMBER, view.prices.last_days(YEAR, view.as_of), view.as_of, view.benchmark)


def _closes(view: CryptoView) -> dict[date, Figure] | Gap:
    closes = {close.period.end: close for close in view.prices.closes(view.as_of) if close.period}
    return closes or Gap(f"the desk has no prices for {view.ticker}")


def _current(view: CryptoView, series: Series) -> dict[date, Figure] | Gap:
    days = series(view)
    if not isinstance(days, Gap) and is_stale(max(days), view.as_of):
        return Gap(f"DefiLlama's latest value is for {formats.day(max(days))}, which is too old")
    return days


def _on(days: dict[date, Figure], day: date) -> Value:
    return days.get(day) or Gap(f"DefiLlama has no value for {formats.day(day)}")


def _latest(view: CryptoView, series: Series) -> Value:
    return days if isinstance(days := _current(view, series), Gap) else days[max(days)]


def _growth(now: Value, before: Value) -> Value:
    if now and before and (now.value < 0 or before.value <= 0):
        return Gap("growth from zero, or through it, has no meaning")
    return now / before - 1


def _change(view: CryptoView, series: Series, over: int) -> Value:
    if isinstance(days := _current(view, series), Gap):
        return days
    period = Period(first := max(days) - timedelta(over), max(days))
    return _growth(days[period.end], _on(days, first)).named("", period=period)


def _total(values: Sequence[Value]) -> Value:
    return reduce(operator.add, values)


def _four_weeks(view: CryptoView, series: Series, back: int = 0) -> Value:
    """Week by week, since a formula has a letter for each of its inputs."""
    if isinstance(days := _current(view, series), Gap):
        return days
    last = max(days) - timedelta(back)
    covered = utc_days.between(last - timedelta(WEEK * WEEKS - 1), last)
    weeks = [
        _total([_on(days, day) for day in week]).named("A week's total", period=Period(week[0], week[-1]))
        for week in (covered[at : at + WEEK] for at in range(0, len(covered), WEEK))
    ]
    return _total(weeks).named("Four weeks' total", period=Period(covered[0], last))


def _four_week_growth(view: CryptoView, series: Series) -> Value:
    return _growth(_four_weeks(view, series), _four_weeks(view, series, WEEK * WEEKS))


def _pool(view: CryptoView, field: str) -> Value:
    if not tickers.is_protocol(view.ticker):
        return Gap("it applies only to a protocol")
    found = view.snapshot(defillama.YIELDS, field, f"{tickers.slug(view.ticker)}: ")
    return found if isinstance(found, Gap) else found[0].noting(f"The pool is {found[0].label.partition(': ')[2]}.")


def _on_chain(view: CryptoView, field: str) -> list[Figure] | Gap:
    if not view.mint:
        return Gap("the desk knows no Solana mint address for it")
    found = view.snapshot(view.mint, field)
    return found or Gap("the desk has no recent snapshot: it takes them in runs as of now, with HELIUS_API_KEY")


def _largest(view: CryptoView, field: str) -> Value:
    return found if isinstance(found := _on_chain(view, field), Gap) else found[0]


def _concentration(view: CryptoView) -> Value:
    accounts, supply = _on_chain(view, helius.ACCOUNT), _largest(view, helius.SUPPLY)
    if isinstance(accounts, Gap):
        return accounts
    if supply and supply.period != accounts[0].period:
        return Gap("the accounts and the supply were read on different days")
    share = _total(accounts[:LARGEST_ACCOUNTS]) / supply
    return share.noting("Token accounts, not owners: an exchange or a pool holds for many.")


def _largest_transfer(view: CryptoView) -> Value:
    if not (count := _largest(view, helius.TRANSFER_COUNT)):
        return count
    return _largest(view, helius.TRANSFER) if count.value else Gap("the latest transactions moved none of it")


def _daily(label: str, series: Series) -> Metric:
    return Metric(label, partial(_latest, series=series), series)


_tvl: Series = partial(CryptoView.days, field=defillama.TVL)
_fees: Series = partial(CryptoView.days, field=defillama.FEES)
_revenue: Series = partial(CryptoView.days, field=defillama.REVENUE)
_stablecoins: Series = partial(CryptoView.days, field=defillama.SUPPLY, subject=defillama.STABLECOINS)

MARKET = {
    "price": Metric("Price", lambda view: view.prices.last_close(view.as_of), _closes),
    "return_1m": Metric("1-month return", partial(_own, days=MONTH)),
    "return_3m": Metric("3-month return", partial(_own, days=QUARTER)),
    "return_12m": Metric("12-month return", partial(_own, days=YEAR)),
    "momentum": Metric("Momentum", partial(_own, days=YEAR, skip=MONTH)),
    "volatility": Metric("Volatility", partial(_own, days=YEAR, function="volatility_365")),
    "drawdown": Metric("Drawdown from the 52-week high", partial(_own, days=YEAR, function="drawdown")),
}
RELATIVE = {
    "excess_return_3m": Metric("3-month return less the benchmark's", partial(_excess, days=QUARTER)),
    "excess_return_12m": Metric("12-month return less the benchmark's", partial(_excess, days=YEAR)),
    "beta": Metric("Beta", _beta),
}
USAGE = {
    "tvl": _daily("Total value locked", _tvl),
    "tvl_change_1m": Metric("1-month change in value locked", partial(_change, series=_tvl, over=MONTH)),
    "tvl_change_3m": Metric("3-month change in value locked", partial(_change, series=_tvl, over=QUARTER)),
    "fees": _daily("Fees, one day", _fees),
    "fees_4w": Metric("Fees, 4 weeks", partial(_four_weeks, series=_fees)),
    "fees_growth_4w": Metric("Fee growth on the previous 4 weeks", partial(_four_week_growth, series=_fees)),
    "revenue": _daily("Revenue, one day", _revenue),
    "revenue_4w": Metric("Revenue, 4 weeks", partial(_four_weeks, series=_revenue)),
    "pool_yield": Metric("Yield of the largest pool", partial(_pool, field=defillama.APY)),
    "pool_tvl": Metric("Value locked in the largest pool", partial(_pool, field=defillama.POOL_TVL)),
}
LIQUIDITY = {
    "stablecoin_supply": _daily("Supply of all dollar stablecoins", _stablecoins),
    "stablecoin_change_3m": Metric(
        "3-month change in all dollar stablecoins", partial(_change, series=_stablecoins, over=QUARTER)
    ),
}
ON_CHAIN = {
    "token_supply": Metric("Token supply on Solana", partial(_largest, field=helius.SUPPLY)),
    "holder_concentration": Metric("Share of supply in the 10 largest accounts", _concentration),
    "transfers": Metric("Transfers in the mint's latest transactions", partial(_largest, field=helius.TRANSFER_COUNT)),
    "largest_transfer": Metric("Largest of those transfers", _largest_transfer),
}
METRICS = MARKET | RELATIVE | USAGE | LIQUIDITY | ON_CHAIN


def latest(view: CryptoView, name: str) -> Value:
    if not (metric := METRICS.get(name)):
        return Gap("it applies only to a company", label=name, metric=name)
    return metric.formula(view).named(metric.label, metric=name)


def history(view: CryptoView, name: str) -> list[Value]:
    """Every day, oldest first, each as known at the view's instant."""
    metric = METRICS.get(name)
    if not metric or not metric.series or isinstance(days := metric.series(view), Gap):
        return [latest(view, name)]
    return [figure.named(metric.label, metric=name) for figure in days.values()]
