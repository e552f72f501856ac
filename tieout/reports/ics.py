"""Results dates as an iCalendar file (RFC 5545)."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, timedelta

from icalendar import Calendar, Event, Timezone

from tieout.core.clock import Instant
from tieout.core.schedule import Due

SOURCES = {
    "finnhub": "Listed by Finnhub.",
    "nasdaq": "Listed by Nasdaq.",
    "estimate": "Estimated from the company's past filing dates. It has not been confirmed.",
}


def calendar_file(
    dates: Iterable[Due], names: Mapping[str, str], last_results: Mapping[str, date], as_of: Instant
) -> bytes:
    calendar = Calendar()
    calendar.add("prodid", "-//Tieout//Earnings calendar//EN")
    calendar.add("version", "2.0")
    for due in dates:
        calendar.add_component(_event(due, names[due.ticker], last_results.get(due.ticker), as_of))
    if not calendar.subcomponents:
        calendar.add_component(_placeholder_zone())
    return bytes(calendar.to_ical())


def _event(due: Due, name: str, last: date | None, as_of: Instant) -> Event:
    """All day, since no source gives the minute."""
    event = Event()
    # Named for the results that it follows, which stay put when its own date moves.
    event.add("uid", f"{due.ticker}-results-after-{last or 'listing'}@tieout")
    event.add("dtstamp", datetime.fromtimestamp(as_of, UTC))
    event.add("sequence", as_of // 60)  # apps take an update only if this has risen
    event.add("dtstart", due.day)
    event.add("dtend", due.day + timedelta(1))
    event.add(
        "summary", ", ".join(filter(None, (f"{due.ticker} results", due.hour))) + " (estimated)" * due.is_estimate
    )
    event.add("description", f"{''.join(filter(str.isprintable, name))}\n{SOURCES[due.source]}")
    event.add("status", "TENTATIVE" if due.is_estimate else "CONFIRMED")
    event.add("transp", "TRANSPARENT")
    return event


def _placeholder_zone() -> Timezone:
    """The format requires at least one component."""
    return Timezone.from_tzid("UTC")
