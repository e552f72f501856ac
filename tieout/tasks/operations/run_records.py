"""What the desk remembers of its runs: the `summary` of each, and the list that `tieout runs` prints."""

from pathlib import Path
from typing import Any

import msgspec

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.core.records import Record
from tieout.warehouse.store.presence import Presence
from tieout.warehouse.store.state import State

TALLIES = ("covered", "carried", "failed", "not_covered")
SWEEPS_REMEMBERED = 30


def summary(state: State, run: str) -> Record:
    ((kept,),) = state.query("SELECT summary FROM runs WHERE id = ?", run)
    return msgspec.json.decode(kept or "{}", type=Record)


def amend(state: State, run: str, **fields: Any) -> None:
    with state.transaction():
        amended = msgspec.json.encode(summary(state, run) | fields).decode()
        state.query("UPDATE runs SET summary = ? WHERE id = ?", amended, run)


def all_failed(kept: Record) -> bool:
    """Funds and the like count neither way."""
    return bool(kept.get("failed")) and not (kept.get("covered") or kept.get("carried"))


def last_mornings(state: State, run: str, as_of: Instant) -> dict[str, Instant]:
    """For a sweep, the instant of the last earlier morning note that had each name. For any other run, nothing."""
    if not state.query("SELECT 1 FROM runs WHERE id = ? AND flow = 'sweep'", run):
        return {}
    earlier = "flow IN ('sweep', 'nightly') AND finished_at IS NOT NULL AND as_of < ?"
    sql = f"SELECT as_of, json_extract(summary, '$.noted') FROM runs WHERE {earlier} ORDER BY as_of DESC LIMIT ?"
    found = reversed(state.query(sql, as_of, SWEEPS_REMEMBERED))
    return {ticker: at for at, noted in found for ticker in msgspec.json.decode(noted or "[]")}


def recent(desk: Path, most: int) -> list[Record]:
    if not (desk / "state.db").is_file():
        return []
    state = State(desk / "state.db")
    found = state.query("SELECT * FROM runs ORDER BY started_at DESC, rowid DESC LIMIT ?", most)
    return [_described(desk, dict(row)) for row in found]


def _described(desk: Path, row: Record) -> Record:
    kept = msgspec.json.decode(row["summary"] or "{}", type=Record)
    if row["finished_at"]:
        status = "failed" if all_failed(kept) else "finished"
    else:
        status = "running" if Presence(desk, "run", row["id"]).is_alive() else "interrupted"
    index = desk / "reports" / row["id"] / "index.html"
    return {
        "run": row["id"],
        "flow": row["flow"],
        "status": status,
        "analyst": row["analyst"],
        **{name: row[name] and clock.iso(row[name]) for name in ("as_of", "started_at", "finished_at")},
        **{name: kept.get(name) for name in TALLIES},
        "health": kept.get("health", []),
        "index": str(index) if index.is_file() else None,
        "delivery": list(kept.get("delivery", {}).values()),
    }
