"""Fetching what the desk lacks about a company, and loading its books."""

from contextlib import suppress
from datetime import date
from functools import cache
from typing import NamedTuple

from tieout.core import clock, formats
from tieout.core.errors import NoData, SourceError
from tieout.tasks import subjects
from tieout.tasks.subjects import Subject
from tieout.tasks.workspace import Workspace
from tieout.warehouse.documents import stored
from tieout.warehouse.metrics import lines
from tieout.warehouse.metrics.books import Books, Surroundings
from tieout.warehouse.metrics.catalog import TAGS
from tieout.warehouse.metrics.filed import qualified
from tieout.warehouse.sources import sec, sec_facts, sec_filings, yahoo
from tieout.warehouse.store import rows, tables
from tieout.warehouse.store.rows import Company, Fact, Filing

FIRST_INLINE_DAY = date(2019, 6, 15)  # large filers' reports are inline XBRL from here on
EPS_TAGS = frozenset(map(qualified, (*lines.EPS_DILUTED.tags, *lines.EPS_BASIC.tags)))
COUNT_TAGS = frozenset(map(qualified, (*lines.COVER_SHARES.tags, *lines.BALANCE_SHARES.tags)))


class Opened(NamedTuple):
    books: Books
    price_trouble: str  # why the prices may not reach the as-of instant
    warnings: tuple[str, ...]


def open_books(work: Workspace, subject: Subject) -> Opened:
    """Raises SourceError if the SEC fails: stored statements could then pass for current when they are not."""
    price_trouble = "" if work.settings.offline else _fetch(work, subject)
    store, cik, listing = work.store, subject.cik, work.settings.listing(subject.ticker)
    facts, filings = rows.facts(store, cik), rows.filings(store, cik)
    reports = [f for f in filings if f.form in sec.PERIODIC_FORMS and f.has_facts and f.known_at <= work.as_of]
    if reports:
        _fetch_documents(work, subject, reports, facts)

    @cache
    def peers() -> list[Books]:
        group = subjects.require(work, listing.peers) if listing.peers else []
        return [open_books(work, peer).books for peer in group if peer.cik != cik]

    around = Surroundings(
        benchmark=work.benchmark,
        macro=work.macro,
        valuation=work.settings.valuation,
        shares_per_receipt=listing.shares_per_receipt,
        main_listing=work.prices(subject.main_ticker) if subject.main_ticker != subject.ticker else None,
        peers=peers,
    )
    company = rows.company(store, cik) or Company(cik, subject.name)
    books = Books(company, work.prices(subject.ticker), facts, filings, rows.details(store, cik), around)
    return Opened(books, price_trouble, tuple(_warnings(work, books, reports)))


def read_report(work: Workspace, cik: int, report: Filing) -> None:
    work.attempt(f"The {report.form} {report.accession}", lambda: stored.update(work.feed, cik, report, TAGS))


def _fetch(work: Workspace, subject: Subject) -> str:
    need, price_trouble = work.need, ""
    for ticker in dict.fromkeys((subject.main_ticker, subject.ticker)):
        try:
            need, price_trouble = need._replace(evidence=yahoo.update(work.feed, ticker, work.need)), ""
        except SourceError as error:
            price_trouble = str(error)
    with suppress(NoData):
        sec_filings.update(work.feed, subject.cik, need)
        sec_facts.update(work.feed, subject.cik, need, TAGS)
    return price_trouble


def _fetch_documents(work: Workspace, subject: Subject, reports: list[Filing], facts: list[Fact]) -> None:
    """Companyfacts leaves out values filed by share class, and can lag. The report itself has them."""
    latest = reports[-1]
    tagged = {fact.tag for fact in facts if fact.accession == latest.accession}
    if latest.filed < FIRST_INLINE_DAY or (tagged & EPS_TAGS and tagged & COUNT_TAGS):
        return
    read_report(work, subject.cik, latest)
    with_eps = {fact.accession for fact in facts if fact.tag in EPS_TAGS}
    if latest.accession not in with_eps and work.store.path(tables.DETAILS, subject.cik).exists():
        for report in reports:
            if report.filed >= FIRST_INLINE_DAY and report.accession not in with_eps:
                read_report(work, subject.cik, report)


def _warnings(work: Workspace, books: Books, reports: list[Filing]) -> list[str]:
    found = []
    covered = work.feed.covered(tables.FILINGS.name, books.cik)
    if work.settings.offline and covered.through and not covered.serves(work.as_of):
        day = formats.day(clock.day_of(covered.through))
        found.append(f"Offline: {books.ticker}'s filings were last checked up to {day}, so later ones are missing.")
    latest = books.calendar.latest_report(work.as_of)
    if reports and latest and reports[-1].filed > clock.day_of(latest[0]):
        report = reports[-1]
        found.append(
            f"The SEC has not yet published the figures of {books.ticker}'s {report.form} of "
            f"{formats.day(report.filed)}, so the statements shown are older."
        )
    return found
