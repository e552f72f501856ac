"""Which of a service's keys may be sent. A limit is remembered on the desk, and any other refusal for one command."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256

from tieout.core import clock
from tieout.core.errors import BadKey, Limited, NoData, NotInPlan, Refused
from tieout.warehouse.sources.service import Service
from tieout.warehouse.store import key_use
from tieout.warehouse.store.key_use import Use
from tieout.warehouse.store.state import State

OUTCOMES = {NoData: "empty", Limited: "limited", NotInPlan: "not in plan", BadKey: "bad key", Refused: "refused"}


class KeyPool:
    """A service that takes no key has the one key ""."""

    def __init__(self, state: State, mirror: str | None) -> None:
        self._state, self._mirror = state, mirror
        self._refused: dict[str, Refused] = {}

    def use(self, service: Service, key: str) -> Use:
        return key_use.of(self._state, self._hash(service, key))

    def objection(self, service: Service, key: str) -> Refused | None:
        """Why this key must not be sent now."""
        if refusal := self._refused.get(self._hash(service, key)):
            return type(refusal)(str(refusal))
        use = self.use(service, key)
        left = use.resting_until - clock.now()
        return Limited(use.reason, left) if left > 0 else None

    @contextmanager
    def sending(self, service: Service, key: str) -> Iterator[None]:
        """Count one request, with its outcome."""
        try:
            yield
        except Exception as error:
            outcome = next((word for kind, word in OUTCOMES.items() if isinstance(error, kind)), "broken")
            key_use.count(self._state, self._hash(service, key), outcome)
            raise
        key_use.count(self._state, self._hash(service, key), "ok")

    def set_aside(self, service: Service, key: str, refusal: Refused) -> None:
        name = self._hash(service, key)
        if isinstance(refusal, Limited):
            key_use.rest(self._state, name, clock.now() + math.ceil(min(refusal.seconds, clock.DAY)), str(refusal))
        elif not isinstance(refusal, NotInPlan):  # which is about one request: the key serves others
            self._refused.setdefault(name, (BadKey if isinstance(refusal, BadKey) else Refused)(str(refusal)))

    def _hash(self, service: Service, key: str) -> str:
        """With the mirror, so that a rehearsal neither spends nor rests the real key."""
        return sha256(f"{self._mirror} {service.name} {key}".encode(errors="replace")).hexdigest()[:32]
