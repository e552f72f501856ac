"""Figures and receipts as plain JSON values: the rows and receipt records that users are promised."""

import re
from collections.abc import Callable, Iterable
from datetime import date
from functools import lru_cache
from typing import Any

from msgspec.structs import asdict

from tieout.core import clock
from tieout.core.figure import Figure, Gap, Value
from tieout.core.period import Period
from tieout.core.receipt import Assumed, Derived, Quoted, Receipt, Reported

Record = dict[str, Any]

ROW_COLUMNS = (
    *("ticker", "metric", "label", "span", "period_start", "period_end", "value", "unit"),
    *("known_at", "receipt", "accessions", "reason", "notes"),
)
LEAF_KINDS: dict[str, type[Reported | Quoted | Assumed]] = {kind.kind: kind for kind in (Reported, Quoted, Assumed)}


def row(ticker: str, value: Value) -> Record:
    """A figure row. A gap has a null value and a reason."""
    head = {"ticker": ticker, "metric": value.metric, "label": value.label, "span": value.span or None}
    head["period_start"], head["period_end"] = _dates(value.period)
    if isinstance(value, Gap):
        blank = dict.fromkeys(("value", "unit", "known_at", "receipt"))
        return head | blank | {"accessions": [], "reason": value.reason, "notes": []}
    return head | {
        "value": _plain(value.value),
        "unit": value.unit,
        "known_at": clock.iso(value.known_at) if value.known_at else None,
        "receipt": value.id,
        "accessions": value.accessions,
        "reason": value.untied or None,
        "notes": list(value.notes),
    }


def quotation_row(figure: Figure) -> Record:
    """A quotation has words and a place, where a figure row has a value and a period."""
    receipt = figure.receipt
    assert isinstance(receipt, Quoted)
    return {"label": figure.label, **asdict(receipt), "known_at": clock.iso(receipt.known_at), "receipt": figure.id}


def receipt_record(figure: Figure) -> Record:
    """One receipt, naming its inputs by id."""
    receipt, (start, end) = figure.receipt, _dates(figure.period)
    record: Record = {
        "id": figure.id,
        "kind": receipt.kind,
        "label": figure.label,
        "value": _plain(figure.value),
        "unit": figure.unit,
        "period_start": start,
        "period_end": end,
    }
    if isinstance(receipt, Derived):
        record["formula"], record["inputs"] = receipt.formula, [source.id for source in receipt.inputs]
    else:
        for name, field in asdict(receipt).items():
            if field != "" or name == "url":
                record[name] = field
    record["known_at"], record["notes"] = clock.iso(receipt.known_at) if receipt.known_at else None, list(figure.notes)
    return record


def stored_record(figure: Figure) -> Record:
    """What `restore` needs, once it has been through JSON. A panel keeps thousands, so nothing is tidied."""
    receipt = figure.receipt
    if isinstance(receipt, Derived):
        record: Record = {"formula": receipt.formula, "inputs": [source.id for source in receipt.inputs]}
    else:
        record = asdict(receipt)
    record["kind"], record["known_at"] = receipt.kind, receipt.known_at and clock.iso(receipt.known_at)
    record["label"], record["value"], record["unit"] = figure.label, float(figure.value), figure.unit
    record["notes"], (record["period_start"], record["period_end"]) = figure.notes, figure.period or (None, None)
    return record


def nested_receipt(figure: Figure) -> Record:
    """One receipt, with its inputs' receipts in place of their ids."""
    record = receipt_record(figure)
    if isinstance(figure.receipt, Derived):
        record["inputs"] = [nested_receipt(source) for source in figure.receipt.inputs]
    return record


def beneath(figures: Iterable[Figure]) -> dict[str, Figure]:
    """These figures and all that they rest on, once each, by receipt id."""
    found: dict[str, Figure] = {}
    waiting = list(figures)
    for figure in waiting:
        if figure.id not in found:
            found[figure.id] = figure
            if isinstance(figure.receipt, Derived):
                waiting.extend(figure.receipt.inputs)
    return found


def public_receipts(figures: Iterable[Figure]) -> dict[str, Record]:
    """Receipts for a report. The raw body's name is left out: it differs from desk to desk."""
    records = {key: receipt_record(figure) for key, figure in beneath(figures).items()}
    for record in records.values():
        record.pop("body", None)
    return records


def restore(receipt_id: str, lookup: Callable[[str], Record]) -> Figure:
    """The figure that a receipt record describes, with everything beneath it."""
    record = lookup(receipt_id)
    known_at = clock.from_iso(record["known_at"]) if record["known_at"] else 0
    receipt: Receipt
    if record["kind"] == Derived.kind:
        inputs = tuple(restore(source, lookup) for source in record["inputs"])
        receipt = Derived(re.sub(r"\b[a-z]\b", "{}", record["formula"]), inputs, known_at)
    else:
        kind = LEAF_KINDS[record["kind"]]
        fields: Record = {name: record[name] for name in kind.__struct_fields__ if name in record}
        fields["known_at"] = known_at
        if kind is Quoted:
            fields.setdefault("accession", "")  # a headline has none
        receipt = kind(**fields)
    start, end = (record[name] and date.fromisoformat(record[name]) for name in ("period_start", "period_end"))
    period = Period(start, end) if end else None
    return Figure(record["value"], record["unit"], period, receipt, record["label"], notes=tuple(record["notes"]))


@lru_cache(maxsize=16_384)
def _dates(period: Period | None) -> tuple[str | None, str | None]:
    start, end = period or (None, None)
    return start.isoformat() if start else None, end.isoformat() if end else None


def _plain(value: float) -> float:
    return int(value) if not value % 1 and -(2**53) < value < 2**53 else value
