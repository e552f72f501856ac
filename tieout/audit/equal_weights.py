"""The yardstick for skill: the analyst's own list, held in equal weights over the same days as each call."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from tieout.audit import kinds
from tieout.audit.market import Floats, Market, Whole

WATCHED_FOR = 252  # sessions after a call for which its name counts as on the analyst's list


def compare(
    scores: pd.DataFrame, market: Market, watchlist: Collection[str], priced_to: Whole
) -> tuple[Floats, Floats]:
    """Each return less the list's, raw and net of beta. `priced_to` is the last row that each column can speak for."""
    active, alpha = np.full(len(scores), np.nan), np.full(len(scores), np.nan)
    column, first, entry, leave, own, benchmark = (
        scores[name].to_numpy() for name in ("name", "first", "entry", "leave", "own", "benchmark")
    )
    is_imported, height = (scores["kind"] == kinds.IMPORTED).to_numpy(), len(market.days) + 1
    watched = [market.column[ticker] for ticker in watchlist]
    for rows in map(np.asarray, scores.groupby(["kind", "analyst"]).indices.values()):
        known = rows[~np.isnan(own[rows])]
        if not len(known):
            continue
        # The desk's own calls include its passes, so they are its list. An imported record holds only picks.
        always = watched if is_imported[rows[0]] else []
        names = np.union1d(column[rows], always).astype(np.int64)
        spans, which = np.unique(entry[known] * height + leave[known], return_inverse=True)
        start, stop = np.divmod(spans, height)
        last_called = np.full((len(spans) + 1, len(names)), -WATCHED_FOR, dtype=np.int64)
        np.maximum.at(
            last_called, (np.searchsorted(start, first[rows]), np.searchsorted(names, column[rows])), first[rows]
        )
        listed = start[:, None] - np.maximum.accumulate(last_called, axis=0)[:-1] < WATCHED_FOR
        returns = market.closes[stop][:, names] / market.opens[start][:, names] - 1
        held = (listed | np.isin(names, always)) & ~np.isnan(returns) & (stop[:, None] <= priced_to[names])
        count = held.sum(axis=1)
        average, average_beta = (
            each.sum(axis=1, where=held) / count for each in (returns, market.betas[start][:, names])
        )
        active[known] = own[known] - average[which]
        alpha[known] = (
            active[known] - (market.betas[entry[known], column[known]] - average_beta[which]) * benchmark[known]
        )
    return active, alpha
