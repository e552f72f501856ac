"""The parsers on replies recorded from the real services."""

import gzip
import json
from datetime import date

import httpx
import pytest

from tieout.core import clock
from tieout.core.errors import CorruptReply, NoData
from tieout.warehouse.sources import fmp, fred, sec_filings, sec_tickers, yahoo


@pytest.fixture
def recorded(shared):
    def read(name):
        path = shared / "recordings" / name
        return path.read_bytes() if path.exists() else gzip.decompress(path.with_name(f"{path.name}.gz").read_bytes())

    return read


def column(table, key, value):
    return dict(zip(table[key], table[value], strict=True))


def test_apples_prices_come_back_as_traded_through_two_splits(recorded):
    parsed = yahoo.parse(recorded("wire/yahoo/chart_AAPL_full_history.json"), "AAPL", clock.now())
    closes, events = column(parsed["bars"], "day", "close"), column(parsed["actions"], "day", "value")
    days = (date(2014, 6, 6), date(2014, 6, 9), date(2020, 8, 28), date(2020, 8, 31))
    assert [closes[day] for day in days] == [645.57, 93.70, 499.23, 129.04]
    assert [events[day] for day in (date(2014, 6, 9), date(2020, 8, 31), date(2020, 8, 7))] == [7, 4, 0.82]
    assert all(parsed["bars"]["known_at"])


def test_the_live_bar_counts_only_once_it_has_settled(recorded):
    body, day = recorded("wire/yahoo/chart_AAPL_full_history.json"), date(2022, 3, 4)
    last = [yahoo.parse(body, "AAPL", clock.at(day, 16, minute))["bars"]["day"][-1] for minute in (1, 30)]
    assert last == [date(2022, 3, 3), day]


def test_a_year_of_real_bars_has_every_session_and_dividend(recorded):
    parsed = yahoo.parse(recorded("wire/yahoo/chart_MSFT_2021_dividends.json"), "MSFT", clock.now())
    assert len(parsed["bars"]["day"]) == 252
    assert sorted(parsed["actions"]["value"]) == [0.56, 0.56, 0.56, 0.62]


@pytest.mark.parametrize(
    ("name", "ticker", "error"),
    [
        ("NVDA_monthly_2026", "NVDA", CorruptReply),
        ("NVDA_2021_split", "AAPL", CorruptReply),
        ("WSU.DE", "WSU.DE", NoData),
    ],
)
def test_a_chart_of_another_kind_is_refused(recorded, name, ticker, error):
    with pytest.raises(error):
        yahoo.parse(recorded(f"wire/yahoo/chart_{name}.json"), ticker, clock.now())


def test_a_fund_says_that_it_is_one(recorded):
    parsed = yahoo.parse(recorded("wire/yahoo/chart_fund_short.json"), "0P0000XTS7", clock.now())
    assert set(parsed["bars"]["instrument"]) == {"MUTUALFUND"}


def test_alfreds_csv_is_one_vintage(recorded):
    body = recorded("wire/fred/alfredgraph_PAYEMS.csv")
    assert len(fred.parse(body, "PAYEMS", date(2026, 3, 30))["macro"]["day"]) == (2026 - 1939) * 12 + 2
    with pytest.raises(NoData):
        fred.parse(body, "PAYEMS", date(2026, 3, 29))


def test_freds_revised_csv_never_passes_for_a_vintage(recorded):
    with pytest.raises(CorruptReply):
        fred.parse(recorded("wire/fred/fredgraph_DGS10.csv"), "DGS10", date(2026, 3, 30))


def test_freds_xml_skips_holidays_and_takes_no_clipped_date_for_a_release(recorded):
    macro = fred.parse(recorded("wire/fred/observations_DGS10.xml"), "DGS10", date(2022, 3, 21))["macro"]
    assert macro["day"][0] == date(2020, 1, 2)
    assert all(macro["value"]) and not any(macro["dated"])


def test_fmps_statement_gives_two_opinions(recorded):
    opinions = fmp.parse(recorded("wire/fmp/stable_income_statement_AAPL.json"))["opinions"]
    assert column(opinions, "metric", "value") == {"revenue": 391_035e6, "net_income": 93_736e6}


def test_the_ticker_map_keeps_awkward_names_and_main_listings(recorded):
    main = column(sec_tickers.parse(recorded("sec/company_tickers.json"))["tickers"], "ticker", "main_ticker")
    assert (main["NA"], main["GOOG"], main["EP-PC"]) == ("NA", "GOOGL", "KMI")


def test_a_filing_recorded_in_both_time_zones_is_never_early(recorded):
    accepted = clock.at(date(2025, 2, 26), 16, 48, 33)
    for folder, lateness in (("submissions", 0), ("submissions_vintages/2026-03-04", 5 * 3600)):
        filings = sec_filings.rows(sec_filings.read(recorded(f"sec/{folder}/CIK0001045810.json"), 1045810))["filings"]
        assert column(filings, "accession", "known_at")["0001045810-25-000023"] == accepted + lateness


def test_every_recorded_index_and_older_page_is_read(shared):
    paths = list((shared / "recordings/sec/submissions").glob("*.gz"))
    for path in paths:
        body = gzip.decompress(path.read_bytes())
        older = "filings" not in json.loads(body)
        parsed = (
            sec_filings.parse_page(body) if older else sec_filings.rows(sec_filings.read(body, int(path.name[3:13])))
        )
        assert all(parsed["filings"]["known_at"]), path.name
    assert len(paths) > 30


@pytest.mark.parametrize(
    ("ticker", "day", "paid"),
    [("T", date(2022, 1, 7), 0.52), ("IBM", date(2021, 8, 9), 1.64)],
    ids=["listed as paid", "listed scaled"],
)
def test_a_dividend_before_a_spin_off_comes_back_as_paid(mirror, ticker, day, paid):
    chart = f"{mirror()}/query2.finance.yahoo.com/v8/finance/chart/{ticker}?period1=0&events=div,splits"
    actions = yahoo.parse(httpx.get(chart).content, ticker, clock.now())["actions"]
    assert column(actions, "day", "value")[day] == paid
