"""Every disagreement with edgartools' `filed_by` look-ups is of a kind that has been explained."""

import json
import os
import subprocess
import sys
from collections import Counter
from datetime import date

import pytest

from tests.metrics import second_opinion
from tests.metrics.conftest import COMPLETE
from tieout.core import clock
from tieout.warehouse.metrics import lines
from tieout.warehouse.metrics.catalog import METRICS


def _same(ours, theirs):
    return ours == pytest.approx(theirs, rel=1e-3, abs=2e6)  # four quarters, each rounded to a million


def kind_of(view, metric, theirs):
    ours = view.value(metric)
    if not theirs:
        return "edgartools has no value" if ours else "neither has a value"
    if not ours:
        reasons = {"recast": "we refuse to span a recast", "too old": "we refuse stale statements"}
        return next((kind for word, kind in reasons.items() if word in ours.reason), None)
    if _same(ours.value, theirs["value"]):
        return "equal"
    ends = [date.fromisoformat(end) for end, _ in theirs["quarters"]]
    if max(ends) < ours.period.end:
        return "edgartools gives an older period"
    minority = view.statements.read(lines.MINORITY_INCOME, ours.period)
    if theirs["tag"].endswith("ProfitLoss") and minority and _same(ours.value + minority.value, theirs["value"]):
        return "edgartools includes minority interests"
    recasts = view.statements.history(METRICS[metric].line).recasts
    if any(min(ends) < clock.day_of(recast.known_at) <= view.day for recast in recasts):
        return "edgartools adds quarters from both sides of a recast"
    return None


def test_each_disagreement_is_explained(shared, recorded, tmp_path):
    paths = [shared / f"recordings/sec/companyfacts/CIK{recorded(ticker).cik:010d}.json.gz" for ticker in COMPLETE]
    elsewhere = os.environ | {"HOME": str(tmp_path), "EDGAR_LOCAL_DATA_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, second_opinion.__file__, *paths], env=elsewhere)
    kinds, unexplained = Counter(), []
    for ticker, look_ups in zip(COMPLETE, json.loads(printed), strict=True):
        for day, metric, theirs in look_ups:
            view = recorded(ticker).as_of(clock.as_of(day))
            kinds[kind := kind_of(view, metric, theirs)] += 1
            if not kind:
                unexplained.append((ticker, day, metric, theirs, view.value(metric) and view.value(metric).value))
    print(*kinds.most_common(), *unexplained, sep="\n")
    assert unexplained == []
    assert kinds["equal"] > 400
