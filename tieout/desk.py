"""The Python API."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from tieout.core import clock, records
from tieout.core.clock import Instant, When
from tieout.core.errors import BadInput
from tieout.core.settings import Settings
from tieout.tasks import lookups
from tieout.tasks.workspace import Workspace

Names = str | Iterable[str]


class Desk:
    """A desk folder. Keyword arguments are settings, such as `offline=True`, and win over the environment."""

    def __init__(self, path: str | Path | None = None, **settings: Any) -> None:
        self.settings = Settings.load(desk=path, **settings)

    def figures(
        self, tickers: Names, metrics: Names, span: str = "ttm", as_of: When = None, history: bool = False
    ) -> pd.DataFrame:
        """Figure rows: the latest period, or with `history` every period, each as known at `as_of`."""
        with self._open(clock.as_of(as_of)) as work:
            return _frame(lookups.figures(work, _listed(tickers), _listed(metrics), span, history=history))

    def panel(self, tickers: Names, metrics: Names, dates: Iterable[When], span: str = "ttm") -> pd.DataFrame:
        """The latest value as known on each date: ticker, as_of, metric, value, receipt. A gap is NaN."""
        instants = list(dict.fromkeys(map(clock.as_of, [dates] if isinstance(dates, str) else dates)))
        if not instants:
            raise BadInput("Give at least one date.")
        with self._open(max(instants)) as work:
            cells = lookups.panel(work, _listed(tickers), _listed(metrics), instants, span)
        frame = pd.DataFrame(cells, columns=lookups.Cell._fields)
        return frame.assign(as_of=frame["as_of"].map({at: clock.iso(at) for at in instants})).astype({"value": float})

    def macro(self, series: str, as_of: When = None, history: bool = False) -> pd.DataFrame:
        """A FRED series as it stood at `as_of`, in figure rows."""
        with self._open(clock.as_of(as_of)) as work:
            return _frame(lookups.macro(work, series, history=history))

    def receipt(self, receipt_id: str) -> dict[str, Any]:
        """A receipt, with those of its inputs nested under `inputs`."""
        with self._open(clock.now()) as work:
            return records.nested_receipt(lookups.receipt(work, receipt_id))

    @contextmanager
    def _open(self, as_of: Instant) -> Iterator[Workspace]:
        with Workspace(self.settings, as_of) as work:
            yield work
        for message in (*work.warnings, *work.trouble_lines()):
            warnings.warn(message, stacklevel=4)


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


def _frame(rows: list[records.Record]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=records.ROW_COLUMNS).astype({"value": float})
