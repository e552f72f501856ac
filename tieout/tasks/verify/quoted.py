"""Quotations and insiders' trades, found again in the documents that they came from."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from urllib.parse import unquote

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.core.errors import TieoutError
from tieout.core.figure import Figure, quotation
from tieout.core.receipt import Quoted, Reported
from tieout.tasks.verify.originals import Load, Original
from tieout.warehouse.documents import form4, passages, plain
from tieout.warehouse.documents.release import stored as releases
from tieout.warehouse.sources import sec
from tieout.warehouse.store import rows
from tieout.warehouse.store.store import Store, literal
from tieout.warehouse.store.tables import PASSAGES, RELEASES

ADDRESS = re.compile(r"https://www\.sec\.gov/Archives/edgar/data/(\d{1,10})/\d{18}/([^/]+)", re.ASCII)
NOT_HELD = "No raw body on this desk holds the document that it quotes."


class Document:
    """One document's text, read once from its raw body. The warehouse says only which body, and when it was public."""

    def __init__(self, store: Store, url: str, accession: str, load: Load) -> None:
        self._versions: list[tuple[str, Instant]] = []
        self._trouble = NOT_HELD
        address = ADDRESS.fullmatch(url)
        if address and accession.isprintable() and url.startswith(f"{sec.folder_url(int(address[1]), accession)}/"):
            try:
                self._versions = list(_texts(store, int(address[1]), accession, url, load))
                if accepted := rows.acceptances(store, int(address[1])).get(accession):  # as its header gives it
                    self._versions += [(text, accepted) for text, _ in self._versions]
            except TieoutError as error:
                self._trouble = str(error)

    def misquoted(self, figure: Figure, as_of: Instant, own_dates: bool) -> str:
        receipt = figure.receipt
        assert isinstance(receipt, Quoted)
        if not self._versions:
            return self._trouble
        span = slice(receipt.offset, receipt.offset + len(receipt.text))
        public = [at for text, at in self._versions if receipt.offset >= 0 and text[span] == receipt.text != ""]
        if not public or quotation("", receipt, figure.period).id != figure.id:
            return f"The document does not have these words at offset {receipt.offset}."
        if min(public) > as_of:
            return f"It was not known until {clock.iso(min(public))}, after the report's as-of instant."
        if own_dates and receipt.known_at not in public:
            return f"Its receipt has another known_at than the source, which gives {clock.iso(public[0])!r}."
        return ""


def _texts(store: Store, cik: int, accession: str, url: str, load: Load) -> Iterator[tuple[str, Instant]]:
    columns, where = f"DISTINCT body, {rows.KNOWN_AT}", f"WHERE accession = {literal(accession)}"
    if any(
        filing.accession == accession and passages.url_of(cik, filing) == url for filing in rows.filings(store, cik)
    ):
        for body, known_at in store.select(PASSAGES, cik, columns, where):
            yield plain.text_of(load(body)), known_at
    for body, known_at in store.select(RELEASES, cik, columns, where):
        yield plain.text_of(releases.exhibit(load(body), unquote(url.rpartition("/")[2]))), known_at


class Dealt:
    """One company's Form 4s."""

    def __init__(self, store: Store, subject: str, load: Load, wanted: Sequence[Reported]) -> None:
        self._cik = cik = int(subject)
        listed = {filing.accession: filing for filing in form4.listed(store, cik)}
        self._bodies = {trade.accession: body for trade, body in form4.stored(store, cik) if trade.accession in listed}
        self._trades = cache(lambda accession: form4.read(load(self._bodies[accession]), cik, listed[accession]))

    def find(self, figure: Figure, receipt: Reported, as_of: Instant) -> Iterator[Original]:
        for trade in self._trades(receipt.accession) if receipt.accession in self._bodies else ():
            for found in form4.figures(self._cik, trade):
                if isinstance(found.receipt, Reported) and found.receipt.field == receipt.field:
                    yield Original(found)
