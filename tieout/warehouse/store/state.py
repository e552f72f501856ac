"""state.db: what the desk has fetched, shown and said. SQLite in WAL mode, so processes can share it."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tieout.core.errors import DamagedDesk
from tieout.warehouse.store.migrations import FORMAT_VERSION, MIGRATIONS

BUSY_SECONDS = 60


class State:
    def __init__(self, path: Path) -> None:
        self._lock = threading.RLock()
        try:
            self._db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            self._db.row_factory = sqlite3.Row
            self._db.execute("PRAGMA synchronous = NORMAL")
            if self._version() != FORMAT_VERSION:
                self._migrate(path)
        except sqlite3.DatabaseError as error:
            raise DamagedDesk(f"{path} cannot be opened: {error}.") from error

    def query(self, sql: str, *parameters: Any) -> list[sqlite3.Row]:
        with self._lock:
            return self._db.execute(sql, parameters).fetchall()

    def stream(self, sql: str) -> Iterator[sqlite3.Row]:
        """For a result too large to hold."""
        with self._lock:
            yield from self._db.execute(sql)

    def many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        with self.transaction():
            self._db.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock at once, so that what the block reads stays true until it commits."""
        with self._lock:
            if self._db.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield

    def _version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _migrate(self, path: Path) -> None:
        self._use_wal()
        with self.transaction():
            version = self._version()
            if version > FORMAT_VERSION:
                raise DamagedDesk(
                    f"The desk at {path.parent} has format {version}, and this Tieout reads up to "
                    f"{FORMAT_VERSION}. Upgrade Tieout."
                )
            for migration in MIGRATIONS[version:]:
                for statement in migration.split(";"):
                    self._db.execute(statement)
            self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _use_wal(self) -> None:
        # This pragma ignores the busy timeout, and two first runs may reach it together.
        for attempts_left in reversed(range(100)):
            try:
                self._db.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if not attempts_left or error.sqlite_errorname != "SQLITE_BUSY":
                    raise
                time.sleep(0.05)
