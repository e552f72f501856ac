"""A company's next results date, estimated from the dates of its own filings."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.core.schedule import AFTER_CLOSE, BEFORE_OPEN, Hour

YEAR = timedelta(weeks=52)  # keeps the weekday
QUARTER = timedelta(weeks=13)
SHORTEST_GAP = timedelta(35)  # between two quarters' results. A late annual report comes this close to the next
LONGEST_GAP = timedelta(140)
RELEASE_AFTER_REPORT = timedelta(4)  # the 8-K can trail a report that came with the release
USUAL_SLIP = timedelta(7)  # an item 2.02 further ahead of its usual date is taken for something else
GRACE = timedelta(21)  # for which an overdue date rolls on a day at a time, before the quarter is given up
SILENCE = timedelta(550)  # after which a company has stopped reporting
SATURDAY = 5


class Filed(NamedTuple):
    day: date
    known_at: Instant
    is_release: bool  # an 8-K with item 2.02. Otherwise a periodic report


def results(filings: Sequence[Filed]) -> list[Filed]:
    """The filing that gave each quarter's results. `filings` are oldest first.

    Item 2.02 also carries deliveries, warnings and recasts, so only one is taken for each periodic report.
    Until that report comes, last year's date alone has to tell.
    """
    releases = [filing for filing in filings if filing.is_release]
    found: list[Filed] = []
    for report in (filing for filing in filings if not filing.is_release):
        count = bisect_left(releases, report.day + RELEASE_AFTER_REPORT, key=lambda release: release.day)
        own, releases = releases[:count], releases[count:]
        chosen = _likeliest(own, found) if own else report
        if not found or chosen.day - found[-1].day >= SHORTEST_GAP:
            found.append(chosen)
    for release in releases:
        if not found or release.day >= _after([each.day for each in found]) - USUAL_SLIP:
            found.append(release)
    return found


def next_day(past: Sequence[Filed], today: date) -> date | None:
    """Never before today. `past` comes from `results`."""
    if not past or today - past[-1].day > SILENCE:
        return None
    days = [each.day for each in past]
    while (day := _after(days)) < today - GRACE:
        days.append(day)
    day = max(day, today)
    return day + timedelta(7 - day.weekday()) if day.weekday() >= SATURDAY else day


def usual_hour(past: Sequence[Filed]) -> Hour:
    """The hour of at least three of the last four releases."""
    hours = Counter(_hour(each.known_at) for each in past[-4:] if each.is_release)
    return next((hour for hour, count in hours.items() if count >= 3), "")


def _likeliest(releases: Sequence[Filed], earlier: Sequence[Filed]) -> Filed:
    """The last, since warnings come ahead of results. But one that is well past the usual date is a recast."""
    if len(earlier) < 4:
        return releases[-1]
    usual = _after([each.day for each in earlier])
    on_time = [release for release in releases if abs(release.day - usual) <= USUAL_SLIP]
    return on_time[-1] if on_time and releases[-1].day > usual + 2 * USUAL_SLIP else releases[-1]


def _after(days: Sequence[date]) -> date:
    """The same week as a year ago, or a quarter on where the history is too short for that."""
    last = days[-1]
    again = next(day + YEAR for day in days if day + YEAR >= last + SHORTEST_GAP)
    is_yearly = len(days) > 1 and last - days[-2] > 2 * LONGEST_GAP
    return again if again - last <= LONGEST_GAP or is_yearly else last + QUARTER


def _hour(known_at: Instant) -> Hour:
    """The index's clock may be New York's or UTC. Outside these hours it is midday, or no time was given."""
    moment = datetime.fromtimestamp(known_at, clock.NEW_YORK)
    hour = moment.hour + moment.minute / 60
    return BEFORE_OPEN if hour < 14.5 else AFTER_CLOSE if 16 <= hour < 18 or 20 <= hour < 23 else ""
