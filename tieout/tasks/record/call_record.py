"""The record of calls, for its owner: adding a file to it, listing it and checking it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from tieout.core import clock, tickers
from tieout.core.clock import Instant
from tieout.core.settings import Settings
from tieout.tasks.userfiles import call_files, watchlists
from tieout.tasks.userfiles.call_files import BadRow, Call
from tieout.warehouse.store import calls
from tieout.warehouse.store.state import State
from tieout.warehouse.store.store import Store

# In place of a prompt's hash, which is part of a call's key: an import never collides with the desk's own call.
NO_PROMPT = "imported"

Key = tuple[str, Instant, str]


class Imported(Struct):
    added: int
    new: int  # more than `added` where nothing was written
    repeated: int  # already in the record, or earlier in the file
    bad: list[dict[str, Any]]
    analysts: list[str]  # of the new calls, as are the two dates
    first: str | None
    last: str | None
    remarks: list[str]


class Sorted(NamedTuple):
    new: list[Call]
    repeated: int
    conflicts: list[BadRow]


def import_file(
    settings: Settings,
    path: Path,
    analyst: str | None = None,
    order: str | None = None,
    *,
    skip_bad: bool = False,
    dry_run: bool = False,
) -> Imported:
    """All or nothing unless `skip_bad`, because a call can never be taken out of the record."""
    reading = call_files.read(path, analyst, order, watchlists.listed_tickers(settings.desk))
    state, added = Store(settings.desk).state, 0
    with state.transaction():
        sql = "SELECT 0, ticker, as_of, stance, confidence, analyst FROM calls WHERE setup = '' ORDER BY number"
        new, repeated, conflicts = _sorted(reading.calls, [Call(*row) for row in state.query(sql)])
        bad = sorted([*reading.bad, *conflicts])
        if not dry_run and (skip_bad or not bad):
            added = calls.append(state, _entries(new, settings))
    first, last = (clock.iso(pick(call.as_of for call in new)) if new else None for pick in (min, max))
    analysts = sorted({call.analyst for call in new})
    return Imported(added, len(new), repeated, [row._asdict() for row in bad], analysts, first, last, reading.remarks)


def listed(state: State, ticker: str | None = None, as_of: Instant | None = None) -> list[dict[str, Any]]:
    """Oldest first. With no instant, that includes a call dated today, which counts from the day's end."""
    sql = (
        "SELECT number, ticker, as_of, analyst, stance, confidence, setup = '', written_at, nullif(run, '') FROM calls "
        "WHERE ticker = coalesce(?, ticker) AND as_of <= coalesce(?, as_of) ORDER BY as_of, number"
    )
    found = state.query(sql, None if ticker is None else tickers.normalize(ticker), as_of)
    return [
        {"number": number, "ticker": name, "as_of": clock.iso(at), "analyst": analyst, "stance": stance}
        | {"confidence": confidence, "imported": bool(imported), "written_at": clock.iso(written), "run": run}
        for number, name, at, analyst, stance, confidence, imported, written, run in found
    ]


def verified(state: State) -> dict[str, Any]:
    """`last_hash` is for keeping elsewhere: a chain cannot show that its own end was cut off or rewritten."""
    with state.transaction():
        number = calls.first_broken(state)
        sql = "SELECT count(*), (SELECT hash FROM calls ORDER BY number DESC LIMIT 1) FROM calls"
        ((count, last_hash),) = state.query(sql)
        found = state.query("SELECT number, ticker, as_of, analyst FROM calls WHERE number = ?", number)
    broken = dict(found[0]) if found else None
    if broken and isinstance(broken["as_of"], int):  # an edit may have left anything there
        broken["as_of"] = clock.iso(broken["as_of"])
    return {"ok": number is None, "calls": count, "last_hash": last_hash, "broken": broken}


def _sorted(read: Iterable[Call], recorded: Iterable[Call]) -> Sorted:
    spellings: dict[str, str] = {}

    def key(call: Call) -> Key:
        # BRKB is BRK-B only once the desk has a ticker map, and must be the same call before and after.
        return call.ticker.replace("-", ""), call.as_of, spellings.setdefault(call.analyst.casefold(), call.analyst)

    kept = {key(call): call for call in recorded}
    fresh: dict[Key, Call] = {}
    repeats: list[tuple[Key, Call]] = []
    rivals: dict[Key, Call] = {}
    conflicts: list[BadRow] = []
    for call in read:
        at = key(call)
        if not (earlier := kept.get(at) or fresh.get(at)):
            fresh[at] = call if call.analyst == at[2] else call._replace(analyst=at[2])
        elif (earlier.stance, earlier.confidence) == (call.stance, call.confidence):
            repeats.append((at, call))
        else:
            conflicts.append(_conflict(call, earlier))
            if at in fresh:
                rivals.setdefault(at, call)
    # Nothing says which of a file's two versions is right, so neither is taken.
    disputed = [*((at, fresh.pop(at)) for at in rivals), *((at, call) for at, call in repeats if at in rivals)]
    conflicts += [_conflict(call, rivals[at]) for at, call in disputed]
    return Sorted(list(fresh.values()), sum(at not in rivals for at, _ in repeats), conflicts)


def _conflict(call: Call, other: Call) -> BadRow:
    def said(each: Call) -> str:
        confidence = "with no confidence" if each.confidence is None else f"at {each.confidence * 100:g}%"
        return f"{each.stance} {confidence}"

    where = f"on line {other.line}" if other.line else "in the record, which cannot be changed"
    which = f"{call.analyst}'s call on {call.ticker} of {clock.day_of(call.as_of)}"
    return BadRow(call.line, f"conflict: {which} is {said(call)} here, and {said(other)} {where}.")


def _entries(new: Iterable[Call], settings: Settings) -> list[calls.Entry]:
    now, horizon, benchmark = clock.now(), settings.horizon, settings.benchmark_of
    return [
        calls.Entry(
            "", ticker, None, as_of, now, analyst, "", NO_PROMPT, stance, confidence, horizon, benchmark(ticker), b""
        )
        for _, ticker, as_of, stance, confidence, analyst in new
    ]
