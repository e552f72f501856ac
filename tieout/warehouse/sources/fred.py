"""FRED by vintage: through fredapi with a key, and ALFRED's CSV without one. Never today's revised values."""

import csv
import io
import re
from datetime import date, timedelta
from typing import Any
from xml.etree import ElementTree

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.core.errors import BadInput, BadKey, CorruptReply, NoData, SourceError
from tieout.warehouse.sources.feed import Feed, Parsed
from tieout.warehouse.sources.service import Request, Service, day_or_none, number_or_none
from tieout.warehouse.sources.source import Source
from tieout.warehouse.store.tables import MACRO

SOURCE = "fred"
BEGINNING = date(1776, 7, 4)
RECENT = timedelta(800)
# FRED refuses a window of more than 2,000 vintages, and a daily series has 250 a year.
LONGEST_WINDOW = timedelta(5 * 365)
MISSING = ("", ".")


class TooManyVintages(SourceError):
    pass


def _explain(status: int, body: bytes) -> None:
    if status == 400 and b"api_key" in body:
        raise BadKey("FRED refused the key. Correct FRED_API_KEY, or unset it to fetch without one.")
    if status == 400 and b"maximum number of vintage dates" in body:
        raise TooManyVintages("FRED refused the window as too long.")
    if status == 404 or (status == 400 and re.search(rb"does not exist|No vintage dates", body)):
        raise NoData("FRED has no vintage of this series for that day.")


# FRED allows 120 a minute.
FRED = Service("FRED", 1.8, _explain, key_parameter="api_key")


def series_id(text: str) -> str:
    if not re.fullmatch(r"\w{1,40}", text.strip(), re.ASCII):
        raise BadInput(f"{text[:40]!r} is not a FRED series id. Write it like DGS10.")
    return text.strip().upper()


def vintage_for(as_of: Instant) -> date:
    """A vintage has no time of day, so the last usable one is that of the last whole day."""
    return clock.day_of(as_of + 1) - timedelta(1)


def page_url(series: str) -> str:
    return f"https://alfred.stlouisfed.org/series?seid={series}"


def update(feed: Feed, series: str, vintage: date, *, whole: bool) -> None:
    """Store one vintage: its last two years, or with `whole` every observation."""
    subject = f"{series} {vintage}"
    covered = feed.covered(MACRO.name, subject)
    if covered.fetched_at and (covered.detail["whole"] or not whole):
        return
    since = BEGINNING if whole else vintage - RECENT
    if available := DECLARED.keys(feed.settings):
        try:
            _pull_with_key(feed, available, series, since, vintage, BEGINNING)
        except TooManyVintages:
            _pull_with_key(feed, available, series, since, vintage, vintage - LONGEST_WINDOW)
    else:
        query = {"id": series, "vintage_date": str(vintage)} | ({} if whole else {"cosd": str(since)})
        request = Request(FRED, "https://alfred.stlouisfed.org/graph/alfredgraph.csv", query)
        feed.pull(request, lambda body: parse_csv(body, series, vintage), series)
    feed.cover(MACRO.name, subject, clock.end_of(vintage), whole=whole)


def _pull_with_key(feed: Feed, available: list[str], series: str, since: date, vintage: date, window: date) -> None:
    from tieout.warehouse.sources.fred_api import RoutedFred

    api = RoutedFred(feed.client, FRED, available, read_xml)
    # Every page before any is stored, or an old value could pass for the vintage's last.
    for body in list(api.observation_pages(series, since, window, vintage)):
        feed.ingest(series, body, parse_xml(body, vintage))


def parse_csv(body: bytes, series: str, vintage: date) -> Parsed:
    try:
        header, *lines = [line for line in csv.reader(io.StringIO(body.decode("utf-8-sig"))) if line]
    except (ValueError, csv.Error):
        raise CorruptReply("it is not a CSV file") from None
    column = re.fullmatch(rf"{series}_(\d{{8}})", header[-1], re.IGNORECASE)
    if not column or any(len(line) != 2 for line in lines):
        raise CorruptReply(f"it is not a vintage of {series}")
    if not body.endswith(b"\n"):  # 4.25 cut to 4.2 is still a number
        raise CorruptReply("it was cut short")
    if column[1] > f"{vintage:%Y%m%d}":
        raise NoData(f"FRED has no vintage of {series} as early as {vintage}.")
    values = {line[0]: line[1] for line in lines}
    rows = [_row(vintage, day, value, vintage, dated=False) for day, value in values.items() if value not in MISSING]
    return {MACRO.name: MACRO.gather(rows)}


def read_xml(body: bytes) -> ElementTree.Element:
    try:
        root = ElementTree.fromstring(body)
    except (ElementTree.ParseError, LookupError, ValueError) as error:  # the last two: an unknown encoding
        raise CorruptReply(str(error)) from None
    if root.tag != "observations" or not re.fullmatch(r"[0-9]{1,9}", root.get("count", "")):
        raise CorruptReply("it is not a list of observations")
    return root


def parse_xml(body: bytes, vintage: date) -> Parsed:
    """The values in force on the vintage day. A release date on the window's edge was clipped to it."""
    root, rows = read_xml(body), []
    for observation in root:
        released, value = observation.get("realtime_start", ""), observation.get("value", "")
        if released <= str(vintage) <= observation.get("realtime_end", "") and value not in MISSING:
            dated = released != root.get("realtime_start")
            public = day_or_none(released) or vintage
            rows.append(_row(vintage, observation.get("date"), value, public, dated=dated))
    return {MACRO.name: MACRO.gather(rows)}


def parse(body: bytes, series: str, vintage: date) -> Parsed:
    """A stored body of either kind."""
    return parse_xml(body, vintage) if body.lstrip().startswith(b"<") else parse_csv(body, series, vintage)


def _row(vintage: date, day: str | None, value: str, public: date, *, dated: bool) -> tuple[Any, ...]:
    return (vintage, day_or_none(day), number_or_none(value), dated, clock.end_of(public))


def probe(feed: Feed) -> None:
    update(feed, "DGS10", vintage_for(clock.now()), whole=False)


DECLARED = Source(SOURCE, FRED, "macro series", "FRED_API_KEY", key_optional=True, probe=probe)
