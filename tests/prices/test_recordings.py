"""The price connectors and the importer, on what others recorded."""

from datetime import date

import pytest

from tests.prices.vendors import KEY
from tieout.core import clock
from tieout.core.errors import BadInput, CorruptReply
from tieout.tasks.userfiles import price_import
from tieout.warehouse.sources import massive, tiingo
from tieout.warehouse.store import rows


@pytest.fixture
def wire(shared):
    return lambda name: (shared / "recordings/wire" / name).read_bytes()


def test_tiingos_date_is_a_label(wire):
    bars = tiingo.parse(wire("tiingo/daily_GOOGL_2015.json"), "GOOGL", clock.now())["bars"]
    assert bars["day"] == (date(2015, 1, 2), date(2015, 1, 5))
    assert bars["known_at"][0] == clock.at(date(2015, 1, 2), 16)


def test_massives_adjusted_bars_are_refused(wire):
    body = wire("polygon/aggs_AAPL_2005.json")
    with pytest.raises(CorruptReply, match="as traded"):
        massive.parse(body, "AAPL", clock.now())
    # Read, and left out for being older than the calendar.
    assert not massive.parse(body.replace(b"true", b"false"), "AAPL", clock.now())["bars"]["day"]


def test_massives_events_are_those_of_the_ticker_asked_for(wire):
    assert massive.parse(wire("polygon/splits.json"), "CIG-C", clock.now())["actions"]["value"] == (4 / 3,)
    paid = massive.parse(wire("polygon/dividends.json"), "CSSEN", clock.end_of(date(2025, 4, 1)))["actions"]
    assert max(paid["day"]) == date(2025, 3, 13)


@pytest.fixture
def on_the_mirror(mirror, open_desk, monkeypatch):
    monkeypatch.setenv("TIINGO_API_KEY", KEY)
    return lambda **settings: open_desk("2026-03-13", mirror=mirror(), **settings)


def traded(work, ticker, source, days=(date.min, date.max)):
    kept = (rows.bars(work.store, ticker), rows.actions(work.store, ticker))
    bars, actions = ([r for r in each if r.source == source and days[0] <= r.day <= days[1]] for each in kept)
    return {bar.day: bar.close for bar in bars}, {action[:2]: action.value for action in actions}


@pytest.mark.parametrize("ticker", ["NVDA", "AAPL", "GE"])
def test_tiingo_and_yahoo_give_the_same_traded_prices_through_splits(on_the_mirror, ticker):
    work = on_the_mirror()
    work.update_prices(ticker)
    work.update_second_prices(ticker)
    (closes, events), (theirs, their_events) = (traded(work, ticker, name) for name in ("yahoo", "tiingo"))
    assert len(closes) > 2500 and closes == theirs
    splits = [key for key in events if key[1] == "split"]
    assert splits and [events[key] for key in splits] == pytest.approx([their_events[key] for key in splits])


@pytest.mark.parametrize(
    ("name", "ticker", "splits", "has_dividends"),
    [
        ("yahoo_download_AAPL", "AAPL", "2014-06-09=7,2020-08-31=4", True),
        ("nasdaq_com_AAPL", "AAPL", "2014-06-09=7,2020-08-31=4", False),
        ("yfinance_multirow_NVDA", "NVDA", None, True),
        ("investing_com_NVDA", "NVDA", "2021-07-20=4,2024-06-10=10", False),
    ],
)
def test_a_download_gives_the_vendors_traded_prices(on_the_mirror, shared, name, ticker, splits, has_dividends):
    (work := on_the_mirror()).update_prices(ticker)
    path = shared / f"recordings/userfiles/prices_{name}.csv.gz"
    done = price_import.import_file(work, path, {"ticker": ticker, "splits": splits})
    days = (max(done.first, date(2016, 3, 14)), done.last)
    (closes, events), (theirs, their_events) = (traded(work, ticker, each, days) for each in (done.source, "yahoo"))
    assert closes == pytest.approx(theirs, rel=1e-3 if name.startswith("nasdaq") else 1e-9)
    assert not has_dividends or events == pytest.approx(their_events, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "typed", "words"),
    [
        ("stooq_aapl_us_d.csv.gz", {"adjusted": "splits", "splits": "2014-06-09=7,2020-08-31=4"}, "--adjusted all"),
        ("nasdaq_quoted_volume_PLUG.csv.gz", {}, "--adjusted none"),
        ("yfinance_multirow_TSM_monthly.csv", {}, "monthly"),
    ],
)
def test_a_download_that_cannot_be_restored_is_refused(open_desk, shared, name, typed, words):
    with pytest.raises(BadInput, match=words):
        price_import.import_file(open_desk(), shared / f"recordings/userfiles/prices_{name}", typed)
