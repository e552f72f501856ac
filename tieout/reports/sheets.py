"""A table made ready to print."""

from collections.abc import Iterator

from msgspec import Struct

from tieout.core.figure import Value
from tieout.core.note import Sheet
from tieout.reports.printed import Printed, printed

Cell = Printed | str


class PrintedSheet(Struct, frozen=True):
    title: str
    remark: str
    head: list[Cell]
    rows: list[list[Cell]]

    def figures(self) -> Iterator[Printed]:
        return (cell for row in (self.head, *self.rows) for cell in row if isinstance(cell, Printed))

    @property
    def caveats(self) -> list[str]:
        return list(dict.fromkeys(part for cell in self.figures() for part in cell.caveats.split("; ") if part))


def printed_sheet(sheet: Sheet) -> PrintedSheet:
    head, *rows = ([_cell(value) for value in row] for row in (sheet.head, *sheet.rows))
    return PrintedSheet(sheet.title, sheet.remark, head, rows)


def _cell(value: Value | str) -> Cell:
    return value if isinstance(value, str) else printed(value) if value else "n/a"
