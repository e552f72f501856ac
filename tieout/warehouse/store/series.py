"""Which of a ticker's stored price series is read. One source serves whole, so two share bases never meet."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from math import log
from operator import attrgetter

from tieout.core.clock import Instant
from tieout.warehouse.store.rows import Action, Bar, Bars

# An imported file's source is one of these and a digest. They say what the file is good for.
FILE = "file-"
COMPLETE, CLOSES_ONLY, RETURNS_ONLY = "file-traded-", "file-closes-", "file-returns-"
SPLICE_TOLERANCE = 0.2
COMPARED_SESSIONS = 25
SAME_EVENT_DAYS = 4  # vendors may date one event differently
LARGE = 1.05  # a payout that no return may leave out


def is_file(source: str) -> bool:
    return source.startswith(FILE)


def agree(close: float | None, held: float) -> bool:
    return close is not None and abs(close / held - 1) <= SPLICE_TOLERANCE


def continues(held: Mapping[date, float], closes: Mapping[date, float]) -> bool:
    """One bar that differs is a correction. If most do, these are not the prices that the desk holds."""
    shared = sorted(held.keys() & closes.keys())[-COMPARED_SESSIONS:]
    return 2 * sum(agree(closes[day], held[day]) for day in shared) > len(shared)


def ranked(bars: Bars, order: Sequence[str], as_of: Instant) -> list[Sequence[Bar]]:
    """Each source's bars. The first serves: it is the most preferred of those that reach furthest by the instant."""
    if len(set(bars.sources)) < 2:
        return [bars] if bars else []
    by_source = defaultdict(list)
    for bar in bars:
        by_source[bar.source].append(bar)
    vendors = [name for name in dict.fromkeys((*order, *sorted(by_source))) if name in by_source and not is_file(name)]
    newest_first = [name for name in reversed(by_source) if is_file(name)]
    names = vendors + sorted(newest_first, key=lambda name: name.startswith(RETURNS_ONLY))
    closes = {name: {bar.day: bar.close for bar in by_source[name] if bar.known_at <= as_of} for name in names}
    best = names[0]
    for name in names[1:]:
        reaches_further = max(closes[name], default=date.min) > max(closes[best], default=date.min)
        if reaches_further and (not closes[best] or is_file(name) or continues(closes[best], closes[name])):
            best = name
    return [sorted(by_source[name], key=attrgetter("day", "known_at")) for name in dict.fromkeys((best, *names))]


def events(bars: Sequence[Bar], actions: list[Action]) -> list[Action]:
    """The splits and dividends of these bars' source, with any spin-off or split that only another vendor shows.

    A spin-off is a split to one vendor, a dividend to another and nothing to a third. It must count exactly once.
    """
    if not bars:
        return actions
    source = bars[0].source
    own = [action for action in actions if action.source == source]
    others = [action for action in actions if action.source != source and not is_file(action.source)]
    if not others or is_file(source):
        return own
    closes = {bar.day: bar.close for bar in reversed(bars)}
    days = sorted(closes)
    before = dict(zip(days[1:], map(closes.__getitem__, days), strict=False))
    for other in sorted(others, key=lambda action: (action.kind != "split", action.source)):
        close = closes.get(other.day)
        if not close or other.day not in before or (other.kind != "split" and _worth(other, close) < LARGE):
            continue
        worth, move = log(_worth(other, close)), log(close / before[other.day])
        near = [action for action in own if abs((action.day - other.day).days) <= SAME_EVENT_DAYS]
        alike = [a for a in near if a.kind == "split" or abs(log(_worth(a, close))) > abs(worth) / 2]
        if not alike and abs(move + worth) < abs(move):  # and only if these prices moved by it
            own.append(other)
        elif other.kind == "split" and alike and all(a.kind == "dividend" and a.day == other.day for a in alike):
            # As a dividend it would swell the yield, and hide that earlier earnings were a larger company's.
            own = [*(action for action in own if action not in alike), other]
    return own


def _worth(action: Action, close: float) -> float:
    """What one share became, in shares at the ex-date's close."""
    return action.value if action.kind == "split" else 1 + action.value / close
