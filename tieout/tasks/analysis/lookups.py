"""Figures on request: the latest, a history, a panel over many dates, a macro series or a receipt."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple, cast

from tieout.core import clock, records
from tieout.core.clock import Instant
from tieout.core.errors import BadInput, NoData
from tieout.core.figure import Figure, Gap, Value
from tieout.core.period import SPANS, Span
from tieout.core.records import Record
from tieout.tasks import companies, processes, subjects
from tieout.tasks.crypto import assets
from tieout.tasks.workspace import Workspace
from tieout.warehouse.metrics import catalog
from tieout.warehouse.metrics.books import Books
from tieout.warehouse.metrics.crypto import catalog as crypto
from tieout.warehouse.metrics.crypto.view import CryptoView
from tieout.warehouse.metrics.metric import METRICS, MarketMetric
from tieout.warehouse.metrics.view import View
from tieout.warehouse.sources import fred
from tieout.warehouse.store import receipts

MOST_CELLS = 20_000_000
PACKS_AT_ONCE = 200


class Panel(NamedTuple):
    """Columns, with a row for each ticker, instant and metric."""

    ticker: list[str]
    as_of: list[str]
    metric: list[str]
    value: list[float | None]
    receipt: list[str | None]


def checked_span(span: str) -> Span:
    if span.strip().lower() not in SPANS:
        raise BadInput(f"The span must be one of {', '.join(SPANS)}, not {span[:40]!r}.")
    return cast(Span, span.strip().lower())


def checked_metrics(names: Iterable[str]) -> list[str]:
    typed = (name for text in names for name in text.split(",") if name.strip())
    found = list(dict.fromkeys(catalog.known(name, crypto.METRICS) for name in typed))
    if not found:
        raise BadInput("Name at least one metric. `tieout metrics` lists them all.")
    return found


def each_company(work: Workspace, tickers: Iterable[str], instants: Sequence[Instant] = ()) -> Iterator[Books]:
    """One at a time, so that memory does not grow with the number of names."""
    return (_books(work, subject, instants) for subject in subjects.require(work, tickers))


def _books(work: Workspace, subject: subjects.Subject, instants: Sequence[Instant] = ()) -> Books:
    opened = companies.open_books(work, subject, instants)
    work.warnings += opened.warnings
    if opened.price_trouble:
        work.warnings.append(f"{subject.ticker}: {opened.price_trouble}")
    return opened.books


def _asset(work: Workspace, ticker: str) -> assets.Asset:
    if trouble := assets.refresh(work, ticker):
        work.warnings.append(f"{ticker}: {trouble}")
    return assets.load(work, ticker)


def view_of(work: Workspace, subject: subjects.Subject) -> View | CryptoView:
    return _asset(work, subject.ticker).view if subject.is_crypto else _books(work, subject).as_of(work.as_of)


def values_of(view: View | CryptoView, name: str, span: Span, history: bool) -> list[Value]:
    if isinstance(view, CryptoView):
        return crypto.history(view, name) if history else [crypto.latest(view, name)]
    if name not in catalog.METRICS:
        return [Gap(crypto.ONLY_CRYPTO, label=crypto.METRICS[name].label, metric=name)]
    return view.history(name, span) if history else [view.latest(name, span)]


def _values(views: Sequence[View | CryptoView], name: str, span: Span) -> list[Value]:
    """Without the tie-outs, which a panel has no column for."""
    if name not in catalog.METRICS:
        return [values_of(view, name, span, False)[0] for view in views]
    return [view.value(name, span) if isinstance(view, View) else crypto.latest(view, name) for view in views]


def shown(work: Workspace, ticker: str, values: Sequence[Value]) -> list[Record]:
    """Rows for a user. Their receipts are kept, so that `tieout receipt` can open any id that was shown."""
    receipts.keep(work.store.state, (value for value in values if isinstance(value, Figure)))
    return [records.row(ticker, value) for value in values]


def figures(
    work: Workspace, tickers: Iterable[str], metrics: Iterable[str], span: str = "ttm", *, history: bool = False
) -> list[Record]:
    names, chosen = checked_metrics(metrics), checked_span(span)
    if history and (latest_only := [n for n in names if n != "price" and isinstance(METRICS.get(n), MarketMetric)]):
        work.warnings.append(f"Only the latest {', '.join(latest_only)} is shown. `Desk.panel` gives past dates.")
    rows = partial(_rows, names=names, span=chosen, history=history)
    return [*chain.from_iterable(processes.each(work, rows, subjects.require(work, tickers, crypto=True)))]


def _rows(work: Workspace, subject: subjects.Subject, names: list[str], span: Span, history: bool) -> list[Record]:
    view = view_of(work, subject)
    return shown(work, subject.ticker, [value for name in names for value in values_of(view, name, span, history)])


def panel(
    work: Workspace, tickers: Sequence[str], metrics: Iterable[str], instants: Sequence[Instant], span: str = "ttm"
) -> Panel:
    names, chosen = checked_metrics(metrics), checked_span(span)
    if len(tickers) * len(names) * len(instants) > MOST_CELLS:
        raise BadInput(f"A panel may have at most {MOST_CELLS:,} cells.")
    found, packs = subjects.require(work, tickers, crypto=True), list[receipts.Pack]()
    days = [clock.iso(instant) for instant in instants for _ in names]
    table = Panel([each.ticker for each in found for _ in days], days * len(found), [], [], [])
    cells = processes.each(work, partial(_cells, names=names, instants=instants, span=chosen), found)
    for left, (values, ids, new) in zip(reversed(range(len(found))), cells, strict=True):
        table.metric.extend(names * len(instants))
        table.value.extend(values)
        table.receipt.extend(ids)
        # Fewer towards the end, or the other cores would idle while the last are stored.
        if len(packs := packs + new) >= min(PACKS_AT_ONCE, 8 * left):
            receipts.add(work.store.state, packs)
            packs = []
    return table


def _cells(
    work: Workspace, subject: subjects.Subject, names: list[str], instants: Sequence[Instant], span: Span
) -> tuple[list[float | None], list[str | None], list[receipts.Pack]]:
    """One name's values and receipt ids, by instant and then by metric, and the receipts that the desk lacks."""
    books = _asset(work, subject.ticker) if subject.is_crypto else _books(work, subject, instants)
    views = [books.as_of(instant) for instant in instants]
    columns = [_values(views, name, span) for name in names]
    found = [value or None for row in zip(*columns, strict=True) for value in row]
    new = receipts.packed(work.store.state, {figure.id: figure for figure in found if figure}.values())
    return [figure and figure.value for figure in found], [figure and figure.id for figure in found], new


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
