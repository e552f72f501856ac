"""A key travels in the address, and a vendor may send it back."""

import logging
import traceback

import pytest
import zstandard

from tests.sources.tampering import intercept
from tieout.core.errors import NotInPlan, Refused, SourceError
from tieout.demo import fred
from tieout.demo.reply import Reply, as_json
from tieout.tasks.analysis import lookups
from tieout.warehouse.sources import fmp, opinions
from tieout.warehouse.store import rows

KEY = "0123456789abcdef0123456789abcdef"
YEAR = {"date": "2024-12-31", "period": "FY", "reportedCurrency": "USD", "revenue": 5e9, "netIncome": 0}


@pytest.fixture(autouse=True)
def _no_key_anywhere(settings, caplog, monkeypatch):
    monkeypatch.setattr(fred, "API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    yield
    for path in filter(lambda path: path.is_file(), settings.desk.rglob("*")):
        content = path.read_bytes()
        assert KEY.encode() not in (zstandard.decompress(content) if path.suffix == ".zst" else content), path
    assert not any(KEY in record.getMessage() for record in caplog.get_records("call"))


def test_a_key_echoed_in_good_data_is_not_stored(server, open_desk):
    intercept(
        server, "observations", lambda reply, query: reply._replace(body=reply.body + f"<!-- {query} -->".encode())
    )
    (row,) = lookups.macro(open_desk(fred_api_key=KEY), "GDP")
    assert row["value"]


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (400, f"The value {KEY} for api_key is not registered."),
        (403, f"Forbidden: {KEY}"),
        (500, f"Failed: {KEY}"),
        (200, f'<?xml version="1.0" encoding="x{KEY}"?><observations/>'),
    ],
)
def test_a_key_echoed_in_an_error_is_not_shown(server, open_desk, status, body):
    intercept(server, "observations", Reply(status, "text/xml", body.encode()))
    with pytest.raises(SourceError) as caught:
        lookups.macro(open_desk(fred_api_key=KEY), "GDP")
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_fmp_moves_to_the_next_key_when_a_quota_is_spent(server, open_desk):
    def answer(reply, query):
        if query["apikey"] != KEY:
            return as_json({"Error Message": "Limit Reach."}, 429)
        return as_json([YEAR | {"link": f"?apikey={KEY}"}]) if "period" in query else as_json("Premium", 402)

    intercept(server, "financialmodelingprep", answer)
    work = open_desk(None, fmp_api_key=f"spent,{KEY}")
    with pytest.raises(NotInPlan):
        opinions.update(work.feed, fmp.DECLARED, "GIZMOS", work.need)
    assert [(row.metric, row.value) for row in rows.opinions(work.store, "GIZMOS")] == [("revenue", 5e9)]
    assert len(server.requests) == 3


@pytest.mark.parametrize("status", [200, 401])
def test_fmp_refusing_a_key_names_the_setting(server, open_desk, status):
    intercept(server, "financialmodelingprep", as_json({"Error Message": f"Invalid API KEY {KEY}"}, status))
    work = open_desk(None, fmp_api_key=KEY)
    with pytest.raises(Refused, match=r"^FMP refused the key. Correct FMP_API_KEY, or unset it.$"):
        opinions.update(work.feed, fmp.DECLARED, "GIZMOS", work.need)
