"""Request pacing that holds across threads, processes and desks: a service counts by address, not by process."""

import struct
import threading
import time
from hashlib import sha256

from filelock import FileLock

from tieout.warehouse.store import files

MOMENTS = struct.Struct("dd")  # when the last request went, and until when the service has blocked us


class Limiter:
    def __init__(self, name: str, gap: float) -> None:
        self._path = files.machine_folder() / sha256(name.encode()).hexdigest()[:16]
        self._gap = gap
        self._queue = threading.Lock()  # threads wait here, so that only one of them polls the file lock
        self._lock = FileLock(self._path.with_suffix(".lock"))

    def take_turn(self) -> float:
        """Wait until a request may go. Returns the seconds left of a block, in which case none may."""
        with self._queue, self._lock.acquire(poll_interval=0.01):
            last, blocked_until = self._read()
            if blocked_until > time.time():
                return blocked_until - time.time()
            time.sleep(min(max(last + self._gap - time.time(), 0), self._gap))
            self._path.write_bytes(MOMENTS.pack(time.time(), 0))
            return 0

    def block(self, seconds: float) -> None:
        with self._queue, self._lock:
            self._path.write_bytes(MOMENTS.pack(time.time(), time.time() + seconds))

    def _read(self) -> tuple[float, float]:
        saved = self._path.read_bytes() if self._path.exists() else b""
        return MOMENTS.unpack(saved) if len(saved) == MOMENTS.size else (0, 0)
