"""When a company is due to report."""

from datetime import date
from typing import Final, Literal

from msgspec import Struct

Hour = Literal["before the open", "after the close", ""]
BEFORE_OPEN: Final = "before the open"
AFTER_CLOSE: Final = "after the close"
ESTIMATE: Final = "estimate"


class Due(Struct, frozen=True):
    ticker: str
    day: date
    hour: Hour  # empty where it is unknown, or during the session
    source: Literal["finnhub", "nasdaq", "estimate"]

    @property
    def is_estimate(self) -> bool:
        return self.source == ESTIMATE
