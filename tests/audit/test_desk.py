"""The whole audit, on a desk that fetches the fictional market."""

import json
from datetime import date
from pathlib import Path

import pytest
from pytest import approx

from tests.audit.making import IMPORTED, add, call, instant
from tieout.audit import kinds, scoring, statistics
from tieout.core.errors import BadInput
from tieout.demo.server import Reply
from tieout.tasks import companies, subjects
from tieout.warehouse.store import chain
from tieout.warehouse.store.calls import COLUMNS

RESULTS = ("return", "benchmark_return", "hit")


def column(result, name):
    return [row[name] for row in result["calls"]]


def warnings(result):
    return " ".join(result["summary"]["warnings"])


def answer(server, word, status):
    """Requests that hold the word get this status from now on."""
    usual = server.reply
    server.reply = lambda address, *rest: Reply(status, "text/plain", b"") if word in address else usual(address, *rest)


def test_a_call_enters_at_the_first_open_after_its_instant(audited):
    entries = {
        "2024-03-08T09:29:59-05:00": "2024-03-08",
        "2024-03-08T09:30:00-05:00": "2024-03-11",
        "2024-03-11T13:45:00+00:00": "2024-03-12",  # summer time has begun, so the market is open
        "2024-06-05T12:00:00-04:00": "2024-06-06",
        "2024-06-08": "2024-06-10",  # a Saturday
        "2024-07-03": "2024-07-05",
        "2024-07-04T08:00:00-04:00": "2024-07-05",
        "2025-01-08": "2025-01-10",  # the exchange closed for a day of mourning
    }
    result = audited(*(call("PICKLE", when) for when in entries), sessions=2)
    assert column(result, "entry") == list(entries.values())
    assert column(result, "exit")[-2:] == ["2024-07-08", "2025-01-13"]


def test_the_return_is_the_securitys_whatever_the_stance(audited, market):
    result = audited(*(call("GIZMOS", "2025-06-11", side, analyst=side) for side in scoring.SIGNS), sessions=5)
    stock, fund = (market.listings[name].bars for name in ("GIZMOS", market.benchmark))
    entry, leave = date(2025, 6, 12), date(2025, 6, 18)
    own = 4 * stock[leave].close / stock[entry].open - 1  # across its split
    assert column(result, "return") == approx([own] * 3)
    beat = own > result["calls"][0]["benchmark_return"]
    assert result["calls"][0]["benchmark_return"] == approx(fund[leave].close / fund[entry].open - 1, abs=0.006)
    assert column(result, "hit") == [beat, not beat, None]


def test_an_earlier_instant_hides_later_calls_and_prices(audited):
    assert None not in column(audited(call("PICKLE", "2024-06-03"), call("PICKLE", "2024-07-01")), "return")
    (before,) = audited(as_of="2024-06-10T15:59:59-04:00", sessions=5)["calls"]
    assert (before["status"], *(before[name] for name in RESULTS)) == (scoring.OPEN, None, None, None)
    assert column(audited(as_of="2024-06-10T16:00:00-04:00", sessions=5), "exit") == ["2024-06-10"]


def test_a_desk_filled_later_gives_the_same_audit(audited, server, tmp_path):
    entries = [call(name, f"2024-{month:02}-15") for month in range(1, 13) for name in ("GIZMOS", "PICKLE", "VAULTS")]
    later = audited(*entries, as_of="2025-01-31", desk=tmp_path / "later")
    server.today = date(2025, 1, 31)
    then = audited(*entries, as_of="2025-01-31", desk=tmp_path / "then")
    assert (then["calls"], then["summary"]) == (later["calls"], later["summary"])


@pytest.fixture
def stale(audited, server):
    """A call on PAGERS, whose prices were last fetched while it was open."""
    today, server.today = server.today, date(2024, 6, 28)
    audited(call("PAGERS", "2024-06-03"), as_of="2024-06-28")
    server.today = today


def test_a_name_that_the_vendor_has_dropped_is_scored_to_its_last_stored_price(stale, audited, server):
    answer(server, "PAGERS", 404)
    result = audited()
    assert (column(result, "status"), column(result, "exit")) == ([scoring.STOPPED], ["2024-06-28"])
    assert result["summary"]["records"][0]["judged"] == 1
    assert "Prices end for PAGERS" in warnings(result)
    assert audited(offline=True)["calls"] == result["calls"]
    answer(server, "PAGERS", 500)
    assert audited()["calls"] == result["calls"]


def test_a_failed_fetch_is_not_a_delisting(stale, audited, server):
    answer(server, "PAGERS", 500)
    for result in (audited(), audited(offline=True)):
        assert (column(result, "status"), column(result, "return")) == ([scoring.WAITING], [None])
        assert "Prices may be behind for PAGERS" in warnings(result)


def test_a_service_that_knows_no_names_has_delisted_none(stale, audited, server):
    answer(server, "chart", 404)
    assert column(audited(), "status") == [scoring.WAITING]


def test_calls_with_no_prices_are_listed_and_named(audited):
    entries = call("PICKLE", "1999-01-04"), call("PICKLE", "2018-12-27"), call("NOSUCH", "2024-01-02")
    for result in (audited(*entries), audited(offline=True)):
        assert column(result, "status") == [scoring.UNPRICED] * 3
        assert "PICKLE, NOSUCH have no prices" in warnings(result)


@pytest.mark.parametrize("offline", [False, True])
def test_a_missing_benchmark_is_named(audited, offline):
    result = audited(call("PICKLE", "2024-01-02"), benchmark="NOSUCH", offline=offline)
    assert (column(result, "status"), column(result, "hit")) == ([scoring.WAITING], [None])
    assert "The benchmark, NOSUCH, has no prices" in warnings(result)


