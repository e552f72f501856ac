"""The warehouse's Parquet files, and their columns as Python values.

Dates, tags and accessions repeat, so each is made once. That is several times quicker than any library's own rows.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tieout.warehouse.store.tables import Table

EPOCH = date(1970, 1, 1)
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
    with pa.OSFile(str(path)) as stream:
        file = pq.ParquetFile(stream, read_dictionary=table.texts, pre_buffer=False)
        return Rows(file.read(names, use_threads=False), names)


def write(path: Path, table: Table, rows: pa.Table) -> None:
    # LZ4 files are up to twice the size of zstd's, and are read in about half the time.
    pq.write_table(rows, path, compression="lz4", use_dictionary=table.texts, write_statistics=False)


def _whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()  # which copies even one


def _reader(array: pa.Array) -> Callable[[slice], list[Any]]:
    kind = array.type
    if pa.types.is_dictionary(kind):
        if array.null_count:
            word = dict(enumerate(array.dictionary.to_pylist())).get
            return lambda run: list(map(word, array.indices[run].to_pylist()))
        words, codes = np.array(array.dictionary.to_pylist(), object), _numbers(array.indices)
        return lambda run: words.take(codes[run]).tolist()
    if pa.types.is_date32(kind):
        days = array.view(pa.int32())
        return lambda run: list(map(_DAYS.__getitem__, days[run].to_pylist()))
    if pa.types.is_timestamp(kind):
        if array.null_count:
            counts, ticks = array.view(pa.int64()), TICKS_A_SECOND[kind.unit]
            return lambda run: [count and count // ticks for count in counts[run].to_pylist()]
        instants = _instants(array)
        return lambda run: instants[run].tolist()
    return lambda run: array[run].to_pylist()


def _instants(array: pa.Array) -> Any:
    return _numbers(array.view(pa.int64())) // TICKS_A_SECOND[array.type.unit]


def _numbers(array: pa.Array) -> Any:
    return np.from_dlpack(array)  # `to_numpy` would import pandas


class _Days(dict[int | None, date | None]):
    """By their numbers. A look-up here is quicker than a cached call."""

    def __missing__(self, number: int) -> date:
        day = self[number] = EPOCH + timedelta(number)
        return day


_DAYS = _Days({None: None})
