"""A filing's SGML header: the one place that says, in a known time zone, when EDGAR accepted it."""

from collections.abc import Callable
from contextlib import suppress

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.core.errors import CorruptReply, NoData
from tieout.warehouse.sources import sec
from tieout.warehouse.sources.feed import Feed, Parsed
from tieout.warehouse.store.rows import Filing
from tieout.warehouse.store.tables import ACCEPTANCES

ReadTime = Callable[[bytes], Instant | None]


def update(feed: Feed, cik: int, filing: Filing, accepted_at: ReadTime) -> None:
    """One that is absent leaves no row, so it is asked for again: the archive can lag the index."""
    url = f"{sec.folder_url(cik, filing.accession)}/{filing.accession}.hdr.sgml"
    with suppress(NoData):
        feed.pull(sec.request(feed.settings, url), lambda body: parse(body, filing, accepted_at), cik)


def parse(body: bytes, filing: Filing, accepted_at: ReadTime) -> Parsed:
    if not (accepted := accepted_at(body)):
        raise CorruptReply("it is not a filing's header")
    # What is accepted in the evening is dated, and published, on the next business day.
    return {ACCEPTANCES.name: ACCEPTANCES.gather([(filing.accession, max(accepted, clock.at(filing.filed, 6)))])}
