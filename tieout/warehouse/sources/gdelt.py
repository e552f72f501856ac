"""GDELT's headlines. Opt-in: it allows one request in five seconds, and often turns even those away."""

import json
import re
from datetime import UTC, datetime

import msgspec

from tieout.core.clock import Instant
from tieout.core.errors import CorruptReply, Limited, SourceError
from tieout.warehouse.sources.service import Request, Service
from tieout.warehouse.sources.source import Headline, Headlines, Search, Source

URL = "https://api.gdeltproject.org/api/v2/doc/doc"
CAP = 250
REST = 15 * 60  # once it limits an address, slowing down seldom helps
SHORTEST_PHRASE = 5  # it rejects very short ones
STRAY_BACKSLASH = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')


class Article(msgspec.Struct):
    title: str | None = None
    url: str | None = None
    domain: str | None = None
    seendate: str | None = None


class Articles(msgspec.Struct):
    articles: list[Article | None] = []


def _explain(status: int, body: bytes) -> None:
    if status == 429 or body.lstrip().startswith(b"Please limit requests"):
        raise Limited("GDELT is limiting requests, and is left alone for 15 minutes.", REST)
    if status == 200 and not body.lstrip().startswith(b"{"):
        raise SourceError("GDELT sent a page in place of headlines, as it does for a query that it rejects.")


GDELT = Service("GDELT", 1 / 5, _explain)


def request(search: Search) -> Request:
    name = " ".join(re.findall(r"\w+", search.company)) or search.ticker
    phrase = name if len(name) >= SHORTEST_PHRASE else f"{name} stock"
    since, until = (f"{datetime.fromtimestamp(at, UTC):%Y%m%d%H%M%S}" for at in (search.since, search.until))
    query = {"query": f'"{phrase}" sourcelang:english', "mode": "artlist", "format": "json", "sort": "datedesc"}
    return Request(GDELT, URL, {**query, "maxrecords": CAP, "startdatetime": since, "enddatetime": until})


def parse(body: bytes) -> list[Headline]:
    """Leniently: its JSON can hold control characters, stray backslashes and bytes that are not UTF-8."""
    text = STRAY_BACKSLASH.sub(lambda found: found[1] or "\\\\", body.decode(errors="replace"))
    try:
        document = json.loads(text, strict=False)
        if document and "articles" not in document:
            raise ValueError("it is not a list of articles")
        articles = msgspec.convert(document, Articles).articles
    except (ValueError, TypeError, msgspec.ValidationError, RecursionError) as error:
        raise CorruptReply(str(error)) from None
    return [Headline(each.title, each.url, each.domain, _seen(each.seendate)) for each in articles if each]


def _seen(text: str | None) -> Instant | None:
    """When GDELT crawled it, which is never before it was published."""
    try:
        return int(datetime.strptime(text or "", "%Y%m%dT%H%M%S%z").timestamp())
    except ValueError:
        return None


DECLARED = Source("gdelt", GDELT, "headlines", headlines=Headlines(request, parse, CAP), opt_in=True)
