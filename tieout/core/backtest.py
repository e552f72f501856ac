"""What a backtest found: all that its report may print."""

from datetime import date

from msgspec import Struct

from tieout.core.audit import Figures
from tieout.core.clock import Instant
from tieout.core.figure import Figure


class Track(Struct, frozen=True):
    """One simulated portfolio."""

    name: str
    figures: Figures
    years: dict[str, Figures]
    equity: list[float]  # at each close, from a start of 1
    drawdowns: list[float]


class Holdings(Struct, frozen=True):
    """From this day's open."""

    day: date
    long: list[str]
    short: list[str]


class Backtest(Struct, frozen=True, kw_only=True):
    run: str
    as_of: Instant
    title: str
    kind: str  # a kind of call, or "rule"
    method: str
    survivorship: str
    costs: Figures
    days: list[date]
    tracks: dict[str, Track]  # portfolio, benchmark and list
    holdings: list[Holdings]  # each time the names changed
    warnings: tuple[str, ...]

    @property
    def figures(self) -> list[Figure]:
        tables = [
            self.costs,
            *(each for track in self.tracks.values() for each in (track.figures, *track.years.values())),
        ]
        return [value for figures in tables for value in figures.values() if value]
