"""Each source and each key, tried as a sweep would use it, on a scratch desk."""

import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pydantic import SecretStr

from tieout.core import clock
from tieout.core.errors import BadInput, NoData, Refused
from tieout.core.settings import Settings
from tieout.tasks.doctor.finding import Finding, attempt
from tieout.warehouse.sources import fred, headlines, price_updates, prices, registry, sec, sec_tickers
from tieout.warehouse.sources.feed import Feed, Need
from tieout.warehouse.sources.source import Source
from tieout.warehouse.store import rows
from tieout.warehouse.store.store import Store


class Trial(NamedTuple):
    check: str
    ask: Callable[[Feed], object]
    settings: Settings
    success: str = "reachable"


def check(settings: Settings) -> list[Finding]:
    trials = [Trial("SEC", _sec, settings)]
    # Each vendor alone, because a sweep would pass over one that fails.
    for place, vendor in enumerate(prices.in_order(settings)):
        check = f"prices from {vendor.service.name}" if place else "prices"
        trials.append(Trial(check, partial(_prices, vendor), settings, f"{settings.benchmark} was fetched"))
    if not fred.DECLARED.keys(settings):
        trials.append(Trial("FRED", partial(_probe, fred.DECLARED), settings, "reachable without a key"))
    absent = [Finding("sources", "failed", problem) for problem in registry.problems(settings)]
    for source in registry.sources().values():
        if not source.is_wanted(settings) or not (source.probe or source.opinion or source.headlines):
            continue
        name, given, ask = source.key, source.keys(settings), partial(_probe, source)
        # One at a time, because the client would quietly pass over a refused key.
        for place, key in enumerate(given, 1):
            alone = settings.model_copy(update={"service_keys": {name: SecretStr(key)}})
            trials.append(Trial(f"{name} {place}" if len(given) > 1 else name, ask, alone, "accepted"))
        if not name:
            trials.append(Trial(source.service.name, ask, settings))
        elif not given:
            absent.append(Finding(name, "skipped", "It is not set, and is optional."))
    with ThreadPoolExecutor(len(trials)) as pool:
        return [*(finding for found in pool.map(_run, trials) for finding in found), *absent]


def _run(trial: Trial) -> list[Finding]:
    if trial.settings.offline:
        return [Finding(trial.check, "skipped", "Not tried offline.")]

    def look() -> list[Finding]:
        with tempfile.TemporaryDirectory() as scratch, closing(Feed(Store(Path(scratch)), trial.settings)) as feed:
            try:
                trial.ask(feed)
            except (Refused, BadInput) as error:  # these name their own fix
                return [Finding(trial.check, "failed", str(error))]
        return [Finding(trial.check, "ok", trial.success)]

    route = "that TIEOUT_MIRROR is running" if trial.settings.mirror else "the network, and HTTPS_PROXY if you need one"
    return attempt(trial.check, look, f"Check {route}.")


def _sec(feed: Feed) -> None:
    """The ticker map and the filings are on different hosts."""
    sec_tickers.update(feed)
    cik = next(iter(rows.listings(feed.store))).cik
    with suppress(NoData):
        feed.client.get(sec.request(feed.settings, f"https://data.sec.gov/submissions/CIK{cik:010d}.json"), len)


def _prices(vendor: Source, feed: Feed) -> None:
    try:
        price_updates.update(feed, vendor, feed.settings.benchmark, Need(clock.now()))
    except NoData:
        lack = f"The benchmark, {feed.settings.benchmark}, has no prices at {vendor.service.name}."
        raise BadInput(f"{lack} Correct TIEOUT_BENCHMARK, or do without this vendor.") from None


def _probe(source: Source, feed: Feed) -> None:
    """One request where that will do, since each spends quota."""
    keys = source.keys(feed.settings)
    with suppress(NoData):  # an answer all the same
        if source.probe:
            source.probe(feed)
        elif source.opinion:
            request = source.opinion.requests("AAPL", clock.now())[0]
            feed.client.get(request._replace(keys=keys), source.opinion.parse)
        elif source.headlines:
            request = source.headlines.request(headlines.search_for("AAPL", "Apple", clock.now()))
            feed.client.get(request._replace(keys=keys), source.headlines.parse)
