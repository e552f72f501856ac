"""What a company's latest filings say that the ones before did not."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from tieout.cli.app import AsOf, Json, Offline, Ticker, app, workspace
from tieout.cli.output import print_json, printable

if TYPE_CHECKING:
    from tieout.core.figure import Figure
    from tieout.core.records import Record
    from tieout.tasks.filings.filing_text import Reading


@app.command()
def changes(ticker: Ticker, as_of: AsOf = None, offline: Offline = False, as_json: Json = False) -> None:
    """Print what changed in the latest 10-K or 10-Q, any alerts, and insiders' trades."""
    from tieout.core import clock
    from tieout.tasks.analysis.statements import only_company
    from tieout.tasks.filings import filing_text
    from tieout.warehouse.store import receipts

    with workspace(as_of, offline=offline) as work:
        view = only_company(work, ticker)
        found = filing_text.reading(work, view)
        receipts.keep(work.store.state, found.figures())
        if as_json:
            print_json(
                {"ticker": view.books.ticker, "as_of": clock.iso(view.as_of)} | _as_json(view.books.ticker, found)
            )
        else:
            _print(found)


def _as_json(ticker: str, found: "Reading") -> "Record":
    from tieout.core.records import public_receipts, quotation_row, row

    return {
        "alerts": [
            {
                "text": alert.claim.spelled(alert.figures, alert.events),
                "receipts": [figure.id for figure in alert.figures.values()],
                "links": [event.url for event in alert.events.values()],
            }
            for alert in found.alerts
        ],
        "quotations": [quotation_row(figure) | {"name": name} for name, figure in found.quotations.items()],
        "changes": [
            {"heading": heading, "sentences": found.counts[heading], "quotations": list(map(quotation_row, quoted))}
            for heading, quoted in found.changes.items()
        ],
        "insiders": [row(ticker, figure) for figure in found.insiders.values()],
        "problems": found.problems,
        "receipts": public_receipts(found.figures()),
    }


def _print(found: "Reading") -> None:
    _section("Alerts", (alert.claim.spelled(alert.figures, alert.events) for alert in found.alerts))
    _section("Most telling", map(_line, found.quotations.values()))
    for heading, quoted in found.changes.items():
        _section(f"{heading} ({found.counts[heading]} in all)", map(_line, quoted))
    _section("Insiders", map(_line, found.insiders.values()))
    _section("Not read", found.problems)
    if not (found.alerts or found.changes or found.insiders or found.problems):
        print("No change of wording, no alert, and no purchase or sale by an insider.")


def _line(figure: "Figure") -> str:
    from tieout.core import formats

    notes = "".join(f" ({note})" for note in figure.notes)
    return f"{figure.label}: {formats.show(figure)}{notes}  [{figure.id}]"


def _section(heading: str, lines: Iterable[str]) -> None:
    if items := [f"- {printable(line)}" for line in lines]:
        print(heading, *items, "", sep="\n")
