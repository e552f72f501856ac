"""Scoring, on prices short enough to check by eye."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tieout.audit import kinds, scoring
from tieout.audit.market import Growth, Market
from tieout.core import clock
from tieout.warehouse.metrics.prices import Prices
from tieout.warehouse.store.rows import Action, Bar

DAYS = [day.date() for day in pd.bdate_range("2024-01-01", periods=400)]
ROWS = 20


def prices(ticker, closes, *actions, opens=None):
    """None is a day with no bar. A day opens where it closes, unless `opens` says otherwise."""
    bars = [
        Bar(day, (opens or {}).get(row, close), close, clock.at(day, 16), "", "")
        for row, (day, close) in enumerate(zip(DAYS, closes, strict=False))
        if close
    ]
    events = [Action(DAYS[row], kind, value, clock.at(DAYS[row], 4), "", "") for row, kind, value in actions]
    return Prices(ticker, bars, events)


def score(calls, *securities, horizon=3, index=(100,) * ROWS, **options):
    """Each call is a ticker, the row before whose open it is made, and perhaps a stance, an analyst and a kind."""
    market = Market(DAYS[:ROWS], clock.end_of(DAYS[ROWS - 1]), prices("INDEX", index), securities)
    rows = [(*call, *("long", "model", kinds.LIVE)[len(call) - 2 :]) for call in calls]
    frame = pd.DataFrame(rows, columns=["ticker", "row", "stance", "analyst", "kind"])
    frame["as_of"] = [clock.at(DAYS[row], 8) for row in frame["row"]]
    return scoring.score(frame, market, horizon, **options)


def one(row, security, **options):
    return score([(security.ticker, row)], security, **options).iloc[0]


def test_a_call_runs_from_the_entry_open_to_the_close_of_its_last_session():
    stock = prices("A", range(100, 100 + ROWS), opens={2: 50})
    call = one(2, stock, index=range(200, 200 + ROWS))
    assert (call.own, call.benchmark, call.status) == (approx(104 / 50 - 1), approx(204 / 202 - 1), scoring.SCORED)
    assert one(2, stock, horizon=1).own == approx(102 / 50 - 1)


@pytest.mark.parametrize(("ex_row", "earned"), [(2, 0), (3, 0.1), (4, 0.1), (5, 0)])
def test_a_dividend_is_earned_only_by_holding_the_night_before(ex_row, earned):
    assert one(2, prices("A", [100] * ROWS, (ex_row, "dividend", 10))).own == approx(earned)


@pytest.mark.parametrize("row", [2, 3, 4])
@pytest.mark.parametrize("ratio", [10, 1.253, 0.125])
def test_a_split_or_a_spin_off_is_no_return(row, ratio):
    stock = prices("A", [100] * row + [100 / ratio] * (ROWS - row), (row, "split", ratio))
    assert one(2, stock).own == approx(0)


def test_a_call_is_open_until_its_last_session_has_closed():
    scores = score([("A", row) for row in (ROWS - 3, ROWS - 2, ROWS + 5)], prices("A", [100] * ROWS))
    assert scores["status"].tolist() == [scoring.SCORED, scoring.OPEN, scoring.OPEN]
    assert scores["own"].isna().tolist() == [False, True, True]


def test_a_name_that_stops_is_scored_to_its_last_price_against_the_benchmark_to_that_day():
    call = one(2, prices("A", [100, 100, 100, 20]), index=range(200, 200 + ROWS))
    assert (call.status, call.own, call.benchmark) == (scoring.STOPPED, approx(-0.8), approx(203 / 202 - 1))
    assert call.counted


def test_silence_is_no_delisting_if_the_fetch_failed_or_it_is_recent():
    assert one(2, prices("A", [100] * 4), unreached={"A"}).status == scoring.WAITING
    assert one(ROWS - 3, prices("A", [100] * (ROWS - 1))).status == scoring.WAITING
    assert one(1, prices("A", [100] * 4), unreached={"A"}).status == scoring.SCORED


def test_a_halted_name_enters_when_it_reopens_and_is_held_for_the_whole_horizon():
    call = one(2, prices("A", [100, 100, None, None, 50, 51, 52, *[60] * (ROWS - 7)]))
    assert (call.entry, call.leave, call.own) == (4, 6, approx(0.04))


def test_a_call_outside_the_price_history_has_no_result_and_blocks_no_other():
    scores = score([("A", 3), ("A", 5), ("A", 12)], prices("A", [None] * 5 + [100] * 5))
    assert scores["status"].tolist() == [scoring.UNPRICED, scoring.SCORED, scoring.UNPRICED]
    assert scores["counted"].tolist() == [False, True, False]


def test_a_benchmark_that_is_behind_holds_calls_back_and_delists_nobody():
    scores = score([("A", 1), ("A", 8)], prices("A", [100] * 5), index=[100] * 5)
    assert scores["status"].tolist() == [scoring.SCORED, scoring.WAITING]


def test_one_open_call_counts_for_each_name_analyst_and_kind():
    calls = {
        ("A", 1, "pass"): True,
        ("A", 2, "long"): True,
        ("A", 3, "long", "other"): True,
        ("A", 3, "long", "model", kinds.SEEN): True,
        ("B", 3, "long"): True,
        ("A", 4, "short"): False,
        ("A", 5, "long"): True,
    }
    assert score(calls, *(prices(name, [100] * ROWS) for name in "AB"))["counted"].tolist() == list(calls.values())


def ending_at(ticker, close):
    return prices(ticker, [100] * 4 + [close] * (ROWS - 4))


def test_skill_is_against_the_names_that_the_analyst_had_covered_by_then():
    calls = [("A", 2), ("B", 2, "pass"), ("D", 2, "long", "other"), ("C", 3)]
    scores = score(calls, ending_at("A", 130), ending_at("B", 110), ending_at("C", 500), ending_at("D", 900))
    assert scores["active"][0] == approx(0.3 - 0.2)


def test_an_imported_record_is_also_held_against_the_watchlist():
    calls = [("A", 2, "long", "me", kinds.IMPORTED), ("A", 2)]
    scores = score(calls, ending_at("A", 130), ending_at("B", 110), watchlist=["B"])
    assert scores["active"].tolist() == approx([0.1, 0])


def test_the_list_keeps_a_name_that_stopped_and_leaves_out_one_whose_prices_are_behind():
    calls, securities = [("A", 2), ("B", 2)], (ending_at("A", 130), prices("B", [100, 100, 100, 50]))
    assert score(calls, *securities)["active"][0] == approx(0.3 - (0.3 - 0.5) / 2)
    assert score(calls, *securities, unreached={"B"})["active"][0] == approx(0)


def test_beta_is_the_slope_over_the_year_before_the_entry():
    random = np.random.default_rng(0)
    index = random.normal(0, 0.01, len(DAYS))
    own = 1.7 * index + random.normal(0, 0.01, len(DAYS))
    growth = (Growth(name, *[np.cumprod(1 + returns)] * 2) for name, returns in (("INDEX", index), ("A", own)))
    betas = Market(DAYS, 0, next(growth), growth).betas[:, 1]
    assert betas[300] == approx(np.polyfit(index[48:300], own[48:300], 1)[0])
    assert betas[30] == 1


@pytest.mark.parametrize(
    ("analyst", "setup", "day", "late_by", "kind"),
    [
        ("openai:new", "s", "2024-01-02", -1, kinds.LIVE),
        ("openai:new", "s", "2024-01-02", 0, kinds.SEEN),
        ("openai:new", "s", "2024-08-31", 0, kinds.SEEN),
        ("openai:new", "s", "2024-09-01", 0, kinds.UNSEEN),
        ("openai:new (blind)", "s", "2024-09-01", 0, kinds.UNSEEN),
        ("openai:unlisted", "s", "2024-09-01", 0, kinds.SEEN),
        ("rules", "s", "2010-01-04", 0, kinds.UNSEEN),
        ("rules", "", "2024-09-01", -1, kinds.IMPORTED),
    ],
)
@pytest.mark.parametrize("key", ["openai:new", "new"])
def test_kinds(analyst, setup, day, late_by, kind, key):
    as_of = clock.as_of(day)
    calls = pd.DataFrame([{"analyst": analyst, "setup": setup, "as_of": as_of, "written_at": as_of + 1000 + late_by}])
    assert kinds.of(calls, np.array([as_of + 1000]), {key: date(2024, 8, 31)}).tolist() == [kind]
