"""Fetching what the desk lacks about a coin or a protocol, and loading it."""

from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from tieout.core import clock, tickers
from tieout.core.clock import Instant
from tieout.core.errors import Down, NoData, SourceError, UnknownTicker
from tieout.tasks.workspace import Workspace
from tieout.warehouse.metrics.crypto.prices import CryptoPrices
from tieout.warehouse.metrics.crypto.view import CryptoView
from tieout.warehouse.sources import defillama, defillama_prices, helius, yahoo_coins
from tieout.warehouse.store import coverage, rows, tables
from tieout.warehouse.store.readings import readings


class Asset(NamedTuple):
    profile: defillama.Profile
    view: CryptoView  # at the workspace's instant

    def as_of(self, instant: Instant) -> CryptoView:
        return self.view._replace(as_of=instant, fetched_by=_fetched_by(instant))


def load(work: Workspace, ticker: str) -> Asset:
    """From stored rows alone."""
    benchmark = work.settings.crypto_benchmark
    view = CryptoView(
        prices=_prices(work, ticker),
        benchmark=None if ticker == benchmark else _prices(work, benchmark),
        load=cache(partial(readings, work.store)),
        mint=_mint(work, ticker),
        as_of=work.as_of,
        fetched_by=clock.now() if work.is_live else work.as_of,
    )
    return Asset(defillama.profile(work.feed, ticker), view)


def refresh(work: Workspace, ticker: str) -> SourceError | None:
    """A failure that leaves its price or its TVL behind is returned. Any other is a line of the run's health."""
    if work.settings.offline:
        return None
    trouble = None
    try:
        (_refresh_protocol if tickers.is_protocol(ticker) else _refresh_coin)(work, ticker)
    except SourceError as error:
        trouble = error
    if isinstance(trouble, Down):
        work.troubles[str(trouble)] = trouble
    if ticker != (benchmark := work.settings.crypto_benchmark):
        work.attempt_once(f"The crypto benchmark, {benchmark}", partial(update_prices, work, benchmark))
    if work.is_live and (mint := _mint(work, ticker)):
        work.attempt("Helius", partial(helius.update, work.feed, mint, work.need))
    return trouble


def update_prices(work: Workspace, ticker: str) -> None:
    """Raises NoData for a protocol with no token."""
    if tickers.is_coin(ticker):
        return yahoo_coins.update(work.feed, ticker, work.need)
    if not defillama.profile(work.feed, ticker).name:
        defillama.update_tvl(work.feed, ticker, work.need)
    if not (token := defillama.profile(work.feed, ticker).token):
        raise NoData(f"DefiLlama names no token for {ticker}.")
    return defillama_prices.update(work.feed, ticker, token, work.need)


def _refresh_coin(work: Workspace, ticker: str) -> None:
    try:
        update_prices(work, ticker)
    except NoData:
        if work.store.path(tables.BARS, ticker).exists():
            raise
        raise UnknownTicker(
            f"{ticker} is not a coin that Yahoo has prices for. Use Yahoo's own symbol, which may end in a number."
        ) from None


def _refresh_protocol(work: Workspace, ticker: str) -> None:
    feed, need = work.feed, work.need
    with suppress(NoData):  # a chain has fees, and no TVL of its own
        defillama.update_tvl(feed, ticker, need)
    for name in (defillama.FEES, defillama.REVENUE):
        work.attempt("DefiLlama's fees and revenue", partial(defillama.update_flow, feed, ticker, name, need))
    profile = defillama.profile(feed, ticker)
    if not profile.name and not work.store.path(tables.READINGS, ticker).exists():
        raise UnknownTicker(
            f"{ticker} is not a protocol that DefiLlama lists. "
            "Its slug is the end of its page's address: defillama.com/protocol/SLUG."
        )
    work.attempt_once("DefiLlama's stablecoin supply", partial(defillama.update_stablecoins, feed, need))
    if work.is_live:
        work.attempt_once("DefiLlama's yields", partial(defillama.update_yields, feed, need))
    if profile.token:
        with suppress(NoData):
            update_prices(work, ticker)


def _prices(work: Workspace, ticker: str) -> CryptoPrices:
    return CryptoPrices(ticker, rows.bars(work.store, ticker), [])


def _mint(work: Workspace, ticker: str) -> str:
    return work.settings.listing(ticker).mint or defillama.profile(work.feed, ticker).mint


def _fetched_by(instant: Instant) -> Instant:
    return clock.now() if coverage.is_present(instant) else instant
