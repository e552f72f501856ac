"""Putting per-share values and share counts on the basis in force at the as-of instant."""

from datetime import date
from fractions import Fraction
from typing import NamedTuple

from tieout.core import clock, formats, units
from tieout.core.clock import DAY, NEVER, Instant
from tieout.core.figure import Figure, Gap, Value
from tieout.warehouse.metrics import lines
from tieout.warehouse.metrics.filed import FactIndex, close_to
from tieout.warehouse.metrics.prices import Prices
from tieout.warehouse.store.rows import Action

NEAR = 80 * DAY  # from a split's declaration to its ex-date, at most; less than from one report to the next


class Event(NamedTuple):
    action: Action
    at: Instant  # when it took effect
    is_split: bool
    settled_at: Instant  # from when that could be told


class ShareBasis:
    """Price vendors list spin-offs as splits, but only a true split changes the share count."""

    def __init__(self, prices: Prices, index: FactIndex, corrected_by: Instant = 0) -> None:
        self._prices, self._index = prices, index
        self._events: list[Event] = []
        for first in prices.splits:
            action = prices.corrected(first, corrected_by)
            self._events.append(Event(action, first.known_at, *self._verdict(action._replace(known_at=first.known_at))))

    def factor(self, since: Instant, until: Instant) -> float:
        factor = 1.0
        for action, at, is_split, settled_at in self._events:
            if is_split and since < at <= until and settled_at <= until:
                factor *= action.value
        return factor

    def splits(self, since: Instant, as_of: Instant) -> list[Figure] | Gap:
        """The splits between a filing and the as-of instant."""
        first = self._prices.first_day(as_of)
        if first and clock.day_of(since) < first and _has_older_listing(first, since):
            return Gap(f"it was filed before {formats.day(first)}, where the record of splits begins")
        found = []
        for action, at, is_split, settled_at in self._events:
            if since < at <= as_of:
                if settled_at > as_of:
                    day = formats.day(action.day)
                    return Gap(f"no filing yet shows whether the event of {day} was a stock dividend or a spin-off")
                if is_split:
                    found.append(self._prices.action_figure(action))
        return found

    def rebased(self, value: Value, since: Instant, as_of: Instant) -> Value:
        """A per-share value or share count of an earlier instant, on the as-of instant's share basis."""
        splits = self.splits(since, as_of)
        if isinstance(splits, Gap):
            return splits
        for split in splits:
            value = value * split if value and value.unit == units.SHARES else value / split
        return value

    def spin_off(self, since: date, as_of: Instant) -> date | None:
        """The day of the latest spin-off after a day."""
        for action, at, is_split, settled_at in reversed(self._events):
            if action.day > since and max(at, settled_at) <= as_of and not is_split and action.value > 1:
                return action.day
        return None

    def out_of_step(self, filed: Instant, refiled_by: float, as_of: Instant) -> date | None:
        """The day of a split that a filing applied before it took effect, or failed to apply after."""
        for action, at, _, _ in self._events:
            expected = action.value if filed < at else 1 / action.value
            if at <= as_of and abs(at - filed) < NEAR and close_to(refiled_by, expected):
                return action.day
        return None

    def _verdict(self, split: Action) -> tuple[bool, Instant]:
        """Whether it changed the share count, and from when that could be told."""
        ratio = split.value
        simple = Fraction(ratio).limit_denominator(5)
        if ratio > 1 and close_to(ratio, float(simple), 1e-4) and simple >= Fraction(6, 5):
            return True, 0
        if ratio < 1 and (close_to(1 / ratio, round(1 / ratio), 0.011) or ratio in (0.4, 0.6, 0.75, 0.8)):
            return True, 0
        if ratio > 1 and not close_to(ratio, round(ratio, 2), 1e-6):
            return False, 0  # such a ratio comes from the two companies' prices, not from a board
        return self._from_filings(split)

    def _from_filings(self, split: Action) -> tuple[bool, Instant]:
        """A split makes the company refile its past share counts, and a spin-off does not."""
        verdicts = [(False, NEVER)]
        for tag in (*lines.SHARES_DILUTED.tags, *lines.SHARES_BASIC.tags):
            facts = sorted(self._index.tagged(tag), key=lambda fact: fact.known_at)
            before = {(f.start, f.end): f.value for f in facts if f.known_at < split.known_at and f.value}
            for fact in facts:
                if fact.known_at > split.known_at and (earlier := before.get((fact.start, fact.end))):
                    if close_to(fact.value / earlier, split.value):
                        verdicts.append((True, fact.known_at))
                    elif close_to(fact.value, earlier):
                        verdicts.append((False, fact.known_at))
        return min(verdicts, key=lambda verdict: verdict[1])


def _has_older_listing(first_price: date, filed: Instant) -> bool:
    # A report filed days before the first trade is a new listing's, and no split can have been missed.
    return (first_price - clock.day_of(filed)).days > 7
