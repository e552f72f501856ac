"""The SEC's ticker map. It is undated, so each change is known from when it was fetched."""

from typing import Annotated

from msgspec import Meta, Struct

from tieout.core import clock
from tieout.core.errors import CorruptReply
from tieout.core.tickers import TICKER
from tieout.warehouse.sources import sec
from tieout.warehouse.sources.feed import Feed, Parsed
from tieout.warehouse.sources.service import decode
from tieout.warehouse.store.tables import TICKERS

URL = "https://www.sec.gov/files/company_tickers.json"


class Entry(Struct):
    cik_str: Annotated[int, Meta(gt=-(2**62), lt=2**62)]
    ticker: str
    title: str


def age(feed: Feed) -> int | None:
    """Seconds since the map was last fetched, if it ever was."""
    fetched_at = feed.covered(TICKERS.name, "sec").fetched_at
    return clock.now() - fetched_at if fetched_at else None


def update(feed: Feed) -> None:
    feed.pull(sec.request(feed.settings, URL), parse, "sec")
    feed.cover(TICKERS.name, "sec", clock.now())


def parse(body: bytes) -> Parsed:
    # A ticker names a file and an address, so one that no user could type is left out.
    entries = [entry for entry in decode(body, dict[str, Entry]).values() if TICKER.fullmatch(entry.ticker)]
    if not entries:
        raise CorruptReply("the ticker map is empty")
    fetched_at = clock.now()
    main: dict[int, str] = {}  # the map lists a company's main security before its others
    rows = {
        entry.ticker: (
            entry.ticker,
            entry.cik_str,
            main.setdefault(entry.cik_str, entry.ticker),
            entry.title,
            fetched_at,
        )
        for entry in entries
    }
    return {TICKERS.name: TICKERS.gather(list(rows.values()))}
