"""`tieout sources`: what is configured, how fresh it is and what quota is left, from the desk's own records."""

from typing import NamedTuple

from tieout.core import clock
from tieout.core.settings import Settings
from tieout.warehouse.sources import registry
from tieout.warehouse.sources.key_pool import KeyPool
from tieout.warehouse.sources.source import Source
from tieout.warehouse.store.key_use import Use
from tieout.warehouse.store.store import Store


class Key(NamedTuple):
    outcome: str  # of its last request
    requests_today: int
    left_today: int | None
    resting_until: str | None


class Status(NamedTuple):
    name: str
    gives: str
    status: str
    variable: str | None
    last_reply: str | None
    requests_today: int
    left_today: int | None  # on the free plan, over all keys
    keys: list[Key]  # in the variable's order


def statuses(settings: Settings) -> list[Status]:
    pool = KeyPool(Store(settings.desk).state, settings.mirror)
    return [_status(source, settings, pool) for source in registry.sources().values()]


def _status(source: Source, settings: Settings, pool: KeyPool) -> Status:
    given = list(dict.fromkeys(source.keys(settings)))
    uses = [pool.use(source.service, key) for key in given or [""]]
    keys = [_key(use, source.service.free_quota) for use in uses] if given else []
    if not source.is_ready(settings):
        status = "no key" if source.is_wanted(settings) else "off"
    elif (rested := min(use.resting_until for use in uses)) > clock.now():
        status = f"limited until {clock.iso(rested)}"
    else:
        status = "bad key" if all(use.outcome == "bad key" for use in uses) else "ready"
    answered = max(use.answered_at for use in uses)
    known = [key.left_today for key in keys if key.left_today is not None]
    return Status(
        source.name,
        source.gives,
        status,
        source.key or None,
        clock.iso(answered) if answered else None,
        sum(use.today for use in uses),
        sum(known) if keys and len(known) == len(keys) else None,
        keys,
    )


def _key(use: Use, quota: int | None) -> Key:
    left = None
    if use.outcome == "bad key" or use.resting_until >= (clock.now() // clock.DAY + 1) * clock.DAY:
        left = 0
    elif quota and use.today <= quota:  # a key that has gone past it is on a larger plan
        left = quota - use.today
    return Key(use.outcome, use.today, left, clock.iso(use.resting_until) if use.resting_until > clock.now() else None)
