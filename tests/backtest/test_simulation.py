import math
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from tieout.audit import backtest, curves
from tieout.audit.backtest import Costs

NO_BAR = (np.nan, np.nan)
FREE = Costs()


def run(bars, calls, horizon=99, costs=FREE, stopped=()):
    """`bars` is each name's (open, close) by session, and a call is (session, name, sign)."""
    opens, traded = np.array(list(bars.values()), dtype=float).T
    first, names, signs = zip(*calls, strict=True)
    column = np.array([list(bars).index(name) for name in names])
    plan = backtest.following_calls(opens.shape, np.array(first), column, np.array(signs), horizon)
    last_traded = np.maximum.accumulate(np.where(np.isnan(traded), -1, np.arange(len(opens))[:, None]))
    plan = backtest.tradable(plan, last_traded, np.isin(list(bars), stopped))
    return backtest.simulate(opens, pd.DataFrame(traded).ffill().to_numpy(), plan, costs).daily


def equity(*args, **options):
    return pytest.approx(run(*args, **options)["equity"].tolist())


def test_a_call_is_held_from_its_open_to_the_horizons_close():
    assert equity({"A": [(1, 5), (10, 11), (12, 13), (20, 30)]}, [(1, "A", 1)], horizon=2) == [1, 1.1, 1.3, 1.3]


def test_a_newer_call_replaces_the_position_at_its_open():
    bars = {"A": [(10, 11), (12, 9), (9, 3)]}
    assert equity(bars, [(0, "A", 1), (1, "A", -1)]) == [1.1, 1.2 * 1.25, 1.2 * 1.75]
    assert equity(bars, [(0, "A", 1), (1, "A", 0)]) == [1.1, 1.2, 1.2]
    assert equity(bars, [(0, "A", 1), (0, "A", 0)]) == [1, 1, 1]


def test_a_repeated_call_extends_the_position_without_a_trade():
    daily = run({"A": [(10, 10)] * 4}, [(0, "A", 1), (1, "A", 1)], horizon=2)
    assert daily["traded"].tolist() == [1, 0, 1, 0]


def test_weights_drift_until_the_names_change():
    bars = {"A": [(1, 2), (2, 4), (4, 8)], "B": [(1, 1)] * 3, "C": [(1, 1)] * 3}
    assert equity(bars, [(0, "A", 1), (0, "B", 1), (2, "C", 1)]) == [1.5, 2.5, 2.5 * 4 / 3]


def test_a_short_pays_to_trade_both_ways_and_to_borrow():
    daily = run({"A": [(10, 10), (10, 8), (8, 8)]}, [(0, "A", -1)], horizon=2, costs=Costs(0.01, 0.252))
    assert daily["costs"].tolist() == pytest.approx([0.01, 0.008, 0])
    assert daily["borrow"].tolist() == pytest.approx([0.001, 0.0008, 0])
    assert daily["equity"].iloc[-1] == pytest.approx(1.2 - 0.018 - 0.0018)


def test_a_halted_name_is_traded_only_when_it_opens_again():
    bars = {"A": [NO_BAR, (10, 10), NO_BAR, NO_BAR, (5, 1)]}
    assert equity(bars, [(0, "A", 1)], horizon=3) == [1, 1, 1, 1, 0.5]


def test_a_name_that_stops_trading_goes_at_its_last_price():
    bars = {"A": [(10, 4)] + [NO_BAR] * 6, "B": [(1, 1)] * 6 + [(1, 2)]}
    assert equity(bars, [(0, "A", 1), (0, "B", 1)], stopped=["A"]) == [0.7] * 6 + [1.4]
    assert equity(bars, [(0, "A", 1), (0, "B", 1)]) == [0.7] * 6 + [1.2]


def test_a_ruined_portfolio_does_not_come_back():
    daily = run({"A": [(10, 15), (15, 30), (30, 1)]}, [(0, "A", -1)])
    assert daily["equity"].tolist() == [0.5, 0, 0]
    figures = measured(daily)
    assert (figures["net_return"].value, figures["worst_drawdown"].value) == (-1, -1)


def test_picks_are_held_until_the_next_picks():
    plan = backtest.following_picks(4, np.array([1, 3]), np.array([[True, False], [False, True]]))
    assert plan.wanted.tolist() == [[0, 0], [1, 0], [1, 0], [0, 1]]


def measured(daily):
    days = [date(2020, 1, 1) + timedelta(at) for at in range(len(daily))]
    return curves.Evidence(daily.assign(curve="p", day=days), 0).measure({"curve": "p"}, curves.STATISTICS)


def test_statistics_of_a_known_curve():
    figures = measured(run({"A": [(10, 8), (8, 12), (12, 11)]}, [(0, "A", 1)], horizon=3))
    assert figures["net_return"].value == pytest.approx(0.1)
    assert figures["worst_drawdown"].value == pytest.approx(-0.2)
    assert figures["last_drawdown"].value == pytest.approx(11 / 12 - 1)
    assert figures["annual_volatility"].value == pytest.approx(np.std([-0.2, 0.5, -1 / 12], ddof=1) * math.sqrt(252))
    assert not figures["annual_return"]


def test_two_years_are_annualised():
    figures = measured(run({"A": [(100, 100)] * 503 + [(100, 121)]}, [(0, "A", 1)], horizon=504))
    assert figures["annual_return"].value == pytest.approx(0.1)
    assert figures["annual_turnover"].value == pytest.approx((1 + 1.21) / 2 / 2)
