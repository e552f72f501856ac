import pytest

from tieout import Desk
from tieout.core import clock
from tieout.tasks.analysis import lookups
from tieout.tasks.workspace import Workspace

LAST_RECORDED = "2026-03-13"
COMPLETE = ("AAPL", "MSFT", "NVDA", "GOOGL", "AMD", "PG", "JPM", "MRVL", "NET", "SNOW", "TSM", "LPA", "TSLA")


@pytest.fixture(scope="package")
def desk(mirror, tmp_path_factory):
    """One desk on the recordings for all of these tests."""
    folder = tmp_path_factory.mktemp("recorded")
    (folder / "config.toml").write_text("[tickers.XOM]\ncik = 34088\n")
    return Desk(folder, mirror=mirror(), rate_limits=False, edgar_identity="Tests tests@example.com", benchmark="SPY")


@pytest.fixture(scope="package")
def recorded(desk):
    """`recorded("AAPL")` is its books, with everything up to the last recorded day."""
    opened = {}
    with Workspace(desk.settings, clock.as_of(LAST_RECORDED)) as work:

        def recorded(ticker):
            if ticker not in opened:
                (opened[ticker],) = lookups.each_company(work, [ticker])
            return opened[ticker]

        yield recorded
