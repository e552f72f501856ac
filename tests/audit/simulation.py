"""Generated markets, and analysts whose skill is known.

`python -m tests.audit.simulation FIRST_SEED SEEDS` prints the tables in docs/audit.md.
"""

import sys
from collections import defaultdict
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from tieout.audit import kinds, scoring, statistics
from tieout.audit.market import Growth, Market
from tieout.audit.samples import Sample
from tieout.audit.statistics import STATISTICS

HORIZON, YEAR, SECTORS = 63, 252, 5
DAYS = [day.date() for day in pd.bdate_range(date(2010, 1, 4), periods=10 * YEAR)]
UNSKILLED = ("random", "stubborn", "always-long", "favourites", "beta-only", "sector bet", "short volatility")
PLANTED = {"some skill": 0.1, "much skill": 0.25}  # the correlation of its signal with each name's coming own move
WITH_INTERVALS = ("hit_rate", "excess_return", "skill", "beta_skill", "rank_correlation")


class Shape(NamedTuple):
    names: int
    years: float
    every: int  # sessions between the days on which calls are made, on average
    share: float  # of the names that get a call on such a day


SHAPES = {
    "30 names, 1 year, weekly": Shape(30, 1, 5, 0.5),
    "30 names, 3 years, monthly": Shape(30, 3, 21, 1),
    "8 names, 8 years, monthly": Shape(8, 8, 21, 1),
    "60 names, 8 years, in bursts": Shape(60, 8, 30, 0.6),
}


class World:
    """A rising market. The names beat it on average, and differ in beta, sector, mean return and volatility."""

    def __init__(self, seed, shape):
        self.random = random = np.random.default_rng([seed, shape.names, shape.every])
        self.shape, names = shape, shape.names
        sessions = YEAR + int(shape.years * YEAR) + HORIZON

        def fat_tailed(*size):
            return random.standard_t(4, size) / np.sqrt(2)

        self.beta, self.sector = random.uniform(0.4, 2, names), random.integers(SECTORS, size=names)
        self.volatility = np.exp(random.normal(np.log(0.016), 0.4, names))
        turbulence = np.repeat(np.exp(random.normal(0, 0.3, sessions // HORIZON + 1)), HORIZON)[:sessions, None]
        index = 0.15 / YEAR + 0.009 * turbulence * fat_tailed(sessions, 1)
        self.own_moves = fat_tailed(sessions, names)
        shocks = 0.008 * fat_tailed(sessions, SECTORS)[:, self.sector] + self.volatility * self.own_moves
        returns = random.normal(0.06, 0.08, names) / YEAR + self.beta * index + turbulence * shocks
        closes = np.cumprod(1 + np.hstack([index, returns]).clip(-0.9), axis=0)
        opens = np.vstack([np.ones(names + 1), closes[:-1]])
        benchmark, *securities = (Growth(f"N{at}", opens[:, at], closes[:, at]) for at in range(names + 1))
        self.market = Market(DAYS[:sessions], 2**40, benchmark, securities)
        span = np.arange(YEAR, sessions - HORIZON)
        days = span[:: shape.every] if shape.share == 1 else span[random.random(len(span)) < 1 / shape.every]
        chosen, self.name = np.nonzero(random.random((len(days), names)) < shape.share)
        self.row = days[chosen]

    def signal(self, analyst):
        """For each call: above zero is a long, below is a short, and zero is a pass."""
        noise, leaning = self.random.normal(size=len(self.row)), self.random.normal(size=self.shape.names)
        if analyst in PLANTED:
            path = np.cumsum(self.own_moves, axis=0)
            coming = (path[self.row + HORIZON - 1, self.name] - path[self.row - 1, self.name]) / np.sqrt(HORIZON)
            return PLANTED[analyst] * coming + np.sqrt(1 - PLANTED[analyst] ** 2) * noise
        by_name = {
            "stubborn": leaning,
            "always-long": np.abs(leaning),
            "favourites": np.where(leaning > np.median(leaning), leaning - leaning.min(), 0),
            "beta-only": self.beta - np.median(self.beta),
            "sector bet": self.random.normal(size=SECTORS)[self.sector],
            "short volatility": np.log(np.median(self.volatility) / self.volatility),
        }
        return noise if analyst == "random" else by_name[analyst][self.name]

    def samples(self, analysts):
        signal = np.concatenate([self.signal(analyst) for analyst in analysts])
        calls = pd.DataFrame(
            {
                "analyst": np.repeat(analysts, len(self.row)),
                "ticker": np.tile([f"N{at + 1}" for at in self.name], len(analysts)),
                "as_of": np.tile(self.market.open_instants[self.row] - 1, len(analysts)),
                "stance": np.select([signal > 0, signal < 0], ["long", "short"], "pass"),
                "confidence": 0.5 + 0.3 * np.tanh(np.abs(signal)),
            }
        ).assign(kind=kinds.LIVE, number=0, rules_sign=np.nan, rules_confidence=np.nan, flipped_sign=np.nan)
        scores = scoring.score(calls, self.market, HORIZON)
        return {analyst: Sample(part) for analyst, part in scores.groupby("analyst", sort=False)}


def trial(shape, seeds, analysts=(*UNSKILLED, *PLANTED)):
    """A row a seed and analyst, with the verdict and each statistic that has an interval."""
    names = ["judged", *(f"{name}{end}" for name in WITH_INTERVALS for end in ("", "_low", "_high"))]
    return pd.DataFrame(
        {"analyst": analyst, "verdict": statistics.verdict(sample)}
        | {name: STATISTICS[name].compute(sample) for name in names}
        for seed in seeds
        for analyst, sample in World(seed, shape).samples(analysts).items()
    )


def called(results, verdict=statistics.SKILLED):
    return (results["verdict"] == verdict).groupby(results["analyst"], sort=False).mean()


def coverage(results, name):
    """By analyst, the share of intervals that hold the statistic's mean over all the seeds."""
    truth = results.groupby("analyst")[name].transform("mean")
    held = truth.between(results[f"{name}_low"], results[f"{name}_high"])[results[f"{name}_low"].notna()]
    return held.groupby(results["analyst"], sort=False).mean()


def main(first, count):
    tables = defaultdict(dict)
    for title, shape in SHAPES.items():
        results = trial(shape, range(first, first + count))
        for verdict in (statistics.SKILLED, statistics.HARMFUL, statistics.TOO_FEW):
            tables[f"Called {verdict}, %"][title] = 100 * called(results, verdict)
        covered = pd.DataFrame({name: 100 * coverage(results, name) for name in WITH_INTERVALS})
        tables["Coverage, mean over analysts, %"][title] = covered.mean()
        tables["Coverage, worst analyst, %"][title] = covered.min()
        means = results.groupby("analyst", sort=False)[["judged", "skill", "hit_rate"]].mean()
        tables["Calls judged"][title] = means["judged"]
        tables["Skill a call, points"][title] = 100 * means["skill"]
        tables["Hit rate, %"][title] = 100 * means["hit_rate"]
    for heading, columns in tables.items():
        print(f"\n{heading}\n{pd.DataFrame(columns).round(1).to_string()}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
