"""Is the verdict earned? A quick run of the simulation behind docs/audit.md."""

import pandas as pd
import pytest

from tests.audit.simulation import SHAPES, UNSKILLED, WITH_INTERVALS, called, coverage, trial


@pytest.fixture(scope="module")
def trials():
    return {title: trial(shape, range(30)) for title, shape in SHAPES.items()}


def test_analysts_with_no_skill_are_rarely_called_skilled(trials):
    assert called(pd.concat(trials.values(), ignore_index=True))[list(UNSKILLED)].max() <= 0.05


def test_the_unskilled_do_beat_the_benchmark(trials):
    """So the test above is not passed for want of temptation."""
    results = trials["60 names, 8 years, in bursts"]
    beats = (results["excess_return_low"] > 0).groupby(results["analyst"]).mean()
    assert beats["always-long"] > 0.25
    assert beats["beta-only"] > 0.15


def test_planted_skill_is_found(trials):
    assert called(trials["60 names, 8 years, in bursts"])["much skill"] >= 0.9
    assert called(trials["30 names, 3 years, monthly"])["much skill"] >= 0.5


@pytest.mark.parametrize("name", WITH_INTERVALS)
def test_intervals_cover_about_as_often_as_they_claim(trials, name):
    assert 0.93 <= pd.concat(coverage(results, name) for results in trials.values()).mean() <= 0.99
