"""Reading and merging, against DuckDB's reading of the same files."""

import math
from datetime import date, timedelta
from random import Random

import pyarrow as pa
import pytest

from tieout.core import clock
from tieout.warehouse.store import ingest, rows
from tieout.warehouse.store.facts import Facts
from tieout.warehouse.store.parquet import Rows
from tieout.warehouse.store.store import Store
from tieout.warehouse.store.tables import FACTS, Table

NOTES = Table("notes", "subject", {"name": "VARCHAR", "day": "DATE"}, {"value": "DOUBLE"}, {"extra": "BOOLEAN"})
COLUMNS = f"name, day, value::VARCHAR, extra, {rows.KNOWN_AT}"


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(Store, "table", staticmethod(lambda name: NOTES))
    monkeypatch.setattr(ingest, "rules_for", lambda table: ())
    monkeypatch.setattr(clock, "now", lambda: 5000)
    return Store(tmp_path / "desk")


def reply(random):
    days = [None, *(date(1969, 12, 30) + timedelta(number) for number in range(4))]
    keys = random.sample([(name, day) for name in (None, "", "a", "é") for day in days], random.randrange(1, 12))
    values = (None, 0.0, 1.5, math.nan)
    return [(*key, random.choice(values), random.choice((None, True)), random.randrange(1000)) for key in keys]


@pytest.mark.parametrize("seed", range(8))
def test_only_new_keys_and_changed_values_are_added(store, seed):
    random, latest, expected = Random(seed), {}, []
    for number in range(6):
        sent = reply(random)
        ingest.ingest(store, "one", b"%d" % number, {NOTES.name: NOTES.gather(sent)})
        for name, day, value, extra, known_at in sent:
            old, text = latest.get((name, day)), None if value is None else str(value)
            if not old or old[0] != text:
                latest[name, day] = (text, max(5000, old[1] + 1) if old else known_at)
                expected.append((name, day, text, extra, latest[name, day][1]))
    queried = store.select(NOTES, "one", COLUMNS)
    assert sorted(queried, key=repr) == sorted(expected, key=repr)
    read = zip(*store.read(NOTES, "one", "name day value extra known_at"), strict=True)
    assert [(name, day, None if value is None else str(value), *rest) for name, day, value, *rest in read] == queried


def test_a_missing_file_has_no_rows_and_a_short_row_is_refused(store):
    assert list(Facts.stored(store, 1)) == []
    with pytest.raises(ValueError, match="9 cells"):
        FACTS.gather([("us-gaap:Assets", "USD")])


@pytest.mark.parametrize("seed", range(20))
def test_any_slice_of_any_column_is_what_arrow_holds(seed):
    random = Random(seed)
    usual = [date(1970, 1, 1), date(2024, 2, 29), date(2059, 12, 31)]
    days = usual + random.choice([[], [date(1969, 12, 31)], [date(2060, 1, 1)], [date(201, 1, 1), date(9999, 12, 31)]])
    blank, count = random.choice([[], [None]]), random.choice([0, 1, 9, 40])
    texts, dates, times = (random.choices(pool + blank, k=count) for pool in (["", "a", "é"], days, [-1, 0, 2**31]))
    arrays = [pa.array(texts, pa.string()).dictionary_encode(), pa.array(dates, pa.date32())]
    arrays.append(pa.array([time and time * 1000 for time in times], pa.timestamp("ms", "UTC")))
    skipped, run = random.randrange(count + 1), slice(*sorted(random.choices(range(count + 1), k=2)))
    read = Rows(pa.table(arrays, list("abc")).slice(skipped), "abc")
    assert read.cells(run) == [column[skipped:][run] for column in (texts, dates, times)]


@pytest.mark.parametrize("count", [0, 1, 5])
def test_bars_held_as_columns_are_the_list_that_they_were_made_of(count):
    made = [rows.Bar(date(2024, 1, 1 + at), at or None, at + 0.5, 100 + at, "yahoo", f"b{at}") for at in range(count)]
    held = rows.Bars.of(made)
    assert held == made != rows.Bars.of([*made, rows.Bar(date(2024, 2, 1), 1, 1, 1, "yahoo", "")])
    assert (len(held), held[1:-1], list(reversed(held))) == (count, made[1:-1], made[::-1])
    assert (list(held.opens), list(held.closes)) == ([bar.open for bar in made], [bar.close for bar in made])


@pytest.mark.parametrize("seed", range(8))
def test_stored_facts_are_found_by_tag_however_they_were_added(tmp_path, seed):
    random, store = Random(seed), Store(tmp_path / "desk")
    for number in range(random.randrange(1, 5)):
        tags, accessions = (
            ("us-gaap:Assets", "us-gaap:Revenues", "dei:Other"),
            [f"0000000001-24-00000{n}" for n in "123"],
        )
        keys = random.sample([(tag, accession) for tag in tags for accession in accessions], random.randrange(1, 9))
        day, known_at = date(2023, 12, 31), clock.end_of(date(2024, 2, 1))
        sent = [
            (tag, "USD", None, day, accession, random.randrange(2), "10-K", day, known_at) for tag, accession in keys
        ]
        ingest.ingest(store, 1, b"%d" % number, {FACTS.name: FACTS.gather(sent)})
    every, stored = list(map(rows.Fact, *store.read(FACTS, 1, rows.FACT_COLUMNS))), Facts.stored(store, 1)
    assert every and stored.filings == {(fact.accession, fact.known_at) for fact in every}
    assert all(stored.tagged(tag) == [fact for fact in every if fact.tag == tag] for tag in tags)
