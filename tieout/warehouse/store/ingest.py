"""The one write path: save the body, check the rows, merge them and publish the file."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import repeat
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from filelock import FileLock

from tieout.core import clock
from tieout.warehouse.store import files, parquet, raw
from tieout.warehouse.store.rules import AtLeast, Between, Matches, Required, Rule, rules_for
from tieout.warehouse.store.store import Store
from tieout.warehouse.store.tables import QUARANTINE, Columns, Table

ARROW_TYPES = {
    "VARCHAR": pa.string(),
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "BOOLEAN": pa.bool_(),
    "DATE": pa.date32(),
    "TIMESTAMPTZ": pa.timestamp("s", "UTC"),
}


def ingest(store: Store, subject: str, body: bytes, parsed: Mapping[str, Columns]) -> str | None:
    """Add what is new in one reply. Returns the body's name if it was kept, which it is when a row cites it."""
    name, kept = raw.name_of(body), False
    batches, rejected = [], []
    for table_name, columns in parsed.items():
        table = store.table(table_name)
        good, bad = check(table, as_arrow(table, columns, name))
        batches.append((table, good))
        rejected += [(table.name, row, reason, clock.now()) for row, reason in bad]
    if rejected:
        batches.append((QUARANTINE, as_arrow(QUARANTINE, QUARANTINE.gather(rejected), name)))
    for table, rows in batches:
        if not rows.num_rows:
            continue
        path = store.path(table, subject)
        with FileLock(store.lock(f"{table.name}-{subject}")):
            if (merged := _merged(store, table, path, rows)) is not None:
                store.raw.save(name, body)
                with files.replacing(path) as scratch:
                    parquet.write(scratch, table, merged)
                kept = True
    return name if kept else None


def as_arrow(table: Table, columns: Columns, body: str) -> pa.Table:
    count = len(columns["known_at"])
    arrays = {
        name: pa.repeat(body, count) if name == "body" else pa.array(columns[name], ARROW_TYPES[kind])
        for name, kind in table.columns.items()
    }
    return pa.table(arrays)


def check(table: Table, rows: pa.Table) -> tuple[pa.Table, Sequence[tuple[str, str]]]:
    """The rows that pass every rule, and each other row as JSON with the first rule it broke."""
    rejected = []
    for rule in rules_for(table):
        passes = pc.fill_null(_passes(rule, rows), True)
        if passes.length() and not pc.all(passes).as_py():
            failed = rows.filter(pc.invert(passes)).drop_columns(["body", "known_at"])
            rejected += [(msgspec.json.encode(row).decode(), str(rule)) for row in failed.to_pylist()]
            rows = rows.filter(passes)
    return rows, rejected


def _passes(rule: Rule, rows: pa.Table) -> Any:
    column = rows[rule.column]
    match rule:
        case Required():
            return pc.is_valid(column)
        case Between():
            return pc.and_(pc.greater(column, rule.low), pc.less(column, rule.high))
        case Matches():
            return pc.match_substring_regex(column, rule.pattern)
        case AtLeast():
            return pc.greater_equal(column, rows[rule.other])


def _merged(store: Store, table: Table, path: Path, fresh: pa.Table) -> pa.Table | None:
    """The stored rows and the new ones, or None if nothing is new.

    A changed value under a stored key is a correction. It is known from now, so no past run can change.
    """
    if not path.exists():
        return fresh
    with store.reading(path):
        stored = pq.ParquetFile(path, page_checksum_verification=True).read(use_threads=False).cast(fresh.schema)
    alike = stored.filter(reduce(pc.and_, (pc.is_in(stored[name], fresh[name]) for name in table.key)))
    latest = {key: (values, known_at) for key, values, known_at in _compared(table, alike.sort_by("known_at"))}
    added, known, now = [], [], clock.now()
    for number, (key, values, known_at) in enumerate(_compared(table, fresh)):
        if not (old := latest.get(key)) or (old[0] != values and repr(old[0]) != repr(values)):  # NaN equals nothing
            added.append(number)
            known.append(max(now, old[1] + 1) if old else known_at)
    if not added:
        return None
    at = fresh.schema.get_field_index("known_at")
    new = fresh.take(added).set_column(at, "known_at", pa.array(known, fresh.schema[at].type))
    return pa.concat_tables([stored, new.sort_by([(name, "ascending") for name in table.key])])


def _compared(table: Table, rows: pa.Table) -> Iterator[tuple[Any, ...]]:
    """Each row's key, its values, and when it became known."""
    keys, values = (zip(*parquet.Rows(rows, names).cells(), strict=True) for names in (table.key, table.values))
    return zip(keys, values if table.values else repeat(()), *parquet.Rows(rows, ["known_at"]).cells(), strict=False)
