"""Money set aside for the calls that an admitted name has yet to make.

Holds are not in the ledger, because nothing was sent: those of a run that died are simply dropped.
"""

from pathlib import Path
from typing import NamedTuple

from tieout.core import clock
from tieout.core.budget import Cost
from tieout.core.clock import Instant
from tieout.warehouse.store.presence import Presence
from tieout.warehouse.store.state import State


class Hold(NamedTuple):
    run: str
    debate: str  # a hash of its first request
    cost: Cost


def place(state: State, run: str, ticker: str, debate: str, cost: Cost, until: Instant) -> None:
    sql = "INSERT OR REPLACE INTO holds VALUES (?, ?, ?, ?, ?, ?)"
    state.query(sql, run, ticker, debate, until, cost.tokens, cost.micros)


def draw(state: State, run: str, ticker: str, cost: Cost) -> None:
    sql = "UPDATE holds SET tokens = max(tokens - ?, 0), micros = max(micros - ?, 0) WHERE run = ? AND ticker = ?"
    state.query(sql, cost.tokens, cost.micros, run, ticker)


def lift(state: State, run: str, ticker: str) -> None:
    state.query("DELETE FROM holds WHERE run = ? AND ticker = ?", run, ticker)


def standing(state: State, desk: Path) -> list[Hold]:
    """The time limit is for a process that is suspended, which would otherwise keep other runs waiting."""
    for (run,) in state.query("SELECT DISTINCT run FROM holds"):
        if not Presence(desk, "spending", run).is_alive():
            state.query("DELETE FROM holds WHERE run = ?", run)
    rows = state.query("SELECT run, debate, tokens, micros FROM holds WHERE until > ?", clock.now())
    return [Hold(run, debate, Cost(0, tokens, micros)) for run, debate, tokens, micros in rows]
