"""Any period as a signed sum of filed ones.

Filed periods are the edges of a graph whose nodes are period boundaries. A fourth quarter (the year less
nine months) and trailing twelve months (the year, plus this year to date, less last year's) are both
just the shortest path between two dates.
"""

from collections import defaultdict
from datetime import date, timedelta
from functools import lru_cache

from tieout.core.clock import NEVER, Instant
from tieout.core.period import Period, day_before
from tieout.warehouse.metrics.fiscal import Key
from tieout.warehouse.metrics.versions import Version

Term = tuple[int, Version]  # with +1 to add it or -1 to take it away
Path = tuple[Term, ...]
Step = tuple[Instant, Instant, date, Term]  # from and until when a version is in force, and the day that it leads to

LONGEST_PATH = 4
CARELESS = 3  # days by which filers misdate a start


class Steps(dict[date, list[Step]]):
    """One line's edges from each boundary, worked out when it is first asked for."""

    def __init__(self, versions: dict[Key, list[Version]]) -> None:
        self._meeting: dict[date, list[list[Version]]] = defaultdict(list)
        for (end, _), each in versions.items():
            if start := each[0].period.start:
                self._meeting[end].append(each)
                self._meeting[day_before(start)].append(each)

    def __missing__(self, day: date) -> list[Step]:
        """The longest come first, so that a year is preferred to the quarters inside it."""
        found = []
        for versions in sorted(self._meeting.get(day, ()), key=lambda each: -each[0].quarters):
            until = NEVER
            for version in versions[::-1]:
                (start, end), since = version.period, version.seen[0]
                sign, reached = (1, day_before(start)) if end == day else (-1, end)
                found.append((since, until, reached, (sign, version)))
                until = since
        self[day] = found
        return found


def tile(steps: Steps, period: Period, cut: Instant) -> Path | None:
    if not period.start:
        return None
    goal = day_before(period.start)
    if path := _search(steps, period.end, goal, cut, 0):
        return path
    ends_there = any(since <= cut for since, *_ in steps[period.end])
    return _search(steps, period.end, goal, cut, CARELESS) if ends_there else None


def _search(steps: Steps, end: date, goal: date, cut: Instant, slip: int) -> Path | None:
    queue: list[tuple[date, Path]] = [(end, ())]
    visited, goals = {end}, _near(goal, slip)
    for day, path in queue:
        for boundary in _near(day, slip):
            for since, until, reached, term in steps[boundary]:
                if not since <= cut < until or reached in visited:
                    continue
                if reached in goals:
                    return tuple(sorted((*path, term), key=_added_and_longest_first))
                if len(path) + 1 < LONGEST_PATH:
                    visited.add(reached)
                    queue.append((reached, (*path, term)))
    return None


def _added_and_longest_first(term: Term) -> tuple[int, int]:
    return -term[0], -term[1].quarters


@lru_cache(maxsize=16_384)
def _near(day: date, slip: int) -> tuple[date, ...]:
    """The nearest first."""
    return tuple(day + timedelta(days) for days in sorted(range(-slip, slip + 1), key=abs))
