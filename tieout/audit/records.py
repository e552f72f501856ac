"""From tables of scored calls to each analyst's record, its baselines and its breakdowns."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from tieout.audit import kinds, samples, statistics
from tieout.audit.evidence import Evidence
from tieout.audit.samples import Sample
from tieout.core.audit import Figures, Record

BRIEF = (
    *("judged", "mean_confidence", "brier"),
    *(f"{name}{end}" for name in ("hit_rate", "excess_return", "skill", "beta_skill") for end in ("", "_low", "_high")),
)
BREAKDOWNS = {"prompt version": "setup", "sector": "sector", "confidence": "band", "year": "year"}
MOST_IN_FULL = 8  # records with breakdowns; any others get their headline figures
BAND_NAMES = {
    "0": "under 50%",
    **{str(at): f"{low:.0%} to {high:.0%}" for at, (low, high) in enumerate(pairwise((*samples.BANDS, 1)), 1)},
    samples.NO_CONFIDENCE: "not stated",
}


def in_full(calls: pd.DataFrame) -> "pd.Series[bool]":
    """The calls of the records that get breakdowns: the desk's own before imported ones, and then the longest."""
    numbers = calls.groupby(["kind", "analyst"]).ngroup()
    sizes, kind = numbers.value_counts().to_dict(), calls["kind"].groupby(numbers).first().to_dict()
    order = sorted(sizes, key=lambda number: (kinds.KINDS.index(kind[number]), -sizes[number], number))
    return numbers.isin(order[:MOST_IN_FULL])


def build(tables: Mapping[int, Evidence], horizon: int) -> list[Record]:
    """`tables[horizon]` holds every call. The other horizons need only the judged calls of the records in full."""
    main, records = tables[horizon], []
    has_breakdowns = in_full(main.scores).to_numpy()
    for rows in map(np.asarray, main.scores.groupby(["kind", "analyst"]).indices.values()):
        scores = main.scores.iloc[rows]
        kind, analyst = (str(scores[name].iloc[0]) for name in ("kind", "analyst"))
        choice, sample = {"kind": kind, "analyst": analyst}, Sample(scores)
        verdict = statistics.verdict(sample)
        if kind == kinds.SEEN and verdict == statistics.SKILLED:
            verdict = statistics.MAY_REMEMBER
        baselines = {
            name: main.measure(choice | {samples.AS: name}, Sample(scores, name), BRIEF)
            for name in _baselines(scores, analyst)
        }
        by = {}
        if is_in_full := bool(has_breakdowns[rows[0]]):
            by["horizon"] = _by_horizon(tables, choice)
            by |= {name: _split(main, scores, choice, column) for name, column in BREAKDOWNS.items()}
        figures = main.measure(choice, sample, statistics.STATISTICS)
        by = {name: parts for name, parts in by.items() if parts}
        records.append(Record(kind, analyst, verdict, figures, baselines, by, is_in_full))
    return sorted(records, key=lambda record: (kinds.KINDS.index(record.kind), record.analyst))


def _by_horizon(tables: Mapping[int, Evidence], choice: dict[str, str]) -> dict[str, Figures]:
    return {
        f"{sessions} sessions": table.measure(choice, sample, BRIEF)
        for sessions, table in sorted(tables.items())
        if len((sample := samples.choose(table.scores, choice)).hits)
    }


def _baselines(scores: pd.DataFrame, analyst: str) -> Iterable[str]:
    has_rules = analyst != kinds.RULES and scores["rules_sign"].notna().any()
    return (name for name in samples.BASELINES if name != samples.RULES or has_rules)


def _split(table: Evidence, scores: pd.DataFrame, choice: dict[str, str], column: str) -> dict[str, Figures]:
    parts = {}
    for value, part in scores.groupby(column):
        sample = Sample(part)
        if value and len(sample.hits):
            name = BAND_NAMES[str(value)] if column == "band" else str(value)[:8] if column == "setup" else str(value)
            parts[name] = table.measure(choice | {column: str(value)}, sample, BRIEF)
    return parts
