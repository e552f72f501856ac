"""The audit's statistics. Each is a function of a sample, which a receipt names and `verify` runs again."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from tieout.audit.market import Floats
from tieout.audit.samples import BANDS, Sample
from tieout.core.units import NUMBER, POINTS, RATIO, SCORE

STEEPEST_CALIBRATION = 1.5


class Statistic(NamedTuple):
    label: str
    unit: str
    compute: Callable[[Sample], float]  # NaN where the sample does not define it


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan


def _forecasts(sample: Sample) -> tuple[Floats, Floats]:
    stated = ~np.isnan(sample.confidence)
    return sample.confidence[stated], sample.hits[stated]


def _brier(sample: Sample) -> float:
    forecasts, hits = _forecasts(sample)
    return _mean((forecasts - hits) ** 2)


def _by_band(sample: Sample) -> tuple[Floats, Floats]:
    """For each call, its confidence band's mean forecast and hit rate."""
    forecasts, hits = _forecasts(sample)
    bands = np.digitize(forecasts, BANDS)
    counts = np.bincount(bands)[bands]
    return np.bincount(bands, forecasts)[bands] / counts, np.bincount(bands, hits)[bands] / counts


def _reliability(sample: Sample) -> float:
    forecasts, rates = _by_band(sample)
    return _mean((forecasts - rates) ** 2)


def _resolution(sample: Sample) -> float:
    rates = _by_band(sample)[1]
    return _mean((rates - _mean(rates)) ** 2)


def _uncertainty(sample: Sample) -> float:
    rate = _mean(_forecasts(sample)[1])
    return rate * (1 - rate)


def _rank_products(sample: Sample) -> Floats:
    """Their mean is Spearman's correlation of signed confidence with excess return."""
    conviction = sample.sides * np.nan_to_num(sample.confidence, nan=_typical_confidence(sample))
    ours, theirs = (pd.Series(values).rank().to_numpy() for values in (conviction, sample.excess))
    if len(ours) < 3 or not ours.std() or not theirs.std():
        return np.array([])
    return np.asarray((ours - ours.mean()) * (theirs - theirs.mean()) / (ours.std() * theirs.std()))


def _typical_confidence(sample: Sample) -> float:
    stated = _forecasts(sample)[0]
    return float(np.median(stated)) if len(stated) else 1


def _calibration_slope(sample: Sample) -> float:
    """How much of each point of confidence above even odds has turned into hits, by least squares."""
    forecasts, hits = _forecasts(sample)
    spread = ((forecasts - 0.5) ** 2).sum()
    slope = ((forecasts - 0.5) * (hits - 0.5)).sum() / spread if spread else math.nan
    return float(np.clip(slope, 0, STEEPEST_CALIBRATION))


def _with_interval(name: str, label: str, unit: str, each: Callable[[Sample], Floats]) -> dict[str, Statistic]:
    def end(sample: Sample, side: int) -> float:
        return float(
            np.clip(sample.interval(each)[side], *{RATIO: (0, 1), SCORE: (-1, 1)}.get(unit, (-np.inf, np.inf)))
        )

    return {
        name: Statistic(label, unit, lambda sample: _mean(each(sample))),
        f"{name}_low": Statistic(f"{label}, low end of the 95% interval", unit, lambda sample: end(sample, 0)),
        f"{name}_high": Statistic(f"{label}, high end of the 95% interval", unit, lambda sample: end(sample, 1)),
    }


STATISTICS = {
    "calls": Statistic("Calls made", NUMBER, lambda sample: sample.size),
    "judged": Statistic("Calls judged", NUMBER, lambda sample: len(sample.hits)),
    **_with_interval("hit_rate", "Hit rate", RATIO, lambda sample: sample.hits),
    **_with_interval("excess_return", "Excess return a call", POINTS, lambda sample: sample.sides * sample.excess),
    **_with_interval("skill", "Skill a call", POINTS, lambda sample: sample.sides * sample.judged("active")),
    **_with_interval("beta_skill", "Skill net of beta", POINTS, lambda sample: sample.sides * sample.judged("alpha")),
    **_with_interval("rank_correlation", "Rank correlation", SCORE, _rank_products),
    "mean_confidence": Statistic("Mean confidence", RATIO, lambda sample: _mean(_forecasts(sample)[0])),
    "brier": Statistic("Brier score", SCORE, _brier),
    "reliability": Statistic("Brier reliability", SCORE, _reliability),
    "resolution": Statistic("Brier resolution", SCORE, _resolution),
    "uncertainty": Statistic("Brier uncertainty", SCORE, _uncertainty),
    "calibration_slope": Statistic("Calibration slope", SCORE, _calibration_slope),
    "pass_share": Statistic("Share of passes", RATIO, lambda sample: _mean((sample.signs == 0).astype(float))),
    "long_share": Statistic(
        "Longs among calls that took a side", RATIO, lambda s: _mean((s.signs[np.abs(s.signs) == 1] > 0).astype(float))
    ),
    "flips": Statistic("Flips tripped", NUMBER, lambda sample: len(sample.after_flips())),
    "after_flip": Statistic(
        "Excess return of staying after a flip", POINTS, lambda sample: _mean(sample.after_flips())
    ),
}

TOO_FEW, SKILLED, HARMFUL, UNPROVEN = "too few calls to tell", "skilled", "worse than the list", "no evidence of skill"
MAY_REMEMBER = "skilled, or remembers"  # in place of SKILLED, where the model may have read the outcomes


def verdict(sample: Sample) -> str:
    """Skill must show against the list both before and after beta, or a rising market could pass for it."""
    lows, highs = (
        [STATISTICS[f"{name}_{end}"].compute(sample) for name in ("skill", "beta_skill")] for end in ("low", "high")
    )
    if any(map(math.isnan, lows)):
        return TOO_FEW
    return SKILLED if min(lows) > 0 else HARMFUL if max(highs) < 0 else UNPROVEN
