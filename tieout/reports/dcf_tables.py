"""The DCF as a note shows it: three cases with their assumptions, and the value at other rates."""

from tieout.core.debate import Debate
from tieout.core.figure import Figure, Value
from tieout.core.note import Sheet
from tieout.core.receipt import Derived
from tieout.core.valuation import Grid

CASES = ("bear", "base", "bull")
ROWS = ("First-year growth", "Terminal growth", "Discount rate", "Value a share", "Against the price")


def sheets(debate: Debate | None, grid: Grid | None) -> list[Sheet]:
    found = []
    columns = {case: column for case in CASES if debate and (column := _column(debate.figures, case))}
    if columns:
        rows: list[list[Value | str]] = [[name, *(c[at] for c in columns.values())] for at, name in enumerate(ROWS)]
        found.append(
            Sheet("Discounted cash flow", "On each side's assumptions", ["", *map(str.capitalize, columns)], rows)
        )
    if grid:
        rows = [[rate, *values] for rate, values in zip(grid.rates, grid.values, strict=True)]
        found.append(
            Sheet("DCF value a share", "First-year growth across, discount rate down", ["", *grid.growths], rows)
        )
    return found


def _column(figures: dict[str, Figure], case: str) -> list[Figure]:
    value, upside = figures.get(f"dcf_value.{case}"), figures.get(f"dcf_upside.{case}")
    if not value or not upside or not isinstance(value.receipt, Derived):
        return []
    _, *assumptions = value.receipt.inputs
    return [*(figure.named(figure.label, metric="dcf_assumption") for figure in assumptions), value, upside]
