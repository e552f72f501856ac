from datetime import date, datetime
from xml.etree.ElementTree import fromstring

import httpx
import pytest

from tieout.core.clock import NEW_YORK, at, day_of
from tieout.demo.market import LAST_DAY, generate
from tieout.demo.server import Reply, serve

MARKET = generate()
TICKERS = "www.sec.gov/files/company_tickers.json"
FACTS = "data.sec.gov/api/xbrl/companyfacts/CIK{:010d}.json"
SUBMISSIONS = "data.sec.gov/submissions/"
CHART = "query2.finance.yahoo.com/v8/finance/chart/"
ALFRED = "alfred.stlouisfed.org/graph/alfredgraph.csv"
FRED = "api.stlouisfed.org/fred/series/observations"
ALL_TIME = {"api_key": "demo", "realtime_start": "1776-07-04", "realtime_end": "9999-12-31"}


@pytest.fixture
def server():
    with serve(MARKET) as running:
        yield running


@pytest.fixture
def get(server):
    headers = {"User-Agent": "Tests tests@example.com"}
    with httpx.Client(base_url=server.url, headers=headers, trust_env=False) as client:
        yield lambda address, **query: client.get(address, params=query)


def chart(get, ticker, **query):
    result = get(CHART + ticker, events="div,splits", **query).json()["chart"]["result"][0]
    days = [day_of(instant) for instant in result["timestamp"]]
    closes, adjusted = (
        result["indicators"]["quote"][0]["close"],
        result["indicators"]["adjclose"][0]["adjclose"],
    )
    return result, dict(zip(days, closes, strict=True)), dict(zip(days, adjusted, strict=True))


def test_the_sec_wants_an_email_address(server):
    refusal = server.reply(TICKERS, {}, {"user-agent": "python"})
    assert (refusal.status, b"Undeclared Automated Tool" in refusal.body) == (403, True)


def test_nothing_after_today_is_served(server, get):
    assert [row["ticker"] for row in get(TICKERS).json().values()] == [*MARKET.tickers, MARKET.benchmark]
    server.today = date(2024, 4, 11)
    assert "SPROUT" not in get(TICKERS).text
    assert get(CHART + "SPROUT").status_code == 404
    assert "10-K/A" not in get(FACTS.format(9_900_002)).text
    assert max(chart(get, "PICKLE")[1]) == server.today
    assert get(ALFRED, id="DGS10", vintage_date="2025-01-01").text.split()[-1].startswith("2024-04-10,")
    server.today = date(2024, 4, 12)
    assert "10-K/A" in get(FACTS.format(9_900_002)).text


def test_submissions_run_on_to_an_older_page_and_give_the_eastern_clock(get):
    index = get(SUBMISSIONS + "CIK0009900002.json").json()["filings"]
    older = get(SUBMISSIONS + index["files"][0]["name"]).json()
    filings = MARKET.companies["PICKLE"].filings[::-1]
    assert index["recent"]["accessionNumber"] + older["accessionNumber"] == [f.accession for f in filings]
    digits = datetime.fromisoformat(index["recent"]["acceptanceDateTime"][0])
    assert digits.replace(tzinfo=NEW_YORK).timestamp() == filings[0].accepted


def test_a_comparative_carries_the_year_of_its_filing(get):
    rows = get(FACTS.format(9_900_004)).json()["facts"]["us-gaap"]["Revenues"]["units"]["USD"]
    assert [row["fy"] for row in rows if row["end"] == "2021-12-31"] == [2021, 2022, 2023]


def test_the_fund_has_prices_and_no_facts(get):
    cik = MARKET.listings[MARKET.benchmark].cik
    filer, facts = get(f"{SUBMISSIONS}CIK{cik:010d}.json").json(), get(FACTS.format(cik))
    assert (filer["entityType"], filer["sic"]) == ("other", "")
    assert (facts.status_code, fromstring(facts.text).findtext("Code")) == (404, "NoSuchKey")
    assert chart(get, MARKET.benchmark)[0]["meta"]["instrumentType"] == "ETF"


def test_prices_are_single_precision_and_adjusted_as_of_today(server, get):
    listing = MARKET.listings["GIZMOS"]
    result, closes, _ = chart(get, "GIZMOS")
    assert [split["splitRatio"] for split in result["events"]["splits"].values()] == ["4:1"]
    traded = {day: close * (4 if day < listing.split.day else 1) for day, close in closes.items()}
    assert {day: round(close, 2) for day, close in traded.items()} == {d: b.close for d, b in listing.bars.items()}
    assert any(close != round(close, 4) for close in traded.values())
    server.today = date(2025, 6, 13)
    result, closes, _ = chart(get, "GIZMOS")
    assert "events" not in result
    assert closes[server.today] == pytest.approx(listing.bars[server.today].close)


def test_a_window_skips_holidays(get):
    _, closes, _ = chart(get, "PICKLE", period1=at(date(2025, 1, 8), 0), period2=at(date(2025, 1, 13), 0))
    assert [day.day for day in closes] == [8, 10]


def test_adjusted_closes_take_out_dividends(get):
    ex_date, paid = max(MARKET.listings["PICKLE"].dividends.items())
    _, closes, adjusted = chart(get, "PICKLE")
    before = max(day for day in closes if day < ex_date)
    assert adjusted[before] == pytest.approx(closes[before] - paid)
    assert adjusted[LAST_DAY] == closes[LAST_DAY]


def test_gdp_is_revised_twice_and_both_services_agree(get):
    quarter = {"series_id": "GDP", "observation_start": "2024-01-01", "observation_end": "2024-01-01"}
    rows = get(FRED, file_type="json", **quarter, **ALL_TIME).json()["observations"]
    assert (len(rows), rows[-1]["realtime_end"]) == (3, "9999-12-31")
    for row in rows:
        day = row["realtime_start"]
        lines = get(ALFRED, id="GDP", vintage_date=day, cosd="2024-01-01").text.split()
        assert lines == [f"observation_date,GDP_{day.replace('-', '')}", f"2024-01-01,{row['value']}"]


def test_fred_pages_and_clips_to_the_window(get):
    window = {"realtime_start": "2024-06-03", "realtime_end": "2024-06-07"}
    page = fromstring(get(FRED, series_id="UNRATE", api_key="demo", offset=1, limit=2, **window).content)
    assert page.get("count") == "77"
    assert [row.get("date") for row in page] == ["2018-02-01", "2018-03-01"]
    assert window.items() <= page[0].attrib.items()


@pytest.mark.parametrize("change", [{"api_key": "other"}, {"series_id": "NONE"}, {"realtime_end": "soon"}])
def test_fred_refuses_a_bad_request(get, change):
    assert get(FRED, **({"series_id": "GDP"} | ALL_TIME | change)).status_code == 400


def test_a_test_can_replace_the_routing_and_read_the_requests(server, get):
    server.reply = lambda address, query, headers: Reply(503, "text/plain", query["say"].encode())
    reply = get(TICKERS, say="down")
    assert (reply.status_code, reply.text, server.requests) == (503, "down", [TICKERS])
