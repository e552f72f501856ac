"""Reported figures, found again in the raw bodies.

The warehouse serves only as an index: it says which body to open, and when a vendor's reply was fetched.
Every value comes from parsing that body again.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, cached_property
from typing import Any, NamedTuple, Protocol

from msgspec.structs import replace

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.core.figure import Figure
from tieout.core.period import Period
from tieout.core.receipt import Reported
from tieout.tasks.userfiles import price_import
from tieout.tasks.verify import estimated, released, tables
from tieout.warehouse.documents import stored
from tieout.warehouse.metrics import evidence
from tieout.warehouse.metrics.macro import Macro
from tieout.warehouse.metrics.prices import WINDOW_FIELD, Prices
from tieout.warehouse.sources import fred, prices, registry, sec_facts, sec_filings
from tieout.warehouse.store import rows, series
from tieout.warehouse.store.rows import Action, Bar, Fact, Filing, Observation, Quote
from tieout.warehouse.store.store import Store
from tieout.warehouse.store.tables import ACTIONS, BARS, DETAILS, FACTS, FILINGS, MACRO, OPINIONS, Columns

Load = Callable[[str], bytes]


class Original(NamedTuple):
    """A figure as its body gives it."""

    figure: Figure
    window: object = None  # a run of prices or a table of results, for the formulas that read one
    undated: bool = False


class Source(Protocol):
    """One subject's bodies. Each is parsed once, and is forgotten with this object."""

    def find(self, figure: Figure, receipt: Reported, as_of: Instant) -> Iterator[Original]:
        """Every version of the fact that the receipt points to, the likeliest first."""


class Filed:
    def __init__(self, store: Store, subject: str, load: Load, wanted: Sequence[Reported]) -> None:
        self._store, self._cik, self._load = store, int(subject), load
        self._tags = frozenset(receipt.field.partition(" ")[0] for receipt in wanted)
        self._values: dict[str, dict[tuple[Any, ...], tuple[float, str, date]]] = {}
        self._indexes: dict[str, dict[str, Filing]] = {}
        self._listed_in = dict(store.select(FILINGS, self._cik, "accession, body"))
        self._headers = released.Headers(store, self._cik, load)
        self._rows: dict[tuple[str, str, Period | None], list[tuple[Fact, bool]]] = defaultdict(list)
        for in_document, facts in enumerate((rows.facts(store, self._cik), rows.details(store, self._cik))):
            for fact in facts:
                if fact.tag in self._tags:
                    key = (fact.accession, evidence.field_of(fact), Period(fact.start, fact.end))
                    self._rows[key].append((fact, bool(in_document)))

    def find(self, figure: Figure, receipt: Reported, as_of: Instant) -> Iterator[Original]:
        for row, in_document in self._rows[receipt.accession, receipt.field, figure.period]:
            filing = self._filing(row.accession)
            values = self._parsed(row.body, filing if in_document else None)
            if found := values.get((row.tag, row.unit, row.start, row.end, row.accession, row.dimensions)):
                value, form, filed = found
                public = filing.known_at if filing else clock.end_of(filed)
                fact = replace(row, value=value, form=form, known_at=max(public, row.known_at))
                if filing and fact.known_at == public:
                    fact = replace(fact, known_at=self._headers.timed(filing, receipt).known_at)
                yield Original(evidence.filed_figure(self._cik, fact))

    def _filing(self, accession: str) -> Filing | None:
        if not (name := self._listed_in.get(accession)):
            return None
        if name not in self._indexes:
            body = self._load(name)
            is_first = b'"filings"' in body  # older pages hold only the index
            parsed = sec_filings.rows(sec_filings.read(body, self._cik)) if is_first else sec_filings.parse_page(body)
            listed = _cells(parsed[FILINGS.name], *Filing._fields)
            self._indexes[name] = {cells[0]: Filing(*cells) for cells in listed}
        return self._indexes[name].get(accession)

    def _parsed(self, name: str, document_of: Filing | None) -> dict[tuple[Any, ...], tuple[float, str, date]]:
        if name not in self._values:
            if document_of:
                found = stored.parse(self._load(name), document_of, self._tags)[DETAILS.name]
            else:
                found = sec_facts.parse(self._load(name), self._cik, self._tags, {})[FACTS.name]
                found["dimensions"] = [""] * len(found["tag"])
            keys, values = _cells(found, *DETAILS.key), _cells(found, "value", "form", "filed")
            self._values[name] = dict(zip(keys, values, strict=True))
        return self._values[name]


