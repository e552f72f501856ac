"""Asking a service that a run can do without. One that hangs or keeps failing is dropped for the rest of the run."""

import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TypeVar

from tieout.core.errors import Down, NoData, Refused, SourceError
from tieout.warehouse.sources.service import Request

T = TypeVar("T")

PATIENCE = 2.0  # seconds for one reply, beyond its turn
STRIKES = 3  # failures in a row


@dataclass
class Standing:
    # One request at a time: the queue for a turn is not timed, and a hang is waited out only once.
    queue: threading.Lock = field(default_factory=threading.Lock)
    strikes: int = 0
    complaint: str = ""  # the first stands, so that the run's health has one line


class Impatience:
    def __init__(self) -> None:
        self._standings: dict[str, Standing] = defaultdict(Standing)
        self._lock = threading.Lock()

    def check(self, name: str) -> None:
        if (standing := self._standings.get(name)) and standing.strikes >= STRIKES:
            raise Down(standing.complaint)

    def wait_for(self, request: Request, get: Callable[[], T]) -> T:
        service = request.service
        with self._lock:
            standing = self._standings[service.name]
        with standing.queue:
            self.check(service.name)
            try:
                answer = _in_background(get).result(PATIENCE + max(len(request.keys), 1) / service.requests_per_second)
            except (NoData, Refused):
                standing.strikes = 0
                raise
            except SourceError as error:
                standing.complaint = standing.complaint or str(error)
                standing.strikes += 1
            except TimeoutError:
                late = f"{service.name} gave no usable reply in time. Try again later."
                standing.complaint, standing.strikes = standing.complaint or late, STRIKES
            else:
                standing.strikes = 0
                return answer
            raise Down(standing.complaint)


def _in_background(get: Callable[[], T]) -> Future[T]:
    """Not an executor, whose threads the interpreter waits for on exit."""
    answer: Future[T] = Future()

    def run() -> None:
        try:
            answer.set_result(get())
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return answer
