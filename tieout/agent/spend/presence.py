"""Which runs are alive. Each holds a file lock, which the system frees however the process ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def alive(desk: Path, run: str) -> Iterator[None]:
    path = _path(desk, run)
    try:
        with FileLock(path):
            yield
    finally:
        path.unlink(missing_ok=True)


def is_alive(desk: Path, run: str) -> bool:
    path = _path(desk, run)
    if not path.exists():
        return False
    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True


def _path(desk: Path, run: str) -> Path:
    return desk / "locks" / f"spending-{run}.lock"