def test_an_empty_desk_asks_for_nothing(audited, server):
    result = audited()
    assert (result["calls"], result["summary"]["records"], server.requests) == ([], [], [])
    assert "no calls yet" in Path(result["index"]).read_text()


def test_a_desk_of_passes_has_no_verdict(audited):
    (record,) = audited(*(call("PICKLE", f"2024-0{month}-15", "pass") for month in range(1, 9)))["summary"]["records"]
    assert (record["verdict"], record["pass_share"], record["judged"]) == (statistics.TOO_FEW, 1, 0)
    assert record["hit_rate"] is None


def test_the_four_kinds_are_never_pooled(audited):
    monday_open = instant("2024-09-09T09:30:00-04:00")
    result = audited(
        call("PICKLE", "2024-08-30", written_at=monday_open),
        call("PICKLE", "2024-09-06", written_at=monday_open),
        call("PICKLE", "2024-09-07", written_at=monday_open - 1),
        call("PICKLE", "2024-09-08", **IMPORTED),
        cutoffs={"model": date(2024, 8, 31)},
    )
    assert column(result, "kind") == [kinds.SEEN, kinds.UNSEEN, kinds.LIVE, kinds.IMPORTED]
    assert [(each["kind"], each["judged"]) for each in result["summary"]["records"]] == [(k, 1) for k in kinds.KINDS]


def test_after_a_flip_the_old_side_is_scored_from_that_night(audited):
    result = audited(
        call("PICKLE", "2024-01-02", "short"),
        call("PICKLE", "2024-02-01", "long", reasons="filing flip"),
        call("PICKLE", "2024-02-01", "long", reasons="filing flip", prompt_hash="a rerun"),
        call("VAULTS", "2024-01-02", "long", **IMPORTED),
        call("VAULTS", "2024-02-01", "pass", reasons="flip"),
    )
    live, tripped = result["summary"]["records"][0], result["calls"][2]
    assert (live["flips"], live["after_flip"]) == (1, approx(tripped["benchmark_return"] - tripped["return"]))


def test_a_call_is_marked_once_a_value_that_it_used_is_restated(audited, open_desk, server):
    work = open_desk("2024-03-01")
    (subject,) = subjects.require(work, ["PICKLE"])
    books = companies.open_books(work, subject).books

    def resting_on(day):
        revenue = books.as_of(instant(day)).latest("revenue", "year")
        return call("PICKLE", day, cik=subject.cik, facts=b"".join(bytes.fromhex(leaf.id) for leaf in revenue.leaves))

    entries = resting_on("2023-03-15"), resting_on("2024-03-01"), call("PICKLE", "2024-03-01", analyst="me", **IMPORTED)
    assert column(audited(*entries, as_of="2024-04-01"), "restated") == [False, False, None]
    result = audited()
    assert column(result, "restated") == [False, True, None]
    assert list(result["summary"]["records"][0]["by"]["sector"]) == ["Consumer"]


def test_with_the_sec_down_a_call_is_not_said_to_be_unrestated(audited, server, market):
    answer(server, "sec.gov", 500)
    result = audited(call("PICKLE", "2024-03-01", cik=market.companies["PICKLE"].profile.cik))
    assert (column(result, "status"), column(result, "restated")) == ([scoring.SCORED], [None])


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE calls SET stance = 'short' WHERE number = 2",
        "UPDATE calls SET stance = 'Buy', confidence = 'high' WHERE number = 2",
        "DELETE FROM calls WHERE number = 1",
        "DELETE FROM calls WHERE number = 3",
        "DELETE FROM calls",
    ],
)
def test_an_altered_record_is_reported_every_time(audited, open_desk, edit):
    assert audited(*(call("PICKLE", f"2024-0{month}-15") for month in (1, 2, 3)))["summary"]["record_intact"]
    open_desk().store.state.query(edit)
    for result in (audited(), audited()):
        assert not result["summary"]["record_intact"]
        assert "The call record was altered" in Path(result["index"]).read_text()


def test_an_edit_is_found_even_if_its_hash_is_mended(audited, open_desk):
    audited(call("PICKLE", "2024-01-15"))
    state = open_desk().store.state
    state.query("UPDATE calls SET stance = 'short'")
    state.query("UPDATE calls SET hash = ?", chain.link("", list(state.query(f"SELECT {COLUMNS} FROM calls")[0])))
    assert "not the one that an earlier audit saw" in warnings(audited())


def test_a_horizon_out_of_range_is_bad_input(audited):
    with pytest.raises(BadInput, match="horizon"):
        audited(sessions=0)


def test_the_command(prefect, cli, open_desk):
    work = open_desk()
    add(work, call("PICKLE", "2024-01-15", analyst="\x1b[31mred"))
    printed = json.loads(cli("audit", "--horizon", 21, "--as-of", "2024-06-07", "--json").stdout)
    assert printed["calls"][0].keys() >= {"ticker", "as_of", "analyst", "stance", "confidence", "kind", *RESULTS}
    assert (printed["calls"][0]["as_of"], printed["calls"][0]["exit"]) == ("2024-01-15T23:59:59-05:00", "2024-02-13")
    work.store.state.query("UPDATE calls SET stance = 'short'")
    table = cli("audit", "--as-of", "2024-06-07")
    assert (table.returncode, "altered" in table.stderr) == (1, True)
    assert statistics.TOO_FEW in table.stdout
    assert "\x1b" not in table.stdout
