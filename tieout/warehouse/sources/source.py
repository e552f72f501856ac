"""What a module declares about its service, so that the rest of the desk need not name it."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from tieout.core.clock import Instant
from tieout.warehouse.sources.feed import Feed, Parsed
from tieout.warehouse.sources.service import Service


class PriceVendor(NamedTuple):
    # The replies that hold a ticker's bars from a day through an instant, each with what `parse` made of it.
    ask: Callable[[Feed, str, date, Instant], list[tuple[bytes, Parsed]]]
    # A body, its ticker and when it was fetched, to bars as traded and their events. `verify` calls it again.
    parse: Callable[[bytes, str, Instant], Parsed]
    page_url: Callable[[str], str]  # for receipts


class Source(NamedTuple):
    name: str  # as settings, rows and receipts spell it
    service: Service
    gives: str  # in a few words, for `tieout sources`
    key: str = ""  # the variable that holds its keys
    prices: PriceVendor | None = None  # with this, its name may be given in TIEOUT_PRICES
