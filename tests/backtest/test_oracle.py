import pytest

from benchmarks.backtest import generate, with_vectorbt
from tieout.audit.backtest import Costs, simulate


@pytest.fixture(scope="module", autouse=True)
def _vectorbt():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUMBA_DISABLE_JIT", "1")  # compiling takes far longer than running this little
        pytest.importorskip("vectorbt")


@pytest.mark.parametrize(
    ("stances", "cost", "tolerance"),
    [
        ((1, -1, 0), 0.002, 1e-9),
        ((1, 0), 0, 1e-9),
        # With no cash to spare, vectorbt trims its last purchase to pay the costs, where we overdraw by them.
        ((1, 0), 0.001, 1e-3),
    ],
)
def test_the_equity_curve_is_vectorbts(stances, cost, tolerance):
    opens, closes, plan = generate(250, 30, 200, stances)
    equity = simulate(opens, closes, plan, Costs(cost)).daily["equity"].to_numpy()
    assert plan.exits.any() and abs(equity[-1] - 1) > 0.005
    assert equity == pytest.approx(with_vectorbt(opens, closes, plan, cost), rel=tolerance)
