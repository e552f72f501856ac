"""A run: its record, its folder of reports and the summary that it prints."""

import secrets
from collections import Counter
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from tieout.core import clock, tickers
from tieout.core.note import Outcome, Run
from tieout.reports import morning_text
from tieout.reports.index import figures_of, health_line, render_index
from tieout.tasks.operations import run_records
from tieout.tasks.verify import layout
from tieout.tasks.workspace import Workspace
from tieout.warehouse.store import files, receipts
from tieout.warehouse.store.presence import Presence

Summary = dict[str, Any]
FILES = {"html": "html", "markdown": "md", "json": "json"}
# A lock is let go with its workspace or its process, which is how an interrupted run is told from a running one.
_running: WeakKeyDictionary[Workspace, Presence] = WeakKeyDictionary()


def start(work: Workspace, flow: str, analyst: str) -> str:
    run = f"{clock.day_of(work.as_of)}-{flow}-{secrets.token_hex(3)}"
    _running[work] = Presence(work.store.folder, "run", run).begin()
    sql = "INSERT INTO runs (id, flow, as_of, analyst, started_at) VALUES (?, ?, ?, ?, ?)"
    work.store.state.query(sql, run, flow, work.as_of, analyst, clock.now())
    return run


def folder(work: Workspace, run: str) -> Path:
    return work.store.folder / "reports" / run


def write(work: Workspace, run: str, name: str, content: str | bytes) -> None:
    # A report can be made again from the desk, so it is not worth a wait for the disk.
    files.write(folder(work, run) / name, content.encode() if isinstance(content, str) else content, durable=False)
    if isinstance(content, str):
        layout.remember(work.store.state, name, content)


def finish(work: Workspace, run: Run) -> Summary:
    receipts.keep(work.store.state, figures_of(run))
    write(work, run.id, "index.html", render_index(run))
    tally = Counter("not_covered" if outcome.not_covered else outcome.status for outcome in run.outcomes)
    health = [health_line(run), *run.health]
    tallies = {name: tally[name] for name in run_records.TALLIES}
    noted = [outcome.ticker for outcome in run.outcomes if outcome.has_note]
    close(work, run.id, tallies | {"health": health, "morning": morning_text.of(run), "noted": noted})
    return {
        "run": run.id,
        "as_of": clock.iso(run.as_of),
        "index": str(folder(work, run.id) / "index.html"),
        "notes": [_line(folder(work, run.id), outcome) for outcome in run.outcomes],
        "health": health,
    }


def close(work: Workspace, run: str, summary: Summary) -> None:
    with work.store.state.transaction():
        run_records.amend(work.store.state, run, **summary)
        work.store.state.query("UPDATE runs SET finished_at = ? WHERE id = ?", clock.now(), run)
    if presence := _running.pop(work, None):
        presence.end()


def _line(reports: Path, outcome: Outcome) -> Summary:
    stem = tickers.file_name(outcome.ticker)
    paths = {key: str(reports / f"{stem}.{end}") if outcome.has_note else None for key, end in FILES.items()}
    changes = [{"kind": a.kind, "text": a.claim.spelled(a.figures, a.events)} for a in outcome.alerts]
    head = {"ticker": outcome.ticker, "status": outcome.status, "stance": outcome.stance}
    return head | paths | {"error": outcome.error, "not_covered": outcome.not_covered, "changes": changes}
