"""Numbers as people write them in a sheet: $1,234.50, 1.234,50, (200), 200-, 7.1%."""

import re
from decimal import Decimal
from functools import cached_property

from tieout.tasks.userfiles.sheets import Numeric, Row, Sheet

BLANKS = {"", "-", "--", "---", "n/a", "na", "#n/a", "nan", "null", "none", "$-", "$ -"}
MARKED = re.compile(r"(?P<before>[-+($ ]*)(?P<digits>[\d.,](?:[\d.,' ]*[\d.])?(?:e[-+]?\d{1,3})?)(?P<after>[-)$% ]*)")
BY_DECIMAL_MARK = {
    ".": re.compile(r"(\d+|[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?(e.+)?|\.\d+"),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?(e.+)?|,\d+"),
}
LARGEST = Decimal("1e18")


def is_blank(cell: str) -> bool:
    return cell.lower() in BLANKS


def is_number(cell: str) -> bool:
    return bool(_readings(cell))


class Numbers:
    """Reads one sheet's numbers. Whether 1,234 is over a thousand is settled by the sheet's other numbers."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet

    def read(self, row: Row, column: int | None) -> Decimal | None:
        """None for a blank. A cell that ends in % gives a fraction."""
        cell = row.at(column)
        if is_blank(cell):
            return None
        readings = _readings(cell)
        if not readings:
            raise self._sheet.fault(row, f"{cell[:40]!r} is not a number. Write it like 1234.5.")
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        if not self._decimal_mark:
            low, high = (f"{reading.normalize():f}" for reading in sorted(readings.values(), key=abs))
            cause = f"{cell!r} may mean {low} or {high}. Drop the thousands separator, or add a zero to the decimals."
            raise self._sheet.fault(row, cause)
        return readings[self._decimal_mark]

    @cached_property
    def _decimal_mark(self) -> str | None:
        written = (_readings(cell) for row in self._sheet.body for cell in row.cells if not isinstance(cell, Numeric))
        marks = {mark for readings in written if len(readings) == 1 for mark in readings}
        if not marks and self._sheet.separator == ",":
            return "."  # where the comma is the decimal mark, spreadsheets separate with semicolons
        return marks.pop() if len(marks) == 1 else None


def _readings(cell: str) -> dict[str, Decimal]:
    """The cell's value under each decimal mark that it fits."""
    parts = MARKED.fullmatch(re.sub(r"usd|us\$", "$", cell.lower()).removeprefix("'")) if len(cell) < 400 else None
    if not parts:
        return {}
    signs = parts["before"] + parts["after"]
    if signs.count("(") != signs.count(")") or sum(map(signs.count, "+-")) > 1:
        return {}
    readings = {}
    for mark in "." if isinstance(cell, Numeric) else BY_DECIMAL_MARK:
        if BY_DECIMAL_MARK[mark].fullmatch(parts["digits"]):
            size = Decimal(re.sub(rf"[^\de+\-{mark}]", "", parts["digits"]).replace(",", "."))
            size = size.scaleb(-2) if "%" in signs else size
            if size < LARGEST:
                readings[mark] = -size if "-" in signs or "(" in signs else size
    return readings
