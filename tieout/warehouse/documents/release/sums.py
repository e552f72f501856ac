"""Which lines of a statement add up to which, found from the figures alone."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from operator import mul
from typing import NamedTuple

from tieout.warehouse.documents.release import labels
from tieout.warehouse.documents.release.model import Line

MOST_TERMS = 40
FREE_SIGNS = 6  # a longer sum could reach almost any total by its choice of signs
TELLING = 200  # times its tolerance: a total this large does not tie by chance


class Sum(NamedTuple):
    total: int  # an index into the lines
    terms: dict[int, int]  # index -> sign
    holds: frozenset[int]  # the columns in which it does
    fails: frozenset[int]


class Sums:
    def __init__(self, lines: Sequence[Line], *, only_adds: bool = False) -> None:
        self.lines, self.only_adds = lines, only_adds
        self.of: dict[int, Sum] = {}  # by total
        self.into: dict[int, Sum] = {}  # by term
        loose: list[int] = []  # lines that no total has taken in yet
        for index in range(len(lines)):
            if found := self._sum_for(index, loose[-MOST_TERMS:]):
                self.of[index] = found
                self.into |= dict.fromkeys(found.terms, found)
                del loose[-len(found.terms) :]
            loose.append(index)

    def verdict(self, index: int, column: int) -> bool | None:
        """True if a sum bears the figure out, False if its sums fail, and None if it is in none."""
        sums = [found for found in (self.of.get(index), self.into.get(index)) if found]
        if any(column in found.holds for found in sums):
            return True
        return False if any(column in found.fails for found in sums) else None

    def _sum_for(self, index: int, loose: list[int]) -> Sum | None:
        totals = self.lines[index].amounts
        telling = sorted((column for column in totals if totals[column].value), key=lambda c: -abs(totals[c].value))
        values = {column: [self._value(term, column) for term in loose] for column in totals}
        named_as_total = labels.SUBTOTAL.search(self.lines[index].label)
        partial = single = None
        for count in range(1, len(loose) + 1):
            slack = {
                column: total.rounding * min(count + 1, 5) * (count > 1) + 1e-6 for column, total in totals.items()
            }
            probes = [(values[column][-count:], totals[column].value, slack[column]) for column in telling[:2]]
            for signs in _signs(count)[: 1 if self.only_adds else None]:
                for terms, total, allowed in probes:
                    if abs(sum(map(mul, signs, terms)) - total) <= allowed:
                        break
                else:
                    continue
                misses = {c: abs(sum(map(mul, signs, values[c][-count:])) - totals[c].value) for c in totals}
                holds = frozenset(column for column in totals if misses[column] <= slack[column])
                found = Sum(index, dict(zip(loose[-count:], signs, strict=True)), holds, frozenset(totals) - holds)
                weight = sum(abs(totals[c].value) / max(misses[c], totals[c].rounding) for c in holds)
                if count == 1:  # a line repeated, unless a longer sum explains it
                    single = single if found.fails else found
                elif not found.fails and (weight >= TELLING or max(misses.values()) < 1e-6):
                    return found
                elif (
                    not partial
                    and named_as_total
                    and weight >= TELLING * (count - 1)
                    and len(holds) >= len(found.fails)
                ):
                    partial = found
            if single and count >= FREE_SIGNS:
                break
        return single or partial

    def _value(self, index: int, column: int) -> float:
        amount = self.lines[index].amounts.get(column)
        return amount.value if amount else 0


@cache
def _signs(count: int) -> tuple[tuple[int, ...], ...]:
    return tuple(dict.fromkeys(_patterns(count)))


def _patterns(count: int) -> Iterator[tuple[int, ...]]:
    """The likeliest first, since a term of zero fits either sign."""
    yield (1,) * count
    yield (1, *(-1,) * (count - 1))
    if count <= FREE_SIGNS:
        yield from ((1, *rest) for rest in product((-1, 1), repeat=count - 1))
    elif count <= 3 * FREE_SIGNS:  # a run of costs, then a few other items
        yield from ((1, *(-1,) * (count - 3), *last) for last in product((-1, 1), repeat=2))
    if count <= 3:  # a loss printed as a positive figure
        yield from ((-1, *rest) for rest in product((1, -1), repeat=count - 1))
    elif count <= 3 * FREE_SIGNS:
        yield (-1, *(1,) * (count - 1))