class Announced(Filed):
    """Earnings releases, which the filing index dates as it does reports."""

    def __init__(self, store: Store, subject: str, load: Load, wanted: Sequence[Reported]) -> None:
        super().__init__(store, subject, load, ())
        self._cells = released.Cells(store, self._cik, load)

    def find(self, figure: Figure, receipt: Reported, as_of: Instant) -> Iterator[Original]:
        if filing := self._filing(receipt.accession):
            yield from map(Original, self._cells.find(figure, receipt, self._headers.timed(filing, receipt)))


class Traded:
    def __init__(self, store: Store, subject: str, load: Load, wanted: Sequence[Reported]) -> None:
        self._store, self._ticker, self._load = store, subject, load
        self._source = wanted[0].source
        self._charts: dict[tuple[str, str], tuple[dict[date, Bar], dict[tuple[date, str], Action], Quote]] = {}

    @cached_property
    def _bars(self) -> list[Bar]:
        return [bar for bar in rows.bars(self._store, self._ticker) if bar.source == self._source]

    @cached_property
    def _actions(self) -> list[Action]:
        return [action for action in rows.actions(self._store, self._ticker) if action.source == self._source]

    @cached_property
    def _with_spin_offs(self) -> list[Action]:
        return series.events(self._bars, rows.actions(self._store, self._ticker))

    def find(self, figure: Figure, receipt: Reported, as_of: Instant) -> Iterator[Original]:
        if not (period := figure.period):
            return
        first, last = period.start or period.end, period.end
        bars = [self._bar(row) for row in self._bars if first <= row.day <= last]
        actions = [self._action(row) for row in self._actions if first <= row.day <= last]
        sound_bars, sound_actions = list(filter(None, bars)), list(filter(None, actions))
        bodies = [*(bar.body for bar in sound_bars), *(action.body for action in sound_actions)]
        if not bodies:
            return
        quote = self._chart(self._source, bodies[0])[2]
        if receipt.field == WINDOW_FIELD and period.start:
            yield from self._windows(period, sound_bars, sound_actions, quote, (receipt.known_at, as_of))
            lent = [self._action(row) for row in self._with_spin_offs if first <= row.day <= last]
            if found := Prices(self._ticker, sound_bars, list(filter(None, lent)), quote).window(period, as_of):
                yield Original(*found)
        elif receipt.field == "open":
            opens = (Prices(self._ticker, [bar], [], quote).open_on(last, bar.known_at) for bar in sound_bars)
            yield from map(Original, filter(None, opens))
        elif receipt.field == "close":
            closes = (Prices(self._ticker, [bar], [], quote).close_on(last, bar.known_at) for bar in sound_bars)
            yield from map(Original, filter(None, closes))
        else:
            blank = Prices(self._ticker, [], [], quote)
            yield from (Original(blank.action_figure(row)) for row in sound_actions if row.kind == receipt.field)

    def _windows(
        self, period: Period, bars: list[Bar], actions: list[Action], quote: Quote, instants: Sequence[Instant]
    ) -> Iterator[Original]:
        """A vendor may list a dividend only in a later reply, so a report from before that reply lacks it."""
        charts = {bar.body for bar in bars}
        indexed = {(action.day, action.kind) for action in actions}
        listed = (item for name in charts for item in self._chart(self._source, name)[1].items())
        unindexed = [action for key, action in listed if key not in indexed and action.value]
        for events in (actions, [action for action in actions if action.body in charts]):
            for instant in instants:
                if found := Prices(self._ticker, bars, [*events, *unindexed], quote).window(period, instant):
                    yield Original(*found)

    def _bar(self, row: Bar) -> Bar | None:
        bar = self._chart(row.source, row.body)[0].get(row.day)
        return bar and replace(bar, known_at=max(bar.known_at, row.known_at))

    def _action(self, row: Action) -> Action | None:
        action = self._chart(row.source, row.body)[1].get((row.day, row.kind))
        return action and action._replace(known_at=max(action.known_at, row.known_at))

    def _chart(self, origin: str, name: str) -> tuple[dict[date, Bar], dict[tuple[date, str], Action], Quote]:
        if (origin, name) not in self._charts:
            if (vendor := prices.vendor(origin)) and vendor.prices:
                parsed = vendor.prices.parse(self._load(name), self._ticker, clock.now())
            else:
                parsed = price_import.read_again(self._store, self._ticker, origin, self._load(name))
            currency = next(iter(parsed[BARS.name]["currency"]), None)
            bars = _cells(parsed[BARS.name], "day", "open", "close", "known_at", "source")
            actions = _cells(parsed[ACTIONS.name], "day", "kind", "value", "known_at", "source")
            self._charts[origin, name] = (
                {day: Bar(day, opened, close, at, source, name) for day, opened, close, at, source in bars},
                {(day, kind): Action(day, kind, value, at, source, name) for day, kind, value, at, source in actions},
                Quote(currency or rows.quote(self._store, self._ticker, origin).currency),
            )
        return self._charts[origin, name]


