"""Which names a run covers, and what the user holds of them."""

from pathlib import Path
from typing import NamedTuple

from tieout.core.errors import BadInput, UnknownTicker
from tieout.core.watchlist import Holding, Skipped, Watchlist
from tieout.tasks import subjects
from tieout.tasks.subjects import Subject
from tieout.tasks.userfiles import watchlists
from tieout.tasks.workspace import Workspace


class Selection(NamedTuple):
    found: dict[str, Subject | UnknownTicker]
    holdings: dict[str, Holding]
    skipped: tuple[Skipped, ...]

    @property
    def known(self) -> list[Subject]:
        return [subject for subject in self.found.values() if isinstance(subject, Subject)]

    @property
    def companies(self) -> list[Subject]:
        return [subject for subject in self.known if not subject.is_crypto]


def wanted(desk: Path, tickers: list[str], file: str | None) -> tuple[list[str], Watchlist]:
    """The typed tickers and the file's; with neither, the desk's watchlist. Positions come from either list."""
    listed = watchlists.read(Path(file), watchlists.listed_tickers(desk)) if file else watchlists.saved(desk)
    names = subjects.distinct([*tickers, *(listed.tickers if file or not tickers else ())])
    if not names:
        raise BadInput("Name some tickers, give --watchlist FILE, or save a list with `tieout watchlist import FILE`.")
    return names, listed if file or not tickers else Watchlist(listed.holdings)


def select(work: Workspace, tickers: list[str], file: str | None, *, crypto: bool = False) -> Selection:
    names, listed = wanted(work.settings.desk, tickers, file)
    found = subjects.resolve(work, names, crypto=crypto)
    held = {holding.ticker: holding for holding in listed.holdings}
    # A fund's file may have written BRK-B as BRKB.
    holdings = {name: holding for name in found if (holding := held.get(name) or held.get(name.replace("-", "")))}
    return Selection(found, holdings, listed.skipped)
