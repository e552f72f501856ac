"""Which note a name is due, if any: a preview, the results, or the follow-up on the report."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Literal, NamedTuple

from tieout.core import clock
from tieout.core.schedule import Due
from tieout.tasks import companies
from tieout.tasks.filings import acceptances
from tieout.tasks.subjects import Subject
from tieout.tasks.sweep import notes
from tieout.tasks.workspace import Workspace
from tieout.warehouse.metrics.view import View
from tieout.warehouse.sources import sec
from tieout.warehouse.store import editions, rows
from tieout.warehouse.store.editions import Written
from tieout.warehouse.store.rows import Filing

Kind = Literal["preview", "results", "follow-up"]

PREVIEW_WITHIN = timedelta(5)
NEWS_FOR = timedelta(14)  # older than this, results and reports are left to the nightly sweep
RELEASES_READ = 3  # this quarter's, last quarter's for its guidance, and perhaps an update between them


class Owed(NamedTuple):
    kind: Kind
    occasions: dict[str, str]  # each kind of note that writing this one uses up, and about what
    due: Due | None = None


def view_of(work: Workspace, subject: Subject) -> View:
    return companies.open_books(work, subject, fetch=False, releases=RELEASES_READ).books.as_of(work.as_of)


def owed(work: Workspace, subject: Subject, due: Due | None) -> Owed | None:
    """It reads the filing index alone unless there is a new release, so a name with nothing due costs little."""
    written = editions.until(work.store.state, subject.ticker, work.as_of)
    filings, today = _public(work, subject.cik), clock.day_of(work.as_of)
    if not any(filing.form in sec.PERIODIC_FORMS for filing in filings):
        notes.check_covered(view_of(work, subject))  # or a fund, or a wrong CIK, would pass for a quiet name
    recent = [filing for filing in filings if today - filing.filed <= NEWS_FOR]
    report = next((f for f in reversed(recent) if f.form in sec.PERIODIC_FORMS), None)
    results = _results(work, subject, [f for f in recent if f.form == "8-K" and "2.02" in f.items], written)
    if report and not _is_written(written, "follow-up", report.accession):
        # A follow-up gives the results too, so a release that came with it gets no note of its own.
        return Owed("follow-up", {"follow-up": report.accession} | ({"results": results} if results else {}))
    if results:
        return Owed("results", {"results": results})
    if due and due.day - today <= PREVIEW_WITHIN:
        last = next((f.accession for f in reversed(filings) if f.form in sec.PERIODIC_FORMS), "")
        if not report and not _is_written(written, "preview", last):
            return Owed("preview", {"preview": last}, due)
    return None


def _public(work: Workspace, cik: int) -> list[Filing]:
    filings = rows.filings(work.store, cik)
    timed = acceptances.timed_filings(filings, acceptances.earlier(work, cik, filings, [work.as_of]))
    return [filing for filing in timed if filing.known_at <= work.as_of]


def _results(work: Workspace, subject: Subject, releases: Sequence[Filing], written: Sequence[Written]) -> str:
    """The occasion for a results note. It includes the status, so a release that could not be read is tried again."""
    if not releases or _is_written(written, "results", f"{releases[-1].accession} read"):
        return ""
    release = view_of(work, subject).release()
    recent = {filing.accession for filing in releases}
    if not release or release.status == "no income statement" or release.filing.accession not in recent:
        return ""
    occasion = f"{release.filing.accession} {release.status}"
    return "" if _is_written(written, "results", occasion) else occasion


def _is_written(written: Sequence[Written], kind: str, occasion: str) -> bool:
    return any((edition.kind, edition.occasion) == (kind, occasion) for edition in written)
