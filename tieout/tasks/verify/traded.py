"""Closes, splits, dividends and runs of prices, found again in a vendor's replies or an imported file."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from operator import attrgetter

from msgspec.structs import replace

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.core.figure import Figure
from tieout.core.period import Period
from tieout.core.receipt import Reported
from tieout.tasks.userfiles import price_import
from tieout.tasks.verify.originals import Load, Original, by_row
from tieout.warehouse.metrics.prices import WINDOW_FIELD, Prices
from tieout.warehouse.sources import prices
from tieout.warehouse.store import rows, series
from tieout.warehouse.store.rows import Action, Bar, Quote
from tieout.warehouse.store.store import Store
from tieout.warehouse.store.tables import ACTIONS, BARS

DAY = attrgetter("day")


class Traded:
    def __init__(self, store: Store, subject: str, load: Load, wanted: Sequence[Reported]) -> None:
        self._store, self._ticker, self._load = store, subject, load
        self._source = wanted[0].source
        self._charts: dict[tuple[str, str], tuple[dict[date, Bar], dict[tuple[date, str], Action], Quote]] = {}

    @cached_property
    def _stored(self) -> tuple[Sequence[Bar], dict[str, Quote]]:
        return rows.quoted_bars(self._store, self._ticker)

    @cached_property
    def _bars(self) -> list[Bar]:
        return sorted((bar for bar in self._stored[0] if bar.source == self._source), key=DAY)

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
        within = slice(bisect_left(self._bars, first, key=DAY), bisect_right(self._bars, last, key=DAY))
        bars = [self._bar(row) for row in self._bars[within]]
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
        return replace(bar, known_at=row.known_at) if bar and row.known_at > bar.known_at else bar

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
            bars = by_row(parsed[BARS.name], "day", "open", "close", "known_at", "source")
            actions = by_row(parsed[ACTIONS.name], "day", "kind", "value", "known_at", "source")
            self._charts[origin, name] = (
                {day: Bar(day, opened, close, at, source, name) for day, opened, close, at, source in bars},
                {(day, kind): Action(day, kind, value, at, source, name) for day, kind, value, at, source in actions},
                Quote(currency or self._stored[1].get(origin, Quote()).currency),
            )
        return self._charts[origin, name]


def price_reader(source: str) -> type[Traded] | None:
    return Traded if series.is_file(source) or prices.vendor(source) else None
