import pytest

from tests.filings.archive import TICKER, Archive
from tieout.tasks.analysis.statements import only_company
from tieout.tasks.filings import filing_text


@pytest.fixture
def archive(server, no_pauses):
    return Archive(server)


@pytest.fixture
def read(archive, open_desk):
    def read(as_of="2025-11-14", desk=None, **options):
        work = open_desk(as_of, **(desk or {}))
        return filing_text.reading(work, only_company(work, TICKER), **options)

    return read
