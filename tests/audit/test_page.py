import re
from pathlib import Path

import pytest
from pytest import approx

from tests.audit.making import IMPORTED, call
from tieout.core import records
from tieout.reports import shown
from tieout.reports.audit import MOST_LISTED
from tieout.warehouse.store import receipts

NAMES = ("GIZMOS", "PICKLE", "PAGERS", "VAULTS")
DAYS = [f"{year}-{month:02}-15" for year in range(2020, 2026) for month in (2, 6, 10)]


def years_of_calls(**fields):
    return [call(name, day, "short" if name == "PAGERS" else "long", **fields) for day in DAYS for name in NAMES]


def page(result):
    return Path(result["index"]).read_text(encoding="utf-8")


def tables(html):
    return re.findall(r'<thead><tr><th scope="col">([^<]*)', html)


def test_the_receipted_returns_are_the_tables(audited):
    result = audited(*years_of_calls())
    embedded = shown.embedded_receipts(page(result)).values()
    found = {
        (each["label"].split()[0], each["period_start"]): each["value"]
        for each in embedded
        if "from the open" in each["label"]
    }
    finished = [row for row in result["calls"] if row["entry"]]
    assert len(finished) == len(NAMES) * (len(DAYS) - 1)
    for row in finished:
        assert found[row["ticker"], row["entry"]] == approx(row["return"], abs=1e-9)
        assert found["BASKET", row["entry"]] == approx(row["benchmark_return"], abs=1e-9)


@pytest.mark.parametrize("others", [[], [call("PICKLE", "2025-12-01", analyst="new")]])
def test_the_page_carries_the_receipts_that_it_shows_and_the_desk_keeps_them(audited, open_desk, others):
    result = audited(*years_of_calls(), *others)
    html, state = page(result), open_desk().store.state
    figures = [receipts.find(state, key) for key in dict(shown.in_html(html))]
    assert records.beneath(figures).keys() == shown.embedded_receipts(html).keys()
    summary = result["summary"]["records"][0]
    assert all(receipts.find(state, key).value == summary[name] for name, key in summary["receipts"].items())


def test_breakdowns_that_say_nothing_are_left_out(audited):
    result = audited(*years_of_calls(rules_stance="long", rules_confidence=0.55))
    assert result["summary"]["records"][0]["by"].keys() >= {"year", "confidence", "prompt version"}
    assert tables(page(result)) == ["Against baselines", "By horizon", "Name"]
    assert re.findall(r'<th scope="row">(always-long|coin-flip|rules)<', page(result)) == [
        "always-long",
        "coin-flip",
        "rules",
    ]


def test_markup_in_a_name_is_only_text(audited):
    name = '</script><img src=x>{0}"&'
    html = page(audited(*years_of_calls(analyst=name, **IMPORTED), call("PICKLE", "2024-01-02")))
    assert "<img" not in html
    assert "&lt;/script&gt;&lt;img src=x&gt;{0}" in html
    assert any(name in receipt["label"] for receipt in shown.embedded_receipts(html).values())


def test_a_call_links_to_its_note_only_if_that_is_there(audited, tmp_path):
    note = tmp_path / "desk/reports/run/PICKLE.html"
    note.parent.mkdir(parents=True)
    note.touch()
    result = audited(call("PICKLE", "2024-01-02"), call("VAULTS", "2024-01-02"))
    assert [row["note"] for row in result["calls"]] == [str(note), None]
    assert re.findall(r'href="(\.\./[^"]*)', page(result)) == ["../run/PICKLE.html"]


def test_many_analysts_keep_the_page_small_and_do_not_crowd_out_the_desk(audited):
    crowd = (entry for number in range(60) for entry in years_of_calls(analyst=f"analyst {number}", **IMPORTED))
    result = audited(*crowd, call("PICKLE", "2024-01-02"))
    html = page(result)
    assert len(result["summary"]["records"]) == 61
    assert f"{60 - MOST_LISTED} more are in" in html
    assert 'id="live-1"' in html
    assert len(html) < 1_500_000
