"""The backtest's simulation beside vectorbt's, on one generated market: `python -m benchmarks.backtest`."""

import time
from collections.abc import Callable

import numpy as np

from tieout.audit import backtest
from tieout.audit.backtest import Costs, Plan
from tieout.audit.market import Floats

HORIZON = 63


def generate(
    sessions: int, names: int, calls: int, stances: tuple[int, ...] = (1, -1, 0)
) -> tuple[Floats, Floats, Plan]:
    random = np.random.default_rng(5)
    prices = np.exp(np.cumsum(random.normal(0, 0.01, (2 * sessions, names)), axis=0))
    first, column = np.sort(random.integers(sessions, size=calls)), random.integers(names, size=calls)
    first[: calls // 10] = 0
    plan = backtest.following_calls((sessions, names), first, column, random.choice(stances, calls), HORIZON)
    return prices[::2], prices[1::2], plan


def with_vectorbt(opens: Floats, closes: Floats, plan: Plan, cost: float) -> Floats:
    """Equity at each close. Each open and each close is a bar of its own, and NaN is no order."""
    import vectorbt

    changed = np.diff(plan.wanted, axis=0, prepend=0).any(axis=1) | plan.resets
    changed[1:] |= plan.exits[:-1].any(axis=1)
    weights = plan.wanted / np.maximum(np.abs(plan.wanted).sum(axis=1, keepdims=True), 1)
    prices, targets = np.empty((2, 2 * len(opens), opens.shape[1]))
    prices[::2], prices[1::2] = opens, closes
    targets[::2], targets[1::2] = np.where(changed[:, None], weights, np.nan), np.where(plan.exits, 0, np.nan)
    portfolio = vectorbt.Portfolio.from_orders(
        prices, targets, size_type="targetpercent", fees=cost, init_cash=1e6, cash_sharing=True, call_seq="auto"
    )
    return portfolio.value().to_numpy()[1::2] / 1e6


def _timed(work: Callable[[], Floats]) -> tuple[float, Floats]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def main() -> None:
    for sessions, names, calls in ((2520, 50, 2_000), (2520, 500, 20_000)):
        market = generate(sessions, names, calls)

        def ours(market: tuple[Floats, Floats, Plan] = market) -> Floats:
            return backtest.simulate(*market, Costs(0.001)).daily["equity"].to_numpy()

        def theirs(market: tuple[Floats, Floats, Plan] = market) -> Floats:
            return with_vectorbt(*market, 0.001)

        first, expected = _timed(theirs)
        own, peer = (min(_timed(work)[0] for _ in range(3)) for work in (ours, theirs))
        print(
            f"{sessions} sessions, {names} names: {own:.3f} s; vectorbt {peer:.3f} s ({peer / own:.1f} times), "
            f"{first:.1f} s on its first call; largest difference {np.abs(ours() / expected - 1).max():.1e}"
        )


if __name__ == "__main__":
    main()
