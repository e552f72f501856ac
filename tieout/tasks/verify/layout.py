"""What a page called each figure, and where it put it.

No raw body holds a label, and no receipt id hashes one: one fact is "Revenue" this year and "Revenue a
year earlier" the next. So the desk notes both when it writes a page, under the set of the page's ids.
"""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from hashlib import sha256

import msgspec
import zstandard

from tieout.core.records import Record
from tieout.warehouse.store.state import State

IN_HTML = re.compile(r'data-receipt="([0-9a-f]+)"')
IN_MARKDOWN = re.compile(r"\]\[r:([0-9a-f]+)\]")
MARKDOWN_LINK = re.compile(r"\n\[r:([0-9a-f]+)\]: ")
RECEIPTS_OPEN = 'id="receipts">'


class Caption(msgspec.Struct, omit_defaults=True):
    """The parts of a receipt record that a formula cannot vouch for."""

    label: str = ""
    period_start: str | None = None
    period_end: str | None = None
    known_at: str | None = None
    notes: list[str] = []


class Layout(msgspec.Struct):
    order: list[str]  # of the figures on the page
    captions: dict[str, Caption]


def remember(state: State, name: str, content: str) -> None:
    """Patterns are enough here, since the page is fresh from our own templates."""
    if name.endswith(".html"):
        embedded = content.rpartition(RECEIPTS_OPEN)[2].partition("</script>")[0] if RECEIPTS_OPEN in content else "{}"
        layout = Layout(IN_HTML.findall(content), msgspec.json.decode(embedded, type=dict[str, Caption]))
        key = key_of(layout.captions)
    elif name.endswith(".md"):
        layout, key = Layout(IN_MARKDOWN.findall(content), {}), markdown_key(content)
    else:
        return
    packed = zstandard.compress(msgspec.msgpack.encode(layout), 1)
    state.query("INSERT OR IGNORE INTO layouts VALUES (?, ?, ?)", key, sha256(packed).hexdigest()[:16], packed)


def key_of(receipt_ids: Iterable[str]) -> str:
    return sha256(" ".join(sorted(receipt_ids)).encode()).hexdigest()[:16]


def markdown_key(text: str) -> str:
    return key_of(["markdown", *MARKDOWN_LINK.findall(text)])


def written(state: State, key: str) -> list[Layout]:
    """Two runs can argue differently from the same figures, so there may be several."""
    found = state.query("SELECT layout FROM layouts WHERE ids = ?", key)
    return [msgspec.msgpack.decode(zstandard.decompress(packed), type=Layout) for (packed,) in found]


def recaptioned(layout: Layout, receipts: dict[str, Record]) -> Iterator[tuple[str, str]]:
    for receipt_id, caption in layout.captions.items():
        for field, ours in msgspec.structs.asdict(caption).items():
            if (theirs := receipts[receipt_id].get(field)) != ours:
                yield receipt_id, f"Its receipt has {field} {theirs!r}, and the desk wrote {ours!r}."


def moved(layout: Layout, order: list[str]) -> Iterator[tuple[str, str]]:
    if order == layout.order:
        return
    for change, first, stop, new_first, new_stop in SequenceMatcher(None, layout.order, order, False).get_opcodes():
        if change != "equal":
            yield from ((key, "It is gone from where the desk printed it.") for key in layout.order[first:stop])
            yield from ((key, "It stands where the desk did not print it.") for key in order[new_first:new_stop])
