"""The period that a release reports, and so which of its columns to read."""

import re
from datetime import date
from typing import NamedTuple

from tieout.warehouse.documents.release import periods
from tieout.warehouse.documents.release.model import YEAR_TO_DATE, Heading, Sheet, Span

ENDED = re.compile(rf"ended (?:on )?({periods.MONTH} ?\d\d?,? \d{{4}})")
OPENING = 3_000  # characters in which a release says which quarter it reports
LATEST_REPORT = 90  # days after a quarter's end; an older date may be the quarter before
OLDEST_RESULTS = 270  # days, for a column that gives its own date


class Calendar(NamedTuple):
    end: date
    year_before: date | None = None
    quarter: int = 0  # of the fiscal year
    year: int = 0  # as the columns name it

    def spans(self, sheet: Sheet) -> dict[int, Span]:
        """The columns that end with this quarter or a year before it. A period that two claim belongs to neither."""
        found = {column: span for column, said in sheet.columns.items() if (span := self._span(said))}
        claims = list(found.values())
        return {column: span for column, span in found.items() if claims.count(span) == 1}

    def _span(self, column: Heading) -> Span | None:
        quarters = (column.quarter or self.quarter) if column.quarters == YEAR_TO_DATE else column.quarters
        closes = column.quarter if quarters == 1 else quarters
        end = column.end
        if not end and self.year and closes in (0, self.quarter):
            end = {self.year: self.end, self.year - 1: self.year_before}.get(column.year)
        trailing = quarters == 4 and self.quarter in (1, 2, 3)
        if not end or not 1 <= quarters <= 4 or trailing or not (end == self.end or _year_apart(end, self.end)):
            return None
        return Span(end, quarters)


def calendar_of(statements: list[Sheet], sheets: list[Sheet], text: str, filed: date) -> Calendar | None:
    """Columns named like "Q4-2025" take their dates from the prose or the balance sheet."""
    text = text.lower()
    columns = [column for sheet in statements for column in sheet.columns.values() if column.quarters]
    others = [column for sheet in sheets for column in sheet.columns.values()]
    in_tables = {column.end for column in others if column.end}
    in_prose = {day for day in map(periods.date_in, ENDED.findall(text)) if day}
    dated = _latest({column.end for column in columns if column.end}, filed, OLDEST_RESULTS)
    choices = (_latest(days, filed, LATEST_REPORT) for days in (in_tables & in_prose, in_prose, in_tables))
    if not (end := dated or next(filter(None, choices), None)):
        return None
    columns = [column for column in columns if column.end in (None, end)]
    named = periods.quarter_in(text[:OPENING])
    year, quarter = max(((column.year, column.quarter) for column in columns if column.quarter), default=(0, named))
    if not dated and named not in (0, quarter):
        return None
    lengths = {column.quarters for column in columns if column.end or column.year == year}
    quarter = min(lengths & {2, 3}, default=4 if lengths == {4} else quarter)
    if not year:  # other tables may name their columns, where the statement dates its own
        named_alike = [column for column in others if quarter and column.quarter == quarter] if dated else columns
        years = {column.year for column in named_alike}
        year = max(years) if len(years) > 1 else 0
    before = [day for day in in_tables | in_prose if _year_apart(day, end)]
    by_months = periods.shifted(end, -4) if periods.is_month_end(end) else None
    return Calendar(
        end, before[0] if len(before) == 1 else by_months, quarter, year if abs(year - end.year) <= 1 else 0
    )


def _latest(days: set[date], filed: date, oldest: int) -> date | None:
    return max((day for day in days if 0 <= (filed - day).days <= oldest), default=None)


def _year_apart(earlier: date, later: date) -> bool:
    return 357 <= (later - earlier).days <= 373
