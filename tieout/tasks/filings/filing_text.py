"""Reading a company's latest filings: what changed in their words, what is alarming, and what insiders did."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from tieout.core import formats
from tieout.core.alerts import Alert
from tieout.core.errors import BadInput
from tieout.core.figure import Figure
from tieout.core.receipt import Quoted
from tieout.tasks.filings import filing_alerts, insiders
from tieout.tasks.filings.filing_shelf import ANNUAL, Shelf, named
from tieout.tasks.workspace import Workspace
from tieout.warehouse.documents.comparison import Change, Changes, compare
from tieout.warehouse.documents.prose import Sentence
from tieout.warehouse.documents.sections import BUSINESS, MDNA, RISK_FACTORS
from tieout.warehouse.metrics.view import View
from tieout.warehouse.store.rows import Filing

HEADINGS = {BUSINESS: "Business", RISK_FACTORS: "Risk factors", MDNA: "MD&A"}
IN_A_LABEL = {BUSINESS: "the business section", RISK_FACTORS: "the risk factors", MDNA: "the MD&A"}
LONGEST_QUOTATION = 320
LONGEST_CHANGE = 600
MOST_CHANGES = 6  # under one heading
OPENING = 900  # characters of the business section
# Against a passage that is new, in the choice of what the analysts read.
REMOVED_WEIGHT, REWORDED_WEIGHT, MDNA_WEIGHT = 0.45, 0.8, 0.8
LEAST_WEIGHT = 0.6  # below this, a change is one of style
SHORTEST_SECTION = 1500  # characters; less than this may only say where the section is
NEARLY_ALL = 0.8
UNCHANGED = re.compile(r"\b(?:no|not been any|not) material(?:ly)? (?:changes?|changed|updates?)\b", re.IGNORECASE)
POINTS_ELSEWHERE = re.compile(
    r"\b(?:Form 10-[KQ]|(?:annual|quarterly) report|by reference|smaller reporting|forward-looking)\b", re.IGNORECASE
)
DEFINES_TERMS = re.compile(r"\b(?:refers? to|the terms?|references to|unless the context|fiscal year is)\b", re.I)


class Reading(Struct, frozen=True, kw_only=True):
    quotations: dict[str, Figure] = {}  # the most telling passages, for the dossier
    changes: dict[str, list[Figure]] = {}  # by heading, for the report. A rewording is two: the old, then the new
    counts: dict[str, int] = {}  # how many sentences each heading of `changes` is chosen from
    business: list[Figure] = []
    alerts: list[Alert] = []
    insiders: dict[str, Figure] = {}
    problems: list[str] = []

    def figures(self) -> list[Figure]:
        groups = (self.quotations.values(), *self.changes.values(), self.business, self.insiders.values())
        return [figure for group in (*groups, *(alert.figures.values() for alert in self.alerts)) for figure in group]


class Compared(NamedTuple):
    section: str
    old: Filing
    new: Filing
    changes: Changes


def reading(
    work: Workspace, view: View, *, sections: Sequence[str] = (RISK_FACTORS, MDNA), most_characters: int = 1500
) -> Reading:
    """Only filings public by the view's instant are read, and a document that cannot be had is a problem, no error."""
    if unknown := set(sections) - HEADINGS.keys():
        raise BadInput(f"The sections are {', '.join(HEADINGS)}, not {min(unknown)[:40]!r}.")
    shelf = Shelf(work, view)
    if not shelf.reports:
        shelf.problems.append(f"No 10-K or 10-Q was public by {formats.day(view.day)}, so no report's text is read.")
    compared = [found for name in (RISK_FACTORS, MDNA) if name in sections and (found := _compared(shelf, name))]
    business = _business(shelf) if BUSINESS in sections else []
    alerts = filing_alerts.alerts(shelf)
    traded, trade_problems = insiders.totals(work, view)
    listed = {
        f"{HEADINGS[each.section]}: {kind}": (each, changes)
        for each in compared
        for kind, changes in each.changes._asdict().items()
        if changes
    }
    shown = {heading: _for_the_report(shelf, *found) for heading, found in listed.items()}
    return Reading(
        quotations=_chosen(_most_telling(shelf, alerts, compared), most_characters),
        changes={heading: quoted for heading, quoted in shown.items() if quoted},
        counts={heading: len(changes) for heading, (_, changes) in listed.items()},
        business=business,
        alerts=alerts,
        insiders=traded,
        problems=list(dict.fromkeys((*shelf.problems, *trade_problems))),
    )


def _compared(shelf: Shelf, section: str) -> Compared | None:
    """Risk factors against the last 10-K, and the MD&A against the last report."""
    if not shelf.reports or not (new := _section(shelf, latest := shelf.reports[-1], section)):
        return None
    annuals = [report for report in shelf.reports[:-1] if report.form in ANNUAL]
    if not (earlier := annuals if section == RISK_FACTORS else shelf.reports[:-1]):
        shelf.problems.append(f"There is no earlier report to compare {IN_A_LABEL[section]} of the {named(latest)} to.")
        return None
    is_update = latest.form not in ANNUAL and earlier[-1].form in ANNUAL
    says_unchanged = is_update and section == RISK_FACTORS and any(UNCHANGED.search(each.words) for each in new)
    if is_update and section == RISK_FACTORS and _only_points_elsewhere(new):
        return None
    if not (old := _section(shelf, earlier[-1], section)):
        return None
    # A 10-K has much that no 10-Q has, such as its accounting estimates. That is new only if the last 10-K lacks it.
    follows_a_quarter = latest.form in ANNUAL and earlier[-1].form not in ANNUAL and annuals
    familiar = _section(shelf, annuals[-1], section) if follows_a_quarter else []
    changes = compare(_substance(old), _substance(new), familiar)
    if follows_a_quarter and not familiar:
        shelf.problems.append(f"Without the {named(annuals[-1])}, additions to {IN_A_LABEL[section]} are not shown.")
        changes = changes._replace(added=[])
    restates_all = section == RISK_FACTORS and not says_unchanged and _length(new) >= NEARLY_ALL * _length(old)
    if is_update and not restates_all:  # what a 10-Q does not repeat from the 10-K still stands
        changes = changes._replace(removed=[])
    return Compared(section, earlier[-1], latest, changes)


