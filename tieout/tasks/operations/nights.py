"""Which session a nightly run is for, and whether the desk has swept it."""

from datetime import date, time, timedelta

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.core.errors import BadInput
from tieout.tasks.operations import run_records
from tieout.warehouse.sources import bars, sessions
from tieout.warehouse.store.state import State

CLOCK_SKEW = 60  # a worker's clock may run a little behind its server's
SATURDAY = 5


def cron(at: time) -> str:
    return f"{at.minute} {at.hour} * * 1-5"


def due(at: time, as_of: str | None = None) -> date:
    """The last session that had closed when the schedule last fired, or with `as_of`, by then.

    So a run that starts late on Tuesday afternoon is still Monday's, and leaves Tuesday to its own.
    """
    cut = clock.as_of(as_of) if as_of else _last_firing(at)
    closed = [day for day, close in sessions.closes().items() if close + bars.SETTLE_SECONDS <= cut]
    if not closed:
        raise BadInput(f"The exchange calendar starts in {sessions.FIRST_DAY.year}, after {as_of}.")
    return closed[-1]


def swept(state: State, session: date) -> str | None:
    """The nightly run that finished this session, unless every name in it failed."""
    sql = "SELECT id FROM runs WHERE flow = 'nightly' AND as_of BETWEEN ? AND ?"
    found = state.query(sql, clock.at(session, 0), clock.end_of(session))
    return next((run for (run,) in found if not run_records.all_failed(run_records.summary(state, run))), None)


def mark(state: State, run: str) -> None:
    state.query("UPDATE runs SET flow = 'nightly' WHERE id = ?", run)


def _last_firing(at: time) -> Instant:
    now = clock.now() + CLOCK_SKEW
    day = clock.day_of(now)
    while day.weekday() >= SATURDAY or clock.at(day, at.hour, at.minute) > now:
        day -= timedelta(1)
    return clock.at(day, at.hour, at.minute)
