"""Daily bars as traded: a value that follows reported results, a market factor and noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from math import exp, log
from random import Random
from typing import NamedTuple

from tieout.demo.days import FIRST_DAY, LAST_DAY, session_from, sessions
from tieout.demo.ledger import Quarter
from tieout.demo.profiles import FUND_CIK, FUND_NAME, FUND_TICKER, Profile, Split

MARKET_VOLATILITY = 0.0095
MARKET_DAILY_GAIN = 0.0004
FUND_FIRST_PRICE = 180
# What is left of a shock after one session. Prices wander, but not so far that multiples turn absurd.
MARKET_MEMORY = 0.988
OWN_MEMORY = 0.975
# The share of the way to its value that a price moves on the session after results, and on any other.
NEWS_PULL = 0.4
DAILY_PULL = 0.02


class Bar(NamedTuple):
    open: float
    high: float
    low: float
    close: float
    volume: int


@dataclass(frozen=True)
class Listing:
    """A traded security. Bars and dividends (by ex-date) are in the money and shares of their day."""

    ticker: str
    name: str
    cik: int
    is_fund: bool
    bars: dict[date, Bar]
    dividends: dict[date, float]
    split: Split | None = None


def market_swings(random: Random) -> dict[date, float]:
    """The log of the market's level over its trend."""
    swing, swings = 0.0, {}
    for day in sessions():
        swing = swings[day] = swing * MARKET_MEMORY + random.gauss(0, MARKET_VOLATILITY)
    return swings


def list_fund(swings: Mapping[date, float], random: Random) -> Listing:
    closes = {
        day: FUND_FIRST_PRICE * exp(MARKET_DAILY_GAIN * age + swing) for age, (day, swing) in enumerate(swings.items())
    }
    years = range(FIRST_DAY.year, LAST_DAY.year + 1)
    ex_dates = [session_from(date(year, month, 18)) for year in years for month in (3, 6, 9, 12)]
    dividends = {day: round(closes[day] * 0.0035, 2) for day in ex_dates if day in closes}
    bars = _bars(closes, MARKET_VOLATILITY, 30_000_000, None, random)
    return Listing(FUND_TICKER, FUND_NAME, FUND_CIK, True, bars, dividends)


def list_company(
    profile: Profile,
    quarters: Sequence[Quarter],
    releases: Mapping[date, Quarter],
    swings: Mapping[date, float],
    random: Random,
) -> Listing:
    """`releases` gives the quarter reported after each day's close."""
    level = value = _log_value(profile, quarters, quarters.index(releases[min(releases)]) - 1)
    noise, pull, closes = 0.0, DAILY_PULL, {}
    for day, swing in swings.items():
        if day < profile.listed:
            continue
        level += (value - level) * pull
        noise = noise * OWN_MEMORY + random.gauss(0, profile.volatility)
        closes[day] = exp(level + profile.beta * swing + noise)
        pull = DAILY_PULL
        if day in releases:
            value, pull = _log_value(profile, quarters, quarters.index(releases[day])), NEWS_PULL
    ex_dates = {session_from(quarter.start, 45): quarter.dividend for quarter in quarters if quarter.dividend}
    dividends = {day: paid / profile.split_factor(day) for day, paid in ex_dates.items() if day in closes}
    bars = _bars(closes, profile.volatility, profile.shares * 0.007, profile.split, random)
    return Listing(profile.ticker, profile.name, profile.cik, False, bars, dividends, profile.split)


def _log_value(profile: Profile, quarters: Sequence[Quarter], index: int) -> float:
    year = quarters[index - 3 : index + 1]
    sales = sum(quarter.income["Revenues"] for quarter in year)
    profit = sum(quarter.income["NetIncomeLoss"] for quarter in year)
    worth = profile.earnings_multiple * profit + profile.sales_multiple * sales
    return log(worth / year[-1].shares_outstanding)


def _bars(
    closes: Mapping[date, float], volatility: float, volume: float, split: Split | None, random: Random
) -> dict[date, Bar]:
    bars = {}
    previous = next(iter(closes.values()))
    for day, close in closes.items():
        opening = previous + (close - previous) * random.uniform(0, 0.7)
        high = max(opening, close) * (1 + volatility * random.random())
        low = min(opening, close) * (1 - volatility * random.random())
        factor = split.ratio if split and day >= split.day else 1
        traded = volume * factor * random.uniform(0.6, 1.1) * (1 + 20 * abs(close / previous - 1))
        opening, high, low, last = (round(price / factor, 2) for price in (opening, high, low, close))
        bars[day] = Bar(opening, high, low, last, round(traded / 100) * 100)
        previous = close
    return bars
