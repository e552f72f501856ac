"""A chosen set of scored calls, as an analyst made them or as a baseline would have."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from tieout.audit import intervals
from tieout.audit.market import Flags, Floats, Whole

ALWAYS_LONG, COIN_FLIP, RULES = "always-long", "coin-flip", "rules"
BASELINES = (ALWAYS_LONG, COIN_FLIP, RULES)
AS = "as"  # the key of a choice that names a baseline; any other key is a column and the value to keep

# All that the statistics read, and so all that is stored as their evidence.
GROUPS = ("kind", "analyst", "setup", "sector", "year", "band")
NUMBERS = (
    *("number", "horizon", "name", "first", "sign", "confidence", "own", "benchmark", "active", "alpha", "counted"),
    *("rules_sign", "rules_confidence", "flipped_sign"),
)
BANDS = (0.5, 0.55, 0.6, 0.65, 0.7, 0.8)
NO_CONFIDENCE = "none"


def band_of(confidence: "pd.Series[float]") -> "np.ndarray":
    """The confidence band's number, from 0 for under 50%."""
    names = np.array([*map(str, range(len(BANDS) + 1)), NO_CONFIDENCE], dtype=object)
    return names[np.where(confidence.isna(), -1, np.digitize(confidence.fillna(0), BANDS))]


def choose(scores: pd.DataFrame, choice: Mapping[str, str]) -> "Sample":
    for name, value in choice.items():
        if name != AS:
            scores = scores[scores[name] == value]
    return Sample(scores, choice.get(AS))


class Sample:
    def __init__(self, scores: pd.DataFrame, baseline: str | None = None) -> None:
        self._columns = {name: scores[name].to_numpy(dtype=float) for name in NUMBERS}
        self.size = len(scores)
        self.horizon = int(self._columns["horizon"][0]) if self.size else 1
        self.signs, self._confidence = self._columns["sign"], self._columns["confidence"]
        self.finished: Flags = ~np.isnan(self._columns["own"])
        counted = self._columns["counted"] > 0
        if baseline:
            self.signs, self._confidence = self._as(baseline)
            counted &= self._columns["sign"] != 0  # the very names and dates on which the analyst is judged
        self._judged: Flags = self.finished & counted & (np.abs(self.signs) == 1)
        self._intervals: dict[object, tuple[float, float]] = {}

    def judged(self, name: str) -> Floats:
        """A column, for the finished longs and shorts that count."""
        return self._columns[name][self._judged]

    @cached_property
    def sides(self) -> Floats:
        return self.signs[self._judged]

    @cached_property
    def confidence(self) -> Floats:
        return self._confidence[self._judged]

    @cached_property
    def excess(self) -> Floats:
        """The security's return less the benchmark's, whatever the stance."""
        return self.judged("own") - self.judged("benchmark")

    @cached_property
    def hits(self) -> Floats:
        return (self.sides * self.excess > 0).astype(float)

    @cached_property
    def entries(self) -> Whole:
        return self.judged("first").astype(np.int64)

    def interval(self, each: "Callable[[Sample], Floats]") -> tuple[float, float]:
        """Around the mean of a value for each judged call. NaN if there are too few to tell."""
        if each not in self._intervals:
            values = each(self)
            margin = intervals.margin(values, self.entries, self.judged("name").astype(np.int64), self.horizon)
            mean = float(values.mean()) if len(values) else np.nan
            self._intervals[each] = (mean - margin, mean + margin)
        return self._intervals[each]

    def after_flips(self) -> Floats:
        """What staying with a call would have earned over the benchmark, from when its flip was found tripped."""
        columns = self._columns
        tripped = self.finished & (np.abs(columns["flipped_sign"]) == 1)
        earned: Floats = columns["flipped_sign"] * (columns["own"] - columns["benchmark"])
        return np.extract(tripped, earned)

    def _as(self, baseline: str) -> tuple[Floats, Floats]:
        if baseline == RULES:
            return self._columns["rules_sign"], self._columns["rules_confidence"]
        if baseline == ALWAYS_LONG:
            return np.ones(self.size), np.full(self.size, np.nan)
        # Tossed by the call's number, so that a call keeps its coin from one audit to the next.
        return np.where(_heads(self._columns["number"]), 1.0, -1.0), np.full(self.size, 0.5)


def _heads(numbers: Floats) -> Flags:
    """The top bit of SplitMix64's mixing, which no version of a library can change under a stored receipt."""
    bits = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits >= np.uint64(2**63)
