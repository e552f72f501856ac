"""Prices from whichever vendor has them. The rest of the desk names no vendor."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from importlib import import_module

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.core.errors import BadInput, NoData, SourceError
from tieout.core.settings import Settings
from tieout.warehouse.sources import outages, price_updates, registry, sessions
from tieout.warehouse.sources.feed import Feed, Need
from tieout.warehouse.sources.source import Source
from tieout.warehouse.store import rows, series

Tell = Callable[[str, SourceError], object]  # what the desk did without a vendor, and why
QUICK = 1  # requests a second. A slower vendor gives a second opinion only if the user named it


@cache
def vendor(name: str) -> Source | None:
    """A built-in one is loaded alone, so that a look-up does not pay for every source."""
    built_in = name in registry.BUILT_IN
    found = import_module(f"{__package__}.{name}").DECLARED if built_in else registry.sources().get(name)
    return found if found and found.prices else None


@lru_cache(maxsize=1024)
def page_url(source: str, ticker: str) -> str:
    """An imported file has none."""
    found = None if series.is_file(source) else vendor(source)
    return found.prices.page_url(ticker) if found and found.prices else ""


def lists_spin_offs(source: str) -> bool:
    found = None if series.is_file(source) else vendor(source)
    return bool(found and found.prices and found.prices.lists_spin_offs)


def name_of(source: str) -> str:
    if series.is_file(source):
        return "the imported file"
    return found.service.name if (found := vendor(source)) else source


def chosen(settings: Settings) -> list[Source]:
    found = [vendor(name) for name in settings.price_order]
    if None in found:
        known = ", ".join(name for name, source in registry.sources().items() if source.prices)
        raise BadInput(f"The setting prices cannot be used: it takes one or more of {known}, separated by commas.")
    return list(filter(None, found))


def in_order(settings: Settings) -> Iterator[Source]:
    """The chosen vendors, and then any other whose key is set."""
    yield from chosen(settings)
    for source in registry.sources().values() if settings.service_keys else ():
        if source.prices and source.name not in settings.price_order and source.key and settings.keys_in(source.key):
            yield source


def update(feed: Feed, ticker: str, need: Need, tell: Tell) -> Instant:
    """Ask each vendor until one has the prices. Returns how far its reply shows the services to reach.

    Raises NoData only if every vendor answered that it has none, since that means that a name has stopped trading.
    """
    failures: list[tuple[Source, SourceError]] = []
    too_short = False
    for source in in_order(feed.settings):
        try:
            evidence = price_updates.update(feed, source, ticker, need)
            if price_updates.begins_after(feed, source, ticker, need.as_of):
                too_short = True
                raise NoData(f"{source.service.name}'s prices begin after the as-of date.")
            if failures:
                _check_same_security(feed, source, ticker, need.as_of)
        except SourceError as error:
            failures.append((source, error))
        else:
            _tell_of(failures, source.name, tell)
            return evidence
    lacking = all(isinstance(error, NoData) for _, error in failures)
    if imported := _imported(feed, ticker, need.as_of, up_to_date=not lacking):
        _tell_of([failure for failure in failures if not isinstance(failure[1], NoData)], imported, tell)
        return 0
    if lacking and too_short:
        return 0  # it may not have been listed yet, and its figures say that there are no prices by then
    if len(failures) == 1:
        raise failures[0][1]
    raise (NoData if lacking else SourceError)(" ".join(str(error) for _, error in failures))


def update_second(feed: Feed, ticker: str, need: Need, tell: Tell) -> None:
    """Fetch the second vendor's prices too, for the cross-check. One that fails is left alone."""
    named = feed.settings.price_order
    able = [s for s in in_order(feed.settings) if s.name in named or s.service.requests_per_second >= QUICK]
    if len(able) > 1:
        use = f"{able[1].name} as the cross-check"  # it is still asked for what the first vendor does not send
        try:
            feed.client.outages.check(use)
            with suppress(NoData):
                price_updates.update(feed, able[1], ticker, need)
        except SourceError as error:
            feed.client.outages.failed(use, error, outages.NONE)
            tell(f"Closes were not all checked against {able[1].service.name}", error)


def reached(feed: Feed, ticker: str, as_of: Instant) -> bool:
    """Whether some vendor has been asked up to this instant, or an imported file runs to it."""
    asked = any(covered.serves(as_of) for covered in price_updates.coverages(feed, ticker).values())
    return asked or reached_by_file(feed, ticker, as_of)


def reached_by_file(feed: Feed, ticker: str, as_of: Instant) -> bool:
    return bool(_imported(feed, ticker, as_of, up_to_date=True))


def unknown_to_vendors(feed: Feed, ticker: str) -> bool:
    answers = [covered.detail.get("none") for covered in price_updates.coverages(feed, ticker).values()]
    return bool(answers) and all(answers)


def _tell_of(failures: list[tuple[Source, SourceError]], used: str, tell: Tell) -> None:
    for source, error in failures:
        how = "lacks" if isinstance(error, NoData) else "did not send"
        tell(f"Prices that {source.service.name} {how} came from {name_of(used)}", error)


def _held(feed: Feed, ticker: str, as_of: Instant) -> list[Sequence[rows.Bar]]:
    return series.ranked(rows.bars(feed.store, ticker), feed.settings.price_order, as_of)


def _check_same_security(feed: Feed, source: Source, ticker: str, as_of: Instant) -> None:
    held = [[bar for bar in bars if bar.known_at <= as_of] for bars in _held(feed, ticker, as_of)]
    if any(bars and bars[0].source == source.name and bars[-1].day > held[0][-1].day for bars in held):
        raise SourceError(
            f"{source.service.name}'s prices for {ticker} do not continue those of {name_of(held[0][0].source)}, so "
            "they were not used: the symbol may have gone to another security."
        )


def _imported(feed: Feed, ticker: str, as_of: Instant, *, up_to_date: bool) -> str | None:
    """The imported file that serves this ticker, if one does."""
    held = _held(feed, ticker, as_of)
    if not held or not series.is_file(source := held[0][0].source):
        return None
    due = (day for day, close in sessions.closes().items() if close <= min(as_of, clock.now()))
    return source if not up_to_date or held[0][-1].day >= max(due, default=sessions.FIRST_DAY) else None
