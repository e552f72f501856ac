import pytest

from tieout.demo.market import LAST_DAY


@pytest.fixture
def sweep(prefect, environment, no_pauses):
    """Runs the real flow in this process. Keyword arguments are settings."""
    from tieout.flows.sweep import sweep as flow

    return lambda *tickers, as_of=LAST_DAY, **options: flow(list(tickers), str(as_of), options)
