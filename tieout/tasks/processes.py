"""Drafting notes on this machine's other cores. It is most of a name's work, and threads cannot share it."""

import gc
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from functools import partial

import loky

from tieout.core.clock import Instant
from tieout.core.errors import SourceError
from tieout.core.note import Note
from tieout.core.settings import Settings
from tieout.tasks import notes
from tieout.tasks.workers import Workers, fetch_shared
from tieout.tasks.workspace import Workspace

FEWEST_NAMES = 24  # below this, starting a process costs more than it saves
MOST_PROCESSES = 2  # the coordinator, which fetches, argues and writes, cannot feed more
IDLE_SECONDS = 30  # after which a worker leaves, so that a killed sweep strands none

_work: Workspace  # in a worker, its own hold on the run's desk


@contextmanager
def workers(work: Workspace, names: int) -> Iterator[Workers]:
    count = min(loky.cpu_count() - 1, MOST_PROCESSES)
    if names < FEWEST_NAMES or count < 1:
        yield Workers()
    else:
        with closing(ProcessWorkers(work, count)) as pool:
            yield pool


class ProcessWorkers(Workers):
    def __init__(self, work: Workspace, count: int) -> None:
        # loky, unlike multiprocessing, does not run the caller's script again in each worker.
        self._pool = loky.ProcessPoolExecutor(
            count, timeout=IDLE_SECONDS, initializer=partial(_open, work.settings, work.as_of)
        )
        self.in_flight = Workers.in_flight + count

    def draft(self, work: Workspace, brief: notes.Brief) -> Note:
        fetch_shared(work)
        try:
            note, troubles = self._pool.submit(_draft, brief).result()
        except BrokenExecutor:  # as when the system, short of memory, has killed a worker
            return notes.draft(work, brief)
        work.troubles.update(troubles)
        return note

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)


def _open(settings: Settings, as_of: Instant) -> None:
    global _work
    _work = Workspace(settings, as_of)
    gc.freeze()


def _draft(brief: notes.Brief) -> tuple[Note, dict[str, SourceError]]:
    return notes.draft(_work, brief), _work.troubles
