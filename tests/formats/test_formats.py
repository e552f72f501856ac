"""A desk of each released format opens whole. Never make a desk again to get these to pass."""

import json
import sqlite3
import sys
import tarfile
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import duckdb
import pytest
import zstandard

from tests.agent.model_server import ModelServer
from tests.ask.chat_server import ChatServer
from tieout import Desk
from tieout.cli import main
from tieout.demo.market import LAST_DAY
from tieout.warehouse.store.migrations import FORMAT_VERSION


@pytest.fixture(params=[1, 2])
def version(request):
    return request.param


@pytest.fixture
def expected(version, tmp_path, environment, travel):
    """What the release printed. Its desk is now this test's, on the evening that it was made."""
    with tarfile.open(Path(__file__).with_name(f"format-{version}.tar.xz")) as packed:
        packed.extractall(tmp_path, filter="data")
    travel(LAST_DAY, 23)
    return json.loads((tmp_path / "expected.json").read_text())


@pytest.fixture
def tieout(expected, monkeypatch, capsys):
    def tieout(*arguments):
        monkeypatch.setattr(sys, "argv", ["tieout", *map(str, arguments), "--json"])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        assert not stop.value.code, printed
        return json.loads(printed.out)

    return tieout


def as_before(now, before):
    """`now`, without the fields that later releases have added."""
    if isinstance(now, dict) and isinstance(before, dict):
        return {name: as_before(now[name], before[name]) for name in before if name in now}
    if isinstance(now, list) and isinstance(before, list) and len(now) == len(before):
        return list(map(as_before, now, before))
    return now


def state():
    with closing(sqlite3.connect("desk/state.db")) as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        counts = {table: db.execute(f'SELECT count(*) FROM "{table}"').fetchone()[0] for table in tables}
        return db.execute("PRAGMA user_version").fetchone()[0], counts


def test_it_is_brought_up_to_date_and_loses_no_row(tieout, version):
    was, before = state()
    assert was == version and all(count for table, count in before.items() if table != "receipts")
    tieout("spend")
    now, after = state()
    assert now == FORMAT_VERSION and as_before(after, before) == before | {"holds": after["holds"]}


def test_its_figures_and_their_receipts_are_the_same(tieout, expected):
    for question, rows in expected["figures"]:
        now = tieout(*question, "--offline")
        facts = [{name: row[name] for name in row.keys() - {"label", "reason", "notes"}} for row in rows]
        assert as_before(now, facts) == facts, question
        receipt = next(row["receipt"] for row in rows if row["receipt"])
        assert tieout("receipt", receipt)["id"] == receipt


def test_its_records_are_the_same_and_their_chains_hold(tieout, expected):
    for question, answer in expected["records"]:
        assert as_before(tieout(*question), answer) == answer, question
    assert [run["run"] for run in tieout("runs") if run["flow"] != "audit"] == expected["runs"]
    assert tieout("calls", "verify")["ok"]
    assert tieout("spend")["caps"]["run"]["cap"]["dollars"] == 10  # from its config.toml


def test_every_receipt_of_a_note_can_be_looked_up(expected):
    desk = Desk("desk", offline=True)
    (note,) = Path("desk/reports").glob("2025-03-03-note-*/GIZMOS.json")
    shown = {row["receipt"] for row in json.loads(note.read_bytes())["figures"] if row["receipt"]}
    assert len(shown) > 100 and all(desk.receipt(receipt)["id"] == receipt for receipt in shown)


def test_its_reports_verify_archived_or_not(tieout):
    for archive in Path("desk/archive").glob("*"):
        with zstandard.open(archive) as packed, tarfile.open(fileobj=packed, mode="r|") as runs:
            runs.extractall("desk/reports", filter="data")
    verdicts = [tieout("verify", folder) for folder in sorted(Path("desk/reports").iterdir())]
    assert len(verdicts) == 5
    assert all(verdict["ok"] and verdict["figures"] and not verdict["labels_unchecked"] for verdict in verdicts)


def test_every_table_can_be_queried(tieout):
    tables = [folder.name for folder in Path("desk/warehouse").iterdir()]
    assert len(tables) == 20
    tieout("sql", "SELECT 1")
    with duckdb.connect("desk/warehouse.duckdb", read_only=True) as views:
        assert all(views.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables)


def test_the_audit_agrees_and_a_new_sweep_follows_on(tieout, expected, prefect):
    audit = tieout("audit", "--offline")
    calls = [call | {"note": bool(call["note"])} for call in audit["calls"]]
    assert audit["summary"]["record_intact"] and as_before(calls, expected["audit"]) == expected["audit"]
    swept = tieout("sweep", "--argue", f"--as-of={LAST_DAY}T23:00-05:00")
    assert [(note["ticker"], note["status"]) for note in swept["notes"]] == [
        ("GIZMOS", "covered"),
        ("PICKLE", "covered"),
    ]
    assert tieout("verify", Path(swept["index"]).parent)["ok"] and tieout("calls", "verify")["ok"]


def test_no_prompt_is_paid_for_twice(tieout, expected, monkeypatch):
    with ModelServer() as model:
        monkeypatch.setenv("TIEOUT_MODEL", "loopback")
        monkeypatch.setenv("TIEOUT_BASE_URL", model.url)
        (note,) = tieout("note", "PICKLE", "--as-of=2025-06-02")["notes"]
    sent = {sha256(json.dumps([each.prompt, each.schema]).encode()).hexdigest() for each in model.requests}
    assert note["stance"] == "long" and len(expected["paid_for"]) == 3
    assert not sent & set(expected["paid_for"])
    assert tieout("spend", "verify")["ok"]
    if model.calls == 3:
        pytest.skip("every prompt has changed since that format, so no stored reply applies")


@pytest.mark.parametrize("version", [2])
def test_a_conversation_goes_on_and_cites_what_it_had_looked_up(tieout, monkeypatch):
    talk = tieout("conversations")[-1]["id"]
    (before,) = tieout("conversations", talk)
    with ChatServer("As I said, {{GIZMOS:revenue}}.") as model:
        monkeypatch.setenv("TIEOUT_MODEL", "loopback")
        monkeypatch.setenv("TIEOUT_BASE_URL", model.url)
        answer = tieout("ask", "Again?", "--resume", talk)
    assert answer["text"].startswith("As I said, $9.77B") and answer["sources"] == before["answer"]["sources"]
    assert before["question"] in json.dumps(model.requests[0]["messages"])
