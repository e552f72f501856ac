"""The filings and data vendors at the bottom of a note's receipts."""

from collections.abc import Iterable
from datetime import date

from msgspec import Struct

from tieout.core.records import Record
from tieout.reports.printed import Link, day_text, link

INSIDER_FORMS = ("4", "4/A")


class Filing(Struct, frozen=True):
    form: str
    public_on: str
    accession: Link


class Vendor(Struct, frozen=True):
    name: str
    subjects: tuple[Link, ...]


def filings(receipts: Iterable[Record]) -> list[Filing]:
    """Newest first, and last the Form 4s in one row, since there may be hundreds."""
    by_accession: dict[str, Record] = {}
    for record in receipts:
        # A quotation names its filing but not the form, so a reported figure speaks for it.
        if "accession" in record and "form" not in by_accession.get(record["accession"], ()):
            by_accession[record["accession"]] = record
    newest_first = sorted(by_accession.values(), key=lambda r: (r["known_at"] or "", r["accession"]))[::-1]
    trades = [record for record in newest_first if record.get("form") in INSIDER_FORMS]
    folded = trades if len(trades) > 1 else []
    rows = [
        Filing(record.get("form", "Filing"), _day(record), link(record["accession"], record.get("url", "")))
        for record in newest_first
        if not folded or record.get("form") not in INSIDER_FORMS
    ]
    if folded:
        days = dict.fromkeys((_day(folded[-1]), _day(folded[0])))
        rows.append(Filing("4", " to ".join(days), link(f"{len(folded)} forms, each in its trade's receipt", "")))
    return rows


def _day(record: Record) -> str:
    return day_text(date.fromisoformat(record["known_at"][:10])) if record["known_at"] else ""


def vendors(receipts: Iterable[Record]) -> list[Vendor]:
    urls: dict[str, dict[str, str]] = {}
    for record in receipts:
        if record["kind"] == "reported" and "accession" not in record:
            urls.setdefault(record["source"], {}).setdefault(record["subject"], record.get("url", ""))
    return [
        Vendor(name, tuple(link(subject, url) for subject, url in sorted(subjects.items())))
        for name, subjects in sorted(urls.items())
    ]
