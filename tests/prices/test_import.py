import os
from datetime import date
from pathlib import Path

import pytest
from pytest import approx

from tests.audit.making import add, call
from tests.prices.vendors import verified_note
from tests.sources.tampering import figure, intercept, stored_bytes
from tieout.core import clock
from tieout.core.errors import BadInput
from tieout.demo.market import LAST_DAY
from tieout.demo.reply import as_page
from tieout.tasks.record import audit
from tieout.tasks.userfiles import price_import
from tieout.warehouse.store import rows

PLAIN = {"ticker": "GIZMOS", "adjusted": "none", "splits": "none", "dividends": "none"}
CLEAN = "Date,Open,Close\n2024-05-13,1200.5,1210.25\n2024-05-14,1211,1190.1\n2024-05-15,1195,1201\n"


def imported(work, text, **typed):
    Path("prices.csv").write_text(text, encoding="utf-8")
    return price_import.import_file(work, Path("prices.csv"), typed)


def download(listing, header="Date,Open,Close/Last", last=LAST_DAY):
    """Newest first, and adjusted for the split."""
    lines = []
    for day, bar in reversed(listing.bars.items()):
        factor = listing.split.ratio if day < listing.split.day else 1
        if date(2025, 1, 1) < day <= last:
            lines.append(f"{day:%m/%d/%Y},${bar.open / factor:.4f},${bar.close / factor:.4f}")
    return "\n".join([header, *lines])


@pytest.fixture
def gizmos(market, server):
    """A name that no vendor has."""
    intercept(server, "chart/GIZMOS", as_page(404, "Not Found"))
    return market.listings["GIZMOS"]


def its_split(listing):
    return {"ticker": "GIZMOS", "splits": f"{listing.split.day}={listing.split.ratio}:1"}


def test_a_file_serves_a_note_that_verifies_and_is_imported_once(open_desk, gizmos):
    work, typed = open_desk(), its_split(gizmos) | {"dividends": "none"}
    assert imported(work, download(gizmos), **typed).new
    before = stored_bytes(work.store.folder)
    assert imported(work, download(gizmos) + "\n\n", **typed).new == 0
    assert stored_bytes(work.store.folder) == before
    assert all(bar.close == gizmos.bars[bar.day].close for bar in rows.bars(work.store, "GIZMOS"))
    text = verified_note(work, "GIZMOS").read_text(encoding="utf-8")
    assert "file-traded-" in text and "Yahoo has no prices" not in text


@pytest.mark.parametrize("adjusted", ["splits", "all"])
def test_the_audit_scores_a_file_and_does_not_take_its_end_for_a_delisting(open_desk, gizmos, adjusted):
    work = open_desk()
    imported(work, download(gizmos, last=date(2025, 9, 2)), adjusted=adjusted, dividends="none", **its_split(gizmos))
    add(work, call("GIZMOS", "2025-06-11"), call("GIZMOS", "2025-08-28"))
    across_the_split = 4 * gizmos.bars[date(2025, 6, 18)].close / gizmos.bars[date(2025, 6, 12)].open - 1
    assert [row["return"] for row in audit.audit(work, 5)["calls"]] == [approx(across_the_split), None]


def test_a_file_gives_only_what_it_can_and_a_fuller_import_replaces_it(open_desk, gizmos):
    def has(**typed):
        imported(open_desk(), download(gizmos), **its_split(gizmos), **typed)
        return [figure(open_desk(), "GIZMOS", metric)["value"] is not None for metric in ("price", "return_3m")]

    assert has(adjusted="all") == [False, True]
    assert has() == [True, False]
    assert has(dividends="2026-01-15=0.1") == [True, True]


@pytest.mark.parametrize(
    "text",
    [
        "Mine\n\nDATE;OPEN;CLOSE\n15.05.2024;1195;1.201,00\n;;\n14.05.2024;1211;1190,1\n13.05.2024;1200,5;1210,25",
        'close\tdate\topen\n"$1,210.25"\tMay 13, 2024\t1200.5\n1190.1\t14-May-24\t1211\n1201\t20240515\t1195',
        CLEAN.replace(",12", "T00:00:00Z,12", 1) + "2024-05-16,null,null",
        CLEAN.replace("Date,Open,Close", "Price,Open,Close\nTicker,GIZMOS,GIZMOS\nDate,,"),
    ],
)
def test_a_file_as_people_save_it_is_the_same_file(open_desk, text):
    work = open_desk()
    assert imported(work, CLEAN, **PLAIN).new == 3
    assert imported(work, text, **PLAIN).new == 0


