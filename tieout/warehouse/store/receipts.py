"""Every receipt that the desk has shown, so that its id can be looked up later."""

from collections.abc import Iterable
from functools import cache

import msgspec

from tieout.core import records
from tieout.core.errors import BadInput
from tieout.core.figure import Figure
from tieout.warehouse.store.state import State


def keep(state: State, figures: Iterable[Figure]) -> None:
    found = records.beneath(figures)
    ids = msgspec.json.encode(sorted(found)).decode()  # in the index's order, which touches fewer pages
    missing = state.query("SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM receipts)", ids)
    if missing:
        rows = [(key, msgspec.json.encode(records.receipt_record(found[key]))) for (key,) in missing]
        state.many("INSERT OR IGNORE INTO receipts VALUES (?, ?)", rows)


def find(state: State, receipt_id: str) -> Figure:
    @cache
    def lookup(key: str) -> records.Record:
        for (record,) in state.query("SELECT record FROM receipts WHERE id = ?", key):
            return msgspec.json.decode(record, type=records.Record)
        raise BadInput(f"This desk has no receipt {key[:40]!r}. Ids come from its reports and from `figures`.")

    return records.restore(receipt_id.strip().lower(), lookup)
