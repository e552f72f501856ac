"""A company's facts, indexed so that a rule can ask what else one filing said about the same period."""

from collections import Counter
from datetime import date

from msgspec import Struct

from tieout.core import units
from tieout.warehouse.store.facts import Facts
from tieout.warehouse.store.rows import Fact

Place = tuple[str, date, date | None]  # accession, end and start

# A filing's currency is the one in which it gives most of these; another is a convenience translation.
HEADLINE_TAGS = (
    "Assets",
    "NetIncomeLoss",
    "ProfitLoss",
    "Revenues",
    "ifrs-full:Assets",
    "ifrs-full:ProfitLoss",
)


def qualified(tag: str) -> str:
    return tag if ":" in tag else f"us-gaap:{tag}"


class FactIndex:
    """Tags are given as the metric table spells them: a bare name is us-gaap's."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._places: dict[tuple[str, str], dict[Place, Fact]] = {}
        self._largest: dict[str, dict[str, float]] = {}

    def tagged(self, tag: str) -> list[Fact]:
        return self._facts.tagged(qualified(tag))

    def places(self, tag: str, unit: str) -> dict[Place, Fact]:
        if (found := self._places.get((tag, unit))) is None:
            facts = reversed(self.tagged(tag))
            found = self._places[tag, unit] = {(f.accession, f.end, f.start): f for f in facts if f.unit == unit}
        return found

    def largest(self, tag: str, accession: str) -> float:
        """The largest amount that a filing gives under a tag, for any period."""
        if tag not in self._largest:
            sizes = self._largest[tag] = {}
            for fact in self.tagged(tag):
                sizes[fact.accession] = max(sizes.get(fact.accession, 0), abs(fact.value))
        return self._largest[tag].get(accession, 0)

    def currencies(self) -> list[tuple[int, str]]:
        """When each filing became public, and its currency, in order."""
        counted = Counter([(fact.known_at, fact.unit) for tag in HEADLINE_TAGS for fact in self.tagged(tag)])
        found: dict[int, str] = {}
        for (known_at, unit), _ in counted.most_common():
            if units.currency_of(unit):
                found.setdefault(known_at, unit)
        return sorted(found.items())


class Filed(Struct, gc=False):
    """What one filing said about one period."""

    facts: dict[str, Fact]  # under the line's own tags, in their order of preference
    books: FactIndex
    place: Place
    unit: str

    def get(self, *tags: str) -> Fact | None:
        """The fact under the first of these tags that has one."""
        for tag in tags:
            if fact := self.facts.get(tag) or self.books.places(tag, self.unit).get(self.place):
                return fact
        return None

    def amount(self, *tags: str) -> float:
        fact = self.get(*tags)
        return fact.value if fact else 0

    def mentions(self, *tags: str) -> bool:
        """Whether the filing gives one of these tags a value other than zero, for any period."""
        return any(self.books.largest(tag, self.place[0]) for tag in tags)


class Recipe(Struct, frozen=True, gc=False):
    """A line's value as a sum of facts that were filed together."""

    plus: tuple[Fact, ...]
    minus: tuple[Fact, ...] = ()
    note: str = ""  # set where the recipe is a second best

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.plus + self.minus

    @property
    def value(self) -> float:
        return self.tally()[0]

    def tally(self) -> tuple[float, bool]:
        """The sum, and whether every fact in it is in a scale that can be trusted."""
        if len(self.plus) == 1 and not self.minus and self.plus[0].scale == 1:
            return float(self.plus[0].value), True
        total, is_sound = 0.0, True
        for sign, facts in ((1, self.plus), (-1, self.minus)):
            for fact in facts:
                total += sign * fact.value * (fact.scale or 1)
                is_sound = is_sound and fact.scale != 0
        return total, is_sound


def sum_of(*facts: Fact | None, note: str = "") -> Recipe | None:
    present = tuple(fact for fact in facts if fact)
    return Recipe(present, note=note) if present else None


def first_tag(filed: Filed) -> Recipe | None:
    return Recipe((next(iter(filed.facts.values())),))


def close_to(a: float, b: float, tolerance: float = 0.005) -> bool:
    return abs(a - b) <= tolerance * max(abs(a), abs(b))
