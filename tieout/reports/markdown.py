"""Markdown's pieces. Text from outside passes through `escape`, and so can never become markup."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from tieout.reports.printed import Link, Passage, Printed

# Inline markup; what GitHub links or typesets unasked; and what would open a block at a line's start.
_MARKUP = re.compile(r"[\\`*_\[\]|~#!$@]|:(?=//)|(?<=www)\.|^[-+=]", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
# Entities, because not every renderer honours a backslash before these.
_ENTITIES = str.maketrans({"<": "&lt;", ">": "&gt;", "&": "&amp;"})
_WHITESPACE = re.compile(r"\s+")


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    one_line = _WHITESPACE.sub(" ", text)
    words = one_line.lstrip()
    escaped = _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", words))
    return one_line.removesuffix(words) + escaped.translate(_ENTITIES)


def figure(item: Printed) -> str:
    # Brackets as entities, so that none is left inside the link.
    text = escape(item.text).replace("\\[", "&#91;").replace("\\]", "&#93;") if item.is_quotation else item.text
    return f"[{text}][r:{item.figure.id}]"


def link(item: Link) -> str:
    return f"[{escape(item.text)}]({item.url})" if item.url else escape(item.text)


def caveats(item: Printed) -> str:
    return f" ({escape(item.caveats)})" if item.caveats else ""


def captioned(item: Printed) -> str:
    return f"{figure(item)} {escape(item.caption)}{caveats(item)}"


def claim(passage: Passage) -> str:
    """A list item, with what it cites beneath it."""
    text = "".join(
        escape(part) if isinstance(part, str) else figure(part) if isinstance(part, Printed) else link(part)
        for part in passage.parts
    )
    mark = " *(Opinion: cites nothing.)*" if passage.is_opinion else ""
    return "\n".join([f"- {text.strip()}{mark}", *(f"  - {_cited(item)}" for item in passage.figures)])


def _cited(item: Printed) -> str:
    """A quotation is too long to say twice."""
    return f"Quoted: {escape(item.caption)}{caveats(item)}" if item.is_quotation else captioned(item)


def table(head: Sequence[str], alignment: str, rows: Iterable[Sequence[str]]) -> str:
    """`alignment` has an l or an r for each column. Cells are Markdown already."""
    rule = ["---:" if side == "r" else "---" for side in alignment]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, rule, *rows))
