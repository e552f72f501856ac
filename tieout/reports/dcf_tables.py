"""The DCF as a note shows it: three cases with their assumptions, and the value at other rates."""

from collections.abc import Iterator

from msgspec import Struct

from tieout.core.debate import Debate
from tieout.core.figure import Figure, Value
from tieout.core.receipt import Derived
from tieout.core.valuation import Grid
from tieout.reports.printed import Printed, printed

CASES = ("bear", "base", "bull")
ROWS = ("First-year growth", "Terminal growth", "Discount rate", "Value a share", "Against the price")

Cell = Printed | str


class Sheet(Struct, frozen=True):
    title: str
    remark: str
    head: list[Cell]
    rows: list[list[Cell]]

    def figures(self) -> Iterator[Printed]:
        return (cell for row in (self.head, *self.rows) for cell in row if isinstance(cell, Printed))


def sheets(debate: Debate | None, grid: Grid | None) -> list[Sheet]:
    found = []
    columns = {case: column for case in CASES if debate and (column := _column(debate.figures, case))}
    if columns:
        rows: list[list[Cell]] = [[name, *(column[at] for column in columns.values())] for at, name in enumerate(ROWS)]
        found.append(Sheet("Discounted cash flow", "As argued", ["", *map(str.capitalize, columns)], rows))
    if grid:
        rows = [[_cell(rate), *map(_cell, values)] for rate, values in zip(grid.rates, grid.values, strict=True)]
        remark = "First-year growth across, discount rate down"
        found.append(Sheet("DCF value a share", remark, ["", *map(_cell, grid.growths)], rows))
    return found


def _column(figures: dict[str, Figure], case: str) -> list[Cell]:
    value, upside = figures.get(f"dcf_value.{case}"), figures.get(f"dcf_upside.{case}")
    if not value or not upside or not isinstance(value.receipt, Derived):
        return []
    _, *assumptions = value.receipt.inputs
    named = (figure.named(figure.label, metric="dcf_assumption") for figure in assumptions)
    return [*map(_cell, (*named, value, upside))]


def _cell(value: Value) -> Cell:
    return printed(value) if value else "n/a"
