"""Invented values for five real FRED series, each with the day on which it was published."""

from calendar import FRIDAY
from collections.abc import Iterator
from datetime import date, timedelta
from math import exp
from random import Random
from typing import NamedTuple

from tieout.core.period import ONE_DAY
from tieout.demo.days import FIRST_DAY, LAST_DAY, month_end, session_from, sessions
from tieout.demo.profiles import Drift

MISSING = "."
GDP_ESTIMATE_LAGS = (28, 57, 87)


class Vintage(NamedTuple):
    day: date  # the first day of the period described
    published: date
    value: str


def invent_series(swings: dict[date, float], random: Random) -> dict[str, list[Vintage]]:
    """Each series in order of period, then of publication."""
    fear = {day: 11 + 6 * exp(-9 * swing) + random.random() for day, swing in swings.items()}
    series = {
        "DGS10": _daily(_wander(Drift(2.3, 4.3), 0.04, random)),
        "T10Y2Y": _daily(_wander(Drift(0.1, 0.5), 0.025, random)),
        "VIXCLS": _daily(fear),
        "UNRATE": _unemployment(random),
        "GDP": _output(random),
    }
    return {name: [row for row in rows if row.published <= LAST_DAY] for name, rows in series.items()}


def _wander(trend: Drift, step: float, random: Random) -> dict[date, float]:
    away, levels = 0.0, {}
    for age, day in enumerate(sessions()):
        away = away * 0.99 + random.gauss(0, step)
        levels[day] = trend.at(age / len(sessions())) + away
    return levels


def _daily(levels: dict[date, float]) -> Iterator[Vintage]:
    """FRED has a row for every weekday, with no value on a holiday."""
    day = FIRST_DAY
    while day <= LAST_DAY:
        following = day + timedelta(3 if day.weekday() == FRIDAY else 1)
        yield Vintage(day, following, f"{levels[day]:z.2f}" if day in levels else MISSING)
        day = following


def _unemployment(random: Random) -> Iterator[Vintage]:
    rate = 4.0
    for month in range(1, 12 * (LAST_DAY.year - FIRST_DAY.year + 2)):
        rate += (4.2 - rate) * 0.08 + random.gauss(0, 0.09)
        end = month_end(FIRST_DAY.year - 1, month)
        first_friday = end + timedelta(7 - (end.weekday() - FRIDAY) % 7)
        yield Vintage(end.replace(day=1), session_from(first_friday), f"{rate:.1f}")


def _output(random: Random) -> Iterator[Vintage]:
    level = 20_000.0
    for month in range(3, 12 * (LAST_DAY.year - FIRST_DAY.year + 2), 3):
        level *= random.gauss(1.012, 0.003)
        start, end = month_end(FIRST_DAY.year - 1, month - 3) + ONE_DAY, month_end(FIRST_DAY.year - 1, month)
        for lag in GDP_ESTIMATE_LAGS:
            yield Vintage(start, session_from(end, lag), f"{level * random.gauss(1, 0.001):.3f}")
