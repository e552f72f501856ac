"""Financial Modeling Prep, as a second opinion on revenue, net income and the close. Its values are undated."""

import re

from msgspec import Struct

from tieout.core import clock
from tieout.core.errors import NoData, Refused
from tieout.core.settings import keys
from tieout.warehouse.sources.feed import Feed, Need, Parsed
from tieout.warehouse.sources.service import Request, Service, day_or_none, decode
from tieout.warehouse.sources.source import Source
from tieout.warehouse.store.tables import OPINIONS

SOURCE = "fmp"
BASE = "https://financialmodelingprep.com/stable"
FREE_PLAN_ROWS = 5
CLOSES_DAYS = 10


class Statement(Struct, rename="camel"):
    date: str
    period: str
    reported_currency: str
    revenue: float | None = None
    net_income: float | None = None


class Close(Struct):
    date: str
    price: float | None = None


def _explain(status: int, body: bytes) -> None:
    if status == 429 or re.match(rb'\s*\{\s*"Error Message": *"Limit Reach', body):
        raise Refused("FMP's quota is used up for today.")
    if status in (401, 403) or re.match(rb'\s*\{\s*"Error Message"', body):
        raise Refused("FMP refused the key. Correct FMP_API_KEY, or unset it.")
    if status == 402:
        raise NoData("This ticker is not in the FMP plan.")


FMP = Service("FMP", 4, _explain, key_parameter="apikey")


def page_url(ticker: str) -> str:
    return f"https://site.financialmodelingprep.com/financial-summary/{ticker}"


def update(feed: Feed, ticker: str, need: Need) -> None:
    available = keys(feed.settings.fmp_api_key)
    if not available or need.met_by(feed.covered(OPINIONS.name, ticker)):
        return
    since = clock.day_of(need.as_of - CLOSES_DAYS * clock.DAY)
    for path, query in (
        ("income-statement", {"period": "annual", "limit": str(FREE_PLAN_ROWS)}),
        ("historical-price-eod/light", {"from": str(since)}),
    ):
        try:
            feed.pull(Request(FMP, f"{BASE}/{path}", {"symbol": ticker, **query}, keys=available), parse, ticker)
        except NoData:
            continue
    feed.cover(OPINIONS.name, ticker, 0)


def parse(body: bytes) -> Parsed:
    """Zero can mean missing here, so it is no opinion."""
    found: list[tuple[str, str, float | None, str]] = []
    if b'"reportedCurrency"' in body:
        for year in decode(body, list[Statement]):
            if year.period == "FY":
                found.append(("revenue", year.date, year.revenue, year.reported_currency))
                found.append(("net_income", year.date, year.net_income, year.reported_currency))
    else:
        found = [("price", close.date, close.price, "USD/share") for close in decode(body, list[Close])]
    fetched_at = clock.now()
    rows = [(SOURCE, metric, day_or_none(day), value, unit, fetched_at) for metric, day, value, unit in found if value]
    return {OPINIONS.name: OPINIONS.gather(rows)}


DECLARED = Source(SOURCE, FMP, "a second opinion on statements and the close", "FMP_API_KEY")
