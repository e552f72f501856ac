"""Statistics as figures. Their receipts lead to a table of scored calls that the desk keeps as a raw body."""

import io
import json
import math
from collections.abc import Iterable, Mapping

import pandas as pd

from tieout.audit import samples
from tieout.audit.samples import Sample
from tieout.audit.statistics import STATISTICS, TOO_FEW
from tieout.core.clock import Instant
from tieout.core.figure import Figure, Gap, Value, derive
from tieout.core.period import Period
from tieout.core.receipt import Reported
from tieout.warehouse.store import raw

SOURCE = "audit"
UNIT = "calls"


class Evidence:
    def __init__(self, scores: pd.DataFrame, period: Period | None, known_at: Instant) -> None:
        # A nightly desk repeats most calls, and the results of repeats would be most of the body.
        is_read = scores["counted"] | scores["flipped_sign"].notna()
        results = {name: scores[name].where(is_read) for name in ("own", "benchmark", "active", "alpha")}
        self.scores = scores[[*samples.GROUPS, *samples.NUMBERS]].assign(**results)
        self._period, self._known_at = period, known_at
        self.body = self.scores.to_parquet(index=False, compression=None)
        self.name = raw.name_of(self.body)

    def measure(self, choice: Mapping[str, str], sample: Sample, names: Iterable[str]) -> dict[str, Value]:
        """`sample` must be what `choice` selects. Callers have it already, from grouping."""
        receipt = Reported(SOURCE, "scored-calls", json.dumps(choice), "", self._known_at, digest=self.name)
        label = f"Calls scored at {sample.horizon} sessions: {', '.join(choice.values())}"
        table = Figure(sample.size, UNIT, self._period, receipt, label)
        return {name: _figure(name, sample, table) for name in names}


def reopen(body: bytes, receipt: Reported) -> Sample:
    """The sample that a receipt names, from the stored table."""
    return samples.choose(pd.read_parquet(io.BytesIO(body)), json.loads(receipt.field))


def _figure(name: str, sample: Sample, table: Figure) -> Value:
    label, unit, compute = STATISTICS[name]
    if math.isnan(value := compute(sample)):
        return Gap(TOO_FEW, label=label, metric=name)
    return derive(value, unit, table.period, f"{name}({{}})", table).named(label, metric=name)
