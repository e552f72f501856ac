"""Putting per-share values and share counts on the basis in force at the as-of instant."""

from datetime import date
from fractions import Fraction

from tieout.core import clock, formats
from tieout.core.clock import Instant
from tieout.core.figure import Figure, Gap
from tieout.warehouse.metrics import lines
from tieout.warehouse.metrics.filed import FactIndex, close_to
from tieout.warehouse.metrics.prices import Prices
from tieout.warehouse.store.rows import Action


class ShareBasis:
    """Price vendors list spin-offs as splits, but only a true split changes the share count."""

    def __init__(self, prices: Prices, index: FactIndex) -> None:
        self._prices, self._index = prices, index
        self._verdicts = [(split, *self._verdict(split)) for split in prices.splits]

    def factor(self, since: Instant, until: Instant) -> float:
        factor = 1.0
        for split, is_split, settled_at in self._verdicts:
            if is_split and since < split.known_at <= until and settled_at <= until:
                factor *= split.value
        return factor

    def splits(self, since: Instant, as_of: Instant) -> list[Figure] | Gap:
        """The splits between a filing and the as-of instant."""
        first = self._prices.first_day(as_of)
        if first and clock.day_of(since) < first and _has_older_listing(first, since):
            return Gap(f"it was filed before {formats.day(first)}, where the record of splits begins")
        found = []
        for split, is_split, settled_at in self._verdicts:
            if since < split.known_at <= as_of:
                if settled_at > as_of:
                    day = formats.day(split.day)
                    return Gap(f"no filing yet shows whether the event of {day} was a stock dividend or a spin-off")
                if is_split:
                    found.append(self._prices.action_figure(split))
        return found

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
        for tag in (*lines.SHARES_DILUTED.tags, *lines.SHARES_BASIC.tags):
            facts = sorted(self._index.tagged(tag), key=lambda fact: fact.known_at)
            before = {(f.start, f.end): f.value for f in facts if f.known_at < split.known_at and f.value}
            for fact in facts:
                if fact.known_at > split.known_at and (earlier := before.get((fact.start, fact.end))):
                    if close_to(fact.value / earlier, split.value):
                        return True, fact.known_at
                    if close_to(fact.value, earlier):
                        return False, fact.known_at
        return False, 2**62


def _has_older_listing(first_price: date, filed: Instant) -> bool:
    # A report filed days before the first trade is a new listing's, and no split can have been missed.
    return (first_price - clock.day_of(filed)).days > 7
