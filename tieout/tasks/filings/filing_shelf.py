"""A company's filings as text: each is fetched when first asked for, and one that cannot be had is reported."""

from contextlib import suppress

from tieout.core import formats
from tieout.core.errors import NoData
from tieout.core.figure import Figure, quotation
from tieout.core.receipt import Quoted
from tieout.tasks.filings import acceptances
from tieout.tasks.workspace import Workspace
from tieout.warehouse.documents import passages
from tieout.warehouse.documents.passages import Sections
from tieout.warehouse.documents.prose import Sentence
from tieout.warehouse.metrics.view import View
from tieout.warehouse.store.rows import Filing

ANNUAL = ("10-K", "10-KT")
REPORTS = (*ANNUAL, "10-Q", "10-QT")


class Shelf:
    def __init__(self, work: Workspace, view: View) -> None:
        self._work, self.cik, self.day = work, view.books.cik, view.day
        # By date and accession, since clock times differ between copies of the index.
        self.filings = sorted(view.filings(), key=lambda filing: (filing.filed, filing.accession))
        self.reports = [filing for filing in self.filings if filing.form in REPORTS]
        self.problems: list[str] = []
        self._read: dict[str, Sections | None] = {}

    def sections(self, filing: Filing) -> Sections | None:
        if filing.accession not in self._read:
            self._read[filing.accession] = self._fetched(filing)
        return self._read[filing.accession]

    def quote(self, what: str, filing: Filing, sentence: Sentence) -> Figure:
        url = passages.url_of(self.cik, filing)
        receipt = Quoted(url, filing.accession, sentence.offset, sentence.text, filing.known_at)
        return quotation(f"{what}, {named(filing)}", receipt)

    def not_found(self, what: str, filing: Filing) -> None:
        self.problems.append(f"{what} could not be found in the {named(filing)}.")

    def _fetched(self, filing: Filing) -> Sections | None:
        work = self._work

        def fetch() -> None:
            with suppress(NoData):  # the note says so, and the run is none the less healthy
                passages.update(work.feed, self.cik, acceptances.as_indexed(work, self.cik, filing))

        work.attempt(f"The {filing.form} {filing.accession}", fetch)
        if passages.is_read(work.feed, self.cik, filing):
            return passages.stored(work.store, self.cik, filing.accession)
        self.problems.append(f"The text of the {named(filing)} is missing or unreadable, so nothing is drawn from it.")
        return None


def named(filing: Filing) -> str:
    return f"{filing.form} of {formats.day(filing.filed)}"
