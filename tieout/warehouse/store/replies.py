"""A model's replies, by a hash of the request, so that a rerun costs nothing."""

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.warehouse.store.state import State


class StoredReplies:
    def __init__(self, state: State) -> None:
        self.state = state

    def get(self, key: str) -> str | None:
        return next((reply for (reply,) in self.state.query("SELECT reply FROM replies WHERE key = ?", key)), None)

    def first_under(self, prefix: str) -> tuple[str, Instant] | None:
        """The oldest reply whose key begins so, and when it was stored."""
        sql = "SELECT reply, stored_at FROM replies WHERE key BETWEEN ?1 AND ?1 || '~' ORDER BY stored_at, rowid"
        return next(((reply, at) for reply, at in self.state.query(sql, prefix)), None)

    def put(self, key: str, reply: str) -> None:
        self.state.query("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", key, reply, clock.now())
