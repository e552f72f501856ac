from datetime import date, timedelta

import pytest

from tests.sources.tampering import asked, edit_json, figure
from tieout.core.errors import UnknownTicker
from tieout.demo.market import LAST_DAY
from tieout.tasks import subjects

MAP = "company_tickers"


def listing(server, ticker, cik):
    edit_json(server, MAP, lambda entries: entries.update({ticker: {"cik_str": cik, "ticker": ticker, "title": "X"}}))


def test_a_class_is_found_however_it_is_spelled(server, open_desk):
    listing(server, "GIZMOS-B", 9_900_001)
    (subject,) = subjects.require(open_desk(), ["gizmos.b,GIZMOS/B", "GIZMOSB"])
    assert (subject.ticker, subject.cik, subject.main_ticker) == ("GIZMOS-B", 9_900_001, "GIZMOS")


def test_a_reused_ticker_means_what_it_meant_at_the_time(server, open_desk, travel):
    travel(date(2025, 1, 6), 12)
    subjects.require(open_desk(None), ["GIZMOS"])
    listing(server, "GIZMOS", 42)
    travel(LAST_DAY, 12)
    ciks = [subjects.require(open_desk(day), ["GIZMOS"])[0].cik for day in (None, "2025-06-02", "2020-06-01")]
    assert ciks == [42, 9_900_001, 9_900_001]


def test_a_new_listing_refreshes_the_map(market, server, open_desk, travel):
    listed = market.companies["SPROUT"].profile.listed
    travel(listed - timedelta(1), 12)
    with pytest.raises(UnknownTicker):
        subjects.require(open_desk(None), ["SPROUT"])
    travel(listed, 12)
    assert subjects.require(open_desk(None), ["SPROUT"])[0].cik == 9_900_005
    assert asked(server, MAP) == 2


def test_a_pinned_cik_wins_and_needs_no_listing(open_desk):
    pins = {"GIZMOS": {"cik": 9_900_002}, "GONE": {"cik": 9_900_002}}
    revenues = [figure(open_desk(tickers=pins), name, "revenue")["receipt"] for name in ("GIZMOS", "GONE", "PICKLE")]
    assert revenues[0] == revenues[1] == revenues[2] is not None


def test_an_empty_desk_offline_says_what_it_lacks(server, open_desk):
    with pytest.raises(UnknownTicker, match="without --offline"):
        subjects.require(open_desk(offline=True), ["GIZMOS"])
    assert server.requests == []


@pytest.mark.parametrize(
    ("typed", "meant"), [("NVDIA", "NVDA"), ("APPL", "AAPL"), ("MSFTT", "MSFT"), ("TESLA", "TSLA")]
)
def test_near_matches_among_all_the_real_tickers(open_desk, mirror, typed, meant):
    with pytest.raises(UnknownTicker, match=rf"Did you mean {meant} \("):
        subjects.require(open_desk(mirror=mirror()), [typed])
