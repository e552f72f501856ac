"""A run's front page: each name's call and a few figures, then the names that have no note."""

from collections import Counter
from urllib.parse import quote

import msgspec

from tieout.core.note import Outcome, Run
from tieout.core.records import public_receipts
from tieout.reports import wording
from tieout.reports.printed import Printed, printed
from tieout.reports.templating import render_page

COLUMNS = {
    "confidence": "Confidence",
    "price": "Price",
    "market_cap": "Market cap",
    "pe": "P/E",
    "revenue_growth": "Revenue growth",
    "operating_margin": "Operating margin",
    "excess_return_3m": "Excess return, 3M",
}
STANCE_ORDER = ("long", "short", "pass", None)


class Entry(msgspec.Struct, frozen=True):
    outcome: Outcome
    stem: str  # of its files, ready for a link
    cells: dict[str, Printed | None]  # by column heading


def render_index(run: Run) -> str:
    noted = sorted((outcome for outcome in run.outcomes if outcome.has_note), key=_rank)
    columns = {name: head for name, head in COLUMNS.items() if any(name in o.figures for o in noted)}
    entries = [_entry(outcome, columns) for outcome in noted]
    without_note = [outcome for outcome in run.outcomes if not outcome.has_note]
    failed = [outcome for outcome in without_note if not outcome.not_covered]
    not_covered = [outcome for outcome in without_note if outcome.not_covered]
    stances: Counter[str] = Counter(outcome.stance or "no call" for outcome in noted)
    tally = {**stances, "failed": len(failed), "not covered": len(not_covered)}
    shown = (cell.figure for entry in entries for cell in entry.cells.values() if cell)
    dropped = sum(outcome.dropped for outcome in run.outcomes)
    return render_page(
        "index.html",
        msgspec.json.encode(public_receipts(shown)),
        run=run,
        as_of=wording.moment(run.as_of),
        byline=f"{wording.argued_by(run.analyst)} {wording.dropped(dropped)}",
        tally=[f"{count} {kind}" for kind, count in tally.items() if count],
        headings=list(columns.values()),
        entries=entries,
        problems={"Failed": failed, "Not covered": not_covered},
    )


def _rank(outcome: Outcome) -> tuple[int, float, str]:
    confidence = outcome.figures.get("confidence")
    return STANCE_ORDER.index(outcome.stance), -confidence.value if confidence else 0, outcome.ticker


def _entry(outcome: Outcome, columns: dict[str, str]) -> Entry:
    cells = {
        heading: printed(outcome.figures[name], heading) if name in outcome.figures else None
        for name, heading in columns.items()
    }
    return Entry(outcome, quote(outcome.ticker, safe=""), cells)
