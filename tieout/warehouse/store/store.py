"""A desk's folder, opened."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from tieout.core.errors import BadInput, DamagedDesk
from tieout.core.tickers import file_name
from tieout.warehouse.store.raw import RawBodies
from tieout.warehouse.store.state import State
from tieout.warehouse.store.tables import TABLES, Table

NO_DOWNLOADS = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


class Store:
    def __init__(self, folder: Path) -> None:
        try:
            (folder / "locks").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"Cannot use {folder} as a desk: {error.strerror}.") from None
        self.folder = folder
        self.state = State(folder / "state.db")
        self.raw = RawBodies(folder / "raw")
        # In memory and over Parquet, so that no reader ever locks out a writer.
        self._engine = duckdb.connect(config={**NO_DOWNLOADS, "threads": 1})

    @staticmethod
    def table(name: str) -> Table:
        return next(table for table in TABLES if table.name == name)

    def path(self, table: Table, subject: str | int) -> Path:
        return self.folder / "warehouse" / table.name / f"{file_name(str(subject))}.parquet"

    def lock(self, name: str) -> Path:
        return self.folder / "locks" / file_name(name)

    def cursor(self) -> duckdb.DuckDBPyConnection:
        return self._engine.cursor()

    def select(self, table: Table, subject: str | int, columns: str, rest: str = "") -> list[Any]:
        """Rows of one file. `columns` and `rest` are our own SQL; other text goes through `literal`."""
        path = self.path(table, subject)
        if not path.exists():
            return []
        with self.reading(path), self.cursor() as sql:
            source = f"read_parquet({literal(glob_safe(path))}, hive_partitioning = false)"
            return sql.execute(f"SELECT {columns} FROM {source} {rest}").fetchall()

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (duckdb.Error, ValueError, OSError) as error:
            fix = "Restore it from a backup, or delete it and run `tieout fetch`"
            raise DamagedDesk(f"{path} cannot be read ({str(error).splitlines()[0]}). {fix}.") from error


def literal(text: str) -> str:
    """Text as an SQL string. Binding a parameter would make DuckDB import pandas, which look-ups avoid."""
    return "'" + text.replace("'", "''") + "'"


def glob_safe(path: Path) -> str:
    return "".join(f"[{character}]" if character in "*?[" else character for character in str(path))
