import pytest

from tests.audit.making import add
from tieout.demo.market import LAST_DAY
from tieout.tasks.record.audit import audit


@pytest.fixture
def audited(open_desk, no_pauses):
    """Adds any calls to this test's desk, and audits it. Other keyword arguments are settings."""

    def audited(*entries, as_of=LAST_DAY, sessions=63, **settings):
        work = open_desk(as_of, **settings)
        add(work, *entries)
        return audit(work, sessions)

    return audited
