"""The record of calls. It is only added to, and each entry's hash covers the one before."""

from hashlib import sha256
from typing import NamedTuple

import msgspec
import zstandard

from tieout.core import clock, debate_records, records
from tieout.core.clock import Instant
from tieout.core.debate import Debate
from tieout.core.dossier import Dossier
from tieout.core.errors import DamagedDesk
from tieout.warehouse.store.state import State


class Entry(NamedTuple):
    run: str
    ticker: str
    cik: int | None
    as_of: Instant
    written_at: Instant
    analyst: str
    setup: str  # a hash of the model, SOUL.md, the skill and the prompts
    prompt_hash: str
    stance: str
    confidence: float | None
    horizon: int
    benchmark: str
    content: bytes  # compressed JSON: the debate, the figures it saw, and what the gate dropped


class Recorded(NamedTuple):
    entry: Entry
    debate: Debate
    seen: dict[str, str]  # dossier name -> receipt id


COLUMNS = ", ".join(Entry._fields)


def record(state: State, run: str, setup: str, dossier: Dossier, debate: Debate, **remarks: object) -> None:
    """`remarks` are kept beside the debate, such as what the gate dropped."""
    call = debate.call
    content = {
        "debate": debate_records.flatten(debate),
        "receipts": records.public_receipts(debate_records.figures_of(debate)),
        "seen": {name: figure.id for name, figure in dossier.figures.items()},
        **remarks,
    }
    entry = Entry(
        run=run,
        ticker=dossier.ticker,
        cik=dossier.cik,
        as_of=debate.as_of,
        written_at=clock.now(),
        analyst=debate.analyst,
        setup=setup,
        prompt_hash=debate.prompt_hash,
        stance=call.stance,
        confidence=call.confidence.value if call.confidence else None,
        horizon=dossier.horizon,
        benchmark=dossier.benchmark,
        content=zstandard.compress(msgspec.json.encode(content)),
    )
    append(state, [entry])


def append(state: State, entries: list[Entry]) -> int:
    """Returns how many were new. The same call made again adds nothing."""
    added = 0
    with state.transaction():
        last = next((link for (link,) in state.query("SELECT hash FROM calls ORDER BY number DESC LIMIT 1")), "")
        for entry in entries:
            link = _link(last, entry)
            sql = f"INSERT OR IGNORE INTO calls ({COLUMNS}, hash) VALUES ({'?, ' * len(entry)}?) RETURNING 1"
            if state.query(sql, *entry, link):
                last, added = link, added + 1
    return added


def before(state: State, ticker: str, cik: int, as_of: Instant, most: int) -> list[Recorded]:
    """The desk's own calls on a name from strictly before an instant, newest first."""
    sql = f"SELECT {COLUMNS} FROM calls WHERE ticker = ? AND cik = ? AND as_of < ? AND setup != ''"
    found = state.query(f"{sql} ORDER BY as_of DESC, number DESC LIMIT ?", ticker, cik, as_of, most)
    return [opened(Entry(*row)) for row in found]


def opened(entry: Entry) -> Recorded:
    try:
        content = msgspec.json.decode(zstandard.decompress(entry.content))
    except (zstandard.ZstdError, ValueError):
        raise DamagedDesk(f"The stored call on {entry.ticker} is damaged. Restore state.db from a backup.") from None
    return Recorded(entry, debate_records.rebuild(content["debate"], content["receipts"]), content["seen"])


def first_broken(state: State) -> int | None:
    """The number of the first call that was edited, or that follows a deleted one."""
    last = ""
    for number, link, *cells in state.query(f"SELECT number, hash, {COLUMNS} FROM calls ORDER BY number"):
        if link != (last := _link(last, Entry(*cells))):
            return int(number)
    return None


def _link(previous: str, entry: Entry) -> str:
    confidence = None if entry.confidence is None else float(entry.confidence)  # as SQLite gives it back
    return sha256(msgspec.json.encode([previous, entry._replace(confidence=confidence)])).hexdigest()
