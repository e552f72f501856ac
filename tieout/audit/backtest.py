"""A portfolio in equal weights, session by session, with its costs. It starts as 1 in cash, which earns nothing."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tieout.audit.market import Flags, Floats, Whole
from tieout.audit.scoring import LONGEST_HALT
from tieout.warehouse.metrics.maths import SESSIONS_A_YEAR

Sides = NDArray[np.int8]  # 1 long, -1 short, 0 out

COLUMNS = ("before", "equity", "traded", "costs", "borrow", "longs", "shorts")


class Costs(NamedTuple):
    trade: float = 0  # a share of the value bought or sold
    borrow: float = 0  # a share of the value held short, each year


class Plan(NamedTuple):
    """A row a session and a column a security, as in `Market`."""

    wanted: Sides  # from the open
    resets: Flags  # one a session: return to equal weights even if the names are the same
    exits: Flags  # sold at the close

    def during(self, rows: slice) -> "Plan":
        return Plan(self.wanted[rows], self.resets[rows], self.exits[rows])


class Simulated(NamedTuple):
    daily: pd.DataFrame  # COLUMNS; `before` is the previous close's equity
    held: Sides  # after each open


def following_calls(shape: tuple[int, int], first: Whole, column: Whole, signs: Whole, horizon: int) -> Plan:
    """Calls in order of time. Each holds from its first session to the horizon's close, or until a newer one."""
    newest = np.full(shape, -1, dtype=np.int32)
    np.maximum.at(newest, (first, column), np.arange(len(first), dtype=np.int32))
    np.maximum.accumulate(newest, axis=0, out=newest)
    age = np.arange(shape[0], dtype=np.int32)[:, None] - first.astype(np.int32)[newest]
    wanted = np.where((newest >= 0) & (age < horizon), signs.astype(np.int8)[newest], np.int8(0))
    return Plan(wanted, ((age == 0) & (wanted != 0)).any(axis=1), (age == horizon - 1) & (wanted != 0))


def following_picks(sessions: int, first: Whole, picks: Flags) -> Plan:
    """Each row of `picks` is held long from its first session until the next row's."""
    newest = np.searchsorted(first, np.arange(sessions), side="right") - 1
    wanted = (picks[newest] & (newest >= 0)[:, None]).astype(np.int8)
    return Plan(wanted, np.isin(np.arange(sessions), first), np.zeros(wanted.shape, dtype=bool))


def tradable(plan: Plan, last_traded: Whole, stopped: Flags) -> Plan:
    """Nothing is sold at a close that never was, except a name that has `stopped` for good.

    That goes at its last price, after as long a silence as it takes to tell that from a halt.
    """
    rows = np.arange(len(last_traded))[:, None]
    written_off = stopped & (rows == last_traded[-1] + LONGEST_HALT)
    return plan._replace(exits=(plan.exits & (last_traded == rows)) | written_off)


def simulate(opens: Floats, closes: Floats, plan: Plan, costs: Costs) -> Simulated:
    """At each open where the names change, every position is set to the same size and they add up to the equity.

    A name with no open cannot be traded, and keeps its size. A portfolio that loses everything stays at zero.
    """
    is_open, closes = ~np.isnan(opens), np.nan_to_num(closes)
    marks = np.where(is_open, opens, np.vstack([closes[:1], closes[:-1]]))
    has_exits = np.count_nonzero(plan.exits, axis=1) > 0
    daily, held = np.zeros((len(opens), len(COLUMNS))), np.zeros(opens.shape, dtype=np.int8)
    units, sides = np.zeros(opens.shape[1]), np.zeros(opens.shape[1], dtype=np.int8)
    cash, equity, has_idle_cash = 1.0, 1.0, False
    for row, (mark, close, can_trade) in enumerate(zip(marks, closes, is_open, strict=True)):
        traded, wanted = 0.0, np.where(can_trade, plan.wanted[row], sides)
        if plan.resets[row] or has_idle_cash or (wanted != sides).any():
            values = units * mark
            free = max(cash + values.sum() - np.abs(values[~can_trade]).sum(), 0)
            target = np.where(can_trade, wanted * free / max(np.count_nonzero(wanted[can_trade]), 1), values)
            traded = np.abs(target - values).sum()
            cash -= (target - values).sum()
            np.divide(target, mark, out=units, where=can_trade)
            sides = np.sign(units).astype(np.int8)
        held[row] = sides
        borrow = -(np.minimum(units, 0) @ close) * costs.borrow / SESSIONS_A_YEAR
        has_idle_cash = has_exits[row] and bool(sides[leaving := plan.exits[row]].any())
        if has_idle_cash:
            proceeds = units[leaving] * close[leaving]
            traded, cash = traded + np.abs(proceeds).sum(), cash + proceeds.sum()
            units[leaving], sides[leaving] = 0, 0
        cash -= traded * costs.trade + borrow
        before, equity = equity, max(cash + units @ close, 0)
        daily[row, :5] = before, equity, traded, traded * costs.trade, borrow
        if not equity:
            break
    daily[:, 5], daily[:, 6] = (held > 0).sum(axis=1), (held < 0).sum(axis=1)
    return Simulated(pd.DataFrame(daily, columns=COLUMNS), held)
