"""The names that a desk follows, with the user's position in each where it is known."""

from typing import Literal

from msgspec import Struct

Side = Literal["long", "short"]


class Holding(Struct, frozen=True):
    """Sizes are positive, and the side gives their sign. A name with no side is watched, not held."""

    ticker: str
    side: Side | None = None
    shares: float | None = None
    value: float | None = None
    weight: float | None = None  # a fraction of the portfolio or fund


class Skipped(Struct, frozen=True):
    """A row of the user's file that the desk does not cover."""

    line: int
    text: str
    reason: str


class Watchlist(Struct, frozen=True):
    holdings: tuple[Holding, ...] = ()
    skipped: tuple[Skipped, ...] = ()

    @property
    def tickers(self) -> list[str]:
        return [holding.ticker for holding in self.holdings]
