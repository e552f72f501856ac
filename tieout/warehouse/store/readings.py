"""Stored readings in memory: what a vendor says of a protocol or a token, other than its price."""

from itertools import starmap
from typing import NamedTuple

from tieout.core.clock import Instant
from tieout.warehouse.store.rows import KNOWN_AT
from tieout.warehouse.store.store import Store, literal
from tieout.warehouse.store.tables import READINGS


class Reading(NamedTuple):
    source: str
    field: str
    stamp: Instant  # the start of the UTC day described, or when a snapshot was taken
    item: str  # which pool, account or transfer
    value: float
    known_at: Instant
    body: str


def readings(store: Store, subject: str, field: str, item_prefix: str = "") -> list[Reading]:
    """Oldest first, and each correction after what it corrects."""
    columns = f"source, field, stamp, item, value, {KNOWN_AT}, body"
    where = f"WHERE field = {literal(field)} AND starts_with(item, {literal(item_prefix)})"
    return list(starmap(Reading, store.select(READINGS, subject, columns, f"{where} ORDER BY stamp, known_at")))
