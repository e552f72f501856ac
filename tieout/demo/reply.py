"""What the demo's services send back."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec

Query = Mapping[str, str]


class Reply(NamedTuple):
    status: int
    content_type: str
    body: bytes


def as_json(document: object, status: int = 200) -> Reply:
    return Reply(status, "application/json", msgspec.json.encode(document))


def as_page(status: int, title: str) -> Reply:
    page = f"<!DOCTYPE html><html><head><title>{title}</title></head><body><h1>{title}</h1></body></html>"
    return Reply(status, "text/html", page.encode())