class Published:
    def __init__(self, store: Store, subject: str, load: Load, wanted: Sequence[Reported]) -> None:
        self._store, self._series, self._load = store, subject, load
        self._vintage = cache(self._read)

    def find(self, figure: Figure, receipt: Reported, as_of: Instant) -> Iterator[Original]:
        if not (period := figure.period):
            return
        day, columns = period.start or period.end, f"vintage, body, {rows.KNOWN_AT}"
        indexed = self._store.select(MACRO, self._series, columns, f"WHERE day = '{day}' ORDER BY vintage DESC")
        for vintage, body, known_at in sorted(indexed, key=lambda row: (row[2] != receipt.known_at, row[2] > as_of)):
            if found := self._vintage(body, vintage).get(day):
                yield Original(replace(found, receipt=replace(found.receipt, known_at=max(found.known_at, known_at))))

    def _read(self, name: str, vintage: date) -> dict[date, Figure]:
        parsed = fred.parse(self._load(name), self._series, vintage)[MACRO.name]
        cells = _cells(parsed, "day", "value", "dated", "known_at")
        observations = [Observation(day, value, dated, at, name) for day, value, dated, at in cells if day]
        history = Macro(lambda *_: observations).history(self._series, clock.end_of(vintage))
        return {value.period.start or value.period.end: value for value in history if value and value.period}


class Opined:
    def __init__(self, store: Store, subject: str, load: Load, wanted: Sequence[Reported]) -> None:
        self._ticker, self._rows = subject, rows.opinions(store, subject)
        self._parsed = cache(lambda offer, name: offer.parse(load(name))[OPINIONS.name])

    def find(self, figure: Figure, receipt: Reported, as_of: Instant) -> Iterator[Original]:
        offer = registry.sources()[receipt.source].opinion
        for row in self._rows:
            same_fact = figure.period and (row.metric, row.end) == (receipt.field, figure.period.end)
            if offer and same_fact and row.source == receipt.source:
                found = Reported(row.source, self._ticker, row.metric, offer.page(self._ticker), row.known_at)
                for *key, value, unit in _cells(self._parsed(offer, row.body), "metric", "period_end", "value", "unit"):
                    if key == [row.metric, row.end]:
                        yield Original(Figure(value, unit, figure.period, found), undated=True)


class Tabulated:
    """The desk's own tables of results. Each is a raw body, named in the receipt."""

    def __init__(self, store: Store, subject: str, load: Load, wanted: Sequence[Reported]) -> None:
        self._load = cache(load)

    def find(self, figure: Figure, receipt: Reported, as_of: Instant) -> Iterator[Original]:
        if re.fullmatch(r"[0-9a-f]{64}", receipt.digest):
            with suppress(KeyError, ValueError, TypeError):
                table, size = tables.reopen(self._load(receipt.digest), receipt)
                yield Original(replace(figure, value=size), table)


SOURCES: dict[str, Callable[[Store, str, Load, Sequence[Reported]], Source]] = {
    evidence.SOURCE: Filed,
    evidence.RELEASE: Announced,
    fred.SOURCE: Published,
    estimated.SOURCE: estimated.Estimated,
    **dict.fromkeys(tables.SOURCES, Tabulated),
}


def price_reader(source: str) -> type[Traded] | None:
    return Traded if series.is_file(source) or prices.vendor(source) else None


def _cells(columns: Columns, *names: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(columns[name] for name in names), strict=True)
