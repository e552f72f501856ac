"""From what a user typed to a company. A company is its CIK. A coin or a protocol is its name, and has CIK 0."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from tieout.core import tickers
from tieout.core.clock import DAY, Instant
from tieout.core.errors import BadInput, NotACompany, UnknownTicker
from tieout.core.tickers import MOST_NAMES
from tieout.tasks.workspace import Workspace
from tieout.warehouse.sources import sec_tickers
from tieout.warehouse.store import rows
from tieout.warehouse.store.rows import Listed

MAP_LIFE = 7 * DAY
MAP_LIFE_WHEN_PUZZLED = 60


class Subject(NamedTuple):
    ticker: str
    cik: int
    name: str
    main_ticker: str  # the company's first listing, which is this one unless it is a second class

    @property
    def is_crypto(self) -> bool:
        return tickers.is_crypto(self.ticker)


def distinct(typed: Iterable[str]) -> list[str]:
    """Tickers in the SEC's spelling, once each. Commas separate them as spaces do."""
    found = list(dict.fromkeys(tickers.normalize(word) for text in typed for word in text.split(",") if word.strip()))
    if len(found) > MOST_NAMES:
        raise BadInput(f"That is {len(found):,} names, and the limit is {MOST_NAMES:,}.")
    return found


def require(work: Workspace, typed: Iterable[str], *, crypto: bool = False) -> list[Subject]:
    found = resolve(work, typed, crypto=crypto)
    if not found:
        raise BadInput("Name at least one ticker.")
    for subject in found.values():
        if isinstance(subject, UnknownTicker):
            raise subject
    return [subject for subject in found.values() if isinstance(subject, Subject)]


def resolve(work: Workspace, typed: Iterable[str], *, crypto: bool = False) -> dict[str, Subject | UnknownTicker]:
    """`crypto` says that the caller can take coins and protocols. Their vendors say later whether they exist."""
    wanted = distinct(typed)
    listed = [ticker for ticker in wanted if not tickers.is_crypto(ticker)]
    found = _companies(work, listed) if listed else {}
    each = {ticker: found.get(ticker) or _crypto(ticker, crypto) for ticker in wanted}
    return {name.ticker if isinstance(name, Subject) else ticker: name for ticker, name in each.items()}


def _crypto(ticker: str, is_taken: bool) -> Subject | UnknownTicker:
    if is_taken:
        return Subject(ticker, 0, "", ticker)
    return NotACompany(f"{ticker} is not a company, and this command is for companies. Try `tieout note {ticker}`.")


def _companies(work: Workspace, wanted: list[str]) -> dict[str, Subject | UnknownTicker]:
    _refresh_map(work, MAP_LIFE if work.is_live else None)
    found = _look_up(work, wanted)
    if len(found) < len(wanted):
        _refresh_map(work, MAP_LIFE_WHEN_PUZZLED)
        found = _look_up(work, wanted)
    everything = rows.listings(work.store) if len(found) < len(wanted) else []
    resolved: dict[str, Subject | UnknownTicker] = {}
    for number, ticker in enumerate(wanted):
        subject = found.get(ticker)
        # Near matches are slow to find, and help only where a few names are mistyped.
        hints = everything if number - len(found) < 50 else everything[:1]
        resolved[ticker] = subject or _unknown(ticker, hints)
    return resolved


def _refresh_map(work: Workspace, life: int | None) -> None:
    age = sec_tickers.age(work.feed)
    if age is None and not work.settings.offline:
        sec_tickers.update(work.feed)
    elif age and life and age > life:
        work.attempt("The SEC's ticker map", lambda: sec_tickers.update(work.feed))


def _look_up(work: Workspace, wanted: list[str]) -> dict[str, Subject]:
    # Index funds' files write BRK-B as BRKB.
    dashed = {ticker: f"{ticker[:-1]}-{ticker[-1]}" for ticker in wanted if len(ticker) > 2 and ticker[-1] in "ABC"}
    in_force = _in_force(rows.listings(work.store, [*wanted, *dashed.values()]) if wanted else [], work.as_of)
    found = {}
    for ticker in wanted:
        listed = in_force.get(ticker) or in_force.get(dashed.get(ticker, ""))
        pinned = work.settings.listing(listed.ticker if listed else ticker).cik
        if listed:
            found[ticker] = Subject(listed.ticker, pinned or listed.cik, listed.name, listed.main_ticker)
        elif pinned:
            found[ticker] = Subject(ticker, pinned, ticker, ticker)
    return found


def _in_force(listings: list[Listed], as_of: Instant) -> dict[str, Listed]:
    """Each ticker by the last snapshot taken by the as-of instant, or else by the first one taken."""
    chosen: dict[str, Listed] = {}
    for listed in listings:
        if listed.known_at <= as_of or listed.ticker not in chosen:
            chosen[listed.ticker] = listed
    return chosen


def _unknown(ticker: str, listings: list[Listed]) -> UnknownTicker:
    if not listings:
        return UnknownTicker(f"This desk has no ticker map yet, so {ticker} is unknown. Run once without --offline.")
    names = {listed.ticker: listed.name for listed in listings}  # largest companies first
    by_name = [other for other, name in names.items() if len(ticker) > 3 and name.upper().startswith(ticker)]
    alike = set(get_close_matches(ticker, names, n=40, cutoff=0.7))
    near = list(dict.fromkeys([*by_name[:1], *(other for other in names if other in alike)]))[:3]
    hint = f" Did you mean {', '.join(f'{other} ({names[other]})' for other in near)}?" if near else ""
    return UnknownTicker(f"{ticker} is not in the SEC's list of tickers.{hint}")
