"""A table made ready to print."""

from collections import defaultdict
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
        """Each names its rows and columns, since under a table it would seem to be about the first."""
        places: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for row in (self.head, *self.rows):
            for column, cell in zip(self.head, row, strict=False):
                place = (_label(row[0]), _label(column))
                for part in filter(None, cell.caveats.split("; ") if isinstance(cell, Printed) else ()):
                    places[part].append(place)
        return [f"{where}: {part}" if (where := _where(cells)) else part for part, cells in places.items()]


def _label(heading: Cell) -> str:
    return heading if isinstance(heading, str) else ""  # a figure printed here would have no receipt


def _where(cells: list[tuple[str, str]]) -> str:
    rows, columns = (list(dict.fromkeys(filter(None, names))) for names in zip(*cells, strict=True))
    within = f" ({', '.join(columns)})" if rows and columns else ""
    return f"{', '.join(rows)}{within}"


def printed_sheet(sheet: Sheet) -> PrintedSheet:
    head, *rows = ([_cell(value) for value in row] for row in (sheet.head, *sheet.rows))
    return PrintedSheet(sheet.title, sheet.remark, head, rows)


def _cell(value: Value | str) -> Cell:
    return value if isinstance(value, str) else printed(value) if value else "n/a"
