"""Every version of one line that the company has filed, and the recasts that those versions reveal.

It is built in one pass in the order of publication, so what it says of an instant depends on nothing later.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from copy import copy
from datetime import date

from msgspec.structs import replace

from tieout.core.clock import Instant
from tieout.core.period import ONE_DAY, day_before
from tieout.warehouse.metrics import scale, slips
from tieout.warehouse.metrics.filed import FactIndex, Filed, Place
from tieout.warehouse.metrics.fiscal import Key, measured, quarters_in
from tieout.warehouse.metrics.metric import MONEY, PER_SHARE, Line
from tieout.warehouse.metrics.tiling import Steps
from tieout.warehouse.metrics.versions import Comparison, Recast, Version
from tieout.warehouse.store.rows import Fact

# A smaller change is rounding or tidying, and does not put the period on another basis.
MATERIAL = 0.0025

Places = dict[Place, dict[str, Fact]]  # each with its facts by tag
# How many of the later instant's shares one share of the earlier instant has become.
SplitFactor = Callable[[Instant, Instant], float]


class History:
    def __init__(self, line: Line, unit: str, index: FactIndex, split_factor: SplitFactor) -> None:
        self.line = line
        self.versions: dict[Key, list[Version]] = {}
        self.recasts: list[Recast] = []
        self._unit, self._index, self._split_factor = unit, index, split_factor
        self._is_money = line.unit == MONEY
        self._adds_up = line.shape == "flow" and line.unit != PER_SHARE
        self._yearly = 0.0
        self._lengths: dict[tuple[date, float], int] = {}  # an end and a value -> the first period filed with both
        for (known_at, _), places in sorted(_by_filing(line, unit, index).items()):
            self._take(self._read(self._whole(places) if line.summed else places, known_at), known_at)
        self._keys = sorted(self.versions) if line.shape == "balance" else []
        self.steps = Steps(self.versions)

    def at(self, key: Key, cut: Instant) -> Version | None:
        """The version in force at the cut."""
        for version in reversed(self.versions.get(key, ())):
            if version.seen[0] <= cut:
                return version
        return None

    def between(self, first: date, last: date) -> list[Key]:
        """A balance's dates within these days, latest first."""
        return self._keys[bisect_left(self._keys, (first, 0)) : bisect_left(self._keys, (last + ONE_DAY, 0))][::-1]

    def extended(self, added: list[Version], compared: list[Comparison], known_at: Instant) -> "History":
        """A copy that also holds a release's values, and what it said of the periods filed before."""
        other = copy(self)
        other.versions = dict(self.versions)
        for item in compared:
            key = (item.period.end, quarters_in(item.period) or 0)
            if not item.changed and (old := self.at(key, known_at)) and self._same_basis(old, known_at):
                repeated = replace(old, seen=sorted([*old.seen, known_at]))
                other.versions[key] = [repeated if each is old else each for each in self.versions[key]]
        for new in added:
            other.versions[new.key] = sorted([*other.versions.get(new.key, ()), new], key=lambda each: each.seen[0])
        other.steps = Steps(other.versions)
        if any(item.changed for item in compared):
            other.recasts = sorted([*self.recasts, Recast(known_at, 1, compared)], key=lambda recast: recast.known_at)
        return other

    def _whole(self, places: Places) -> Places:
        """Those of a filing's dates at which it tags every part of a sum."""
        filing = [Filed(places[place], self._index, place, self._unit) for place in sorted(places)]
        missing = slips.parts_left_out(filing, self.versions, self.line)
        return {filed.place: filed.facts for filed in filing if filed.get(*missing)} if missing else places

    def _read(self, places: Places, known_at: Instant) -> list[Version]:
        """One filing's values, less any misdated. Most are earlier periods repeated, which need no choosing again."""
        filing = []
        for place in sorted(places):
            period, key = measured(place[2], place[1])
            if not key:
                continue
            facts, earlier = places[place], self.versions.get(key)
            if earlier and self._repeats(earlier[-1], facts, place) and self._same_basis(earlier[-1], known_at):
                filing.append(earlier[-1])
            elif recipe := self.line.choose(Filed(facts, self._index, place, self._unit)):
                value, is_sound = recipe.tally()
                filing.append(Version(key, period, key[1], value, recipe, facts, [known_at], is_sound))
        for new in filing if self.line.shape == "flow" else ():
            if self._lengths.setdefault((new.key[0], new.value), new.quarters) != new.quarters:
                return [each for each in filing if not slips.is_misdated(each, filing, self.versions, self.line)]
        return filing

    def _repeats(self, earlier: Version, facts: dict[str, Fact], place: Place) -> bool:
        """A later filing may repeat all of a line's tags or only some. That restates nothing."""
        for tag, fact in facts.items():
            if not (before := earlier.filed.get(tag)) or before.value != fact.value:
                return False
        recipe = earlier.recipe  # a sum may have parts beyond the line's own tags
        if len(recipe.plus) == 1 and not recipe.minus:
            return earlier.is_sound
        filed = Filed(facts, self._index, place, self._unit)
        return earlier.is_sound and all((filed.get(part.tag) or part).value == part.value for part in recipe.facts)

    def _take(self, filing: list[Version], known_at: Instant) -> None:
        comparisons = self._implied(filing, known_at) if self._adds_up else []
        for new in filing:
            if not (versions := self.versions.get(new.key)):
                self.versions[new.key] = [new]
                if new.quarters == 4:
                    self._yearly = abs(new.value)
            elif new is versions[-1]:
                comparisons.append(Comparison(known_at, new.period, False, new.seen[-1]))
                new.seen.append(known_at)
            elif comparison := self._refile(versions, new, known_at):
                comparisons.append(comparison)
        if comparisons:
            self._weigh(comparisons, known_at)

    def _weigh(self, comparisons: list[Comparison], known_at: Instant) -> None:
        latest = self.recasts[-1].known_at if self.recasts else 0
        # A change to a period last filed before the latest recast is that recast, still working through.
        for item in comparisons:
            if item.changed and item.since >= latest:
                self.recasts.append(Recast(known_at, item.ratio, []))
                break
        for item in comparisons if self.recasts else ():
            for recast in reversed(self.recasts):
                if recast.known_at <= item.since:
                    break
                recast.evidence.append(item)

    def _refile(self, versions: list[Version], new: Version, known_at: Instant) -> Comparison | None:
        old = versions[-1]
        since = old.seen[-1]
        expected = old.value if self._is_money else self._rebased(old.value, since, known_at)
        is_better = old.recipe.note and not new.recipe.note
        if new.value == old.value == expected and old.is_sound and not is_better:
            old.seen.append(known_at)
            return Comparison(known_at, new.period, False, since)
        if not old.is_sound:
            versions.append(new)
            return None
        if not new.is_sound or (expected == old.value and _says_less(new, old)):
            return None
        versions.append(new)
        if scale.thousands_between(new.value, old.value, 1.02):
            return None
        changed = self._differ(new.value, expected, new.quarters) and not _is_rounded(expected, new.value)
        return Comparison(known_at, new.period, changed, since, new.value / expected if expected else 1)

    def _implied(self, filing: list[Version], known_at: Instant) -> list[Comparison]:
        """A year to date less its last quarter implies the earlier quarters, which the filing may not show."""
        changes, quarters = [], {new.period.end: new for new in filing if new.quarters == 1}
        for total in filing if quarters else ():
            if total.quarters > 1 and (last := quarters.get(total.period.end)) and last.period.start:
                earlier = self.versions.get((day_before(last.period.start), total.quarters - 1))
                if (
                    earlier
                    and self._differ(total.value - last.value, earlier[-1].value, total.quarters)
                    and all(version.is_sound for version in (total, last, earlier[-1]))
                ):
                    changes.append(Comparison(known_at, earlier[-1].period, True, earlier[-1].seen[-1]))
        return changes

    def _same_basis(self, version: Version, known_at: Instant) -> bool:
        if self._is_money:
            return True
        return not version.recipe.note and self._split_factor(version.seen[-1], known_at) == 1

    def _rebased(self, value: float, since: Instant, until: Instant) -> float:
        if self.line.unit == PER_SHARE:
            return value / self._split_factor(since, until)
        return value * self._split_factor(since, until)

    def _differ(self, a: float, b: float, quarters: int) -> bool:
        if a == b:
            return False
        if self.line.unit == PER_SHARE:
            return abs(a - b) > max(0.0101, MATERIAL * abs(b))
        size = max(abs(a), abs(b), self._yearly * quarters / 4 if self.line.shape == "flow" else 0)
        apart = abs(a - b)
        return apart > MATERIAL * size and (apart > 2e6 or apart > 2 * min(grain(a), grain(b)))


