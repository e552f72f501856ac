"""Stored rows in memory, one read a table. `metrics.books` alone decides which of them an instant may see."""

from collections.abc import Iterator, Sequence
from datetime import date
from operator import attrgetter
from typing import Any, NamedTuple, overload

from msgspec import Struct
from msgspec.structs import astuple

from tieout.core.clock import Instant
from tieout.warehouse.store import tables
from tieout.warehouse.store.store import Store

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


class Bars(Sequence[Bar]):
    """Held as columns. A figure looks at few of a ticker's bars, so each is made only when it is asked for."""

    def __init__(self, columns: Sequence[Sequence[Any]]) -> None:
        self._columns = columns
        self.days, self.opens, self.closes, self.known_at, self.sources, _ = columns

    @classmethod
    def of(cls, bars: Sequence[Bar]) -> "Bars":
        if isinstance(bars, Bars):
            return bars
        return cls([*zip(*map(astuple, bars), strict=True)] or [() for _ in Bar.__struct_fields__])

    @overload
    def __getitem__(self, at: int) -> Bar: ...
    @overload
    def __getitem__(self, at: slice) -> list[Bar]: ...
    def __getitem__(self, at: int | slice) -> Bar | list[Bar]:
        cells: list[Any] = [column[at] for column in self._columns]
        return list(map(Bar, *cells)) if isinstance(at, slice) else Bar(*cells)

    def __iter__(self) -> Iterator[Bar]:
        return map(Bar, *self._columns)

    def __len__(self) -> int:
        return len(self.days)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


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


FACT_COLUMNS = "tag unit period_start period_end value accession form known_at body"
BAR_COLUMNS = "day open close known_at source body"


def details(store: Store, cik: int) -> list[Fact]:
    return list(map(Fact, *store.read(tables.DETAILS, cik, f"{FACT_COLUMNS} dimensions decimals")))


def released(store: Store, cik: int) -> list[Released]:
    columns = "accession metric period_end quarters value unit place exhibit filed proven known_at body"
    return list(map(Released, *store.read(tables.RELEASES, cik, columns)))


def filings(store: Store, cik: int) -> list[Filing]:
    found = map(Filing, *store.read(tables.FILINGS, cik, "accession form filed items document has_facts known_at"))
    return sorted(found, key=attrgetter("known_at", "accession"))


def acceptances(store: Store, cik: int) -> dict[str, Instant]:
    return dict(zip(*store.read(tables.ACCEPTANCES, cik, "accession known_at"), strict=True))


def company(store: Store, cik: int) -> Company | None:
    found = list(map(Company, *store.read(tables.COMPANIES, cik, "cik name sic industry incorporated")))
    return found[-1] if found else None


def bars(store: Store, ticker: str) -> Bars:
    return Bars(store.read(tables.BARS, ticker, BAR_COLUMNS))


def quoted_bars(store: Store, ticker: str) -> tuple[Bars, dict[str, Quote]]:
    """With what each source's bars are prices of, as its first row says."""
    *columns, currencies, instruments = store.read(tables.BARS, ticker, f"{BAR_COLUMNS} currency instrument")
    found, quotes = Bars(columns), {}
    for source in set(found.sources):
        at = found.sources.index(source)
        quotes[source] = Quote("USD" if currencies[at] is None else currencies[at], instruments[at] or "")
    return found, quotes


def actions(store: Store, ticker: str) -> list[Action]:
    return list(map(Action, *store.read(tables.ACTIONS, ticker, "day kind value known_at source body")))


def observations(store: Store, series: str, vintage: date) -> list[Observation]:
    columns, rest = (
        f"day, value, dated, {KNOWN_AT}, body",
        f"WHERE vintage = '{vintage}' ORDER BY day, known_at",
    )
    return [Observation(*row) for row in store.select(tables.MACRO, series, columns, rest)]


def opinions(store: Store, ticker: str) -> list[Opinion]:
    return list(map(Opinion, *store.read(tables.OPINIONS, ticker, "source metric period_end value unit known_at body")))


def listings(store: Store, tickers: list[str] | None = None) -> list[Listed]:
    """The ticker map, or these tickers' rows of it, in the order stored: oldest snapshot first."""
    wanted, found = set(tickers or ()), store.read(tables.TICKERS, "sec", "ticker cik main_ticker name known_at")
    return [Listed(*row) for row in zip(*found, strict=True) if not wanted or row[0] in wanted]
