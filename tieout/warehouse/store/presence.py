"""Whether a piece of work is still going. It holds a file lock, which the system frees however the process ends."""

from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock, Timeout


class Presence:
    """A run as a whole, or the part of it in which it may spend."""

    def __init__(self, desk: Path, part: Literal["run", "spending"], run: str) -> None:
        self._path = desk / "locks" / f"{part}-{run}.lock"
        self._lock = FileLock(self._path, thread_local=False)

    def begin(self) -> Self:
        """It lasts until `end`, or until this object or its process is gone."""
        self._lock.acquire()
        return self

    def end(self) -> None:
        self._lock.release()
        with suppress(OSError):
            self._path.unlink()

    def is_alive(self) -> bool:
        if not self._path.exists():
            return False
        try:
            with FileLock(self._path, blocking=False):
                return False
        except Timeout:
            return True
