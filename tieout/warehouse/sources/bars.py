"""The rows that every price vendor's parser gives."""

from collections.abc import Iterable
from datetime import date
from typing import Any, NamedTuple

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.warehouse.sources import sessions
from tieout.warehouse.sources.feed import Parsed
from tieout.warehouse.store.tables import ACTIONS, BARS

SETTLE_SECONDS = 10 * 60  # the closing auction's price reaches a vendor a little after the bell

Event = tuple[date, str, float]  # the ex-date, "split" or "dividend", and the ratio or the amount paid


class Traded(NamedTuple):
    """One session in US dollars, adjusted for nothing."""

    day: date
    open: float | None
    close: float | None
    high: float | None = None
    low: float | None = None
    volume: float | None = None


def parsed(source: str, bars: Iterable[Traded], events: Iterable[Event], fetched_at: Instant) -> Parsed:
    """Finished bars, and the events that have taken effect."""
    closing, today = sessions.closes(), clock.day_of(fetched_at)
    # A thinly traded name can have a close with zero for the rest.
    rows = {
        day: (source, day, opened or None, close, high or None, low or None, volume, "USD", None, closing.get(day))
        for day, opened, close, high, low, volume in bars
        if close is not None and day >= sessions.FIRST_DAY and closing.get(day, 0) + SETTLE_SECONDS <= fetched_at
    }
    actions = [action(source, *event) for event in events if sessions.FIRST_DAY <= event[0] <= today]
    return {ACTIONS.name: ACTIONS.gather(actions), BARS.name: BARS.gather(list(rows.values()))}


def action(source: str, day: date, kind: str, value: float) -> tuple[Any, ...]:
    # In force before anything is filed or traded on its ex-date.
    return (source, day, kind, value, clock.at(day, 4))
