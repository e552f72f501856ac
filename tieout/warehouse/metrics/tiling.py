"""Any period as a signed sum of filed ones.

Filed periods are the edges of a graph whose nodes are period boundaries. A fourth quarter (the year less
nine months) and trailing twelve months (the year, plus this year to date, less last year's) are both
just the shortest path between two dates.
"""

from datetime import date, timedelta
from functools import lru_cache

from tieout.core.clock import Instant
from tieout.core.period import Period, day_before
from tieout.warehouse.metrics.history import History
from tieout.warehouse.metrics.versions import Version

Path = tuple[tuple[int, Version], ...]  # each version, with +1 to add it or -1 to take it away

LONGEST_PATH = 4
CARELESS = 3  # days by which filers misdate a start


def tile(history: History, period: Period, cut: Instant) -> Path | None:
    if not period.start:
        return None
    goal = day_before(period.start)
    if path := _search(history, period.end, goal, cut, 0):
        return path
    ends_there = any(since <= cut for since, *_ in history.steps[period.end])
    return _search(history, period.end, goal, cut, CARELESS) if ends_there else None


def _search(history: History, end: date, goal: date, cut: Instant, slip: int) -> Path | None:
    queue: list[tuple[date, Path]] = [(end, ())]
    visited, goals = {end}, _near(goal, slip)
    for day, path in queue:
        for boundary in _near(day, slip):
            for since, until, reached, term in history.steps[boundary]:
                if not since <= cut < until or reached in visited:
                    continue
                if reached in goals:
                    return tuple(sorted((*path, term), key=_added_and_longest_first))
                if len(path) + 1 < LONGEST_PATH:
                    visited.add(reached)
                    queue.append((reached, (*path, term)))
    return None


def _added_and_longest_first(term: tuple[int, Version]) -> tuple[int, int]:
    return -term[0], -term[1].quarters


@lru_cache(maxsize=16_384)
def _near(day: date, slip: int) -> tuple[date, ...]:
    """The nearest first."""
    return tuple(day + timedelta(days) for days in sorted(range(-slip, slip + 1), key=abs))
