"""A user's file of estimates, with one metric a row or one a column."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import NamedTuple

from tieout.core import clock
from tieout.core.errors import BadInput
from tieout.tasks.earnings.estimates import REVENUE
from tieout.tasks.userfiles import estimate_cells as cells
from tieout.tasks.userfiles import sheets, watchlist_symbols
from tieout.tasks.userfiles.call_dates import Dates
from tieout.tasks.userfiles.estimate_cells import UNSTATED, VALUE_COLUMNS, PeriodEnds
from tieout.tasks.userfiles.sheet_numbers import Numbers, is_blank
from tieout.tasks.userfiles.sheets import Row, Sheet

MOST_ROWS = 200_000
LONGEST_SOURCE = 100
MOST_NAMED = 8  # columns or lines in one remark
NAMES = {
    "ticker": ("ticker", "symbol", "tickersymbol"),
    "period": ("periodend", "quarterend", "periodending", "quarterending", "fiscalquarterending", "period", "quarter"),
    "date": ("estimatedate", "dateofestimate", "asof", "asofdate", "made", "date"),
    "metric": ("metric", "measure", "item"),
    "basis": ("basis", "epsbasis"),
    "source": ("source", "analyst", "broker"),
    "unit": ("unit", "units", "scale"),
    "currency": ("currency", "ccy"),
}
LAYOUT = "Its header needs ticker, period and date, and then either metric and value, or revenue or eps."


class Estimate(NamedTuple):
    ticker: str
    metric: str
    period_end: date
    made: date
    source: str
    value: float
    line: int


class Reading(NamedTuple):
    estimates: list[Estimate]
    remarks: list[str]  # what was left unread


def read(path: Path, order: str | None = None) -> Reading:
    """All or nothing: the first bad line is named, and the others are counted."""
    table = _Table(sheets.read(path, NAMES, "ticker", MOST_ROWS), order)
    found: list[Estimate] = []
    first_seen: dict[tuple[object, ...], Estimate] = {}
    faults = []
    for row in table.rows:
        try:
            for estimate in table.estimates(row):
                first = first_seen.setdefault(estimate[:5], estimate)
                if first.value != estimate.value:
                    cause = f"line {first.line} gives another value for the same quarter, date and source. Keep one."
                    raise table.sheet.fault(row, cause)
                found.append(estimate)
        except BadInput as fault:
            faults.append((row.line, fault))
    if faults:
        others = f" Other bad lines: {named([line for line, _ in faults[1:]])}." if faults[1:] else ""
        raise BadInput(f"{faults[0][1]}{others} Nothing was imported.")
    if not found:
        raise BadInput(f"{path.name} has a header and no estimates.")
    return Reading(list(first_seen.values()), table.remarks())


class _Table:
    def __init__(self, sheet: Sheet, order: str | None) -> None:
        self.sheet = sheet
        self._header = sheet.header or Row(0, ())
        self._headings = [sheets.heading(cell) for cell in self._header.cells]
        self._at = sheets.columns(self._header, NAMES)
        self._values = self._value_columns()
        self._check_header()
        body = [row for row in sheet.body if row.cells != self._header.cells]
        self._passed_over = [row.line for row in body if self._is_note(row)]
        self.rows = [row for row in body if not self._is_note(row)]
        self._prose = " ".join(cell for row in sheet.rows if self._is_prose(row) for cell in row.cells)
        self._stated = {cells.SCALES[word.lower()] for word in cells.TITLE_SCALE.findall(self._prose)}
        written = [(row.line, self._cell(row, field)) for row in self.rows for field in ("period", "date")]
        self._dates, self._periods = Dates(sheet.name, written, order), PeriodEnds(sheet.name, written, order)
        self._numbers = Numbers(sheet._replace(rows=[self._digits(row) for row in self.rows]))

    def estimates(self, row: Row) -> Iterator[Estimate]:
        with self._blaming(row):
            if self.sheet.separator and len(row.cells) > len(self._header.cells):
                raise BadInput(
                    "it has more cells than the header. "
                    f"Put quotation marks around a cell that holds {self.sheet.separator!r}."
                )
            ticker, period_end, made, source = self._about(row)
        digits, count = self._digits(row), 0
        for at, kind in self._values.items():
            if (number := self._numbers.read(digits, at)) is None:
                continue
            with self._blaming(row):
                cell, metric = row.at(at), self._metric(row, kind)
                if "%" in cell:
                    raise BadInput(f"{cell[:40]!r} is a percentage. Give the estimate in dollars.")
                scales = {cells.own_scale(cell), VALUE_COLUMNS[kind][self._headings[at]], *self._stated}
                scales |= {cells.unit_scale(self._cell(row, field)) for field in ("unit", "currency")}
                value = (
                    cells.revenue(cell, number, scales - {0}) if metric == REVENUE else cells.per_share(cell, number)
                )
            count += 1
            yield Estimate(ticker, metric, period_end, made, source, float(value), row.line)
        if not count:
            self._passed_over.append(row.line)

    def remarks(self) -> list[str]:
        read = {*self._at.values(), *self._values}
        unread = (
            ("Columns not read", [cell for at, cell in enumerate(self._header.cells) if cell and at not in read]),
            ("Lines that hold no estimate", sorted(self._passed_over)),
            ("Sheets not read", self.sheet.unread),
        )
        return [f"{what}: {named(items)}." for what, items in unread if items]

    def _value_columns(self) -> dict[int, str]:
        found = {
            at: kind for at, name in enumerate(self._headings) for kind in VALUE_COLUMNS if name in VALUE_COLUMNS[kind]
        }
        return {at: kind for at, kind in found.items() if (kind == "value") == ("metric" in self._at)}

    def _check_header(self) -> None:
        lacking = [field for field in ("ticker", "period", "date") if field not in self._at]
        if lacking or not self._values:
            raise BadInput(f"{self.sheet.name} has no {(lacking or ['readable value'])[0]} column. {LAYOUT}")
        kinds = list(self._values.values())
        for at in (*self._at.values(), *self._values):
            cell = self._header.cells[at]
            if self._headings.count(self._headings[at]) > 1 or kinds.count(self._values.get(at, "")) > 1:
                raise self.sheet.fault(self._header, f"another column means the same as {cell!r}. Rename one.")
            if cells.OTHER_MONEY.search(cell):
                raise self.sheet.fault(self._header, f"{cell!r} is not in US dollars, and estimates must be.")
        for row in self.sheet.rows:
            if row.line < self._header.line and cells.OTHER_MONEY.search(" ".join(row.cells)):
                raise self.sheet.fault(row, "the title names another currency. Estimates must be in US dollars.")

    def _about(self, row: Row) -> tuple[str, date, date, str]:
        for field in ("ticker", "period", "date"):
            if not row.at(self._at[field]):
                raise BadInput(f"the {field} is missing.")
        written, source = row.at(self._at["ticker"]), self._cell(row, "source")
        if not isinstance(ticker := watchlist_symbols.parse(written, is_stock=True), str):
            raise BadInput(f"{written[:40]!r} is {ticker.reason}.")
        if len(source) > LONGEST_SOURCE:
            raise BadInput(f"the source is longer than the limit of {LONGEST_SOURCE} characters.")
        period, made = (row.at(self._at[field]) for field in ("period", "date"))
        return ticker, self._periods.period_end(period), clock.day_of(self._dates.read(made)), source

    def _metric(self, row: Row, kind: str) -> str:
        """Where each metric has its column, the basis is that of the plain EPS column."""
        if kind == "value":
            return cells.metric_of(self._cell(row, "metric"), self._cell(row, "basis"))
        return cells.metric_of(kind, self._cell(row, "basis")) if kind == UNSTATED else kind

    def _cell(self, row: Row, field: str) -> str:
        return "" if is_blank(cell := row.at(self._at.get(field))) else cell

    def _digits(self, row: Row) -> Row:
        """The values alone, less their scales, so that nothing else has a say in the decimal mark."""
        kept = (cell if at in self._values else "" for at, cell in enumerate(row.cells))
        return Row(row.line, tuple(cells.SUFFIX.sub("", cell) if cells.own_scale(cell) else cell for cell in kept))

    def _is_note(self, row: Row) -> bool:
        """A comment, a total or a footer. A whole row in one cell has another separator, and must not vanish."""
        is_undated = not any(row.at(self._at[field]) for field in ("period", "date"))
        is_packed = any(sum(map(cell.count, ",;\t|")) >= len(self._header.cells) - 2 for cell in row.cells)
        is_ticker = isinstance(watchlist_symbols.parse(row.at(self._at["ticker"])), str) if is_undated else True
        has_values = any(map(row.at, self._values)) and not row.at(self._at["ticker"])
        return row.cells[0].startswith("# ") or not (is_ticker or is_packed or has_values)

    def _is_prose(self, row: Row) -> bool:
        return row.line < self._header.line or (row.line > self._header.line and self._is_note(row))

    @contextmanager
    def _blaming(self, row: Row) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            raise self.sheet.fault(row, str(error)) from None


def named(items: Sequence[object]) -> str:
    return ", ".join(str(item)[:40] for item in items[:MOST_NAMED]) + " and others" * (len(items) > MOST_NAMED)
