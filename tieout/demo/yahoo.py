"""The market's prices as Yahoo's chart service would serve them on a given day."""

from array import array
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from functools import cache

from tieout.core.clock import NEW_YORK, Instant, at, end_of
from tieout.demo.market import Market
from tieout.demo.prices import Bar, Listing
from tieout.demo.reply import Query, Reply, as_json


def chart(market: Market, today: date, symbol: str, query: Query) -> Reply:
    listing = market.listings.get(symbol.upper())
    if listing is None or min(listing.bars) > today:
        return _error(404, "Not Found", "No data found, symbol may be delisted")
    start, end = int(query.get("period1", 0)), int(query.get("period2", end_of(today)))
    if end <= _opening(min(listing.bars)):
        return _error(400, "Bad Request", f"Data doesn't exist for startDate = {start}, endDate = {end}")
    history = _split_adjusted(listing, today)
    bars = {day: bar for day, bar in history.items() if start <= _opening(day) < end}
    result: dict[str, object] = {"meta": _meta(listing, history)}
    if not bars:
        result["indicators"] = {"quote": [{}], "adjclose": [{}]}
        return as_json({"chart": {"result": [result], "error": None}})

    result["timestamp"] = [_opening(day) for day in bars]
    if events := _events(listing, today, bars, query.get("events", "")):
        result["events"] = events
    *prices, volumes = zip(*bars.values(), strict=True)
    quote = {name: _single(column) for name, column in zip(Bar._fields, prices, strict=False)}
    discounts = _dividend_discounts(listing, today)
    result["indicators"] = {
        "quote": [{**quote, "volume": volumes}],
        "adjclose": [{"adjclose": _single(bar.close * discounts[day] for day, bar in bars.items())}],
    }
    return as_json({"chart": {"result": [result], "error": None}})


@cache
def _opening(day: date) -> Instant:
    return at(day, 9, 30)


def _single(values: Iterable[float]) -> list[float]:
    """Yahoo keeps single-precision numbers and prints them as doubles."""
    return array("f", values).tolist()


def _later_split(listing: Listing, day: date, today: date) -> int:
    return listing.split.ratio if listing.split and day < listing.split.day <= today else 1


def _split_adjusted(listing: Listing, today: date) -> dict[date, Bar]:
    history = {}
    for day, bar in listing.bars.items():
        if day <= today:
            n = _later_split(listing, day, today)
            history[day] = Bar(bar.open / n, bar.high / n, bar.low / n, bar.close / n, bar.volume * n)
    return history


def _dividend_discounts(listing: Listing, today: date) -> dict[date, float]:
    """Each dividend scales down every earlier close, by its share of the close before its ex-date."""
    discounts, discount, due = {}, 1.0, 0.0
    for day in reversed(listing.bars):
        if day <= today:
            discount = discounts[day] = discount * (1 - due / listing.bars[day].close)
            due = listing.dividends.get(day, 0.0)
    return discounts


def _events(listing: Listing, today: date, bars: Mapping[date, Bar], asked: str) -> dict[str, object]:
    events: dict[str, object] = {}
    dividends = {
        _opening(day): {"amount": round(paid / _later_split(listing, day, today), 6), "date": _opening(day)}
        for day, paid in listing.dividends.items()
        if day in bars
    }
    if dividends and "div" in asked:
        events["dividends"] = dividends
    if (split := listing.split) and split.day in bars and "split" in asked:
        terms = {"numerator": float(split.ratio), "denominator": 1.0, "splitRatio": f"{split.ratio}:1"}
        events["splits"] = {_opening(split.day): {"date": _opening(split.day), **terms}}
    return events


def _meta(listing: Listing, history: Mapping[date, Bar]) -> dict[str, object]:
    latest = max(history)
    clock = datetime.fromtimestamp(at(latest, 16), NEW_YORK)
    offset = clock.utcoffset()
    return {
        "currency": "USD",
        "symbol": listing.ticker,
        "exchangeName": "NYQ",
        "fullExchangeName": "NYSE",
        "instrumentType": "ETF" if listing.is_fund else "EQUITY",
        "firstTradeDate": _opening(min(history)),
        "regularMarketTime": at(latest, 16),
        "gmtoffset": int(offset.total_seconds()) if offset else 0,
        "timezone": clock.tzname(),
        "exchangeTimezoneName": NEW_YORK.key,
        "regularMarketPrice": history[latest].close,
        "longName": listing.name,
        "priceHint": 2,
        "dataGranularity": "1d",
    }


def _error(status: int, code: str, description: str) -> Reply:
    return as_json({"chart": {"result": None, "error": {"code": code, "description": description}}}, status)
