"""What a note takes from the sources that it can do without: second opinions and headlines."""

from collections.abc import Callable
from functools import partial

from tieout.core import clock, formats
from tieout.core.errors import DamagedDesk, Down, SourceError
from tieout.core.figure import Figure, quotation
from tieout.core.note import NEWS
from tieout.core.receipt import Quoted
from tieout.tasks.subjects import Subject
from tieout.tasks.workspace import Workspace
from tieout.warehouse.sources import headlines, opinions, registry
from tieout.warehouse.sources.source import Source
from tieout.warehouse.store import rows
from tieout.warehouse.store.rows import Opinion


def second_opinions(work: Workspace, ticker: str) -> list[Opinion]:
    """Other vendors' values. Undated, they count for a past instant only if fetched by then."""
    wanted = {source.name: source for source in _wanted(work) if source.opinion}
    for source in wanted.values() if work.is_live else ():
        _attempt(work, source, partial(opinions.update, work.feed, source, ticker, work.need))
    cut = clock.now() if work.is_live else work.as_of
    return [row for row in rows.opinions(work.store, ticker) if row.known_at <= cut and row.source in wanted]


def news(work: Workspace, subject: Subject) -> dict[str, Figure]:
    """The latest headlines as quotations, by their names in the dossier."""
    wanted = {source.name: source for source in _wanted(work) if source.headlines}
    search = headlines.search_for(subject.ticker, subject.name, work.as_of)
    for source in wanted.values():
        _attempt(work, source, partial(headlines.update, work.feed, source, search))
    found = enumerate(headlines.chosen(work.store, search, wanted), 1)
    return {f"{NEWS}{number}": as_quotation(wanted[row.source], row) for number, row in found}


def as_quotation(source: Source, row: headlines.Stored) -> Figure:
    by = " via ".join(filter(None, (row.publisher, source.service.name)))
    label = f"Headline, {by}, {formats.day(clock.day_of(row.published))}"
    return quotation(label, Quoted(row.url, "", 0, row.text, row.known_at))


def _wanted(work: Workspace) -> list[Source]:
    work.troubles.update({problem: Down(problem) for problem in registry.problems(work.settings)})
    return [source for source in registry.sources().values() if source.is_wanted(work.settings)]


def _attempt(work: Workspace, source: Source, fetch: Callable[[], None]) -> None:
    def guarded() -> None:
        try:
            fetch()
        except (SourceError, DamagedDesk, OSError):
            raise
        except Exception as error:
            # Another package's fault must not fail the name. Its words differ by name, and could hold a key.
            raise Down(f"The source {source.name} has a fault ({type(error).__name__}). Try `tieout doctor`.") from None

    if source.is_ready(work.settings):
        work.attempt(source.service.name, guarded)
