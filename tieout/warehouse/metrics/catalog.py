"""The table of metrics, complete: importing each module here is what registers its metrics."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from tieout.core.errors import BadInput
from tieout.warehouse.documents.segments import REVENUE_TAGS
from tieout.warehouse.metrics import (  # noqa: F401
    dcf,
    financials,
    funding,
    lines,
    market,
    multiples,
    per_share,
    quality,
    ratios,
    recipes,
)
from tieout.warehouse.metrics.filed import qualified
from tieout.warehouse.metrics.metric import LINES, METRICS, PeriodMetric

__all__ = ["METRICS", "TAGS", "described", "known"]

# Only these are kept as rows. Any other can be read again from the raw body.
TAGS = frozenset(
    map(
        qualified,
        (
            *(tag for line in LINES for tag in line.tags),
            *recipes.CONSULTED,
            *funding.CONSULTED,
            *REVENUE_TAGS,
        ),
    )
)


def described() -> list[dict[str, Any]]:
    """The table as users read it, by name."""
    return [
        {
            "name": name,
            "label": metric.label,
            "unit": metric.unit,
            "meaning": metric.meaning,
            "spans": isinstance(metric, PeriodMetric),
            "kinds": list(metric.kinds),
            "tags": list(map(qualified, metric.line.tags)) if isinstance(metric, PeriodMetric) and metric.line else [],
        }
        for name, metric in sorted(METRICS.items())
    ]


def known(name: str, others: Collection[str] = ()) -> str:
    """A metric's name as the table, or `others`, spells it."""
    spelled = name.strip().lower().replace("-", "_").replace(" ", "_")
    if spelled in METRICS or spelled in others:
        return spelled
    near = get_close_matches(spelled[:60], {*METRICS, *others}, n=3, cutoff=0.5)
    hint = f"Did you mean {', '.join(near)}? " if near else ""
    raise BadInput(f"There is no metric {name[:60]!r}. {hint}`tieout metrics` lists them all.")
