"""The record of calls. It is only added to, and each entry's hash covers the one before."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
import zstandard

from tieout.core import clock, debate_records, records
from tieout.core.clock import Instant
from tieout.core.debate import Call, Debate
from tieout.core.dossier import Dossier
from tieout.core.errors import DamagedDesk
from tieout.core.figure import Figure
from tieout.warehouse.store import chain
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
    reasons: str = ""  # the kinds of change that led to it, separated by spaces
    facts: bytes = b""  # the filed facts that it rested on: their receipt ids, eight bytes each
    rules_stance: str | None = None  # what the rules analyst made of the same dossier
    rules_confidence: float | None = None


class Recorded(NamedTuple):
    entry: Entry
    debate: Debate
    seen: dict[str, str]  # dossier name -> receipt id


COLUMNS = ", ".join(Entry._fields)


def record(
    state: State,
    run: str,
    setup: str,
    dossier: Dossier,
    debate: Debate,
    dropped: object = (),
    reasons: Iterable[str] = (),
    baseline: Call | None = None,
) -> None:
    call, under = debate.call, records.beneath(dossier.figures.values())
    content = {
        "debate": debate_records.flatten(debate),
        "receipts": records.public_receipts(debate_records.figures_of(debate)),
        "seen": {name: figure.id for name, figure in dossier.figures.items()},
        "dropped": dropped,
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
        reasons=" ".join(sorted(set(reasons))),
        facts=b"".join(bytes.fromhex(key) for key, figure in under.items() if getattr(figure.receipt, "accession", "")),
        rules_stance=baseline.stance if baseline else None,
        rules_confidence=float(baseline.confidence.value) if baseline and baseline.confidence else None,
    )
    append(state, [entry])


def append(state: State, entries: list[Entry]) -> int:
    """Returns how many were new. The same call made again adds nothing."""
    added = 0
    with state.transaction():
        last = next((link for (link,) in state.query("SELECT hash FROM calls ORDER BY number DESC LIMIT 1")), "")
        for entry in entries:
            link = chain.link(last, _as_stored(entry))
            sql = f"INSERT OR IGNORE INTO calls ({COLUMNS}, hash) VALUES ({'?, ' * len(entry)}?) RETURNING 1"
            if state.query(sql, *entry, link):
                last, added = link, added + 1
    return added


def before(state: State, ticker: str, cik: int, as_of: Instant, most: int) -> list[Recorded]:
    """The desk's own calls on a name from strictly before an instant, newest first."""
    sql = f"SELECT {COLUMNS} FROM calls WHERE ticker = ? AND cik = ? AND as_of < ? AND setup != ''"
    found = state.query(f"{sql} ORDER BY as_of DESC, number DESC LIMIT ?", ticker, cik, as_of, most)
    return [opened(Entry(*row)) for row in found]


def facts_used(state: State, cik: int, as_of: Instant, most: int) -> dict[Instant, bytes]:
    """What each of the latest calls on a company rested on, from strictly before an instant."""
    sql = "SELECT as_of, facts FROM calls WHERE cik = ? AND as_of < ? AND facts != x'' ORDER BY as_of DESC LIMIT ?"
    return {row["as_of"]: row["facts"] for row in state.query(sql, cik, as_of, most)}


def rests_on(facts: bytes, figure: Figure) -> bool:
    # Eight-byte ids do not match by chance, even out of step.
    return any(bytes.fromhex(leaf.id) in facts for leaf in figure.leaves)


def opened(entry: Entry) -> Recorded:
    try:
        content = msgspec.json.decode(zstandard.decompress(entry.content))
    except (zstandard.ZstdError, ValueError):
        raise DamagedDesk(f"The stored call on {entry.ticker} is damaged. Restore state.db from a backup.") from None
    return Recorded(entry, debate_records.rebuild(content["debate"], content["receipts"]), content["seen"])


def first_broken(state: State) -> int | None:
    """The number of the first call that was edited, or that follows a deleted one."""
    rows = state.stream(f"SELECT number, hash, {COLUMNS} FROM calls ORDER BY number")
    return chain.first_broken((number, link, cells) for number, link, *cells in rows)


def _as_stored(entry: Entry) -> Entry:
    confidence = None if entry.confidence is None else float(entry.confidence)  # as SQLite gives it back
    return entry._replace(confidence=confidence)
