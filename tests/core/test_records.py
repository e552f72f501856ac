import json

from tests.core.figures import YEAR, filed
from tieout.core import records
from tieout.core.figure import Figure, Gap, assume, derive
from tieout.core.receipt import Quoted

QUOTED = Figure(12.5, "USD", YEAR, Quoted("https://filings.example/2", "0000000001-25-000003", 0, "$12.5", 9), "Guide")
GROWTH = assume(0.1, "ratio", "Growth", by="the user", low=0, high=0.3)
LARGER = derive(400, "USD", YEAR, "max({}, {})", filed(400, body="f" * 64), QUOTED)
VALUE = (LARGER.named("Base") * (GROWTH + 1) / 1e-05).named("Value", metric="value", span="year").noting("estimated")


def test_every_kind_of_receipt_survives_json_with_its_id():
    stored = json.loads(json.dumps(records.public_receipts([VALUE])))
    restored = records.restore(VALUE.id, stored.__getitem__)
    assert {record["kind"] for record in stored.values()} == {"reported", "derived", "quoted", "assumed"}
    assert restored.id == VALUE.id
    assert records.public_receipts([restored]) == stored


def test_only_the_desks_own_records_name_a_raw_body():
    assert "f" * 64 in json.dumps(records.nested_receipt(VALUE))
    assert "f" * 64 not in json.dumps(records.public_receipts([VALUE]))


def test_a_figure_and_a_gap_have_the_same_columns():
    row, gap = records.row("ACME", VALUE), records.row("ACME", Gap("no revenue is tagged", metric="revenue"))
    assert tuple(row) == tuple(gap) == records.ROW_COLUMNS
    assert (row["period_start"], row["known_at"]) == ("2024-01-01", "2025-02-19T16:20:00-05:00")
    assert (gap["value"], gap["receipt"], gap["reason"]) == (None, None, "no revenue is tagged")