def _section(shelf: Shelf, report: Filing, section: str) -> list[Sentence]:
    if (sections := shelf.sections(report)) is None:
        return []
    # A headline among the risk factors states a risk. Elsewhere, one with no full stop is only a title.
    found = [s for s in sections.get(section, ()) if section == RISK_FACTORS or not s.heading or s.text.endswith(".")]
    if section == RISK_FACTORS and report.form not in ANNUAL and (found or MDNA in sections):
        return found  # a 10-Q may leave the item out
    if not found or _only_points_elsewhere(found):
        shelf.not_found(f"The text of {IN_A_LABEL[section]}", report)
        return []
    return found


def _only_points_elsewhere(sentences: Sequence[Sentence]) -> bool:
    return _length(sentences) < SHORTEST_SECTION and not _substance(sentences)


def _substance(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Without an item's title, and the sentences that only send the reader to another place."""
    return [
        each
        for each in sentences
        if not (
            POINTS_ELSEWHERE.search(each.words) or UNCHANGED.search(each.words) or each.words[:5].lower() == "item "
        )
    ]


def _length(sentences: Sequence[Sentence]) -> int:
    return sum(len(sentence.words) for sentence in sentences)


def _business(shelf: Shelf) -> list[Figure]:
    annuals = [report for report in shelf.reports if report.form in ANNUAL]
    if shelf.reports and not annuals:
        shelf.problems.append(f"No 10-K was public by {formats.day(shelf.day)}, so the business is not described.")
    found: list[Figure] = []
    room = OPENING
    for sentence in _substance(_section(shelf, annuals[-1], BUSINESS)) if annuals else ():
        if sentence.is_whole and not DEFINES_TERMS.search(sentence.text):
            if found and len(sentence.text) > room:
                break
            found.append(shelf.quote("The business", annuals[-1], sentence))
            room -= len(sentence.text)
    return found


def _quoted(shelf: Shelf, compared: Compared, change: Change) -> list[Figure]:
    where = IN_A_LABEL[compared.section]
    if change.old and change.new:
        return [
            shelf.quote(f"Earlier wording in {where}", compared.old, change.old),
            shelf.quote(f"Reworded in {where}", compared.new, change.new),
        ]
    if change.new:
        return [shelf.quote(f"Added to {where}", compared.new, change.new)]
    return [shelf.quote(f"Since removed from {where}", compared.old, change.old)] if change.old else []


def _for_the_report(shelf: Shelf, compared: Compared, changes: Sequence[Change]) -> list[Figure]:
    fitting = (c for c in changes if all(len(each.text) <= LONGEST_CHANGE for each in (c.old, c.new) if each))
    whole_first = sorted(fitting, key=lambda change: not _shown(change).is_whole)
    return [figure for change in islice(whole_first, MOST_CHANGES) for figure in _quoted(shelf, compared, change)]


def _most_telling(shelf: Shelf, alerts: Sequence[Alert], compared: Sequence[Compared]) -> Iterator[Figure]:
    """What the alerts quote, then the weightiest changes, one from a paragraph."""
    yield from (figure for alert in alerts for figure in alert.figures.values())
    weighed = [
        (change.weight * factor * (MDNA_WEIGHT if each.section == MDNA else 1), each, change)
        for each in compared
        for changes, factor in zip(each.changes, (1, REMOVED_WEIGHT, REWORDED_WEIGHT), strict=True)
        for change in changes
        if _shown(change).is_whole and len(_shown(change).text) <= LONGEST_QUOTATION
    ]
    paragraphs = set()
    for _, each, change in sorted((item for item in weighed if item[0] >= LEAST_WEIGHT), key=lambda item: -item[0]):
        if (place := ((each.new if change.new else each.old).accession, _shown(change).paragraph)) not in paragraphs:
            paragraphs.add(place)
            yield _quoted(shelf, each, change)[-1]


def _shown(change: Change) -> Sentence:
    sentence = change.new or change.old
    assert sentence
    return sentence


def _chosen(candidates: Iterable[Figure], room: int) -> dict[str, Figure]:
    """It stops at the first that does not fit, or the last room would go to whatever is shortest."""
    found: dict[str, Figure] = {}
    for figure in candidates:
        assert isinstance(figure.receipt, Quoted)
        text = figure.receipt.text
        if len(text) > LONGEST_QUOTATION or text in found:
            continue
        if (room := room - len(text)) < 0:
            break
        found[text] = figure
    return {f"quote.{number}": figure for number, figure in enumerate(found.values(), 1)}
