"""The desk's own files: whether each can be read, and still is what was written."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tieout.core.errors import DamagedDesk
from tieout.tasks.doctor.finding import Finding, attempt
from tieout.warehouse.store import calls, ledger
from tieout.warehouse.store.migrations import FORMAT_VERSION
from tieout.warehouse.store.raw import RawBodies
from tieout.warehouse.store.state import State

RESTORE = "Restore state.db from a backup."
MOST_NAMED = 20
GIGABYTE = 10**9
LEAST_ROOM = GIGABYTE // 10


def check(desk: Path) -> list[Finding]:
    if desk.exists() and not desk.is_dir():
        return [Finding("desk", "failed", f"{desk} is not a folder.", "Correct TIEOUT_DESK.")]
    if (desk / "state.db").exists():
        found = attempt("state.db", lambda: _state(desk / "state.db"), RESTORE)
    elif (desk / "warehouse").exists():
        found = [Finding("state.db", "failed", f"{desk} has a warehouse and no state.db.", RESTORE)]
    else:
        found = [Finding("desk", "warning", f"There is no desk at {desk} yet.", "Run `tieout init`.")]
    if (desk / "warehouse").exists():
        found += attempt("warehouse", lambda: _warehouse(desk), "Check the folder's permissions.")
    return [*found, *attempt("disk", lambda: _disk(desk))]


def _state(path: Path) -> Iterator[Finding]:
    # Not through State, which would write to a damaged file in order to upgrade it.
    with closing(sqlite3.connect(path)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        (verdict,) = database.execute("PRAGMA integrity_check(1)").fetchone()
    if version > FORMAT_VERSION:
        detail = f"The desk has format {version}, and this Tieout reads up to {FORMAT_VERSION}."
        yield Finding("desk", "failed", detail, "Upgrade Tieout.")
        return
    if verdict != "ok":
        yield Finding("state.db", "failed", f"SQLite finds it damaged: {verdict}", RESTORE)
        return
    state = State(path)
    upgraded = f", upgraded from {version}" if version < FORMAT_VERSION else ""
    yield Finding("desk", "ok", f"{path.parent}, format {FORMAT_VERSION}{upgraded}")
    yield Finding("state.db", "ok", "SQLite's integrity check passed")
    for name, first_broken in (("calls", calls.first_broken), ("spend ledger", ledger.first_broken)):
        if (number := first_broken(state)) is None:
            yield Finding(name, "ok", "the hash chain is whole")
        else:
            yield Finding(name, "failed", f"Entry {number} was edited, or follows a deleted one.", RESTORE)


def _warehouse(desk: Path) -> Iterator[Finding]:
    paths, unreadable = sorted(desk.glob("warehouse/*/*.parquet")), []
    cited: dict[str, Path] = {}
    for path in paths:
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                cited |= dict.fromkeys(file.read()["body"].unique().to_pylist(), path)
        except (pa.ArrowException, OSError, KeyError, ValueError):
            unreadable.append(f"{path} cannot be read.")
    fix = "Restore it from a backup, or delete it and run `tieout fetch`."
    yield from _reported("warehouse", unreadable, fix, f"{len(paths):,} Parquet files were read")
    bodies, damaged = RawBodies(desk / "raw"), []
    for name, path in cited.items():
        try:
            bodies.load(name)
        except (DamagedDesk, OSError) as error:
            damaged.append(f"{error} It is cited by {path.relative_to(desk)}.")
    fix = "Restore it from a backup. Until then, `tieout verify` fails on the figures that rest on it."
    yield from _reported("raw bodies", damaged, fix, f"{len(cited):,} match their hashes")


def _reported(check: str, problems: list[str], fix: str, success: str) -> list[Finding]:
    more = [f"{len(problems) - MOST_NAMED:,} more are like these."] if len(problems) > MOST_NAMED else []
    failures = [Finding(check, "failed", problem, fix) for problem in (*problems[:MOST_NAMED], *more)]
    return failures or [Finding(check, "ok", success)]


def _disk(desk: Path) -> Iterator[Finding]:
    free = shutil.disk_usage(next(folder for folder in (desk, *desk.parents) if folder.exists())).free
    detail = f"{free / GIGABYTE:,.2f} GB free"
    if free >= GIGABYTE:
        yield Finding("disk", "ok", detail)
    else:
        fix = "Free some space. Old folders under reports/ can be deleted."
        yield Finding("disk", "warning" if free >= LEAST_ROOM else "failed", detail, fix)
