"""What the audit adds to each call from the warehouse: its sector, and whether its data was later restated."""

from contextlib import suppress

import pandas as pd

from tieout.audit import sectors
from tieout.core.errors import TieoutError
from tieout.tasks import companies, restatements
from tieout.tasks.subjects import Subject
from tieout.tasks.workspace import Workspace
from tieout.warehouse.store import calls, rows


def with_sectors(work: Workspace, made: pd.DataFrame) -> pd.DataFrame:
    """From what is stored. An imported name that the desk has never fetched has no sector."""
    tickers = made["ticker"].unique().tolist()
    ciks = {listed.ticker: listed.cik for listed in rows.listings(work.store, tickers)}
    ciks |= made.dropna(subset="cik").groupby("ticker")["cik"].last().to_dict()  # type: ignore[arg-type]
    stored = {ticker: rows.company(work.store, int(ciks[ticker])) for ticker in tickers if ticker in ciks}
    found = {ticker: sectors.of(company.sic) for ticker, company in stored.items() if company}
    return made.assign(sector=made["ticker"].map(found).fillna(sectors.UNKNOWN).astype(str))


def restated(work: Workspace, made: pd.DataFrame) -> "pd.Series[bool]":
    """Whether a filed value that the call rested on has since been changed. None where that cannot be told."""
    found: dict[int, bool] = {}
    for ticker, cik in made.dropna(subset="cik")[["ticker", "cik"]].drop_duplicates().itertuples(index=False):
        with suppress(TieoutError):
            books = companies.open_books(work, Subject(ticker, int(cik), ticker, ticker)).books
            changes = [each for each in restatements.restatements(books.as_of(work.as_of)) if each.kind != "retagged"]
            sql = "SELECT number, as_of, facts FROM calls WHERE cik = ? AND ticker = ? AND setup != ''"
            for number, as_of, facts in work.store.state.query(sql, int(cik), ticker):
                later = (change for change in changes if change.new_filed > as_of)
                found[number] = any(calls.rests_on(facts, change.old) for change in later)
    return pd.Series([found.get(number) for number in made["number"].tolist()], dtype=object)
