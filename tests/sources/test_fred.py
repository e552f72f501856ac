from datetime import date, timedelta

import pytest

from tests.sources.tampering import GARBAGE, behave, intercept, stored_bytes, watch
from tieout.core import clock
from tieout.core.errors import BadInput, NoData, Refused, SourceError
from tieout.demo import fred as service
from tieout.demo.market import LAST_DAY
from tieout.demo.reply import Reply
from tieout.tasks.analysis import lookups

KEYED = {"fred_api_key": service.API_KEY}
TOO_MANY = b'<error code="400" message="This exceeds the maximum number of vintage dates allowed (2000)."/>'
with_and_without_a_key = pytest.mark.parametrize("key", [{}, KEYED], ids=["keyless", "keyed"])


def values(work, series="GDP"):
    return {row["period_start"] or row["period_end"]: row["value"] for row in lookups.macro(work, series, history=True)}


def truth(market, day, series="GDP"):
    return {str(row.day): float(row.value) for row in market.macro[series] if row.published <= day and row.value != "."}


@with_and_without_a_key
def test_each_day_sees_its_own_vintage_whatever_else_is_stored(market, open_desk, key):
    revised = market.macro["GDP"][-5].published
    for day in (LAST_DAY, revised, revised - timedelta(1)):
        assert values(open_desk(day, **key)) == truth(market, day)


@with_and_without_a_key
def test_a_vintage_is_not_known_until_its_day_ends(market, open_desk, key):
    published = market.macro["GDP"][-1].published
    noon = clock.iso(clock.at(published, 12))
    assert values(open_desk(noon, **key)) == truth(market, published - timedelta(1))


@with_and_without_a_key
def test_holidays_are_left_out_and_a_vintage_is_fetched_once(market, server, open_desk, key):
    for _ in range(2):
        assert values(open_desk(**key), "DGS10") == truth(market, LAST_DAY, "DGS10")
    assert len(server.requests) == 1


@with_and_without_a_key
def test_an_unknown_series_is_no_data(open_desk, key):
    with pytest.raises(NoData):
        values(open_desk(**key), "NOSUCH")


def test_a_series_id_cannot_name_a_path(open_desk):
    with pytest.raises(BadInput, match="not a FRED series id"):
        values(open_desk(), "../GDP")


def test_with_a_key_a_value_is_known_from_its_release(market, open_desk):
    (row,) = lookups.macro(open_desk(**KEYED), "GDP")
    assert row["known_at"] == clock.iso(clock.end_of(market.macro["GDP"][-1].published))


def test_pages_are_followed_to_the_end(market, server, open_desk, monkeypatch):
    monkeypatch.setattr(service, "PAGE_LIMIT", 20)
    assert values(open_desk(**KEYED)) == truth(market, LAST_DAY)
    assert len(server.requests) == -(-len(market.macro["GDP"]) // 20)


@pytest.mark.parametrize("page", [GARBAGE, Reply(200, "text/xml", b'<observations count="99"/>')], ids=["bad", "empty"])
def test_a_failed_later_page_stores_nothing(server, open_desk, settings, monkeypatch, page):
    monkeypatch.setattr(service, "PAGE_LIMIT", 20)
    intercept(server, "observations", lambda reply, query: page if int(query["offset"]) else reply)
    with pytest.raises(SourceError, match="Try again later"):
        values(open_desk(**KEYED))
    assert stored_bytes(settings.desk) == {}


def test_too_many_vintages_narrow_the_window_and_lose_no_value(market, server, open_desk):
    def limited(reply, query):
        days = (date.fromisoformat(query["realtime_end"]) - date.fromisoformat(query["realtime_start"])).days
        return Reply(400, "text/xml", TOO_MANY) if days * 5 / 7 > 2000 else reply

    intercept(server, "observations", limited)
    assert values(open_desk(**KEYED), "DGS10") == truth(market, LAST_DAY, "DGS10")
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(b"observation_date,GDP\n2025-01-01,30042.1\n", id="today's revision"),
        pytest.param(b"observation_date,GDP_20260330\n2025-01-01,30042.1\n", id="a later vintage"),
        pytest.param(b"observation_date,GDP_20251212\n2025-01-01,300", id="cut inside a number"),
    ],
)
def test_a_csv_that_is_not_the_vintage_asked_for_is_not_stored(server, open_desk, settings, body):
    intercept(server, "alfredgraph", Reply(200, "text/csv", body))
    with pytest.raises(SourceError):
        values(open_desk())
    assert stored_bytes(settings.desk) == {}


def test_a_refused_key_is_one_message_for_all_series(server, open_desk):
    work = open_desk(fred_api_key="wrong")
    assert not any(work.macro.latest(series, work.as_of) for series in ("DGS10", "VIXCLS", "UNRATE"))
    assert work.trouble_lines() == ["FRED refused the key. Correct FRED_API_KEY, or unset it to fetch without one."]
    assert len(server.requests) == 1


def test_a_refused_key_gives_way_to_the_next(market, server, open_desk):
    queries = watch(server, "observations")
    work = open_desk(fred_api_key=f"wrong, {service.API_KEY}")
    assert values(work) == truth(market, LAST_DAY)
    assert values(work, "UNRATE")
    assert [query["api_key"] for query in queries] == ["wrong", service.API_KEY, service.API_KEY]
    behave(server)
    with pytest.raises(Refused):
        values(open_desk(fred_api_key="wrong,worse"), "DGS10")
    assert len(server.requests) == 2
