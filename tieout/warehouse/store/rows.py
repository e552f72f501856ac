"""Stored rows in memory, one read a table. `metrics.books` alone decides which of them an instant may see."""

from collections.abc import Collection
from datetime import date
from itertools import starmap
from typing import NamedTuple

from msgspec import Struct

from tieout.core.clock import Instant
from tieout.warehouse.store import tables
from tieout.warehouse.store.store import Store, literal

KNOWN_AT = "epoch_ms(known_at) // 1000"


class Fact(Struct, frozen=True, gc=False):
    tag: str
    unit: str
    start: date | None
    end: date
    value: float
    accession: str
    form: str
    known_at: Instant
    body: str
    dimensions: str = ""
    decimals: float = 0
    scale: float = 1  # set on reading: what corrects a value filed in the wrong scale, or 0 if nothing can


class Released(NamedTuple):
    accession: str
    metric: str
    end: date
    quarters: int  # the period's length
    value: float
    unit: str
    place: str
    exhibit: str  # the file's name within the filing
    filed: date
    proven: bool  # by the statement's own arithmetic
    known_at: Instant
    body: str


class Filing(NamedTuple):
    accession: str
    form: str
    filed: date
    items: str
    document: str
    has_facts: bool
    known_at: Instant


class Company(NamedTuple):
    cik: int
    name: str
    sic: str = ""
    industry: str = ""
    incorporated: str = ""


class Bar(Struct, frozen=True, gc=False):
    day: date
    open: float | None
    close: float
    known_at: Instant
    source: str
    body: str


class Action(NamedTuple):
    day: date
    kind: str  # "split" or "dividend"
    value: float
    known_at: Instant
    source: str
    body: str


class Quote(NamedTuple):
    """What a ticker's prices are prices of."""

    currency: str = "USD"
    instrument: str = ""


class Observation(NamedTuple):
    day: date
    value: float
    dated: bool  # False where `known_at` is only a day by which it was public
    known_at: Instant
    body: str


class Opinion(NamedTuple):
    source: str
    metric: str
    end: date
    value: float
    unit: str
    known_at: Instant
    body: str


class Listed(NamedTuple):
    ticker: str
    cik: int
    main_ticker: str
    name: str
    known_at: Instant


FACT_COLUMNS = f"tag, unit, period_start, period_end, value, accession, form, {KNOWN_AT}, body"


def facts(store: Store, cik: int) -> list[Fact]:
    return list(starmap(Fact, store.select(tables.FACTS, cik, FACT_COLUMNS)))


def accessions_with(store: Store, cik: int, tags: Collection[str]) -> list[tuple[str, str]]:
    """Which filings have a fact under which of these tags."""
    return store.select(tables.FACTS, cik, "DISTINCT accession, tag", f"WHERE tag IN ({', '.join(map(literal, tags))})")


def details(store: Store, cik: int) -> list[Fact]:
    return [Fact(*row) for row in store.select(tables.DETAILS, cik, f"{FACT_COLUMNS}, dimensions, decimals")]


def released(store: Store, cik: int) -> list[Released]:
    columns = f"accession, metric, period_end, quarters, value, unit, place, exhibit, filed, proven, {KNOWN_AT}, body"
    return list(starmap(Released, store.select(tables.RELEASES, cik, columns)))


def filings(store: Store, cik: int) -> list[Filing]:
    columns = f"accession, form, filed, items, document, has_facts, {KNOWN_AT}"
    return [Filing(*row) for row in store.select(tables.FILINGS, cik, columns, "ORDER BY known_at, accession")]


def acceptances(store: Store, cik: int) -> dict[str, Instant]:
    return dict(store.select(tables.ACCEPTANCES, cik, f"accession, {KNOWN_AT}"))


def company(store: Store, cik: int) -> Company | None:
    found = store.select(tables.COMPANIES, cik, "cik, name, sic, industry, incorporated")
    return Company(*found[-1]) if found else None


def bars(store: Store, ticker: str) -> list[Bar]:
    columns = f"day, open, close, {KNOWN_AT}, source, body"
    return list(starmap(Bar, store.select(tables.BARS, ticker, columns)))


def quote(store: Store, ticker: str, source: str) -> Quote:
    columns = "coalesce(currency, 'USD'), coalesce(instrument, '')"
    found = store.select(tables.BARS, ticker, columns, f"WHERE source = {literal(source)} LIMIT 1")
    return Quote(*found[0]) if found else Quote()


def actions(store: Store, ticker: str) -> list[Action]:
    columns = f"day, kind, value, {KNOWN_AT}, source, body"
    return [Action(*row) for row in store.select(tables.ACTIONS, ticker, columns)]


def observations(store: Store, series: str, vintage: date) -> list[Observation]:
    columns, rest = (
        f"day, value, dated, {KNOWN_AT}, body",
        f"WHERE vintage = '{vintage}' ORDER BY day, known_at",
    )
    return [Observation(*row) for row in store.select(tables.MACRO, series, columns, rest)]


def opinions(store: Store, ticker: str) -> list[Opinion]:
    columns = f"source, metric, period_end, value, unit, {KNOWN_AT}, body"
    return [Opinion(*row) for row in store.select(tables.OPINIONS, ticker, columns)]


def listings(store: Store, tickers: list[str] | None = None) -> list[Listed]:
    """The ticker map, or these tickers' rows of it, in the order stored: oldest snapshot first."""
    where = f"WHERE ticker IN ({', '.join(map(literal, tickers))})" if tickers else ""
    columns = f"ticker, cik, main_ticker, name, {KNOWN_AT}"
    return [Listed(*row) for row in store.select(tables.TICKERS, "sec", columns, where)]
