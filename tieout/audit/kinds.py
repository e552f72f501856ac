"""The four kinds of call. They are never pooled, because hindsight can flatter all but the first."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from tieout.core import clock

LIVE = "live"
UNSEEN = "replayed-after-cutoff"
SEEN = "replayed-before-cutoff"
IMPORTED = "imported"
KINDS = (LIVE, UNSEEN, SEEN, IMPORTED)

RULES = "rules"
BLIND = " (blind)"  # ends the analyst's name on calls argued without the name, the dates and the scale


def of(calls: pd.DataFrame, entry_opens: "np.ndarray", cutoffs: Mapping[str, date]) -> "np.ndarray":
    """A call is live only if it was written before its entry open. The rules remember nothing."""

    def learned_until(analyst: str) -> float:
        model = analyst.removesuffix(BLIND)
        return 0 if model == RULES else clock.end_of(cutoffs[model]) if model in cutoffs else np.inf

    cutoff = calls["analyst"].map({analyst: learned_until(analyst) for analyst in calls["analyst"].unique()})
    tests = [calls["setup"] == "", calls["written_at"] < entry_opens, calls["as_of"] > cutoff]
    return np.select([test.to_numpy(dtype=bool) for test in tests], [IMPORTED, LIVE, UNSEEN], SEEN)
