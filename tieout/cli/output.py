"""Printing. Text from filings and users reaches the terminal as text, never as markup or control codes."""

import sys
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import msgspec


def printable(text: object) -> str:
    return "".join(character if character.isprintable() else " " for character in str(text))


def complain(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_json(document: Any) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(document, enc_hook=str)) + b"\n")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], right: Collection[str] = ()) -> None:
    """Plain columns that are never wrapped or cut, since a cut number or receipt id is a wrong one."""
    lines = [list(headings), *([printable("" if cell is None else cell) for cell in row] for row in rows)]
    widths = [max(len(line[at]) for line in lines) for at in range(len(headings))]
    for line in lines:
        cells = zip(line, widths, headings, strict=True)
        print("  ".join(c.rjust(width) if name in right else c.ljust(width) for c, width, name in cells).rstrip())


def print_figures(rows: Sequence[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        return print_json(rows)
    from tieout.core import formats

    def cells(row: dict[str, Any]) -> list[object]:
        period = " to ".join(filter(None, (row["period_start"], row["period_end"])))
        value = "gap" if row["value"] is None else formats.number(row["value"], row["unit"])
        remarks = " ".join(filter(None, (row["reason"], *row["notes"])))
        return [row["ticker"], row["metric"], period, value, (row["known_at"] or "")[:10], row["receipt"], remarks]

    return print_table(("ticker", "metric", "period", "value", "known", "receipt", ""), map(cells, rows), {"value"})
