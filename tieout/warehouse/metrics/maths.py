"""The functions that a receipt's formula may call, and the evaluator that `verify` recomputes it with."""

import ast
import math
import statistics
from collections.abc import Callable, Mapping
from datetime import date
from itertools import accumulate
from operator import mul
from typing import Any, NamedTuple, Self

from tieout.core.figure import OPERATORS

SESSIONS_A_YEAR = 252
FORECAST_YEARS = 10
GROWTH_SEARCHED = (-0.5, 2.0)


class Window(NamedTuple):
    """A run of sessions. `gains[i]` is what 1 became from `days[i]` to the next close, payouts reinvested."""

    days: list[date]
    gains: list[float]

    @classmethod
    def of(cls, days: list[date], closes: list[float], splits: list[float], dividends: list[float]) -> Self:
        steps = zip(closes, closes[1:], splits[1:], dividends[1:], strict=False)
        return cls(days, [(close + dividend) * split / before for before, close, split, dividend in steps])

    @property
    def growth(self) -> list[float]:
        return list(accumulate(self.gains, mul, initial=1.0))


def total_return(window: Window) -> float:
    return math.prod(window.gains) - 1


def volatility(window: Window) -> float:
    """The annualised standard deviation of daily returns."""
    return math.sqrt(statistics.covariance(window.gains, window.gains) * SESSIONS_A_YEAR)


def volatility_365(window: Window) -> float:
    """The same for what trades every day."""
    return math.sqrt(statistics.covariance(window.gains, window.gains) * 365)


def drawdown(window: Window) -> float:
    growth = window.growth
    return growth[-1] / max(growth) - 1


def beta(window: Window, market: Window) -> float:
    own, theirs = _on_shared_days(window, market)
    return statistics.linear_regression(theirs, own).slope


def _on_shared_days(window: Window, market: Window) -> tuple[list[float], list[float]]:
    if window.days == market.days:
        return window.gains, market.gains
    own, theirs = (dict(zip(zip(w.days, w.days[1:], strict=False), w.gains, strict=True)) for w in (window, market))
    shared = [step for step in own if step in theirs]
    return [own[step] for step in shared], [theirs[step] for step in shared]


def dcf(cash_flow: float, growth: float, terminal: float, rate: float) -> float:
    """Ten year-end cash flows whose growth fades in a line to the terminal rate, then a perpetuity."""
    value = 0.0
    for year in range(1, FORECAST_YEARS + 1):
        cash_flow *= 1 + growth + (terminal - growth) * (year - 1) / (FORECAST_YEARS - 1)
        value += cash_flow / (1 + rate) ** year
    return value + cash_flow * (1 + terminal) / (rate - terminal) / (1 + rate) ** FORECAST_YEARS


def implied_growth(price: float, cash_flow: float, terminal: float, rate: float) -> float:
    """The first-year growth at which `dcf` gives the price."""
    low, high = GROWTH_SEARCHED
    if not dcf(cash_flow, low, terminal, rate) <= price <= dcf(cash_flow, high, terminal, rate):
        raise ValueError("no growth in range gives this price")
    while high - low > 1e-7:
        middle = (low + high) / 2
        low, high = (middle, high) if dcf(cash_flow, middle, terminal, rate) < price else (low, middle)
    return round(low, 6)


FUNCTIONS: dict[str, Callable[..., float]] = {
    **{function.__name__: function for function in (total_return, volatility, drawdown, beta, dcf, implied_growth)},
    "volatility_365": volatility_365,
    "median": lambda *values: statistics.median(values),
    "clamp": lambda value, low, high: min(max(value, low), high),
    "positive": lambda value: float(value > 0),
    "pow": math.pow,
    "round": round,
}
SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}


def evaluate(
    formula: str, inputs: Mapping[str, object], functions: Mapping[str, Callable[..., float]] = FUNCTIONS
) -> float:
    """A formula from a report file is untrusted, so only arithmetic and the given functions can run."""

    def value_of(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.Name(id=name) if name in inputs:
                return inputs[name]
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -value_of(operand)
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in SIGNS:
                return OPERATORS[SIGNS[type(sign)]](float(value_of(left)), float(value_of(right)))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in functions:
                return functions[name](*map(value_of, arguments))
        raise ValueError(f"{ast.unparse(node)} is not arithmetic")

    return float(value_of(ast.parse(formula, mode="eval").body))
