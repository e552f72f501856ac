"""Where a model's replies are kept, what they are kept under, and what they cost."""

from hashlib import sha256
from typing import Protocol

import msgspec


class Replies(Protocol):
    """Valid replies, by a hash of the request. It is used from many threads."""

    def get(self, key: str) -> str | None: ...

    def put(self, key: str, reply: str) -> None: ...


class Usage(msgspec.Struct):
    """What one debate has spent. A stored reply adds nothing."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


def digest(*parts: object) -> str:
    return sha256(msgspec.json.encode(parts)).hexdigest()
