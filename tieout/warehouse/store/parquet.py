"""The warehouse's Parquet files, and their columns as Python values.

Dates, tags and accessions repeat, so each is made once. That is several times quicker than any library's own rows.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tieout.warehouse.store.tables import Table

DAYS = np.append(np.arange("1970", "2060", dtype="M8[D]").astype(object), np.array([None]))  # each by its number
TICKS_A_SECOND = {"s": 1, "ms": 1000}
ALL = slice(None)


class Rows:
    """Some columns of a table. Their cells become Python values only when asked for."""

    def __init__(self, rows: pa.Table, names: Iterable[str]) -> None:
        self._arrays = {name: _whole(rows[name]) for name in names}
        self._readers = {name: _reader(array) for name, array in self._arrays.items()}

    def cells(self, run: slice = ALL) -> list[list[Any]]:
        """Each column's. A timestamp comes as an instant."""
        return [reader(run) for reader in self._readers.values()]

    def runs(self, name: str) -> list[tuple[str, slice]]:
        """Each stretch of rows that have one text in a column."""
        words, codes = self._arrays[name].dictionary.to_pylist(), _numbers(self._arrays[name].indices)
        starts = np.flatnonzero(np.diff(codes, prepend=-1)).tolist()
        return [(words[codes[start]], slice(start, stop)) for start, stop in pairwise([*starts, len(codes)])]

    def timed(self, name: str, time: str) -> set[tuple[str, int]]:
        """Each text in one column, with each instant that is beside it in another."""
        texts, codes, instants = self._arrays[name].dictionary, _numbers(self._arrays[name].indices), self._arrays[time]
        words, numbered = texts.to_pylist(), np.sort(_instants(instants) * len(texts) + codes)
        distinct = numbered[np.diff(numbered, prepend=numbered[:1] - 1) != 0].tolist()
        return {(words[number % len(words)], number // len(words)) for number in distinct}


def read(path: Path, table: Table, names: Sequence[str]) -> Rows:
    return Rows(checked(path, table, names), names)


def checked(path: Path, table: Table, names: Sequence[str] | None = None) -> pa.Table:
    """These columns, or all. A page that does not match its checksum raises OSError."""
    with pa.OSFile(str(path)) as stream:
        file = pq.ParquetFile(stream, read_dictionary=table.texts, pre_buffer=False, page_checksum_verification=True)
        return file.read(names, use_threads=False)


def write(path: Path, table: Table, rows: pa.Table) -> None:
    # LZ4 files are half as large again as zstd's, and are read in about half the time.
    pq.write_table(
        rows, path, compression="lz4", use_dictionary=table.texts, write_statistics=False, write_page_checksum=True
    )


def _whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()  # which copies even one


def _reader(array: pa.Array) -> Callable[[slice], list[Any]]:
    if pa.types.is_dictionary(array.type):
        words, codes = np.array([*array.dictionary.to_pylist(), None], object), _numbers(array.indices)
        return lambda run: words.take(codes[run]).tolist()
    if pa.types.is_date32(array.type):
        days = _numbers(array)
        if np.count_nonzero((days < 0) | (days >= len(DAYS) - 1)) == array.null_count:
            return lambda run: DAYS.take(days[run]).tolist()
    if pa.types.is_timestamp(array.type):
        instants = _instants(array)
        if array.null_count:
            instants = np.where(_valid(array), instants, np.array(None))
        return lambda run: instants[run].tolist()
    return lambda run: array[run].to_pylist()


def _instants(array: pa.Array) -> Any:
    return _numbers(array) // TICKS_A_SECOND[array.type.unit]


def _numbers(array: pa.Array) -> Any:
    """With -1 for a null, which so takes the last of a table. Arrow's own `to_numpy` would import pandas."""
    numbers = np.frombuffer(array.buffers()[1], f"i{array.type.byte_width}", array.offset + len(array))[array.offset :]
    return np.where(_valid(array), numbers, -1) if array.null_count else numbers


def _valid(array: pa.Array) -> Any:
    return np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")[array.offset :][: len(array)]
