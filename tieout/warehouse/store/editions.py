"""Which earnings notes the desk has written, so that each is written once."""

from typing import NamedTuple

from tieout.core.clock import Instant
from tieout.core.debate import Stance
from tieout.warehouse.store.state import State


class Written(NamedTuple):
    ticker: str
    kind: str
    occasion: str  # what it was written about, such as a filing's accession
    as_of: Instant
    run: str
    stance: Stance | None


def record(state: State, written: Written) -> None:
    state.query("INSERT OR IGNORE INTO editions VALUES (?, ?, ?, ?, ?, ?)", *written)


def until(state: State, ticker: str, as_of: Instant) -> list[Written]:
    """Newest first. One from a later instant does not count, so a past run is as it would have been."""
    sql = "SELECT * FROM editions WHERE ticker = ? AND as_of <= ? ORDER BY as_of DESC, rowid DESC LIMIT 20"
    return [Written(*row) for row in state.query(sql, ticker, as_of)]
