"""A costly run asks, and waits for `tieout spend approve`. An approval lets one run through, and lifts no cap."""

import time
from pathlib import Path
from typing import Literal, NamedTuple

from tieout.core import clock
from tieout.core.budget import Cost
from tieout.core.clock import Instant
from tieout.core.errors import BadInput
from tieout.warehouse.store.presence import Presence
from tieout.warehouse.store.state import State

Answer = Literal["approved", "refused"]
POLL_SECONDS = 0.25
LIFE = 7 * clock.DAY  # after a run gives up; a forgotten approval must not let one through months later


class Request(NamedTuple):
    run: str
    model: str
    asked_at: Instant
    until: Instant
    names: int
    expected: Cost
    approved: bool
    waiting: bool


def outstanding(state: State, desk: Path) -> list[Request]:
    """Requests that are neither refused nor used, newest first."""
    now = clock.now()
    columns = "run, model, asked_at, until, names, calls, tokens, micros, answer"
    where = "used_by IS NULL AND answer IS NOT 'refused' AND until > ?"
    rows = state.query(f"SELECT {columns} FROM approvals WHERE {where} ORDER BY rowid DESC", now - LIFE)
    requests = []
    for run, model, asked_at, until, names, *cost, answer in rows:
        waiting = until > now and Presence(desk, "spending", run).is_alive()
        requests.append(Request(run, model, asked_at, until, names, Cost(*cost), bool(answer), waiting))
    return requests


def use_earlier(state: State, desk: Path, run: str, expected: Cost) -> bool:
    """Use up an approval that came after its run had given up, if it was for at least this much."""
    with state.transaction():
        for request in outstanding(state, desk):
            if request.approved and not request.waiting and not expected.exceeds(request.expected):
                state.query("UPDATE approvals SET used_by = ? WHERE run = ?", run, request.run)
                return True
    return False


def ask(state: State, run: str, model: str, names: int, expected: Cost, seconds: float) -> None:
    now = clock.now()
    sql = "INSERT OR REPLACE INTO approvals VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL)"
    state.query(sql, run, model, now, now + round(seconds), names, expected.calls, expected.tokens, expected.micros)


def wait(state: State, run: str, seconds: float) -> Answer | None:
    deadline = time.monotonic() + seconds
    while True:
        with state.transaction():
            rows = state.query("SELECT answer FROM approvals WHERE run = ?", run)
            given: Answer | None = rows[0]["answer"] if rows else None
            if given or time.monotonic() >= deadline:
                sql = "UPDATE approvals SET until = ?, used_by = ? WHERE run = ?"
                state.query(sql, clock.now(), run if given else None, run)
                return given
        time.sleep(POLL_SECONDS)


def answer(state: State, desk: Path, run: str | None, given: Answer) -> Request:
    """With no run named: the one that waits, or else the last that asked."""
    with state.transaction():
        requests = [request for request in outstanding(state, desk) if run in (None, request.run)]
        waiting = [request for request in requests if request.waiting]
        if not requests:
            raise BadInput(f"No run {'called ' + run + ' ' if run else ''}waits for approval. See `tieout spend`.")
        if len(waiting) > 1:
            raise BadInput(f"Several runs wait. Name one of them: {', '.join(request.run for request in waiting)}.")
        chosen = (waiting or requests)[0]
        state.query("UPDATE approvals SET answer = ? WHERE run = ?", given, chosen.run)
    return chosen
