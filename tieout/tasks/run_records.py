"""What the desk remembers of its runs: the `summary` of each, and the list that `tieout runs` prints."""

from pathlib import Path
from typing import Any

import msgspec
from filelock import BaseFileLock, FileLock, Timeout

from tieout.core import clock
from tieout.core.records import Record
from tieout.warehouse.store.state import State

TALLIES = ("covered", "carried", "failed", "not_covered")


def lock(desk: Path, run: str) -> BaseFileLock:
    return FileLock(desk / "locks" / f"run-{run}", thread_local=False)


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
        status = "running" if _is_running(desk, row["id"]) else "interrupted"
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


def _is_running(desk: Path, run: str) -> bool:
    try:
        with lock(desk, run).acquire(blocking=False):
            return False
    except Timeout:
        return True
