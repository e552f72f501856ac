import subprocess
import sys

import pytest

from tests.sources.scripted import Answer, Scripted
from tests.sources.tampering import asked, behave, fetch, intercept
from tieout.core.errors import BadInput, Refused
from tieout.core.settings import Settings
from tieout.demo.reply import as_page
from tieout.tasks import fetching
from tieout.warehouse.sources import sec

BLOCK_PAGE = as_page(403, "SEC.gov | Request Rate Threshold Exceeded")
CALLER = """
import sys
from concurrent.futures import ThreadPoolExecutor
from tieout.core.settings import Settings
from tieout.warehouse.sources import client, sec

settings = Settings.load()
caller = client.Client(settings)
print(flush=True)
sys.stdin.read()
urls = [f"https://{host}.sec.gov/x" for host in ("www", "data")] * 4
list(ThreadPoolExecutor(8).map(lambda url: caller.get(sec.request(settings, url), bytes), urls))
"""


def test_processes_and_threads_together_stay_under_ten_requests_a_second(environment, monkeypatch):
    with Scripted(Answer(503), Answer(503), Answer()) as server:
        monkeypatch.setenv("TIEOUT_MIRROR", server.url)
        monkeypatch.delenv("TIEOUT_RATE_LIMITS")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        callers = [subprocess.Popen([sys.executable, "-c", CALLER], **pipes) for _ in range(3)]
        for caller in callers:
            caller.stdout.readline()
        for caller in callers:
            caller.stdin.close()
        assert [caller.wait(60) for caller in callers] == [0, 0, 0]
    moments = sorted(seen.at for seen in server.seen)
    assert len(moments) == 26
    assert min(eleventh - first for first, eleventh in zip(moments, moments[10:], strict=False)) > 1


@pytest.mark.parametrize("page", [BLOCK_PAGE, as_page(429, "Too Many Requests")], ids=["403", "429"])
def test_a_block_stops_all_fetching_with_one_message(server, market, open_desk, page):
    intercept(server, "data.sec.gov", page)
    results = fetching.fetch(open_desk(None, always_ask=True), market.tickers)
    ((message, names),) = fetching.by_error(results).items()
    assert "blocked" in message and "10 minutes" in message
    assert names == market.tickers
    assert asked(server, "data.sec.gov") <= fetching.IN_FLIGHT
    assert not asked(server, market.tickers[-1])


def test_the_next_command_waits_out_the_block(server, open_desk):
    intercept(server, "data.sec.gov", BLOCK_PAGE)
    fetch(open_desk, "GIZMOS", rate_limits=True)
    behave(server)
    with pytest.raises(Refused, match="Try again in 10 min"):
        fetch(open_desk, "GIZMOS", rate_limits=True, desk="another desk")
    assert not asked(server, "sec.gov")


@pytest.mark.parametrize("title", ["Your Request Originates from an Undeclared Automated Tool", "Access Denied"])
def test_a_refusal_names_the_setting_and_is_not_retried(server, open_desk, title):
    intercept(server, "sec.gov", as_page(403, title))
    with pytest.raises(Refused, match="EDGAR_IDENTITY"):
        fetch(open_desk, "GIZMOS")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("typed", "sent"),
    [("Désk\r\n one@example.com", "Desk one@example.com"), ("研究 \x07one@example.com", "one@example.com")],
)
def test_the_identity_is_made_fit_for_a_header(typed, sent):
    assert sec.identity(Settings.load(edgar_identity=typed)) == sent


@pytest.mark.parametrize("typed", [None, "Research Desk"])
def test_an_identity_needs_an_address(typed):
    with pytest.raises(BadInput, match="EDGAR_IDENTITY"):
        sec.identity(Settings.load(edgar_identity=typed))
