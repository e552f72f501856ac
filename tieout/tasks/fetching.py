"""`tieout fetch`: ask the services for everything new, however recently they were last asked."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial
from typing import NamedTuple

from tieout.core.errors import BadInput, NoData, TieoutError
from tieout.core.tickers import is_crypto
from tieout.tasks import companies, subjects
from tieout.tasks.crypto import assets
from tieout.tasks.subjects import Subject
from tieout.tasks.workspace import Workspace
from tieout.warehouse.sources import sec
from tieout.warehouse.store import tables

IN_FLIGHT = 4


class Fetched(NamedTuple):
    ticker: str
    last_price: date | None = None
    last_report: date | None = None
    error: str | None = None


def fetch(work: Workspace, tickers: Iterable[str]) -> list[Fetched]:
    if work.settings.offline:
        raise BadInput("The desk is set to be offline, so it cannot fetch.")
    names = subjects.distinct(tickers)
    if not all(map(is_crypto, names)):
        sec.identity(work.settings)
    found = subjects.resolve(work, names, crypto=True)
    known = [subject for subject in found.values() if isinstance(subject, Subject)]
    # One delisted name must not keep a long list from being fetched. With no known name, it is bad input.
    fetched = {
        result.ticker: result for result in refresh_all(work, known or subjects.require(work, found, crypto=True))
    }
    return [fetched.get(ticker) or Fetched(ticker, error=str(subject)) for ticker, subject in found.items()]


def refresh_all(work: Workspace, found: Sequence[Subject]) -> list[Fetched]:
    if not all(subject.is_crypto for subject in found):
        work.benchmark()
    with ThreadPoolExecutor(IN_FLIGHT) as pool:
        return list(pool.map(partial(_fetch, work), found))


def by_error(results: Iterable[Fetched]) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for result in results:
        if result.error:
            grouped[result.error].append(result.ticker)
    return grouped


def _fetch(work: Workspace, subject: Subject) -> Fetched:
    try:
        if subject.is_crypto:
            trouble = assets.refresh(work, subject.ticker)
        else:
            trouble = None if work.settings.offline else companies.refresh(work, subject)
        prices = work.store.select(tables.BARS, subject.ticker, "max(day)")
        reports = work.store.select(tables.FACTS, subject.cik, "max(filed)")
    except TieoutError as error:
        return Fetched(subject.ticker, error=str(error))
    last_price, last_report = (found[0][0] if found else None for found in (prices, reports))
    # A company with filings and no prices is still of use, and `figures` says what is missing.
    lasting = isinstance(trouble, NoData) and last_report
    if trouble and lasting:
        work.warnings.append(f"{subject.ticker}: {trouble}")
    return Fetched(subject.ticker, last_price, last_report, str(trouble) if trouble and not lasting else None)
