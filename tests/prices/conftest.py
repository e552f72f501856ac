import pytest

from tests.prices.vendors import KEY, add_vendors


@pytest.fixture
def vendors(server, no_pauses, monkeypatch):
    add_vendors(server)
    monkeypatch.setenv("TIINGO_API_KEY", KEY)
    monkeypatch.setenv("MASSIVE_API_KEY", KEY)
