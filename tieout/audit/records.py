"""From tables of scored calls to each analyst's record, its baselines and its breakdowns."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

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
MOST_IN_FULL = 8  # analysts with breakdowns; any others get their headline figures
BAND_NAMES = {
    "0": "under 50%",
    **{str(at): f"{low:.0%} to {high:.0%}" for at, (low, high) in enumerate(pairwise((*samples.BANDS, 1)), 1)},
    samples.NO_CONFIDENCE: "not stated",
}


def build(tables: Mapping[int, Evidence], horizon: int) -> list[Record]:
    """`tables` holds the same calls, in the same order, scored at each horizon."""
    main = tables[horizon]
    groups = main.scores.groupby(["kind", "analyst"]).indices
    largest = sorted(groups, key=lambda key: -len(groups[key]))[:MOST_IN_FULL]
    records = []
    for key, rows in groups.items():
        assert isinstance(key, tuple)
        choice = {"kind": str(key[0]), "analyst": str(key[1])}
        scores = main.scores.iloc[rows]
        sample, by = Sample(scores), {}
        if key in largest:
            by["horizon"] = {
                f"{sessions} sessions": table.measure(choice, Sample(table.scores.iloc[rows]), BRIEF)
                for sessions, table in sorted(tables.items())
            }
            by |= {name: _split(main, scores, choice, column) for name, column in BREAKDOWNS.items()}
        baselines = {
            name: main.measure(choice | {samples.AS: name}, Sample(scores, name), BRIEF)
            for name in _baselines(scores, choice["analyst"])
        }
        figures = main.measure(choice, sample, statistics.STATISTICS)
        by = {name: parts for name, parts in by.items() if parts}
        records.append(Record(choice["kind"], choice["analyst"], statistics.verdict(sample), figures, baselines, by))
    return sorted(records, key=lambda record: (kinds.KINDS.index(record.kind), record.analyst))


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
