"""The desk's calls and the prices that judge them, loaded as of one instant."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pandas as pd

from tieout.audit import kinds, samples, scoring, sectors
from tieout.audit.evidence import Evidence
from tieout.audit.market import Market
from tieout.core import clock
from tieout.core.errors import NoData, SourceError
from tieout.core.period import Period
from tieout.tasks.workspace import Workspace
from tieout.warehouse.metrics.prices import Prices
from tieout.warehouse.sources import sessions, yahoo
from tieout.warehouse.store import tables

COLUMNS = (
    *("number", "run", "ticker", "cik", "as_of", "written_at", "analyst", "setup", "stance", "confidence"),
    *("reasons", "rules_stance", "rules_confidence"),
)
BETA_HISTORY = timedelta(400)
IN_FLIGHT = 4


def calls_until(work: Workspace, last: clock.Instant, analyst: str | None = None) -> pd.DataFrame:
    sql = f"SELECT {', '.join(COLUMNS)} FROM calls WHERE as_of <= ? AND analyst = coalesce(?, analyst)"
    found = work.store.state.query(f"{sql} ORDER BY as_of, number", last, analyst)
    frame = pd.DataFrame.from_records(map(tuple, found), columns=COLUMNS)
    return frame.astype({"confidence": float, "rules_confidence": float, "cik": "Int64", "as_of": "int64"})


class Scorecard:
    """`calls` must not be empty."""

    def __init__(self, work: Workspace, calls: pd.DataFrame, watchlist: Collection[str] = ()) -> None:
        self.work, self.watchlist = work, watchlist
        self.unreached: dict[str, str] = {}  # ticker -> why its prices may be behind
        first_day = clock.day_of(int(calls["as_of"].min()))
        days = [
            day for day, close in sessions.closes().items() if day >= first_day - BETA_HISTORY and close <= work.as_of
        ]
        tickers = list(dict.fromkeys([*calls["ticker"].unique(), *watchlist]))
        self.market = Market(days or [sessions.FIRST_DAY], work.as_of, work.benchmark(), self._prices(tickers))
        self.period = Period(first_day, clock.day_of(int(calls["as_of"].max())))
        self.calls = self._described(calls)

    def scores(self, horizon: int) -> pd.DataFrame:
        return scoring.score(self.calls, self.market, horizon, self.unreached, self.watchlist)

    def evidence(self, scores: pd.DataFrame) -> Evidence:
        evidence = Evidence(scores, self.period, self.work.as_of)
        self.work.store.raw.save(evidence.name, evidence.body)
        return evidence

    def _prices(self, tickers: list[str]) -> Iterator[Prices]:
        with ThreadPoolExecutor(IN_FLIGHT) as pool:
            list(pool.map(self._refresh, tickers))
        return map(self.work.prices, tickers)

    def _refresh(self, ticker: str) -> None:
        """A name that the vendor no longer knows has stopped trading. One that it failed to send has not."""
        work = self.work
        if work.settings.offline:
            covered = work.feed.covered(tables.BARS.name, ticker)
            if not covered.serves(work.as_of):
                self.unreached[ticker] = "the desk is offline"
            return
        try:
            yahoo.update(work.feed, ticker, work.need)
        except NoData:
            return
        except SourceError as error:
            self.unreached[ticker] = str(error)

    def _described(self, calls: pd.DataFrame) -> pd.DataFrame:
        opens = np.array([clock.at(day, 9, 30) for day in sessions.closes() if day >= self.market.days[0]])
        entry_opens = opens[np.searchsorted(opens, calls["as_of"].to_numpy(), side="right")]
        calls = calls.assign(kind=kinds.of(calls, entry_opens, self.work.settings.cutoffs))
        earlier = calls.groupby(["analyst", "ticker"])["stance"].shift().map(scoring.SIGNS)
        days = {at: clock.day_of(at) for at in calls["as_of"].unique().tolist()}
        return calls.assign(
            sector=sectors.UNKNOWN,
            year=calls["as_of"].map({at: str(day.year) for at, day in days.items()}),
            band=samples.band_of(calls["confidence"]),
            rules_sign=calls["rules_stance"].map(scoring.SIGNS).astype(float),
            flipped_sign=earlier.where(calls["reasons"].str.contains("flip")).astype(float),
        )
