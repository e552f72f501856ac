"""Replies exactly as the services sent them, compressed and named by SHA-256."""

from hashlib import sha256
from pathlib import Path

import zstandard

from tieout.core.errors import DamagedDesk
from tieout.warehouse.store import files


def name_of(body: bytes) -> str:
    return sha256(body).hexdigest()


class RawBodies:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, name: str) -> Path:
        return self.folder / name[:2] / f"{name}.zst"

    def save(self, name: str, body: bytes) -> None:
        if not self.path(name).exists():
            files.write(self.path(name), zstandard.compress(body, 1))

    def load(self, name: str) -> bytes:
        try:
            body = zstandard.decompress(self.path(name).read_bytes())
        except FileNotFoundError:
            raise DamagedDesk(f"The raw body {self.path(name)} is missing.") from None
        except (zstandard.ZstdError, MemoryError):
            body = None
        if body is None or name_of(body) != name:
            raise DamagedDesk(f"The raw body {self.path(name)} is damaged: it does not match its hash.")
        return body
