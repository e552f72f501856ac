"""The sweep on real filings and prices, against the shared mirror and model stub."""

import json
import re
from pathlib import Path

import pytest

from tests.sweep.reading import by_ticker, document, everything_under_reports, receipted

LAST_RECORDED_DAY = "2026-03-13"
NAMES = ("AAPL", "MSFT", "NVDA", "GOOGL", "JPM")
STUB_LIES = (
    *("987.654", "73.219", "eighty-seven", "quintupled", "７１.９３", "no_such_figure", "4817x"),
    *("invented.example", "<img src=x"),
)


@pytest.fixture
def argued(sweep, mirror, shared_tool, tmp_path):
    """Sweeps a new desk with the stub as its model. Gives the summary and the requests that the stub received."""

    def argued(*names, as_of=LAST_RECORDED_DAY, today=None, mode="honest"):
        log = tmp_path / f"{today}.jsonl"
        model = {"model": "stub", "base_url": shared_tool("model_stub.py", mode=mode, log=log)}
        desk = str(tmp_path / f"desk {today}")
        summary = sweep(*names, as_of=as_of, desk=desk, mirror=mirror(today), benchmark="SPY", **model)
        return summary, log.read_text(encoding="utf-8").splitlines()

    return argued


def test_five_real_names_against_a_liar(argued):
    summary, requests = argued(*NAMES, "SPY", mode="liar")
    notes, written = by_ticker(summary), everything_under_reports(summary)
    assert notes.pop("SPY")["not_covered"]
    assert [lie for lie in STUB_LIES if lie in written] == []
    assert len(requests) == 3 * len(NAMES)
    for ticker, note in notes.items():
        assert note["status"] == "covered" and note["stance"]
        assert len(receipted(note)) >= 30
        assert "The stub points to" in Path(note["html"]).read_text(encoding="utf-8")
        own = [request for request in requests if re.search(rf"\({ticker}\)", request)]
        assert len(own) == 3 and sum(map(len, own)) <= 48_000


def test_nvidia_before_its_split_is_the_same_from_then_and_from_now(argued):
    then, now = (argued("NVDA", as_of="2024-06-07", today=today) for today in ("2024-06-07", None))
    written = document(then[0]["notes"][0])
    assert written == document(now[0]["notes"][0])
    assert list(map(json.loads, then[1])) == list(map(json.loads, now[1])) != []
    assert next(row["value"] for row in written["figures"] if row["metric"] == "price") == 1208.88


def test_a_faulty_line_changes_no_figure(sweep, mirror, tmp_path):
    notes = [
        sweep(
            "AMD", as_of=LAST_RECORDED_DAY, desk=str(tmp_path / str(rate)), mirror=mirror(faults=rate), benchmark="SPY"
        )
        for rate in (0, 0.2)
    ]
    assert document(notes[0]["notes"][0]) == document(notes[1]["notes"][0])
