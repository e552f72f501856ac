"""Figures on request: the latest, a history, a panel over many dates, a macro series or a receipt."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, cast

from tieout.core import records
from tieout.core.clock import Instant
from tieout.core.errors import BadInput, NoData
from tieout.core.figure import Figure, Value
from tieout.core.period import SPANS, Span
from tieout.core.records import Record
from tieout.tasks import companies, subjects
from tieout.tasks.workspace import Workspace
from tieout.warehouse.metrics import catalog
from tieout.warehouse.metrics.books import Books
from tieout.warehouse.metrics.metric import METRICS, MarketMetric
from tieout.warehouse.sources import fred
from tieout.warehouse.store import receipts

MOST_CELLS = 20_000_000


class Cell(NamedTuple):
    ticker: str
    as_of: Instant
    metric: str
    value: float | None
    receipt: str | None


def checked_span(span: str) -> Span:
    if span.strip().lower() not in SPANS:
        raise BadInput(f"The span must be one of {', '.join(SPANS)}, not {span[:40]!r}.")
    return cast(Span, span.strip().lower())


def checked_metrics(names: Iterable[str]) -> list[str]:
    found = list(dict.fromkeys(catalog.known(name) for text in names for name in text.split(",") if name.strip()))
    if not found:
        raise BadInput("Name at least one metric. `tieout metrics` lists them all.")
    return found


def each_company(work: Workspace, tickers: Iterable[str], instants: Sequence[Instant] = ()) -> Iterator[Books]:
    """One at a time, so that memory does not grow with the number of names."""
    for subject in subjects.require(work, tickers):
        opened = companies.open_books(work, subject, instants)
        work.warnings += opened.warnings
        if opened.price_trouble:
            work.warnings.append(f"{subject.ticker}: {opened.price_trouble}")
        yield opened.books


def shown(work: Workspace, ticker: str, values: Sequence[Value]) -> list[Record]:
    """Rows for a user. Their receipts are kept, so that `tieout receipt` can open any id that was shown."""
    receipts.keep(work.store.state, (value for value in values if isinstance(value, Figure)))
    return [records.row(ticker, value) for value in values]


def figures(
    work: Workspace, tickers: Iterable[str], metrics: Iterable[str], span: str = "ttm", *, history: bool = False
) -> list[Record]:
    names, chosen, found = checked_metrics(metrics), checked_span(span), []
    if history and (latest_only := [n for n in names if n != "price" and isinstance(METRICS[n], MarketMetric)]):
        work.warnings.append(f"Only the latest {', '.join(latest_only)} is shown. `Desk.panel` gives past dates.")
    for books in each_company(work, tickers):
        view = books.as_of(work.as_of)
        values = [v for name in names for v in (view.history(name, chosen) if history else [view.latest(name, chosen)])]
        found += shown(work, books.ticker, values)
    return found


def panel(
    work: Workspace, tickers: Sequence[str], metrics: Iterable[str], instants: Sequence[Instant], span: str = "ttm"
) -> list[Cell]:
    names, chosen, cells = checked_metrics(metrics), checked_span(span), []
    if len(tickers) * len(names) * len(instants) > MOST_CELLS:
        raise BadInput(f"A panel may have at most {MOST_CELLS:,} cells.")
    for books in each_company(work, tickers, instants):
        seen: dict[str, Figure] = {}
        for instant in instants:
            view = books.as_of(instant)
            for name in names:
                if value := view.value(name, chosen):
                    seen[value.id] = value
                    cells.append(Cell(books.ticker, instant, name, value.value, value.id))
                else:
                    cells.append(Cell(books.ticker, instant, name, None, None))
        receipts.keep(work.store.state, seen.values())
    return cells


def macro(work: Workspace, series: str, *, history: bool = False) -> list[Record]:
    name = fred.series_id(series)
    if not work.settings.offline:
        vintage = fred.vintage_for(work.as_of)
        try:
            fred.update(work.feed, name, vintage, whole=True)
        except NoData:
            raise NoData(f"FRED has no series {name}, or no vintage of it as early as {vintage}.") from None
    return shown(work, name, work.macro.history(name, work.as_of, last=0 if history else 1))


def receipt(work: Workspace, receipt_id: str) -> Figure:
    # Markdown writes an id as r:ID, and a page's address as #r-ID.
    return receipts.find(work.store.state, re.sub(r"^(?:r:|.*#r-)", "", receipt_id.strip()))
