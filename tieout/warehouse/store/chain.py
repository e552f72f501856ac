"""Hash chains: each entry's hash covers the one before, so an edit, a gap or a swap shows."""

from collections.abc import Iterable
from hashlib import sha256

import msgspec


def link(previous: str, entry: object) -> str:
    return sha256(msgspec.json.encode([previous, entry])).hexdigest()


def first_broken(entries: Iterable[tuple[int, str, object]], previous: str = "") -> int | None:
    """Takes each entry's number, stored hash and content, in order."""
    for number, stored, entry in entries:
        if stored != (previous := link(previous, entry)):
            return number
    return None