def _by_filing(line: Line, unit: str, index: FactIndex) -> dict[tuple[Instant, str], Places]:
    filings: dict[tuple[Instant, str], Places] = defaultdict(dict)
    is_balance = line.shape == "balance"
    for tag in line.tags:
        facts = [fact for fact in index.tagged(tag) if fact.unit == unit and (not fact.start) == is_balance]
        for fact in scale.screened(facts, line, index) if facts and line.unit != PER_SHARE else facts:
            filings[fact.known_at, fact.accession].setdefault((fact.accession, fact.end, fact.start), {})[tag] = fact
    return filings


def grain(value: float) -> float:
    """The unit to which an amount seems to have been rounded."""
    digits = f"{abs(value):.0f}"
    return 10.0 ** (len(digits) - len(digits.rstrip("0"))) if value else 1e9


def _is_rounded(rough: float, exact: float) -> bool:
    """Whether `rough` is `exact` as a filing's prose would give it: 26.9 billion for 26,914 million."""
    unit = grain(rough)
    return unit > 1e6 and unit > grain(exact) and abs(rough - exact) <= min(unit / 2, abs(exact) / 20)


def _says_less(new: Version, old: Version) -> bool:
    """A second-best tag or a rounded value, in a later filing, is no reason to give up the earlier one."""
    return bool(new.recipe.note and not old.recipe.note) or _is_rounded(new.value, old.value)
