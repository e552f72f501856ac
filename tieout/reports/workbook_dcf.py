"""The DCF in live formulas. Each formula also holds its value, for readers that do not calculate."""

import re
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from tieout.core import formats
from tieout.core.figure import Figure, Gap
from tieout.core.receipt import Derived
from tieout.core.valuation import Assumptions, Grid, Model
from tieout.reports.workbook_cells import CENTS, FIRST_ROW, PERCENT, Book, number_format
from tieout.warehouse.metrics.dcf import LEAST_SPREAD
from tieout.warehouse.metrics.maths import FORECAST_YEARS

YEARS = range(1, FORECAST_YEARS + 1)  # each year is in the column of its number
ARITHMETIC = re.compile(r"[{}\d. ()*/+-]+")
RATE = "0.00%_);(0.00%)"


class Valuation(NamedTuple):
    model: Model
    cases: dict[str, Figure]  # the value a share, by case
    grid: Grid


class Cell(NamedTuple):
    """It stands for its address in a formula."""

    address: str
    value: float

    def __str__(self) -> str:
        return self.address


def add_dcf(book: Book, preface: str, valuation: Valuation | Gap) -> None:
    if isinstance(valuation, Gap):
        book.text(book.sheet("DCF", preface), FIRST_ROW, 0, [f"No DCF: {valuation.reason}."])
        return
    sheet = book.sheet("DCF", f"{preface} Blue cells are inputs, and black cells are formulas. Not investment advice.")
    sheet.set_column(0, 0, 46)
    sheet.set_column(1, FORECAST_YEARS, 11.5)
    sheet.set_portrait()
    sheet.fit_to_pages(1, 1)
    _Sheet(book, sheet).write(valuation)


