"""A user's file of calls, as calls and as bad rows named by line."""

import re
from collections.abc import Container, Iterator
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from tieout.core.clock import Instant
from tieout.core.errors import BadInput
from tieout.tasks.userfiles import call_words, sheet_numbers, sheets, watchlist_symbols
from tieout.tasks.userfiles.call_dates import Dates
from tieout.tasks.userfiles.call_words import NAMES, REQUIRED, Confidences
from tieout.tasks.userfiles.sheets import Row, Sheet

MOST_ROWS = 500_000
LONGEST_NAME = 100
DEFAULT_ANALYST = "me"
MOST_NAMED = 8  # columns or lines in one remark
DIGIT = re.compile(r"\d")


class Call(NamedTuple):
    line: int
    ticker: str
    as_of: Instant
    stance: str
    confidence: float | None
    analyst: str


class BadRow(NamedTuple):
    line: int
    problem: str


class Reading(NamedTuple):
    calls: list[Call]
    bad: list[BadRow]
    remarks: list[str]  # what was left unread, since the record cannot be corrected afterwards


class Written(NamedTuple):
    """A row's cells, by field."""

    line: int
    ticker: str
    date: str
    stance: str
    confidence: str
    analyst: str


def read(path: Path, analyst: str | None = None, order: str | None = None, listed: Container[str] = ()) -> Reading:
    """`analyst` names the rows that name none. `listed` is the SEC's ticker map, where the desk has one."""
    table = _Table(sheets.read(path, NAMES, "ticker", MOST_ROWS))
    rows = list(table.rows())
    if not rows and not table.bad:
        raise BadInput(f"{path.name} has a header and no calls.")
    dates = Dates(path.name, ((row.line, row.date) for row in rows), order)
    confidences = Confidences(row.confidence for row in rows)
    if analyst is not None:
        unnamed = _analyst(sheets.tidy(analyst), "")
    else:  # a blank among names may mean "as above"
        unnamed = "" if any(not sheet_numbers.is_blank(row.analyst) for row in rows) else DEFAULT_ANALYST
    # A long file repeats its values, so each is read once.
    ticker_of, name_of = cache(lambda cell: _ticker(cell, listed)), cache(lambda cell: _analyst(cell, unnamed))
    instant_of, stance_of, confidence_of = cache(dates.read), cache(call_words.stance), cache(confidences.read)
    calls, bad = [], table.bad
    for line, ticker, day, stance, confidence, name in rows:
        try:
            if not day:
                raise BadInput("the date is missing.")
            made = (ticker_of(ticker), instant_of(day), stance_of(stance), confidence_of(confidence), name_of(name))
            calls.append(Call(line, *made))
        except BadInput as error:
            bad.append(BadRow(line, str(error)))
    zoneless = ["Times with no offset count as the end of their day in New York."] * dates.dropped_a_time
    return Reading(calls, sorted(bad), [*table.remarks(), *zoneless])


class _Table:
    """The rows under each header. A file pasted together from several may repeat the header, in another order."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.bad: list[BadRow] = []
        self._notes: list[int] = []
        self._unread: dict[str, None] = {}

    def rows(self) -> Iterator[Written]:
        width, pick, date_at, confidence_at = 0, None, None, None
        for row in self.sheet.rows:
            # A header has no digit where the date is, which spares nearly every row the look-up.
            if not DIGIT.search(row.at(date_at)) and (columns := self._header(row)):
                width, date_at, confidence_at = len(row.cells), columns["date"], columns.get("confidence")
                pick = itemgetter(*(columns.get(field, -1) for field in Written._fields[1:]))
            elif pick:
                written = Written(row.line, *pick(row.cells + ("",) * (width + 1)))
                if self._is_note(row, written):
                    self._notes.append(row.line)
                elif self.sheet.separator and (len(row.cells) > width or self._is_cut(row, confidence_at)):
                    fix = f"Put quotation marks around a cell that holds {self.sheet.separator!r}."
                    self.bad.append(BadRow(row.line, f"it has more cells than the header. {fix}"))
                else:
                    yield written
        if not pick:
            found = sheets.columns(self.sheet.header, NAMES) if self.sheet.header else {}
            lacking = " or ".join(field for field in REQUIRED if field not in found)
            raise BadInput(
                f"{self.sheet.name} has no {lacking} column. Its header needs ticker, date and stance, "
                "and may have confidence and analyst."
            )

    def remarks(self) -> Iterator[str]:
        for what, items in (
            ("Columns not read", list(self._unread)),
            ("Lines that hold no call", self._notes),
            ("Sheets not read", self.sheet.unread),
        ):
            if items:
                named = ", ".join(str(item)[:40] for item in items[:MOST_NAMED])
                yield f"{what}: {named}{' and others' * (len(items) > MOST_NAMED)}."

    def _header(self, row: Row) -> dict[str, int] | None:
        columns = sheets.columns(row, NAMES)
        if not all(field in columns for field in REQUIRED):
            return None
        headings = [sheets.heading(cell) for cell in row.cells]
        for at in columns.values():
            if headings.count(headings[at]) > 1:
                raise self.sheet.fault(row, f"two columns are headed {row.cells[at]!r}. Rename one.")
        self._unread |= {cell: None for at, cell in enumerate(row.cells) if cell and at not in columns.values()}
        return columns

    def _is_note(self, row: Row, written: Written) -> bool:
        """A comment, a total or a footer. A ticker alone is a call that lacks its date."""
        if row.cells[0].startswith("# "):
            return True
        if written.date or written.stance:
            return False
        is_one_cell = sum(map(bool, row.cells)) == 1
        found = watchlist_symbols.parse(written.ticker)
        if isinstance(found, str):
            return False
        # A whole call in one cell was written with another separator, and must not vanish as a note.
        words = {sheets.heading(word) for word in re.split(r"[,;| ]", " ".join(row.cells))}
        is_a_call = bool(words & call_words.STANCES.keys() and DIGIT.search(" ".join(row.cells)))
        return (is_one_cell or found.reason == watchlist_symbols.TOTAL) and not is_a_call

    def _is_cut(self, row: Row, confidence_at: int | None) -> bool:
        """An unquoted 0,65 whose second half fell into an empty last column."""
        is_zero = self.sheet.separator == "," and confidence_at is not None and row.at(confidence_at) == "0"
        return is_zero and row.at((confidence_at or 0) + 1).isdigit()


def _ticker(cell: str, listed: Container[str]) -> str:
    if not cell:
        raise BadInput("the ticker is missing.")
    found = watchlist_symbols.parse(cell, listed)
    if not isinstance(found, str):
        raise BadInput(f"{cell[:40]!r} is {found.reason}. Only US stocks and funds can be scored.")
    dashed = watchlist_symbols.dashed(found)
    return dashed if found not in listed and dashed in listed else found


def _analyst(cell: str, unnamed: str) -> str:
    name = unnamed if sheet_numbers.is_blank(cell) else cell
    if not name:
        raise BadInput("the analyst is missing. Fill it in, or give --analyst NAME.")
    if len(name) > LONGEST_NAME:
        raise BadInput(f"the analyst's name is longer than the limit of {LONGEST_NAME} characters.")
    return name
