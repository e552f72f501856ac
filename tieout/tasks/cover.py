"""Covering one name: fetch, compute, argue, record and render."""

import sqlite3

from msgspec.structs import replace

from tieout.agent.analyst import Analyst
from tieout.agent.debate import argue
from tieout.core import clock, formats
from tieout.core.errors import NotCovered, TieoutError
from tieout.core.note import Note, Outcome
from tieout.reports.note import render_note
from tieout.tasks import companies, notes, runs
from tieout.tasks.subjects import Subject
from tieout.tasks.workspace import Workspace
from tieout.warehouse.sources import fmp
from tieout.warehouse.store import calls, receipts, rows
from tieout.warehouse.store.rows import Opinion

INDEX_FIGURES = ("price", "market_cap", "pe", "revenue_growth", "operating_margin", "excess_return_3m")


class Job:
    """What every name in a run shares. Not a dataclass, because Prefect would walk and copy one."""

    def __init__(self, work: Workspace, run: str, analyst: Analyst) -> None:
        self.work, self.run, self.analyst = work, run, analyst


def cover(job: Job, subject: Subject) -> Outcome:
    """Never raises: one name's failure is that name's result."""
    try:
        return _cover(job, subject)
    except Exception as error:
        return failure(subject.ticker, error, subject.name)


def failure(ticker: str, error: Exception, company: str = "") -> Outcome:
    if isinstance(error, OSError | sqlite3.OperationalError):
        message = f"The desk could not be written: {getattr(error, 'strerror', None) or error}."
    else:
        message = str(error) if isinstance(error, TieoutError) else f"A fault in Tieout: {error!r}"
    return Outcome(
        ticker=ticker, status="failed", company=company, error=message, not_covered=isinstance(error, NotCovered)
    )


def _cover(job: Job, subject: Subject) -> Outcome:
    work, state = job.work, job.work.store.state
    opened = companies.open_books(work, subject)
    view = opened.books.as_of(work.as_of)
    note = notes.draft(opened, view, work.settings.benchmark, work.settings.horizon, _opinions(work, subject.ticker))
    if work.settings.notice:
        note = replace(note, warnings=(work.settings.notice, *note.warnings))
    if not note.no_call:
        argued = argue(note.dossier, job.analyst)
        note = replace(note, debate=argued.debate)
        calls.record(state, job.run, job.analyst.fingerprint, note.dossier, argued.debate, argued.dropped)
    rendered = render_note(note)
    receipts.keep(state, rendered.figures)
    for ending, content in (("json", rendered.json), ("md", rendered.markdown), ("html", rendered.html)):
        runs.write(work, job.run, f"{subject.ticker}.{ending}", content)
    return _outcome(note)


def _opinions(work: Workspace, ticker: str) -> list[Opinion]:
    """A second source's values. Undated, they count for a past instant only if fetched by then."""
    if work.is_live:
        work.attempt("FMP", lambda: fmp.update(work.feed, ticker, work.need))
    cut = clock.now() if work.is_live else work.as_of
    return [opinion for opinion in rows.opinions(work.store, ticker) if opinion.known_at <= cut]


def _outcome(note: Note) -> Outcome:
    dossier, call = note.dossier, note.debate and note.debate.call
    figures = {name: dossier.figures[name] for name in INDEX_FIGURES if name in dossier.figures}
    summary = ""
    if call and call.confidence and call.flip:
        figures["confidence"] = call.confidence
        moves = "rises" if call.flip.direction == "above" else "falls"
        summary = f"Flips if {formats.in_a_sentence(dossier.figures[call.flip.name].label)} {moves}"
    return Outcome(
        ticker=dossier.ticker,
        status="covered",
        company=dossier.company,
        stance=call.stance if call else None,
        error=note.no_call or None,
        has_note=True,
        summary=(call and call.pass_reason) or summary,
        figures=figures,
        dropped=note.debate.dropped if note.debate else 0,
    )
