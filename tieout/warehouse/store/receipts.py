"""Every receipt that the desk has shown, so that its id can be looked up later.

Those shown together are compressed together, since they say much the same. An index gives each id's pack.
"""

import re
import struct
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import msgspec
import zstandard

from tieout.core import records
from tieout.core.errors import BadInput, DamagedDesk
from tieout.core.figure import Figure
from tieout.warehouse.store.state import State

ID = re.compile(r"[0-9a-f]{16}")
MOST_IN_A_PACK = 500  # all of which are unpacked to find one


class Pack(NamedTuple):
    keys: str  # a JSON list of its ids, as numbers
    records: bytes


def keep(state: State, figures: Iterable[Figure]) -> None:
    add(state, packed(state, figures))


def packed(state: State, figures: Iterable[Figure]) -> list[Pack]:
    """Those of these figures' receipts, and of all beneath them, that the desk lacks."""
    found = records.beneath(figures)
    keys, each = _as_numbers(list(found)), list(found.values())
    sql = "SELECT value FROM json_each(?) WHERE value IN (SELECT id FROM receipt_places)"
    held = {key for (key,) in state.query(sql, _as_json(keys))}
    new = [(key, figure) for key, figure in zip(keys, each, strict=True) if key not in held]
    return [_pack(new[at : at + MOST_IN_A_PACK]) for at in range(0, len(new), MOST_IN_A_PACK)]


def add(state: State, packs: Sequence[Pack]) -> None:
    """Ids are hashes, so each transaction rewrites much of the index: many packs at once cost little more than one."""
    if not packs:
        return
    with state.transaction():
        for keys, content in packs:
            [(number,)] = state.query("INSERT INTO receipt_packs (records) VALUES (?) RETURNING number", content)
            state.query("INSERT OR IGNORE INTO receipt_places SELECT value, ? FROM json_each(?)", number, keys)


def find(state: State, receipt_id: str) -> Figure:
    @cache
    def unpacked(number: int) -> dict[str, msgspec.Raw]:
        try:
            [(content,)] = state.query("SELECT records FROM receipt_packs WHERE number = ?", number)
            return msgspec.json.decode(zstandard.decompress(content), type=dict[str, msgspec.Raw])
        except (zstandard.ZstdError, ValueError):
            raise DamagedDesk("Some stored receipts are damaged. Restore state.db from a backup.") from None

    @cache
    def lookup(key: str) -> records.Record:
        if ID.fullmatch(key):
            for (record,) in state.query("SELECT record FROM receipts WHERE id = ?", key):  # format 1 had a row each
                return msgspec.json.decode(record, type=records.Record)
            for (number,) in state.query("SELECT pack FROM receipt_places WHERE id = ?", *_as_numbers([key])):
                return msgspec.json.decode(unpacked(number)[key], type=records.Record)
        raise BadInput(f"This desk has no receipt {key[:40]!r}. Ids come from its reports and from `figures`.")

    return records.restore(receipt_id.strip().lower(), lookup)


def _pack(new: Sequence[tuple[int, Figure]]) -> Pack:
    content = msgspec.json.encode({figure.id: records.stored_record(figure) for _, figure in new})
    return Pack(_as_json([key for key, _ in new]), zstandard.compress(content, 1))


def _as_numbers(ids: Sequence[str]) -> Sequence[int]:
    """An id is eight bytes, as SQLite's own keys are."""
    return struct.unpack(f">{len(ids)}q", bytes.fromhex("".join(ids)))


def _as_json(keys: Sequence[int]) -> str:
    return msgspec.json.encode(keys).decode()
