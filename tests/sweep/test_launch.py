"""Reaching Prefect: past a proxy, with the wrong password, and without telling Prefect Cloud what is held."""

import os
import subprocess
import sys
import urllib.request
from http.server import BaseHTTPRequestHandler

import httpx
import pytest

from tests.loopback import Loopback
from tieout.core.errors import TieoutError
from tieout.demo.market import LAST_DAY
from tieout.flows import launch


class Doorman(BaseHTTPRequestHandler):
    """Like a Prefect server with a password, it refuses all but the health check."""

    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(200 if self.path == "/api/health" else 401)
        self.end_headers()

    do_POST = do_CONNECT = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def doorman():
    with Loopback(Doorman) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        yield server


def test_a_proxy_hears_nothing_of_a_run_on_the_temporary_server(cli, doorman):
    proxies = {"HTTP_PROXY": doorman.url, "HTTPS_PROXY": doorman.url, "NO_PROXY": None, "no_proxy": "intranet"}
    done = cli("sweep", "GIZMOS", "--as-of", LAST_DAY, **proxies)
    assert (done.returncode, doorman.asked) == (0, []), done.stderr


def test_a_proxy_from_the_systems_own_settings_is_kept(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(launch, "getproxies", lambda: {"https": "http://proxy.example:3128"})
    launch.bypass_proxy()
    assert urllib.request.getproxies_environment() == {"https": "http://proxy.example:3128", "no": "127.0.0.1"}


def test_a_server_that_refuses_the_login_gets_one_message(doorman):
    from prefect.settings import temporary_settings

    with temporary_settings({"PREFECT_API_URL": f"{doorman.url}/api"}), pytest.raises(TieoutError, match="AUTH_STRING"):
        launch.check_reachable()


def test_the_temporary_server_shows_nothing_without_its_password(prefect):
    assert httpx.post(f"{prefect}/artifacts/filter").status_code == 401


def test_prefect_cloud_is_not_sent_the_morning_note(sweep, prefect, prefect_records, open_desk):
    from prefect.settings import temporary_settings

    from tieout.flows import morning

    run = sweep("GIZMOS")["run"]
    with temporary_settings({"PREFECT_CLOUD_API_URL": prefect}):
        morning.attach(open_desk().store.state, run)
    assert sum(run in each["description"] for each in prefect_records("artifacts")) == 1


def test_the_scheduler_and_a_night_with_nothing_to_do_do_not_load_great_expectations():
    script = "import sys, tieout.flows.schedule; print('great_expectations' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
