import pytest

from tieout.demo.market import LAST_DAY


@pytest.fixture(autouse=True)
def _evening(no_pauses, travel):
    travel(LAST_DAY, 20)
