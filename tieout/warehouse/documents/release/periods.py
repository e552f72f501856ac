"""What a header says of its period, and which dates that means in a given release."""

import re
from calendar import monthrange
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from tieout.warehouse.documents.release.model import YEAR_TO_DATE, Heading, Sheet, Span

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
MONTH_DAY = re.compile(rf"({MONTH}) ?(\d\d?)(?!\d)")
DAY_MONTH = re.compile(rf"\b(\d\d?)[- ]({MONTH})[-, ]+(\d{{4}}|\d\d)\b")
SLASHED = re.compile(r"\b(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)\b")
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
SHORT_YEAR = re.compile(r"(?:\bq[1-4]|\b[1-4]q|fy|\bytd) ?[-'\u2019]? ?(\d\d)\b")
ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
QUARTER = re.compile(
    rf"\b({'|'.join(ORDINALS)})[- ](?:fiscal )?(?:quarter|qtr)|\bq([1-4])(?!\d(?!\d))|\b([1-4])q(?![a-eg-z])"
)
COUNTS = {
    **{"three": 3, "six": 6, "nine": 9, "twelve": 12, "thirteen": 13, "fourteen": 14, "sixteen": 16, "seventeen": 17},
    **{"one": 1, "two": 2, "four": 4, "five": 5, "seven": 7, "eight": 8, "ten": 10, "eleven": 11},
    **{"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50},
}
COUNT = rf"(?:\d\d?|(?:{'|'.join(COUNTS)})(?:[- ](?:{'|'.join(COUNTS)}))?)"
COUNTED = re.compile(rf"\b({COUNT})(?:[- ]+(?:and|&|or) ({COUNT}))?[- ]+(?:fiscal )?(month|week|quarter)")
QUARTERS_IN = {
    "month": {3: 1, 6: 2, 9: 3, 12: 4},
    "week": {12: 1, 13: 1, 14: 1, 16: 1, 17: 1, 24: 2, 25: 2, 26: 2, 27: 2, 28: 2, 36: 3, 39: 3, 40: 3, 52: 4, 53: 4},
    "quarter": {1: 1, 2: 2, 3: 3, 4: 4},
}
ODD = 99  # a length that is no whole number of quarters
TO_DATE = re.compile(r"year[- ]to[- ]date|\bytd")
HALF = re.compile(r"first half|half[- ]year|\b1h(?![a-z])|\bh1\b")
WHOLE_YEAR = re.compile(r"\byears? end|full[- ]year|\bttm\b|\bltm\b|\bannual\b")
FISCAL_YEAR = re.compile(r"\bfy|\bfiscal\b|\byear\b")
ENDED = re.compile(
    rf"(?:months?|weeks?|quarter|year|period),? (?:which |that )?ended (?:on )?({MONTH} ?\d\d?,? \d{{4}})"
)
OPENING = 3_000  # characters in which a release says which quarter it reports
LATEST_REPORT = 110  # days after a quarter's end; an older date is the quarter before


def lengths_in(text: str) -> set[int]:
    found = {
        QUARTERS_IN[unit].get(sum(COUNTS.get(word) or int(word) for word in re.split("[- ]", count)), ODD)
        for *counts, unit in COUNTED.findall(text)
        for count in counts
        if count
    }
    if found:
        return found | ({4} if "year" in text and WHOLE_YEAR.search(text) else set())
    if TO_DATE.search(text):
        return {YEAR_TO_DATE}
    quarterly = "quarter" in text or "qtr" in text or QUARTER.search(text)
    return {length for length, said in ((1, quarterly), (2, HALF.search(text)), (4, WHOLE_YEAR.search(text))) if said}


def quarter_in(text: str) -> int:
    found = QUARTER.search(text)
    return (ORDINALS.get(found[1]) or int(found[2] or found[3])) if found else 0


def date_in(text: str) -> date | None:
    """The one date in a header. Its year may stand apart, in a row of its own."""
    if found := DAY_MONTH.findall(text):
        dates = {(year, _month(month), day) for day, month, year in found}
    elif found := SLASHED.findall(text):
        dates = {(year, int(month), day) for month, day, year in found}
    else:
        days = [
            (_month(day[1]), day[2], YEAR.search(text, day.end()) or YEAR.search(text))
            for day in MONTH_DAY.finditer(text)
        ]
        dates = {(year[0], month, day) for month, day, year in days if year}
    try:
        ((year, month, day),) = dates
        return date(_year(year), month, int(day))
    except ValueError:
        return None


def heading(header: str, title: str) -> Heading:
    """The title supplies what the header leaves out, where it names only one length or one day."""
    header, title = header.lower(), title.lower()
    lengths = lengths_in(header) or ({4} if FISCAL_YEAR.search(header) and not lengths_in(title) else lengths_in(title))
    years = {_year(year) for year in YEAR.findall(header) or SHORT_YEAR.findall(header)}
    end, quarter = date_in(header), quarter_in(header)
    if not end and len(years) > 1:  # a comparison of two periods
        return Heading()
    if not (end or quarter or MONTH_DAY.search(header)) and years:
        days = list(MONTH_DAY.finditer(title))
        if len({day[0] for day in days}) == 1 and "ended" in title and len(YEAR.findall(title)) != 1:
            end = date_in(f"{days[0][0]} {min(years)}")
        quarter = quarter_in(title)
    return Heading(lengths.pop() if len(lengths) == 1 else 0, end, max(years, default=0), quarter)


def _month(name: str) -> int:
    return MONTHS.index(name[:3]) + 1


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else 2000 + int(digits)


def shifted(end: date, quarters: int) -> date:
    """A calendar that does not end on month ends counts in weeks."""
    if end.day != monthrange(end.year, end.month)[1]:
        return end + timedelta(weeks=13 * quarters)
    year, month = divmod(end.year * 12 + end.month - 1 + 3 * quarters, 12)
    return date(year, month + 1, monthrange(year, month + 1)[1])


class Calendar(NamedTuple):
    """The period that a release reports."""

    end: date
    year_before: date | None
    quarter: int  # of the fiscal year, or 0
    year: int  # as the columns name it, or 0

    def span(self, column: Heading) -> Span | None:
        """None for any column but those that end with this quarter or a year before it."""
        quarters = (column.quarter or self.quarter) if column.quarters == YEAR_TO_DATE else column.quarters
        end = column.end
        if not end and self.year:
            closes = column.quarter if quarters == 1 else quarters
            if closes == self.quarter or (quarters == 1 and not closes):
                end = {self.year: self.end, self.year - 1: self.year_before}.get(column.year)
        trailing = quarters == 4 and self.quarter in (1, 2, 3)
        if not end or not 1 <= quarters <= 4 or trailing or not (end == self.end or _year_apart(end, self.end)):
            return None
        return Span(end, quarters)

    def spans(self, sheet: Sheet) -> dict[int, Span]:
        return {column: span for column, said in sheet.columns.items() if (span := self.span(said))}


def _year_apart(earlier: date, later: date) -> bool:
    return 357 <= (later - earlier).days <= 373


def calendar(statements: Iterable[Sheet], sheets: Iterable[Sheet], text: str, filed: date) -> Calendar | None:
    """Columns named like "Q4-2025" take their dates from the balance sheet or the prose."""
    text = text.lower()
    columns = [column for sheet in statements for column in sheet.columns.values() if column.quarters]
    known = {column.end for sheet in sheets for column in sheet.columns.values()}
    dates = {day for day in known | set(map(date_in, ENDED.findall(text))) if day and day <= filed}
    dated = [column.end for column in columns if column.end and column.end <= filed]
    end = max(dated or [day for day in dates if (filed - day).days <= LATEST_REPORT], default=None)
    if not end:
        return None
    named = quarter_in(text[:OPENING])
    lengths = {column.quarters for column in columns if column.end == end}
    labels = [(column.year, column.quarter) for column in columns if column.quarter and column.end in (None, end)]
    year, quarter = max((label for label in labels if named in (0, label[1])), default=(0, named))
    if (year, quarter) < max(labels, default=(0, 0)) and not dated:
        return None
    if to_date := lengths & {2, 3}:
        quarter = min(to_date)
    elif lengths == {4}:
        quarter = 4
    if not year:  # other tables may name their columns, where the statement dates its own
        years = {said.year for sheet in sheets for said in sheet.columns.values() if said.quarter == quarter}
        year = max(years, default=0) if quarter and len(years) > 1 else 0
    before = [day for day in dates if _year_apart(day, end)]
    by_months = shifted(end, -4) if (end + timedelta(1)).day == 1 else None
    year_before = before[0] if len(before) == 1 else by_months
    return Calendar(end, year_before, quarter, year if abs(year - end.year) <= 1 else 0)
