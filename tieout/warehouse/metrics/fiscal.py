"""A company's fiscal calendar, read from the dates of its periods and never from their labels."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from copy import copy
from datetime import date, timedelta
from functools import lru_cache
from itertools import islice
from operator import itemgetter

from tieout.core.clock import Instant
from tieout.core.period import ONE_DAY, Period, Span, day_before
from tieout.warehouse.store.rows import Fact

Key = tuple[date, int]  # a period's end, and its length in quarters; filers are careless about starts

# Days in one to four quarters, wide enough for 12- and 16-week quarters and 53-week years.
LENGTHS = {1: (80, 120), 2: (160, 205), 3: (245, 295), 4: (357, 374)}
SAME_DAY = timedelta(10)  # two period ends this close are one, carelessly dated
KNOWN_AT = itemgetter(0)


@lru_cache(maxsize=16_384)
def quarters_in(period: Period) -> int | None:
    """0 for a balance, and None for a stub that is no whole number of quarters."""
    if period.start is None:
        return 0
    return next((count for count, (least, most) in LENGTHS.items() if least <= period.days <= most), None)


@lru_cache(maxsize=16_384)
def measured(start: date | None, end: date) -> tuple[Period, Key | None]:
    quarters = quarters_in(Period(start, end))
    return Period(start, end), None if quarters is None else (end, quarters)


class Calendar:
    """Each date carries the instant at which it was first filed, and every question takes a cut."""

    def __init__(self, headline_facts: list[Fact]) -> None:
        filings: dict[tuple[Instant, str], dict[tuple[date, date], int]] = defaultdict(dict)
        counted = Counter([(fact.known_at, fact.form, fact.start, fact.end) for fact in headline_facts])
        for (known_at, form, start, end), tags in counted.items():
            if start:
                filings[known_at, form][start, end] = tags
        self._periods: dict[Key, tuple[Instant, Period]] = {}
        self._boundaries: dict[date, Instant] = {}
        self._ends: dict[date, Instant] = {}  # these two are in the order of filing
        self._year_ends: dict[date, Instant] = {}
        self._days: list[date] = []
        self.reports: list[tuple[Instant, date, str]] = []  # each filing that took the books further
        for (known_at, form), periods in sorted(filings.items()):
            # A period under one tag alone is usually from a note, such as an acquiree's revenue.
            enough = min(2, max(periods.values()))
            for dates, tags in sorted(periods.items()):
                period, key = measured(*dates)
                if tags >= enough and key:
                    self._add(period, key[1], known_at, form)
            if (last := max(self._ends, default=None)) and (not self.reports or last > self.reports[-1][1]):
                self.reports.append((known_at, last, form))

    def latest_report(self, cut: Instant) -> tuple[Instant, date, str] | None:
        count = bisect_right(self.reports, cut, key=KNOWN_AT)
        return self.reports[count - 1] if count else None

    def reports_by(self, cut: Instant) -> list[tuple[Instant, date, str]]:
        return self.reports[: bisect_right(self.reports, cut, key=KNOWN_AT)]

    def ends(self, span: Span, cut: Instant) -> list[date]:
        dated = self._year_ends if span == "year" else self._ends
        return sorted(islice(dated, bisect_right(list(dated.values()), cut)))

    def ending(self, end: date, span: Span, cut: Instant) -> Period | None:
        """The quarter or the twelve months to a date."""
        quarters = 1 if span == "quarter" else 4
        known_at, filed = self._periods.get((end, quarters), (cut + 1, None))
        if known_at <= cut:
            return filed
        before = self.boundary_before(end, quarters, cut)
        return Period(before + ONE_DAY, end) if before else None

    def boundary_before(self, end: date, quarters: int, cut: Instant) -> date | None:
        least, most = LENGTHS[quarters]
        first, last = (
            bisect_left(self._days, end - timedelta(most)),
            bisect_right(self._days, end - timedelta(least)),
        )
        return next((day for day in reversed(self._days[first:last]) if self._boundaries[day] <= cut), None)

    def spanning(self, end: date, quarters: int, cut: Instant) -> Period | None:
        """The whole quarters to a date that may not have been filed yet."""
        if quarters not in LENGTHS:
            return None
        known_at, filed = self._periods.get((end, quarters), (cut + 1, None))
        if known_at <= cut:
            return filed
        before = self.boundary_before(end, quarters, cut) or self._counted_back(end, quarters, cut)
        return Period(before + ONE_DAY, end) if before else None

    def extended(self, end: date, periods: list[Period], known_at: Instant) -> "Calendar":
        """A copy that also knows a release's periods, and its quarter's end."""
        other = copy(self)
        days = [day for start, last in periods if start for day in (start - ONE_DAY, last)]
        other._boundaries = self._boundaries | {day: min(self._boundaries.get(day, known_at), known_at) for day in days}
        other._days = sorted(other._boundaries)
        other._periods = self._periods | {(each.end, quarters_in(each) or 0): (known_at, each) for each in periods}
        other._ends = _in_order(self._ends | {end: known_at})
        if self.boundary_before(end, 4, known_at) in self.ends("year", known_at):
            other._year_ends = _in_order(self._year_ends | {end: known_at})
        return other

    def _counted_back(self, end: date, quarters: int, cut: Instant) -> date | None:
        """Where nothing filed ends at the start, count in the months or 13-week quarters that the company uses."""
        if not (report := self.latest_report(cut)):
            return None
        if (end + ONE_DAY).day == (report[1] + ONE_DAY).day == 1:
            year, month = divmod(end.year * 12 + end.month - 3 * quarters, 12)
            return date(year, month + 1, 1) - ONE_DAY
        # A whole number of years away fits 12- and 16-week quarters as well, so it shows nothing.
        apart = (end - report[1]).days
        return end - timedelta(91 * quarters) if apart % 91 == 0 and apart % 364 else None

    def _add(self, period: Period, quarters: int, known_at: Instant, form: str) -> None:
        assert period.start
        if quarters < 4 and self._periods.get((period.end, quarters), (0, None))[1] == period:
            return  # repeated, as a year-ago column is
        self._boundary(day_before(period.start), known_at)
        if self._boundary(period.end, known_at) != period.end:
            return
        self._ends.setdefault(period.end, known_at)
        self._periods.setdefault((period.end, quarters), (known_at, period))
        if quarters == 4 and not form.startswith("10-Q"):  # some 10-Qs give trailing twelve months
            self._year_ends.setdefault(period.end, known_at)

    def _boundary(self, day: date, known_at: Instant) -> date:
        """The boundary that this day is, adding it if it is new."""
        if day in self._ends:
            return day
        at = bisect_left(self._days, day - SAME_DAY)
        if at < len(self._days) and self._days[at] <= day + SAME_DAY:
            near = self._days[at]
            if near == day or near in self._ends:
                return near
            if day in self._boundaries:
                return day
        self._days.insert(bisect_left(self._days, day), day)
        self._boundaries[day] = known_at
        return day


def _in_order(dated: dict[date, Instant]) -> dict[date, Instant]:
    return dict(sorted(dated.items(), key=itemgetter(1)))
