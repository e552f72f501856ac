"""Filings as dated events, and which of them are material."""

from datetime import timedelta

from tieout.core.dossier import Event
from tieout.warehouse.metrics.view import View
from tieout.warehouse.sources import sec
from tieout.warehouse.store.rows import Filing

MATERIAL_ITEMS = {
    "1.01": "material agreement",
    "1.02": "end of a material agreement",
    "1.03": "bankruptcy or receivership",
    "1.05": "cybersecurity incident",
    "2.01": "acquisition or disposal completed",
    "2.02": "results of operations",
    "2.04": "debt called early",
    "2.05": "restructuring costs",
    "2.06": "material impairment",
    "3.01": "listing notice",
    "4.01": "change of auditor",
    "4.02": "past statements should not be relied on",
    "5.01": "change in control",
}
# Shown, but no reason to argue again: 5.02 is used for pay plans as often as for departures.
OTHER_ITEMS = {
    "2.03": "new borrowing",
    "3.02": "unregistered sale of shares",
    "5.02": "officers, directors or their pay",
}
FORMS = {
    "10-K": "annual report",
    "10-KT": "transition report",
    "10-Q": "quarterly report",
    "10-QT": "transition report",
    "20-F": "annual report",
    "40-F": "annual report",
    "6-K": "foreign filer's report",
    "NT 10-K": "late annual report",
    "NT 10-Q": "late quarterly report",
    "NT 20-F": "late annual report",
}
RECENT = timedelta(120)
MOST_EVENTS = 8


def describe(filing: Filing, items: dict[str, str]) -> str:
    """Such as "8-K: results of operations", or nothing for a filing that tells us nothing."""
    form = sec.base_form(filing.form)
    if form == "8-K":
        what = ", ".join(items[item] for item in map(str.strip, filing.items.split(",")) if item in items)
    else:
        what = FORMS.get(form, "")
    return what and f"{filing.form}: {'amended ' if filing.form != form else ''}{what}"


def as_event(cik: int, filing: Filing, label: str) -> Event:
    return Event(filing.filed, label, sec.filing_url(cik, filing.accession))


def recent(view: View) -> dict[str, Event]:
    """Newest first. Ordered by date and accession, since clock times differ between copies of the index."""
    filings = sorted(
        (filing for filing in view.filings() if filing.filed > view.day - RECENT),
        key=lambda filing: (filing.filed, filing.accession),
        reverse=True,
    )
    found = [
        as_event(view.books.cik, f, label) for f in filings if (label := describe(f, MATERIAL_ITEMS | OTHER_ITEMS))
    ]
    return {f"filing.{number}": event for number, event in enumerate(found[:MOST_EVENTS], 1)}
