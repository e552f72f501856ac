"""Dates as people write them in a record of calls. The order of day and month is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache

from tieout.core import clock, formats
from tieout.core.clock import Instant
from tieout.core.errors import BadInput

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
ANY_ORDER = ""
EXCEL_EPOCH = date(1899, 12, 30)
SERIAL = re.compile(r"([2-7]\d{4})(?:[.,]\d+)?")
NUMERIC = re.compile(r"(\d\d?) ?([-/. ]) ?(\d\d?) ?\2 ?(\d\d|\d{4})")
YEAR_FIRST = re.compile(r"(\d{4}) ?[-/. ] ?(\d\d?) ?[-/. ] ?(\d\d?)|(\d{4})(\d\d)(\d\d)")
WITH_NAMES = [
    f"{day} {year}" for month in ("%b", "%B") for day in (f"%d {month}", f"{month} %d") for year in ("%Y", "%y")
]
WITH_NAMES += ["%Y %b %d", "%Y %B %d"]
WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
TIME = re.compile(
    r"(?:t|,? |,? at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)? ?(?P<half>[ap]\.?m\.?)?"
    r" ?(?P<zone>z|utc|gmt|e[sd]?t|(?:utc|gmt)?[-+]\d\d(?::?\d\d)?)?$"
)
ZONES = {"z": "+00:00", "utc": "+00:00", "gmt": "+00:00"}
NEW_YORKS = ("et", "est", "edt")  # people write EST all year


class Dates:
    """Reads one file's dates. Whether 03/04/2024 is in March is settled by the file's other dates, or by `order`."""

    def __init__(self, name: str, cells: Iterable[tuple[int, str]], order: str | None = None) -> None:
        if order is not None and order not in ORDERS:
            raise BadInput(f"--dates must be dmy, mdy or ymd, not {order[:20]!r}.")
        self._now = clock.now()
        self._today = clock.day_of(self._now)
        self._readings = cache(_readings)
        self._orders = {order} if order else self._settled(name, cells)
        self.dropped_a_time = False

    def read(self, cell: str) -> Instant:
        """A day means its end in New York, and a timestamp with an offset is exact."""
        day, time = self.day(cell), _split(cell)[1]
        if day.year < clock.EARLIEST_YEAR:
            raise BadInput(f"{cell[:40]!r} is before {clock.EARLIEST_YEAR}.")
        exact = self._exact(cell, day, time) if time else None
        if exact > self._now if exact else day > self._today:
            raise BadInput(f"{cell[:40]!r} is in the future. Today in New York is {self._today}.")
        return exact or clock.end_of(day)

    def day(self, cell: str) -> date:
        """The day as written, whatever time follows it."""
        readings = self._readings(_split(cell)[0])
        days = {day for order, day in readings.items() if order == ANY_ORDER or order in self._orders}
        if not days:
            written = f" with the {' or '.join(ORDERS[order] for order in sorted(self._orders))}" if readings else ""
            raise BadInput(f"{cell[:40]!r} is not a date{written}. Write it like 2024-06-07.")
        return days.pop()

    def _exact(self, cell: str, day: date, time: re.Match[str]) -> Instant | None:
        hour, zone, second = int(time["hour"]), time["zone"], time["second"] or "00"
        if time["half"] and hour <= 12:
            hour = hour % 12 + 12 * time["half"].startswith("p")
        offset = "" if not zone or zone in NEW_YORKS else ZONES.get(zone) or zone.lstrip("utcgm")
        try:
            moment = datetime.fromisoformat(f"{day}T{hour:02}:{time['minute']}:{second}{offset}")
        except ValueError:
            raise BadInput(f"{cell[:40]!r} has no such time. Write it like 2024-06-07T16:00:00-04:00.") from None
        if not zone:
            # Wherever that clock hung, the day's end in New York lets the call enter no earlier than it could have.
            self.dropped_a_time |= any((moment.hour, moment.minute, moment.second))
            return None
        return int((moment if offset else moment.replace(tzinfo=clock.NEW_YORK)).timestamp())

    def _settled(self, name: str, cells: Iterable[tuple[int, str]]) -> set[str]:
        """The orders that fit every date. Where there are several, they agree on every date."""
        first_seen: dict[str, tuple[int, str]] = {}
        for line, cell in cells:
            first_seen.setdefault(_split(cell)[0], (line, cell))
        ordered = {
            place: readings
            for text, place in first_seen.items()
            if (readings := self._readings(text)) and ANY_ORDER not in readings
        }
        orders, witness = set(ORDERS), ""
        for (line, cell), readings in ordered.items():
            if not orders & readings.keys():
                raise BadInput(
                    f"{name}, line {line}: {cell[:40]!r} has the {_named(readings)}, but {witness} has the "
                    f"{_named(orders)}. Write the dates like 2024-06-07, or give the right order with --dates."
                )
            if not orders <= readings.keys():
                orders, witness = orders & readings.keys(), f"{cell[:40]!r} on line {line}"
        for (line, cell), readings in ordered.items():
            if len({readings[order] for order in orders}) > 1:
                days = " or ".join(formats.day(readings[order]) for order in sorted(orders))
                fixes = " or ".join(f"--dates {order}" for order in sorted(orders))
                raise BadInput(f"{name}, line {line}: {cell[:40]!r} may mean {days}. Say which with {fixes}.")
        return orders


def _named(orders: Iterable[str]) -> str:
    return " or ".join(ORDERS[order] for order in sorted(orders))


def _split(cell: str) -> tuple[str, re.Match[str] | None]:
    text = cell[:80].lower().removeprefix("'")
    time = TIME.search(text) if ":" in text else None
    return (text[: time.start()] if time else text), time


def _readings(text: str) -> dict[str, date]:
    """The day under each order that fits, or under ANY_ORDER if its spelling leaves no choice."""
    text = WEEKDAY.sub("", text)
    if serial := SERIAL.fullmatch(text):
        return {ANY_ORDER: EXCEL_EPOCH + timedelta(int(serial[1]))}
    if parts := YEAR_FIRST.fullmatch(text):
        attempts = [(ANY_ORDER, " ".join(filter(None, parts.groups())), "%Y %m %d")]
    elif parts := NUMERIC.fullmatch(text):
        spaced, year = f"{parts[1]} {parts[3]} {parts[4]}", "%Y" if len(parts[4]) == 4 else "%y"
        attempts = [("dmy", spaced, f"%d %m {year}"), ("mdy", spaced, f"%m %d {year}")]
        # 24-06-07 may be an ISO date cut short. Slashes and dots come from spreadsheets, which put the year last.
        attempts += [("ymd", spaced, "%y %m %d")] * bool(re.fullmatch(r"\d\d-\d\d-\d\d", text))
    else:
        words = re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b|(?<=sep)t\b", "", text))
        attempts = [(ANY_ORDER, " ".join(words), spelling) for spelling in WITH_NAMES]
    found: dict[str, date] = {}
    for order, written, spelling in attempts:
        with suppress(ValueError):
            found.setdefault(order, datetime.strptime(written, spelling).replace(tzinfo=clock.NEW_YORK).date())
    return found
