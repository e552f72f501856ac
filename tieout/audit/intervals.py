"""A 95% interval for a mean over calls that are not independent.

Calls made together, or whose horizons overlap, ride the same market. So time is cut into blocks of one horizon,
and the spread of the mean is measured by leaving out one block at a time. Calls still overlap across the edges of
blocks, and the variance is scaled up by exactly the share of overlap that falls there.
"""

import math

import numpy as np
from scipy.special import stdtrit

from tieout.audit.market import Floats, Whole

FEWEST_CALLS = 30
FEWEST_BLOCKS = 4


def margin(values: Floats, entries: Whole, horizon: int) -> float:
    """Half the interval's width, or NaN if there are too few calls to tell."""
    if len(values) < FEWEST_CALLS:
        return math.nan
    days = entries - entries.min()
    blocks = days // horizon
    counts, sums = np.bincount(blocks), np.bincount(blocks, values)
    counts, sums = counts[counts > 0], sums[counts > 0]
    if len(counts) < FEWEST_BLOCKS:
        return math.nan
    without_each = (sums.sum() - sums) / (counts.sum() - counts)
    jackknife = (len(counts) - 1) * np.mean((without_each - values.mean()) ** 2)
    # Few blocks can agree by luck, so never claim more than independent calls would allow.
    variance = max(jackknife * _overlap(days, horizon), values.var(ddof=1) / len(values))
    return float(stdtrit(len(counts) - 1, 0.975) * math.sqrt(variance))


def _overlap(days: Whole, horizon: int) -> float:
    """Sessions shared by all pairs of calls, over those shared by pairs in one block."""
    started = np.bincount(days, minlength=(days.max() // horizon + 1) * horizon).reshape(-1, horizon)
    # On each session, the open calls come from this block and the one before.
    from_this = np.cumsum(started, axis=1, dtype=float)
    into_next = started.sum(axis=1, keepdims=True) - from_this
    within = (from_this**2).sum() + (into_next**2).sum()
    return float(1 + 2 * (from_this[1:] * into_next[:-1]).sum() / within)
