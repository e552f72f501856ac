"""Each call against what happened.

A call enters at the first open after its instant, and leaves at the close of the horizon's last session,
counting the entry session as the first.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from tieout.audit import kinds
from tieout.audit.market import Flags, Floats, Market, Whole

HORIZONS = (21, 63, 126, 252)
SIGNS = {"long": 1, "short": -1, "pass": 0}
LONGEST_HALT = 5  # sessions without a bar, past which a name has stopped trading
WATCHED_FOR = 252  # sessions after a call for which its name counts as on the analyst's list

SCORED, STOPPED, OPEN, UNPRICED = "scored", "stopped trading", "open", "no prices"


def score(
    calls: pd.DataFrame, market: Market, horizon: int, unreached: Collection[str] = (), watchlist: Collection[str] = ()
) -> pd.DataFrame:
    """`calls`, in order of time, with their results.

    `unreached` are tickers whose prices could not be brought up to date: their silence is no sign of a delisting.
    """
    last = len(market.days) - 1
    column = calls["ticker"].map(market.column).to_numpy(dtype=np.int64)
    first = market.first_open_after(calls["as_of"].to_numpy(dtype=np.int64))
    end = first + horizon - 1
    finished = end <= market.last_traded[last, 0]
    entry, end = _first_traded(market, np.minimum(first, last), column), np.minimum(end, last)
    leave = market.last_traded[end, column]
    silent = last - market.last_traded[last, column] > LONGEST_HALT
    resumed = market.last_traded[last, column] > end
    stopped = (leave < end) & ~resumed & silent & ~calls["ticker"].isin(unreached).to_numpy()
    own, benchmark = (market.closes[leave, at] / market.opens[entry, at] - 1 for at in (column, 0))
    too_early = calls["as_of"].to_numpy() < market.open_instants[0] - LONGEST_HALT * 86_400
    priced = ~np.isnan(own + benchmark) & (leave >= entry) & ~too_early & ((leave == end) | resumed | stopped)
    known = finished & priced
    scores = calls.assign(
        status=np.select([~finished, ~priced, stopped], [OPEN, UNPRICED, STOPPED], SCORED),
        sign=calls["stance"].map(SIGNS),
        horizon=horizon,
        first=first,
        entry=entry,
        leave=leave,
        own=np.where(known, own, np.nan),
        benchmark=np.where(known, benchmark, np.nan),
    )
    return scores.assign(**_against_the_list(scores, market, column, watchlist), counted=_counted(scores, horizon))


def _first_traded(market: Market, rows: Whole, column: Whole) -> Whole:
    """A halted name is bought when it next opens."""
    for _ in range(LONGEST_HALT):
        rows = np.where(np.isnan(market.opens[rows, column]), np.minimum(rows + 1, len(market.days) - 1), rows)
    return rows


def _against_the_list(
    scores: pd.DataFrame, market: Market, column: Whole, watchlist: Collection[str]
) -> dict[str, Floats]:
    """Each return less that of the analyst's names held in equal weights over the same days, raw and net of beta."""
    active, alpha = np.full(len(scores), np.nan), np.full(len(scores), np.nan)
    first, entry, leave, own = (scores[name].to_numpy() for name in ("first", "entry", "leave", "own"))
    for (kind, _), rows in scores.groupby(["kind", "analyst"]).indices.items():  # type: ignore[misc]
        known = rows[~np.isnan(own[rows])]
        if not len(known):
            continue
        # The desk's own calls include its passes, so they are its list. An imported record holds only picks.
        always = [market.column[ticker] for ticker in watchlist] if kind == kinds.IMPORTED else []
        names = np.unique(np.concatenate([column[rows], always])).astype(np.int64)
        last_called = np.full((len(market.days) + 1, len(names)), -2 * WATCHED_FOR, dtype=np.int32)
        last_called[first[rows], np.searchsorted(names, column[rows])] = first[rows]
        np.maximum.accumulate(last_called, axis=0, out=last_called)
        spans, which = np.unique(entry[known] * len(last_called) + leave[known], return_inverse=True)
        start, stop = np.divmod(spans, len(last_called))
        returns = market.closes[np.ix_(stop, names)] / market.opens[np.ix_(start, names)] - 1
        listed = (start[:, None] - last_called[start] < WATCHED_FOR) | np.isin(names, always)
        held = listed & ~np.isnan(returns)
        count = held.sum(axis=1)
        average_beta = np.where(held, market.betas[np.ix_(start, names)], 0).sum(axis=1) / count
        active[known] = own[known] - (np.where(held, returns, 0).sum(axis=1) / count)[which]
        extra_beta = market.betas[entry[known], column[known]] - average_beta[which]
        alpha[known] = active[known] - extra_beta * scores["benchmark"].to_numpy()[known]
    return {"active": active, "alpha": alpha}


def _counted(scores: pd.DataFrame, horizon: int) -> Flags:
    """One open call a name and analyst: a call counts only if the last one that counted has run its course."""
    groups = scores.groupby(["kind", "analyst", "ticker"], sort=False).ngroup().tolist()
    free_from: dict[tuple[int, bool], int] = {}
    counted = []
    for group, first, sign in zip(groups, scores["first"].tolist(), scores["sign"].tolist(), strict=True):
        # A pass holds nothing, so it keeps no long or short from counting.
        slot = (group, sign == 0)
        counted.append(first >= free_from.get(slot, 0))
        if counted[-1]:
            free_from[slot] = first + horizon
    return np.array(counted, dtype=bool)
