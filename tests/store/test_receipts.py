import sqlite3
from contextlib import closing

import msgspec
import pytest
from msgspec.structs import replace

from tests.core.test_records import VALUE
from tieout.core import records
from tieout.core.errors import BadInput, DamagedDesk
from tieout.core.figure import assume, quotation
from tieout.core.receipt import Quoted
from tieout.warehouse.store import receipts
from tieout.warehouse.store.migrations import MIGRATIONS
from tieout.warehouse.store.state import State


def doubled(number):
    return (assume(number, "number", f"Input {number}", by="a test", low=0, high=10**6) * 2).named("Twice")


def packs(state):
    return state.query("SELECT count(*) FROM receipt_packs")[0][0]


def test_every_receipt_comes_back_from_however_many_packs(tmp_path):
    state, figures = State(tmp_path / "state.db"), [doubled(number) for number in range(400)]
    receipts.keep(state, figures)
    assert packs(state) == 2
    for figure in figures:
        assert records.nested_receipt(receipts.find(state, figure.id)) == records.nested_receipt(figure)


def test_each_kind_of_receipt_comes_back_as_it_was(tmp_path):
    state = State(tmp_path / "state.db")
    headline = quotation("Headline", Quoted("https://news.example/1", "", 0, "Sales rose.", 9))
    receipts.keep(state, [VALUE, headline])
    for figure in (VALUE, headline):
        assert receipts.find(state, figure.id) == replace(figure, metric="", span="")  # these belong to a row
    assert {each.receipt.kind for each in VALUE.walk()} == {"reported", "quoted", "assumed", "derived"}


def test_a_receipt_is_kept_once_and_as_first_shown(tmp_path):
    state, first = State(tmp_path / "state.db"), doubled(1)
    racing = receipts.packed(state, [first.named("Shown meanwhile")])
    receipts.keep(state, [first])
    receipts.keep(state, [first.named("Shown later")])
    assert packs(state) == 1
    receipts.add(state, racing)
    assert receipts.find(state, first.id).label == "Twice"


def test_a_desk_of_format_1_keeps_its_receipts(tmp_path):
    figure = doubled(3)
    with closing(sqlite3.connect(tmp_path / "state.db")) as old, old:
        old.executescript(f"{MIGRATIONS[0]} PRAGMA user_version = 1")
        for each in figure.walk():
            old.execute(
                "INSERT INTO receipts VALUES (?, ?)", (each.id, msgspec.json.encode(records.receipt_record(each)))
            )
    assert receipts.find(State(tmp_path / "state.db"), figure.id).value == 6


@pytest.mark.parametrize("typed", ["", "0123", "z" * 16, "f" * 16, "0" * 17, "\udcff"])
def test_an_unknown_id_is_bad_input(tmp_path, typed):
    with pytest.raises(BadInput, match="no receipt"):
        receipts.find(State(tmp_path / "state.db"), typed)


def test_a_damaged_pack_is_named(tmp_path):
    state = State(tmp_path / "state.db")
    receipts.keep(state, [doubled(1)])
    state.query("UPDATE receipt_packs SET records = x'00'")
    with pytest.raises(DamagedDesk, match="backup"):
        receipts.find(state, doubled(1).id)
