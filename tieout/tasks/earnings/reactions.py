"""How the price took a company's results."""

from bisect import bisect_left, bisect_right

from tieout.core import clock, formats
from tieout.core.figure import Gap, Value
from tieout.core.note import Sheet
from tieout.core.period import Period
from tieout.tasks.filings import acceptances
from tieout.tasks.sweep import changes
from tieout.tasks.workspace import Workspace
from tieout.warehouse.metrics.view import View
from tieout.warehouse.store.rows import Filing

PAST_SHOWN = 4


def reaction(work: Workspace, view: View, filing: Filing) -> Value:
    """The excess return from the last close before a release to the first after it.

    Without the filing's header its hour is in doubt, so the span is widened to the sessions on both sides of its day.
    """
    accepted = acceptances.accepted(work, view.books.cik, filing)
    first, last = (accepted, accepted) if accepted else (clock.at(filing.filed, 0), clock.end_of(filing.filed))
    bars = view.books.prices.bars(view.as_of)
    before = bisect_right(bars, first, key=lambda bar: bar.known_at) - 1
    after = bisect_left(bars, last + 1, key=lambda bar: bar.known_at)
    if after >= len(bars) or before < 0:
        return Gap("the market has not closed since the results", label="Reaction", metric="reaction")
    move = changes.excess(view, Period(bars[before].day, bars[after].day))
    label = "Reaction, less the benchmark's return"
    return (move or Gap("the desk lacks the benchmark's prices")).named(label, metric="reaction")


def past(work: Workspace, view: View) -> list[Sheet]:
    filings = [filing for filing in view.filings() if filing.form == "8-K" and "2.02" in filing.items][-PAST_SHOWN:]
    moves = [(filing, reaction(work, view, filing)) for filing in reversed(filings)]
    rows: list[list[Value | str]] = [
        [formats.day(filing.filed), formats.period(move.period), move] for filing, move in moves if move
    ]
    return [Sheet("Past reactions", "Return less the benchmark's", ["Results", "Closes", "Move"], rows)] if rows else []
