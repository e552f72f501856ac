"""The long first note: the business, five years of statements, segments, peers and risks."""

from tieout.core import formats
from tieout.core.alerts import remark
from tieout.core.figure import Gap, Value
from tieout.core.note import Edition, Note, Sheet
from tieout.tasks import companies
from tieout.tasks.analysis import segments, statements
from tieout.tasks.earnings import additions
from tieout.tasks.filings import filing_text
from tieout.tasks.subjects import Subject
from tieout.tasks.workspace import Workspace
from tieout.warehouse.metrics.catalog import METRICS
from tieout.warehouse.metrics.view import View

YEARS = 5
PEER_METRICS = ("market_cap", "revenue_growth", "operating_margin", "return_on_equity", "pe", "ps", "pb")
SEGMENTS_ARGUED = 6
BUSINESS_ARGUED = 2


def extend(work: Workspace, subject: Subject, note: Note) -> Note:
    view = companies.open_books(work, subject, fetch=False).books.as_of(work.as_of)
    reading = filing_text.reading(work, view, sections=("business", "risk_factors"))
    parts = segments.segments(work, view)
    missing = [remark(f"Revenue by segment: {parts.reason}.")] if isinstance(parts, Gap) else []
    if not view.books.around.peers():
        missing.append(remark(f"Peers: list them under [tickers.{subject.ticker}] in config.toml."))
    found = [] if isinstance(parts, Gap) else [each for each in parts if each.total.period == parts[0].total.period]
    remarks = {"The business": additions.quoted(reading.business), "Not shown": missing}
    edition = Edition("Initiation", remarks, [*map(_segments, found)], [*_peers(view), *_statements(view)])
    largest = sorted(found[0].parts, key=lambda part: -part.value)[:SEGMENTS_ARGUED] if found else []
    argued: dict[str, Value] = {f"segment.{number}": part for number, part in enumerate(largest, 1)}
    argued |= {f"business.{number}": quote for number, quote in enumerate(reading.business[:BUSINESS_ARGUED], 1)}
    return additions.extended(note, edition, "initiation", {"The business": argued}, argue=True, reading=reading)


def _statements(view: View) -> list[Sheet]:
    if isinstance(found := statements.statements(view, "year", YEARS), Gap):
        return []
    head = ["Year to", *(formats.day(period.end) for period in found.periods)]
    return [
        Sheet(title, "As last filed", head, [[values[0].label, *values] for values in lines if any(values)])
        for title, lines in found.lines.items()
        if any(map(any, lines))
    ]


def _segments(found: segments.Parts) -> Sheet:
    total = found.total
    shown = [*found.parts, *([] if found.left_out is None else [found.left_out]), total]
    rows: list[list[Value | str]] = [
        [part.label, part, (part / total).named(f"{part.label}, share of revenue", metric="revenue_share")]
        for part in shown
    ]
    return Sheet(f"Revenue by {found.view}", f"For the {formats.period(total.period)}", ["", "Revenue", "Share"], rows)


def _peers(view: View) -> list[Sheet]:
    if not (peers := view.books.around.peers()):
        return []
    views = [view, *(peer.as_of(view.as_of) for peer in peers)]
    names = [name for name in PEER_METRICS if view.statements.kind in METRICS[name].kinds]
    rows: list[list[Value | str]] = [[each.books.ticker, *(_owned(each, name) for name in names)] for each in views]
    return [Sheet("Peers", "Each on its own last twelve months", ["", *(METRICS[name].label for name in names)], rows)]


def _owned(view: View, name: str) -> Value:
    value = view.latest(name)
    return value.named(f"{view.books.ticker} {formats.in_a_sentence(value.label)}", metric=f"peer_{name}")
