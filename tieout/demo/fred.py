"""The market's macro series as FRED and ALFRED would serve them on a given day.

Real FRED refuses a date after its today. These accept one, as the caller's clock is ahead of the market's.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import zip_longest
from xml.etree.ElementTree import Element, SubElement, tostring

from tieout.core.period import ONE_DAY
from tieout.demo.macro import MISSING, Vintage
from tieout.demo.market import Market
from tieout.demo.reply import Query, Reply, as_json, as_page

API_KEY = "demo"
PAGE_LIMIT = 100_000


def vintage_csv(market: Market, today: date, query: Query) -> Reply:
    name = query.get("id", "")
    if name not in market.macro:
        return as_page(404, "Error - St. Louis Fed")
    vintage = _day(query, "vintage_date", today)
    first, last = _day(query, "cosd", date.min), _day(query, "coed", date.max)
    known = {
        row.day: row.value
        for row in market.macro[name]
        if row.published <= min(vintage, today) and first <= row.day <= last
    }
    lines = [f"observation_date,{name}_{vintage:%Y%m%d}"]
    lines += [f"{day},{'' if value == MISSING else value}" for day, value in known.items()]
    return Reply(200, "application/csv", "\n".join([*lines, ""]).encode())


def observations(market: Market, today: date, query: Query) -> Reply:
    if query.get("api_key") != API_KEY:
        return _error(query, "The value for variable api_key is not registered.")
    if query.get("series_id") not in market.macro:
        return _error(query, "The series does not exist.")
    published = [row for row in market.macro[query["series_id"]] if row.published <= today]
    opens, closes = _day(query, "realtime_start", today), _day(query, "realtime_end", today)
    if not any(row.published <= closes for row in published):
        return _error(query, "The series does not exist in ALFRED but may exist in FRED.")
    first, last = _day(query, "observation_start", date(1600, 1, 1)), _day(query, "observation_end", date.max)
    rows = list(_in_force([row for row in published if first <= row.day <= last], opens, closes))
    offset, limit = int(query.get("offset", 0)), int(query.get("limit", PAGE_LIMIT))
    head = {
        "realtime_start": opens,
        "realtime_end": closes,
        "observation_start": first,
        "observation_end": last,
        "units": "lin",
        "output_type": 1,
        "file_type": query.get("file_type", "xml"),
        "order_by": "observation_date",
        "sort_order": "asc",
        "count": len(rows),
        "offset": offset,
        "limit": limit,
    }
    page = rows[offset : offset + limit]
    if query.get("file_type") == "json":
        return as_json({**head, "observations": page})
    return _as_xml(200, "observations", head, page)


def _in_force(rows: Sequence[Vintage], opens: date, closes: date) -> Iterator[dict[str, str]]:
    """Each value with the days on which it stood, clipped to the window as FRED clips them."""
    for row, following in zip_longest(rows, rows[1:]):
        until = following.published - ONE_DAY if following and following.day == row.day else date.max
        start, end = max(row.published, opens), min(until, closes)
        if start <= end:
            yield {
                "realtime_start": str(start),
                "realtime_end": str(end),
                "date": str(row.day),
                "value": row.value,
            }


def _day(query: Query, name: str, default: date) -> date:
    return date.fromisoformat(query[name]) if query.get(name) else default


def _error(query: Query, reason: str) -> Reply:
    message = f"Bad Request.  {reason}"
    if query.get("file_type") == "json":
        return as_json({"error_code": 400, "error_message": message}, 400)
    return _as_xml(400, "error", {"code": 400, "message": message}, [])


def _as_xml(status: int, name: str, head: Mapping[str, object], rows: Sequence[dict[str, str]]) -> Reply:
    root = Element(name, {key: str(value) for key, value in head.items()})
    for row in rows:
        SubElement(root, "observation", row)
    return Reply(status, "text/xml; charset=UTF-8", tostring(root, "utf-8", xml_declaration=True))
