import sqlite3
import struct
from contextlib import closing

import duckdb
import pyarrow.parquet as pq
import pytest

from tests.sources.tampering import fetch, figure
from tieout.core.errors import BadInput, DamagedDesk
from tieout.tasks.analysis import lookups
from tieout.tasks.doctor import integrity
from tieout.warehouse.store import ingest, rows, tables
from tieout.warehouse.store.migrations import FORMAT_VERSION


def bars_by_sql(desk):
    with duckdb.connect(desk / "warehouse.duckdb", read_only=True) as sql:
        return sql.sql("SELECT count(*) FROM bars WHERE ticker = 'GIZMOS'").fetchall()[0][0]


def test_a_desk_of_a_newer_format_is_refused_untouched(open_desk, settings):
    open_desk()
    with closing(sqlite3.connect(settings.desk / "state.db")) as state:
        state.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
        with pytest.raises(DamagedDesk, match="Upgrade Tieout"):
            open_desk()
        assert state.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION + 1,)


def test_a_moved_desk_works_without_fetching(market, server, open_desk, settings, tmp_path):
    with open_desk() as work:
        before = figure(work, "GIZMOS", "pe")
    moved = settings.desk.rename(tmp_path / "moved")
    server.requests.clear()
    with open_desk(desk=moved) as work:
        assert lookups.receipt(work, before["receipt"]).value == before["value"]
        assert figure(work, "GIZMOS", "pe") == before
    assert server.requests == []
    assert bars_by_sql(moved) == len(market.listings["GIZMOS"].bars)


@pytest.mark.parametrize("name", ["my desk", 'it\'s "ours"', "desk [1] {a,b} *", "day=1/50% é#"])
def test_any_folder_name_will_do(market, server, open_desk, tmp_path, name):
    server.today = market.companies["GIZMOS"].reports[-2].filed
    fetch(open_desk, "GIZMOS", desk=tmp_path / name)
    server.today = max(market.listings["GIZMOS"].bars)
    with open_desk(desk=tmp_path / name) as work:
        assert figure(work, "GIZMOS", "pe")["value"]
    assert bars_by_sql(tmp_path / name) == len(market.listings["GIZMOS"].bars)


@pytest.mark.parametrize("name", ["why?", "back\\slash"])
def test_figures_work_even_where_duckdb_cannot_name_its_own_file(open_desk, tmp_path, name):
    with open_desk(desk=tmp_path / name) as work:
        assert figure(work, "GIZMOS", "pe")["value"]
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_file_is_not_a_desk(open_desk, tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(BadInput, match="Cannot use"):
        open_desk(desk=tmp_path / "notes.txt")


def test_a_damaged_state_file_is_named(open_desk, settings):
    settings.desk.mkdir()
    (settings.desk / "state.db").write_bytes(b"not a database" * 99)
    with pytest.raises(DamagedDesk, match=r"state\.db cannot be opened"):
        open_desk()


@pytest.mark.parametrize(
    "table", [tables.BARS, tables.ACTIONS, tables.FACTS, tables.FILINGS, tables.TICKERS], ids=lambda t: t.name
)
def test_the_advice_for_a_damaged_table_works(open_desk, table):
    before = figure(open_desk(), "GIZMOS", "pe")
    path = open_desk().store.path(table, {"ticker": "GIZMOS", "cik": 9_900_001, "source": "sec"}[table.subject])
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(DamagedDesk, match="delete it and run `tieout fetch`"):
        figure(open_desk(), "GIZMOS", "pe")
    path.unlink()
    fetch(open_desk, "GIZMOS")
    assert figure(open_desk(offline=True), "GIZMOS", "pe") == before


def test_one_changed_bit_in_a_stored_close_is_damage_and_not_a_price(open_desk):
    close = figure(open_desk(), "GIZMOS", "price")["value"]
    path = open_desk().store.path(tables.BARS, "GIZMOS")
    closes = pq.read_metadata(path).row_group(0).column(list(tables.BARS.columns).index("close"))
    content, sent = bytearray(path.read_bytes()), pq.read_table(path).to_pydict()
    last = closes.data_page_offset + closes.total_compressed_size - 1
    assert content[last - 1] == struct.pack("<d", close)[-2]  # LZ4 leaves a block's last bytes as they are
    content[last - 1] ^= 0x10
    path.write_bytes(content)
    with pytest.raises(DamagedDesk, match="checksum"):
        figure(open_desk(offline=True), "GIZMOS", "price")
    with pytest.raises(DamagedDesk, match="checksum"):
        open_desk().store.select(tables.BARS, "GIZMOS", "close")
    with pytest.raises(DamagedDesk, match="checksum"):
        ingest.ingest(open_desk().store, "GIZMOS", b"again", {tables.BARS.name: sent})
    assert any(f"{path} cannot be read" in finding.detail for finding in integrity.check(open_desk().store.folder))


def test_a_changed_raw_body_is_noticed(open_desk):
    fetch(open_desk, "GIZMOS")
    store = open_desk().store
    name, other = rows.bars(store, "GIZMOS")[0].body, rows.bars(store, "BASKET")[0].body
    store.raw.path(name).write_bytes(store.raw.path(other).read_bytes())
    with pytest.raises(DamagedDesk, match="does not match its hash"):
        store.raw.load(name)
