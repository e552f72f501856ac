"""One swept desk on the fictional market, and a copy of it for each test that changes something."""

import shutil

import pytest

from tests.analysis.sweeping import settings_for, sweep
from tieout.demo.market import LAST_DAY
from tieout.demo.server import serve


@pytest.fixture(scope="session")
def swept(market, tmp_path_factory):
    """The folder of a run as of the market's last day. Read it, and never change it."""
    with serve(market) as server:
        return sweep(settings_for(tmp_path_factory.mktemp("swept"), server), ["GIZMOS", "PICKLE", "VAULTS"], LAST_DAY)


@pytest.fixture
def run(swept, tmp_path):
    """The same run, in a copy of its desk that is this test's own."""
    shutil.copytree(swept.parent.parent, tmp_path / "desk")
    return tmp_path / "desk" / "reports" / swept.name


@pytest.fixture
def desk(run, environment):
    from tieout import Desk

    return Desk(run.parent.parent)