@pytest.mark.parametrize(
    ("text", "typed", "words"),
    [
        (CLEAN, {"adjusted": None}, "--adjusted"),
        (CLEAN, {"splits": None}, "--splits"),
        (CLEAN, {"ticker": None}, "--ticker"),
        (CLEAN, {"splits": "2024-05-14"}, "--splits cannot use"),
        (CLEAN, {"splits": "2024-05-14=4"}, "do not fit the split"),
        (CLEAN, {"splits": "2024-06-03=10", "adjusted": "splits"}, "too few decimals"),
        ("Date,Close\n2024-05-13,10", {}, "--bars daily"),
        ("Date,Close\n05/06/2024,10\n05/07/2024,10", {}, "--dates"),
        ("Date,Close\n" + "".join(f"2024-{month:02}-01,10\n" for month in range(2, 7)), {"bars": "daily"}, "monthly"),
        ("Date,Close\n" + "".join(f"2024-05-{day},10.1234\n" for day in range(13, 18)), {}, "whole cents"),
        (CLEAN + "2024-05-15 10:30,1195,1202", {}, "line 5: 2024-05-15 has a second"),
        (CLEAN + "2024-05-16,1195,1,202.00", {}, "line 5: it has more cells"),
        (CLEAN + "2024-05-18,1195,1202", {}, "New York was closed"),
        ("Price,Close,Close\nTicker,A,B\nDate\n2024-05-13,1,2", {}, "several tickers"),
        (CLEAN.replace("Date", "Price").replace("\n", "\nTicker,PICKLE,PICKLE\n", 1), {}, "holds PICKLE's"),
    ],
)
def test_what_cannot_be_told_is_refused_with_its_cause(open_desk, text, typed, words):
    work = open_desk()
    with pytest.raises(BadInput, match=words):
        imported(work, text, **PLAIN | typed)
    assert not stored_bytes(work.store.folder)


def test_a_file_that_contradicts_a_vendor_is_refused(open_desk):
    (work := open_desk()).update_prices("GIZMOS")
    with pytest.raises(BadInput, match="and Yahoo gives"):
        imported(work, CLEAN, **PLAIN)


def test_dividends_come_from_the_adjusted_close_or_from_a_file(open_desk):
    text = "Date,Close,Adj Close\n2024-05-13,100.000001,99.250001\n2024-05-14,99,99\n2024-05-15,98,98"
    Path("paid.csv").write_text("Ex/EFF Date,Type,Cash Amount\n05/14/2024,Cash,$0.75")
    work = open_desk()
    imported(work, text, ticker="GIZMOS", splits="none")
    assert [action[:3] for action in rows.actions(work.store, "GIZMOS")] == [(date(2024, 5, 14), "dividend", 0.75)]
    assert imported(work, text, **PLAIN | {"dividends": "paid.csv"}).new == 0


def test_a_bar_saved_before_its_close_is_left_out(open_desk):
    (path := Path("noon.csv")).write_text(CLEAN)
    os.utime(path, (noon := clock.at(date(2024, 5, 15), 12), noon))
    assert price_import.import_file(open_desk(), path, PLAIN).last == date(2024, 5, 14)


def test_the_command_names_the_option_that_it_lacks(cli):
    Path("prices.csv").write_text(CLEAN)
    done = cli("prices", "import", "prices.csv", "--ticker", "GIZMOS")
    assert done.returncode == 2 and "--adjusted" in done.stderr


@pytest.mark.parametrize("ticker", ["BTC-USD", "btc/usd", "defi:aave"])
def test_a_coin_is_refused_because_a_file_is_read_by_new_york_sessions(open_desk, ticker):
    work = open_desk()
    with pytest.raises(BadInput, match="US listing"):
        imported(work, CLEAN, **PLAIN | {"ticker": ticker})
