"""Yahoo's daily chart. Its prices are adjusted for every split up to today, which the parser undoes."""

from datetime import date
from typing import Annotated, Any

from msgspec import Meta, Struct

from tieout.core import clock
from tieout.core.clock import DAY, Instant
from tieout.core.errors import CorruptReply, NoData, SourceError
from tieout.warehouse.sources import sessions
from tieout.warehouse.sources.feed import Feed, Need, Parsed
from tieout.warehouse.sources.service import Request, Service, decode
from tieout.warehouse.store.tables import ACTIONS, BARS

SOURCE = "yahoo"
SETTLE_SECONDS = 10 * 60  # the closing auction's price reaches the chart a little after the bell
SPLICE_TOLERANCE = 0.2

Timestamp = Annotated[int, Meta(gt=-(2**32), lt=2**33)]
Positive = Annotated[float, Meta(gt=1e-9, lt=1e9)]


class About(Struct, rename="camel"):
    symbol: str
    currency: str | None = None
    instrument_type: str | None = None
    exchange_timezone_name: str = clock.NEW_YORK.key
    data_granularity: str = "1d"


class Prices(Struct):
    open: list[float | None] = []
    high: list[float | None] = []
    low: list[float | None] = []
    close: list[float | None] = []
    volume: list[float | None] = []


class Indicators(Struct):
    quote: Annotated[list[Prices], Meta(min_length=1)]


class Dividend(Struct):
    date: Timestamp
    amount: float


class Split(Struct):
    date: Timestamp
    numerator: Positive
    denominator: Positive


class Events(Struct):
    dividends: dict[str, Dividend] = {}
    splits: dict[str, Split] = {}


class Result(Struct):
    meta: About
    indicators: Indicators
    timestamp: list[Timestamp] = []
    events: Events | None = None


class Chart(Struct):
    result: Annotated[list[Result], Meta(min_length=1)]


class Reply(Struct):
    chart: Chart


def _explain(status: int, body: bytes) -> None:
    if status == 404 or (status == 400 and b"Data doesn't exist" in body):
        raise NoData("Yahoo has no prices for this ticker.")


YAHOO = Service("Yahoo", 4, _explain, as_browser=True)


def page_url(ticker: str) -> str:
    return f"https://finance.yahoo.com/quote/{ticker}/history"


def update(feed: Feed, ticker: str, need: Need) -> Instant:
    """Fetch from the last stored bar on. Returns how far this reply shows the services to reach."""
    covered = feed.covered(BARS.name, ticker)
    if need.met_by(covered):
        if covered.detail.get("none"):
            raise NoData(covered.detail["none"])
        return 0
    last = covered.detail.get("last")
    since = date.fromisoformat(last["day"]) if last else sessions.FIRST_DAY
    fetched_at = clock.now()
    # The request runs through today, whatever the as-of date, or later splits could not be undone.
    query: dict[str, str | int] = {
        "period1": clock.at(since, 0),
        "period2": fetched_at + DAY,
        "interval": "1d",
        "events": "div,splits",
    }
    request = Request(YAHOO, f"https://query2.finance.yahoo.com/v8/finance/chart/{ticker}", query)
    try:
        body, parsed = feed.client.get(request, lambda body: parse(body, ticker, fetched_at))
    except NoData as error:
        if not last:
            feed.cover(BARS.name, ticker, 0, none=str(error))
        raise
    closes = dict(zip(parsed[BARS.name]["day"], parsed[BARS.name]["close"], strict=True))
    if last and since in closes and abs(closes[since] / last["close"] - 1) > SPLICE_TOLERANCE:
        raise SourceError(
            f"Yahoo now gives {closes[since]} for {ticker} on {since}, where it gave {last['close']}. "
            "It has left out a split or given the symbol to another security, so the reply was not stored."
        )
    feed.ingest(ticker, body, parsed)
    evidence = 0
    if priced := [day for day, close in closes.items() if close > 0]:
        last = {"day": max(priced).isoformat(), "close": closes[max(priced)]}
        evidence = clock.end_of(max(priced))
    feed.cover(BARS.name, ticker, need._replace(evidence=evidence).reach, last=last)
    return evidence


def parse(body: bytes, ticker: str, fetched_at: Instant) -> Parsed:
    """Finished bars as traded, with splits and dividends as events."""
    result = decode(body, Reply).chart.result[0]
    about, prices, events = result.meta, result.indicators.quote[0], result.events or Events()
    if about.symbol.upper() != ticker or about.data_granularity != "1d":
        raise CorruptReply(f"the chart is not {ticker}'s daily one")
    if about.exchange_timezone_name != clock.NEW_YORK.key:
        raise NoData(f"Yahoo's {ticker} does not trade in New York's hours.")
    series = (result.timestamp, prices.open, prices.high, prices.low, prices.close, prices.volume)
    if len({len(column) for column in series}) != 1:
        raise CorruptReply("the chart's columns differ in length")
    splits = {clock.day_of(split.date): split.numerator / split.denominator for split in events.splits.values()}

    def undo(day: date) -> float:
        factor = 1.0
        for split_day, ratio in splits.items():
            if split_day > day:
                factor *= ratio
        return factor

    closing, bars = sessions.closes(), {}
    for stamp, opened, high, low, close, volume in zip(*series, strict=True):
        day = clock.day_of(stamp)
        known_at = closing.get(day)
        if close is None or day in bars or (known_at or 0) + SETTLE_SECONDS > fetched_at:
            continue
        factor = undo(day)
        traded = (_tick(opened, factor), _tick(close, factor), _tick(high, factor), _tick(low, factor))
        bars[day] = (
            SOURCE,
            day,
            *traded,
            volume and volume // factor,
            about.currency,
            about.instrument_type,
            known_at,
        )
    actions = [_action(day, "split", ratio) for day, ratio in splits.items()]
    for dividend in events.dividends.values():
        day = clock.day_of(dividend.date)
        actions.append(_action(day, "dividend", round(dividend.amount * undo(day), 4)))
    return {BARS.name: BARS.gather(list(bars.values())), ACTIONS.name: ACTIONS.gather(actions)}


def _action(day: date, kind: str, value: float) -> tuple[Any, ...]:
    # In force before anything is filed or traded on its ex-date.
    return (SOURCE, day, kind, value, clock.at(day, 4))


def _tick(adjusted: float | None, factor: float) -> float | None:
    """Single precision is good to seven digits, so rounding to the tick recovers the traded price."""
    if adjusted is None:
        return None
    price = adjusted * factor
    return round(price, 2 if price >= 1 else 4)
