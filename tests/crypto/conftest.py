import pytest

from tests.crypto.vendors import Vendors
from tieout.core import clock
from tieout.core.settings import Settings
from tieout.tasks.workspace import Workspace


@pytest.fixture
def set_clock(monkeypatch):
    def set_clock(moment):
        monkeypatch.setattr(clock, "now", lambda: clock.from_iso(moment))

    set_clock("2024-07-01T12:00:00+00:00")
    return set_clock


@pytest.fixture
def vendors(set_clock, no_pauses):
    with Vendors() as running:
        yield running


@pytest.fixture
def desk(vendors):
    """`desk(as_of)` is one command's workspace, with no SEC identity."""
    opened = []

    def desk(as_of=None, **given):
        settings = Settings.load(mirror=vendors.url, rate_limits=False, crypto_benchmark="BIG-USD", **given)
        opened.append(Workspace(settings, clock.as_of(as_of)))
        return opened[-1]

    yield desk
    for work in opened:
        work.feed.close()
