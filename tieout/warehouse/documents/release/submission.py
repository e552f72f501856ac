"""The SGML envelope of a filing: its exhibits, and when it was accepted."""

import re
from collections.abc import Iterator
from datetime import datetime

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.core.errors import CorruptReply, NoData
from tieout.warehouse.documents.plain import as_ascii

ACCEPTED = re.compile(rb"<ACCEPTANCE-DATETIME>\s*(\d{14})")
FIELD = re.compile(rb"<(TYPE|FILENAME)>([^\s<]+)", re.IGNORECASE)
HEAD = 2_000  # bytes in which an envelope or a document says what it is
BINARY = (".pdf", ".jpg", ".jpeg", ".gif", ".png", ".zip", ".xls", ".xlsx")


def accepted_at(header_or_submission: bytes) -> Instant:
    if found := ACCEPTED.search(header_or_submission[:HEAD]):
        try:
            return int(datetime.strptime(found[1].decode(), "%Y%m%d%H%M%S").replace(tzinfo=clock.NEW_YORK).timestamp())
        except ValueError:
            pass
    raise CorruptReply("the filing's header has no acceptance time")


def is_submission(body: bytes) -> bool:
    return b"<SEC-DOCUMENT>" in body[:HEAD] or b"<SEC-HEADER>" in body[:HEAD] or b"<SUBMISSION>" in body[:HEAD]


def exhibits(body: bytes) -> dict[str, bytes]:
    """By file name: each EX-99, or else the report itself. One that is not text is empty."""
    if not is_submission(body):
        return {_fields(body[:HEAD]).get("FILENAME", "exhibit"): as_ascii(body)}
    documents = list(_documents(body))
    if not documents:
        raise CorruptReply("the submission holds no document")
    chosen = [document for document in documents if document[0].startswith("EX-99")] or documents[:1]
    return {name: b"" if name.lower().endswith(BINARY) else as_ascii(body[span]) for _, name, span in chosen}


def exhibit(body: bytes, name: str) -> bytes:
    """The bytes that the reader read. A quotation's offset is into `plain.text_of` of these."""
    try:
        return exhibits(body)[name]
    except KeyError:
        raise NoData(f"The filing has no exhibit named {name}.") from None


def _documents(body: bytes) -> Iterator[tuple[str, str, slice]]:
    stop = 0
    while (start := body.find(b"<DOCUMENT>", stop)) >= 0:
        text, stop = body.find(b"<TEXT>", start), body.find(b"</DOCUMENT>", start)
        if not 0 <= text < stop:
            raise CorruptReply("the submission is cut short")
        fields = _fields(body[start:text])
        kind, close = fields.get("TYPE", "").upper(), body.rfind(b"</TEXT>", text, stop)
        yield kind, fields.get("FILENAME", kind), slice(text + len(b"<TEXT>"), close if close > 0 else stop)


def _fields(head: bytes) -> dict[str, str]:
    return {name.decode().upper(): value.decode("latin-1") for name, value in FIELD.findall(head)}
