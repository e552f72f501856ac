"""Alerts for non-reliance, a change of auditor, a late report, doubt as a going concern, and departures."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tieout.core.alerts import Alert
from tieout.core.debate import Claim
from tieout.tasks.filings.filing_shelf import Shelf
from tieout.tasks.sweep import events
from tieout.warehouse.documents import passages, red_flags
from tieout.warehouse.documents.prose import Sentence
from tieout.warehouse.sources import sec
from tieout.warehouse.store.rows import Filing

LONGEST = 700  # characters in a quoted sentence


class Item(NamedTuple):
    number: str
    headline: str
    find: Callable[[Iterable[Sentence]], list[Sentence]]
    enough: bool  # whether the item's number alone is the news


NON_RELIANCE = Item("4.02", "Past statements should not be relied on", red_flags.non_reliance, True)
AUDITOR = Item("4.01", "Change of auditor", red_flags.change_of_auditor, True)
DEPARTURE = Item("5.02", "Departure of an officer or director", red_flags.departures, False)


def alerts(shelf: Shelf) -> list[Alert]:
    """Gravest first, and newest first within a kind."""
    recent = [filing for filing in reversed(shelf.filings) if filing.filed > shelf.day - events.RECENT]
    late = (_alert(shelf, "Late filing", filing, ()) for filing in recent if filing.form.startswith("NT "))
    return [
        *_going_concern(shelf),
        *_items(shelf, recent, NON_RELIANCE),
        *_items(shelf, recent, AUDITOR),
        *late,
        *_items(shelf, recent, DEPARTURE),
    ]


def _going_concern(shelf: Shelf) -> Iterator[Alert]:
    for report in shelf.reports[-1:]:
        if stated := (shelf.sections(report) or {}).get(passages.GOING_CONCERN):
            plainest = sorted(stated, key=lambda sentence: (not sentence.is_whole, len(sentence.text) > 300))
            yield _alert(shelf, "Doubt about continuing as a going concern", report, plainest)


def _items(shelf: Shelf, filings: Sequence[Filing], item: Item) -> Iterator[Alert]:
    for filing in filings:
        if sec.base_form(filing.form) != "8-K" or item.number not in map(str.strip, filing.items.split(",")):
            continue
        sections = shelf.sections(filing)
        if sections is not None and item.number not in sections:
            shelf.not_found(f"Item {item.number}", filing)
        if (said := item.find((sections or {}).get(item.number, ()))) or item.enough:
            yield _alert(shelf, item.headline, filing, said)


def _alert(shelf: Shelf, headline: str, filing: Filing, said: Sequence[Sentence]) -> Alert:
    label = events.describe(filing, events.MATERIAL_ITEMS | events.OTHER_ITEMS) or filing.form
    cited = {"filing": events.as_event(shelf.cik, filing, label)}
    if not (sentence := next((each for each in said if len(each.text) <= LONGEST), None)):
        return Alert("filing", Claim(headline + ": {{filing}}."), events=cited)
    quoted = {"quote": shelf.quote(headline, filing, sentence)}
    return Alert("filing", Claim(headline + ": {{filing}} says {{quote}}"), quoted, cited)
