"""How far each dataset has been fetched. It is written last, so a failed fetch claims nothing."""

import json
from typing import Any, NamedTuple

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.warehouse.store.state import State

FRESH_SECONDS = 15 * 60


class Coverage(NamedTuple):
    through: Instant = 0  # everything published up to here is stored
    fetched_at: Instant = 0
    detail: dict[str, Any] = {}  # noqa: RUF012

    def serves(self, as_of: Instant) -> bool:
        """A question about the present is served by a reply from the last few minutes."""
        return as_of <= self.through or (is_present(as_of) and is_present(self.fetched_at))


def is_present(instant: Instant) -> bool:
    return instant > clock.now() - FRESH_SECONDS


def covered(state: State, dataset: str, subject: str | int) -> Coverage:
    sql = "SELECT through, fetched_at, detail FROM coverage WHERE dataset = ? AND subject = ?"
    for through, fetched_at, detail in state.query(sql, dataset, str(subject)):
        return Coverage(through, fetched_at, json.loads(detail))
    return Coverage()


def cover(state: State, dataset: str, subject: str | int, through: Instant, **detail: Any) -> None:
    state.query(
        """INSERT INTO coverage VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
        SET through = max(through, excluded.through), fetched_at = excluded.fetched_at, detail = excluded.detail""",
        *(dataset, str(subject), through, clock.now(), json.dumps(detail)),
    )
