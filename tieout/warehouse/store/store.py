"""A desk's folder, opened."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tieout.core.errors import BadInput, DamagedDesk
from tieout.core.tickers import file_name
from tieout.warehouse.store import files
from tieout.warehouse.store.raw import RawBodies
from tieout.warehouse.store.state import State
from tieout.warehouse.store.tables import TABLES, Table

if TYPE_CHECKING:
    import duckdb

    from tieout.warehouse.store.parquet import Rows

NO_DOWNLOADS = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


class Store:
    """Whole columns come through `read`, and queries through DuckDB. Each loads its library on first use."""

    def __init__(self, folder: Path) -> None:
        try:
            files.make_desk(folder)
            (folder / "locks").mkdir(exist_ok=True)
        except OSError as error:
            raise BadInput(f"Cannot use {folder} as a desk: {error.strerror}.") from None
        self.folder = folder
        self.state = State(folder / "state.db")
        self.raw = RawBodies(folder / "raw")

    @cached_property
    def _engine(self) -> "duckdb.DuckDBPyConnection":
        import duckdb

        # In memory and over Parquet, so that no reader ever locks out a writer.
        return duckdb.connect(config={**NO_DOWNLOADS, "threads": 1})

    @staticmethod
    def table(name: str) -> Table:
        return next(table for table in TABLES if table.name == name)

    def path(self, table: Table, subject: str | int) -> Path:
        return self.folder / f"warehouse/{table.name}/{file_name(str(subject))}.parquet"

    def lock(self, name: str) -> Path:
        return self.folder / "locks" / file_name(name)

    def cursor(self) -> "duckdb.DuckDBPyConnection":
        return self._engine.cursor()

    def read(self, table: Table, subject: str | int, columns: str) -> list[list[Any]]:
        """These columns of one file, named with spaces between, in the order stored."""
        found = self.rows(table, subject, columns)
        return found.cells() if found else [[] for _ in columns.split()]

    def rows(self, table: Table, subject: str | int, columns: str) -> "Rows | None":
        """The same, for a caller that needs only some of the rows."""
        from tieout.warehouse.store import parquet

        if not (path := self.path(table, subject)).exists():
            return None
        with self.reading(path):
            return parquet.read(path, table, columns.split())

    def select(self, table: Table, subject: str | int, columns: str, rest: str = "") -> list[Any]:
        """Rows of one file. `columns` and `rest` are our own SQL; other text goes through `literal`."""
        from tieout.warehouse.store import parquet

        if not (path := self.path(table, subject)).exists():
            return []
        with self.reading(path), self.cursor() as sql:
            parquet.checked(path, table)  # DuckDB skips the checksums
            source = f"read_parquet({literal(glob_safe(path))}, hive_partitioning = false)"
            return sql.execute(f"SELECT {columns} FROM {source} {rest}").fetchall()

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        try:
            yield
        except _read_errors() as error:
            if "\\" in self.folder.as_posix():
                raise BadInput(
                    f"DuckDB cannot list {self.folder}, since its name has a backslash. Rename it."
                ) from None
            fix = "Restore it from a backup, or delete it and run `tieout fetch`"
            raise DamagedDesk(f"{path} cannot be read ({str(error).splitlines()[0]}). {fix}.") from error


def _read_errors() -> tuple[type[Exception], ...]:
    import duckdb
    import pyarrow

    return duckdb.Error, pyarrow.ArrowException, KeyError, ValueError, OSError


def literal(text: str) -> str:
    """Text as an SQL string. Binding a parameter would make DuckDB import pandas."""
    return "'" + text.replace("'", "''") + "'"


def glob_safe(path: Path) -> str:
    return "".join(f"[{character}]" if character in "*?[" else character for character in str(path))
