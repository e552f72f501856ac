"""The ledger of model spend: only added to, and hash-chained.

Each entry carries the totals of its day and month. So a reservation reads only the end of the ledger, however
long it is, and a change to an earlier entry frees no money.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tieout.core import clock
from tieout.core.budget import Cost, Window
from tieout.core.clock import Instant
from tieout.core.errors import DamagedDesk
from tieout.warehouse.store import chain
from tieout.warehouse.store.state import State

PAGE = 10_000
RECENT = 3_000  # entries, which is 500 names


class Entry(NamedTuple):
    number: int
    at: Instant
    run: str
    ticker: str
    model: str
    kind: Literal["reserve", "settle"]
    settles: int | None  # the reservation that this corrects
    calls: int  # these three are changes: a settlement is usually negative
    tokens: int
    micros: int
    output_tokens: int
    day_calls: int
    day_tokens: int
    day_micros: int
    month_calls: int
    month_tokens: int
    month_micros: int

    @property
    def cost(self) -> Cost:
        return Cost(self.calls, self.tokens, self.micros)


class Head(NamedTuple):
    entry: Entry | None
    hash: str


COLUMNS = ", ".join(Entry._fields)
INSERT = f"INSERT INTO ledger ({COLUMNS}, hash) VALUES ({'?, ' * len(Entry._fields)}?)"


def reserve(state: State, run: str, ticker: str, model: str, most: Cost) -> Entry:
    """Charge a call at its worst case. That stands unless it is settled."""
    return _append(state, run, ticker, model, most, None, 0)


def settle(state: State, reserved: Entry, real: Cost, output_tokens: int) -> Entry:
    return _append(state, reserved.run, reserved.ticker, reserved.model, real - reserved.cost, reserved, output_tokens)


def totals(state: State) -> dict[Window, Cost]:
    """What today and this month have been charged, in New York."""
    return _totals(head(state).entry, clock.now())


def head(state: State) -> Head:
    """The last entry. Raises DamagedDesk if it cannot be trusted, since then no total can."""
    with state.transaction():
        rows = state.query(f"SELECT hash, {COLUMNS} FROM ledger ORDER BY number DESC LIMIT 2")
        written = _written(state)
    entry, stored = (Entry(*rows[0][1:]), rows[0]["hash"]) if rows else (None, "")
    previous = rows[1]["hash"] if len(rows) > 1 else ""
    if (entry.number if entry else 0) != written or (entry and chain.link(previous, entry) != stored):
        raise DamagedDesk(
            "The end of the spending ledger was changed, so no model is called. "
            "Run `tieout spend verify`, and restore state.db from a backup."
        )
    return Head(entry, stored)


def first_broken(state: State) -> int | None:
    """The number of the first entry that was edited, moved or deleted, the last ones included."""
    written = _written(state)  # first, so that a run writing meanwhile does not look like a cut
    seen = 0

    def entries() -> Iterator[tuple[int, str, object]]:
        nonlocal seen
        after = float("-inf")
        sql = f"SELECT hash, {COLUMNS} FROM ledger WHERE number > ? ORDER BY number LIMIT {PAGE}"
        while page := state.query(sql, after):
            for stored, *cells in page:
                seen += 1
                yield seen, stored, cells
            after = page[-1]["number"]

    return chain.first_broken(entries()) or (seen + 1 if seen < written else None)


def has_hash(state: State, link: str) -> bool:
    return bool(state.query("SELECT 1 FROM ledger WHERE hash = ? LIMIT 1", link))


def recent_runs(state: State, most: int) -> list[tuple[str, str, Instant, Cost]]:
    """Each run's id, model, start and cost, newest first."""
    latest = "SELECT DISTINCT run FROM ledger NOT INDEXED ORDER BY number DESC LIMIT ?"
    sums = "min(at), total(calls), total(tokens), total(micros)"
    sql = f"SELECT run, model, {sums} FROM ledger WHERE run IN ({latest}) GROUP BY run ORDER BY max(number) DESC"
    return [(run, model, at, Cost(*map(int, cost))) for run, model, at, *cost in state.query(sql, most)]


def usual_output(state: State, model: str) -> int | None:
    """The mean length of this model's recent replies, in tokens."""
    recent = "number > (SELECT max(number) FROM ledger) - ? AND model = ? AND output_tokens > 0"
    mean = state.query(f"SELECT avg(output_tokens) FROM ledger WHERE {recent}", RECENT, model)[0][0]
    return round(mean) if mean else None


def _append(state: State, run: str, ticker: str, model: str, change: Cost, settles: Entry | None, output: int) -> Entry:
    with state.transaction():
        last, now = head(state), clock.now()
        sums = _totals(last.entry, now)
        # A call belongs to the day it was sent: what is handed back after midnight is not the new day's to spend.
        for window in _shared_windows(settles.at if settles else now, now):
            sums[window] += change
        entry = Entry(
            last.entry.number + 1 if last.entry else 1,
            now,
            run,
            ticker,
            model,
            "settle" if settles else "reserve",
            settles.number if settles else None,
            *_cells(change),
            output,
            *_cells(sums["day"]),
            *_cells(sums["month"]),
        )
        state.query(INSERT, *entry, chain.link(last.hash, entry))
    return entry


def _totals(last: Entry | None, now: Instant) -> dict[Window, Cost]:
    sums: dict[Window, Cost] = {"day": Cost(), "month": Cost()}
    if last:
        carried = {
            "day": Cost(last.day_calls, last.day_tokens, last.day_micros),
            "month": Cost(last.month_calls, last.month_tokens, last.month_micros),
        }
        sums |= {window: carried[window] for window in _shared_windows(last.at, now)}
    return sums


def _shared_windows(one: Instant, other: Instant) -> tuple[Window, ...]:
    first, second = clock.day_of(one), clock.day_of(other)
    if first == second:
        return ("day", "month")
    return ("month",) if first.replace(day=1) == second.replace(day=1) else ()


def _cells(cost: Cost) -> tuple[int, int, int]:
    return cost.calls, cost.tokens, cost.micros


def _written(state: State) -> int:
    """SQLite remembers the highest number that the table ever held, which gives away a cut tail."""
    return next((int(seq) for (seq,) in state.query("SELECT seq FROM sqlite_sequence WHERE name = 'ledger'")), 0)