class _Sheet:
    def __init__(self, book: Book, sheet: Any) -> None:
        self.book, self.sheet = book, sheet
        self.row = FIRST_ROW - 2

    def write(self, valuation: Valuation) -> None:
        model, cases, grid = valuation
        # The answer stands at the top, but is written last, once the cells beneath it have addresses.
        summary_row = self.row
        self.row += 7
        self._heading("Inputs", ["Value", "", "Period", "", "", "Receipt"])
        price, flow = self._input(model.price), self._built_up(model.cash_flow)
        base = (self._input(model.base.growth), self._input(model.base.terminal), self._built_up(model.base.rate))
        chosen = {
            name: [
                self._choice(summary_row + 3 + place, column, figure, usual, base[place])
                for place, (figure, usual) in enumerate(zip(_assumptions(worth), model.base, strict=True))
            ]
            for column, (name, worth) in enumerate(cases.items(), 1)
        }
        grid_row = self.row
        self.row += 3 + len(grid.rates)
        totals = {name: self._projection(name, flow, chosen[name], worth) for name, worth in cases.items()}
        self._heading("Sensitivity workings: cash flows by year", list(map(str, YEARS)))
        workings_row, self.row = self.row + 1, grid_row
        self._grid(grid, flow, *base, workings_row)
        self.row = summary_row
        self._summary(totals, price)

    def _summary(self, totals: dict[str, Cell], price: Cell) -> None:
        self._heading("Cases", [name.capitalize() for name in totals])
        for label in ("First-year growth", "Terminal growth", "Discount rate"):
            self._label(label)
        self._label("DCF value a share", "total")
        for column, (name, total) in enumerate(totals.items(), 1):
            shown = self._formula(column, f"={total}", total.value, CENTS, "total")
            self.book.workbook.define_name(f"dcf_{name}", f"=DCF!{shown}")
        self._label("Against the price")
        for column, total in enumerate(totals.values(), 1):
            self._formula(column, f'=IFERROR({total}/{price}-1,"n/a")', total.value / price.value - 1, PERCENT)

    def _choice(self, row: int, column: int, figure: Figure, usual: Figure, base: Cell) -> Cell:
        """A case follows the inputs, except where it has an assumption of its own."""
        if figure.id == usual.id:
            self.sheet.write_formula(row, column, f"={base}", self.book.style("", RATE), figure.value)
        else:
            self.book.figure(self.sheet, row, column, figure, "input", RATE)
        return Cell(_address(row, column), figure.value)

    def _input(self, figure: Figure, looks: str = "indent") -> Cell:
        numbers = _numbers(figure)
        self._describe(figure, looks)
        self.sheet.write_number(self.row, 1, figure.value, self.book.style("input", numbers))
        return Cell(_address(self.row, 1), figure.value)

    def _built_up(self, figure: Figure) -> Cell:
        """The receipt's own formula, over cells that hold its inputs."""
        receipt = figure.receipt
        if not isinstance(receipt, Derived) or not ARITHMETIC.fullmatch(receipt.template):
            return self._input(figure)
        terms = [self._input(term, "indent muted") for term in receipt.inputs]
        self._describe(figure, "indent")
        return self._formula(1, "=" + receipt.template.format(*terms).replace(" ", ""), figure.value, _numbers(figure))

    def _describe(self, figure: Figure, looks: str) -> None:
        scale = {"percent": ", percent"}.get(figure.unit, ", millions" if ",," in _numbers(figure) else "")
        self._label(figure.label + scale, looks)
        self.book.text(self.sheet, self.row, 3, [formats.period(figure.period)], "muted")
        self.book.cite(self.sheet, self.row, 6, figure)
        if figure.notes:
            self.sheet.write_comment(self.row, 1, " ".join(figure.notes), {"x_scale": 2})

    def _projection(self, name: str, flow: Cell, assumptions: list[Cell], worth: Figure) -> Cell:
        growth, terminal, rate = assumptions
        self._heading(f"{name.capitalize()} case, by year", list(map(str, YEARS)))
        self._label("Growth, fading to terminal")
        growths = [self._formula(year, *_faded(growth, terminal, year), PERCENT) for year in YEARS]
        self._label("Free cash flow a share")
        flows = [flow]
        for year, step in zip(YEARS, growths, strict=True):
            flows.append(self._formula(year, f"={flows[-1]}*(1+{step})", flows[-1].value * (1 + step.value), CENTS))
        self._label("Present value")
        present = [
            self._formula(
                year, f"={flows[year]}/(1+{rate})^{year}", flows[year].value / (1 + rate.value) ** year, CENTS
            )
            for year in YEARS
        ]
        self._label("Present value of these years")
        forecast = self._formula(1, f"=SUM({present[0]}:{present[-1]})", sum(cell.value for cell in present), CENTS)
        self._label("Present value of the perpetuity")
        tail = _guarded(_perpetuity(flows[-1], terminal, rate), terminal, rate)
        perpetuity = self._formula(1, tail, worth.value - forecast.value, CENTS)
        self._label("DCF value a share", "total")
        self.book.cite(self.sheet, self.row, 2, worth)
        return self._formula(1, _guarded(f"{forecast}+{perpetuity}", terminal, rate), worth.value, CENTS, "total")

    def _grid(self, grid: Grid, flow: Cell, growth: Cell, terminal: Cell, rate: Cell, workings_row: int) -> None:
        self._heading("Sensitivity: first-year growth across, discount rate down", [])
        self.row += 1
        growths = [self._stepped(column, growth, figure) for column, figure in enumerate(grid.growths, 1)]
        for figure, values in zip(grid.rates, grid.values, strict=True):
            self.row += 1
            stepped = self._stepped(0, rate, figure)
            for place, value in enumerate(values):
                row = workings_row + place
                last = Cell(_address(row, FORECAST_YEARS), 0)
                worth = (
                    f"NPV({stepped},{xl_range_abs(row, 1, row, FORECAST_YEARS)})+{_perpetuity(last, terminal, stepped)}"
                )
                looks = "section" if (growths[place].value, stepped.value) == (growth.value, rate.value) else ""
                style, cached = self.book.style(f"{looks} right", CENTS), value.value if value else "n/a"
                self.sheet.write_formula(self.row, place + 1, _guarded(worth, terminal, stepped), style, cached)
        for self.row, first_year in enumerate(growths, workings_row):
            self._formula(0, f"={first_year}", first_year.value, PERCENT)
            last = flow
            for year in YEARS:
                formula, step = _faded(first_year, terminal, year)
                last = self._formula(year, f"={last}*(1+{formula[1:]})", last.value * (1 + step), CENTS)

    def _stepped(self, column: int, base: Cell, figure: Figure) -> Cell:
        return self._formula(column, f"={base}{round(figure.value - base.value, 6):+g}", figure.value, PERCENT, "bold")

    def _heading(self, title: str, columns: list[str]) -> None:
        self.row += 2
        self.book.text(self.sheet, self.row, 0, [title, *[""] * FORECAST_YEARS], "head")
        for column, name in enumerate(columns, 1):
            self.book.text(
                self.sheet, self.row, column, [name], "head" if column > 1 and "" in columns else "head right"
            )

    def _label(self, label: str, looks: str = "indent") -> None:
        self.row += 1
        self.book.text(self.sheet, self.row, 0, [label], looks)

    def _formula(self, column: int, formula: str, value: float, numbers: str, looks: str = "") -> Cell:
        self.sheet.write_formula(self.row, column, formula, self.book.style(f"{looks} right", numbers), value)
        return Cell(_address(self.row, column), value)


def _assumptions(worth: Figure) -> Assumptions:
    assert isinstance(worth.receipt, Derived)
    return Assumptions(*worth.receipt.inputs[1:])


def _address(row: int, column: int) -> str:
    return str(xl_rowcol_to_cell(row, column, True, True))


def _numbers(figure: Figure) -> str:
    return RATE if (numbers := number_format(figure.unit)) == PERCENT else numbers


def _faded(growth: Cell, terminal: Cell, year: int) -> tuple[str, float]:
    gone, steps = year - 1, FORECAST_YEARS - 1
    value = growth.value + (terminal.value - growth.value) * gone / steps
    return f"={growth}+({terminal}-{growth})*{gone}/{steps}", value


def _perpetuity(last_flow: Cell, terminal: Cell, rate: Cell) -> str:
    return f"{last_flow}*(1+{terminal})/({rate}-{terminal})/(1+{rate})^{FORECAST_YEARS}"


def _guarded(expression: str, terminal: Cell, rate: Cell) -> str:
    return f'=IF({rate}-{terminal}<{LEAST_SPREAD},"n/a",{expression})'
