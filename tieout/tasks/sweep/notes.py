"""From a company's books to its note, before any argument."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from tieout.core import formats
from tieout.core.dossier import Dossier
from tieout.core.errors import NotCovered, TieoutError
from tieout.core.figure import Figure, Gap
from tieout.core.note import Note
from tieout.tasks import companies
from tieout.tasks.subjects import Subject
from tieout.tasks.sweep import changes, dossiers, own_metrics
from tieout.tasks.workspace import Workspace
from tieout.warehouse.metrics import dcf
from tieout.warehouse.metrics.view import View
from tieout.warehouse.store.calls import Recorded
from tieout.warehouse.store.rows import Opinion

OLD_PRICE = "At the price from before the results."
PROVISIONAL = (
    "The market has not closed since the results. "
    "Price and valuation are from before them, and the stance is provisional."
)
FUND_INSTRUMENTS = ("ETF", "MUTUALFUND")
FUND_CODES = ("6221", "6722", "6726")  # commodity trusts, open-end funds, closed-end funds and unit trusts
FUND_NAME = re.compile(r"\b(ETF|FUND|TRUST)\b", re.IGNORECASE)

Extend = Callable[[Workspace, Subject, Note], Note]  # makes a note a special edition


class Brief(NamedTuple):
    """What drafting a note needs, beyond the rows in the warehouse."""

    subject: Subject
    opinions: list[Opinion]
    prior: Recorded | None
    triggers: changes.Triggers
    price_trouble: str
    warnings: tuple[str, ...]
    news: Mapping[str, Figure] = {}
    metrics: tuple[str, ...] = ()  # the mandate's
    is_outage: bool = False  # the trouble is the service's, and may pass


def draft(work: Workspace, brief: Brief) -> Note:
    """The note from stored rows alone. It has a debate only if nothing has changed and the last one is carried."""
    opened = companies.open_books(work, brief.subject, fetch=False)
    view = opened.books.as_of(work.as_of)
    check_covered(view)
    dossier = dossiers.build(view, work.settings.benchmark, work.settings.horizon, brief.opinions)
    dossier = own_metrics.added(dossier, view, brief.metrics)
    provisional = _is_before_results(view)
    dossier = _priced_before_results(dossier) if provisional else dossier
    no_call = _why_no_call(brief.price_trouble, view)
    alerts = changes.since(view, dossier, brief.prior, brief.triggers)
    return Note(
        dossier=replace(dossier, figures={**dossier.figures, **brief.news}),  # after the alerts: news raises none
        debate=changes.carried(view, brief.prior.debate) if brief.prior and not alerts and not no_call else None,
        no_call=no_call,
        performance=dossiers.performance(view),
        quarters=dossiers.quarters(view),
        grid=dossier.valuation and dcf.grid(dossier.valuation),
        alerts=tuple(alerts),
        warnings=tuple(dict.fromkeys((*opened.warnings, *[PROVISIONAL] * provisional, *brief.warnings))),
    )


def edition(work: Workspace, brief: Brief, extend: Extend) -> Note:
    """The draft, extended from the same books."""
    work = work.keeping_books()
    return extend(work, brief.subject, draft(work, brief))


def _is_before_results(view: View) -> bool:
    if not (price := view.value("price")):
        return False
    return any("2.02" in filing.items and filing.known_at > price.known_at for filing in view.filings())


def _priced_before_results(dossier: Dossier) -> Dossier:
    close = dossier.figures["price"].leaves[0]
    marked = {
        name: figure.noting(OLD_PRICE)
        for name, figure in dossier.figures.items()
        if close.id in {leaf.id for leaf in figure.leaves}
    }
    return replace(dossier, figures=dossier.figures | marked)


def check_covered(view: View) -> None:
    books = view.books
    is_fund = books.prices.instrument in FUND_INSTRUMENTS or books.company.sic in FUND_CODES
    if is_fund or (not view.report and FUND_NAME.search(books.company.name)):
        raise NotCovered(f"{books.ticker} is not covered: it is a fund, and the desk researches operating companies.")
    if not view.report:
        raise TieoutError(
            f"The desk has no financial statements for {books.ticker} (CIK {books.cik}) by {formats.day(view.day)}. "
            f"If its history is under an older CIK, set cik under [tickers.{books.ticker}] in config.toml."
        )


def _why_no_call(price_trouble: str, view: View) -> str:
    price = view.value("price")
    if not price_trouble and not isinstance(price, Gap):
        return ""
    cause = price_trouble or (isinstance(price, Gap) and f"{price.reason[0].upper()}{price.reason[1:]}.")
    return (
        f"No call without current prices. {cause} "
        f"Check the ticker and the as-of date, then run `tieout fetch {view.books.ticker}` and try again."
    )
