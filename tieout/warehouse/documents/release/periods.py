"""What a header says of its period, and which dates that means in a given release."""

import re
from calendar import monthrange
from datetime import date, timedelta

from tieout.warehouse.documents.release.model import YEAR_TO_DATE, Heading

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
TITLE_END = re.compile(rf"ended ({MONTH} ?\d\d?)\b,? ?(\d{{4}})?")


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


def is_named(text: str) -> bool:
    text = text.lower()
    return bool(YEAR.search(text) or MONTH_DAY.search(text) or SLASHED.search(text) or lengths_in(text))


def heading(header: str, title: str) -> Heading:
    """The title supplies what the header leaves out, where it names only one length or one day."""
    header, title = header.lower(), title.lower()
    yearly = FISCAL_YEAR.search(header) and not COUNTED.search(title)
    lengths = lengths_in(header) or ({4} if yearly else lengths_in(title))
    years = {_year(year) for year in YEAR.findall(header) or SHORT_YEAR.findall(header)}
    end, quarter = date_in(header), quarter_in(header)
    if not end and (len(years) != 1 or re.search(MONTH, header)):  # a comparison, or a day that cannot be told
        return Heading()
    if not end and not quarter:
        end, quarter = _end_in_title(title, min(years)), quarter_in(title)
    return Heading(lengths.pop() if len(lengths) == 1 else 0, end, max(years, default=0), quarter)


def _end_in_title(title: str, year: int) -> date | None:
    """ "Ended March 29, 2025" says nothing of the year before, as "ended March 31" does."""
    days = set(TITLE_END.findall(title))
    if len(days) != 1:
        return None
    day, named_year = days.pop()
    end = date_in(f"{day} {year}")
    return end if end and (named_year in ("", str(year)) or is_month_end(end)) else None


def is_month_end(day: date) -> bool:
    return day.day == monthrange(day.year, day.month)[1]


def _month(name: str) -> int:
    return MONTHS.index(name[:3]) + 1


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else 2000 + int(digits)


def shifted(end: date, quarters: int) -> date:
    """A calendar that does not end on month ends counts in weeks."""
    if not is_month_end(end):
        return end + timedelta(weeks=13 * quarters)
    year, month = divmod(end.year * 12 + end.month - 1 + 3 * quarters, 12)
    return date(year, month + 1, monthrange(year, month + 1)[1])
