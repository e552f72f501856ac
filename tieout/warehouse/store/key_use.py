"""What each service last said to each key, and how often it was asked today. A key is known only by a hash."""

from typing import NamedTuple

from tieout.core import clock
from tieout.core.clock import DAY, Instant
from tieout.warehouse.store.state import State


class Use(NamedTuple):
    today: int = 0  # requests in this UTC day
    answered_at: Instant = 0  # the last good reply
    outcome: str = "unused"  # of the last request
    resting_until: Instant = 0
    reason: str = ""  # for the rest


def of(state: State, key_hash: str) -> Use:
    sql = "SELECT requests * (day = ?), answered_at, outcome, resting_until, reason FROM key_use WHERE key_hash = ?"
    return next((Use(*row) for row in state.query(sql, clock.now() // DAY, key_hash)), Use())


def count(state: State, key_hash: str, outcome: str) -> None:
    """One statement, so that processes lose none of each other's counts."""
    state.query(
        """INSERT INTO key_use VALUES (?, ?, 1, ?, ?, 0, '') ON CONFLICT DO UPDATE
        SET requests = requests * (day = excluded.day) + 1, day = excluded.day,
            answered_at = max(answered_at, excluded.answered_at), outcome = excluded.outcome""",
        *(key_hash, clock.now() // DAY, clock.now() if outcome == "ok" else 0, outcome),
    )


def rest(state: State, key_hash: str, until: Instant, reason: str) -> None:
    sql = "UPDATE key_use SET resting_until = ?1, reason = ?2 WHERE key_hash = ?3 AND resting_until < ?1"
    state.query(sql, until, reason, key_hash)
