"""What all tests share: isolation from the user's machine, the fictional market on loopback, and ways to run on it."""

import os
import re
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import hypothesis
import pytest

from tieout.core import clock
from tieout.core.settings import Settings
from tieout.demo.market import LAST_DAY, generate
from tieout.demo.server import serve
from tieout.tasks.workspace import Workspace

SHARED = Path(__file__).resolve().parents[2] / "shared"
IDENTITY = "Tieout tests tests@example.com"
USERS_OWN = re.compile(
    r"(TIEOUT|PREFECT|EDGAR|OPENAI|ANTHROPIC|TELEGRAM|AWS)_.*|.*_API_KEY|(HTTPS?|ALL|NO)_PROXY", re.IGNORECASE
)

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis.settings.load_profile("seeded")


def pytest_configure(config):
    """Before collection, because Prefect reads its settings on import and wide fixtures precede narrow ones."""
    stack = ExitStack()
    config.add_cleanup(stack.close)
    patch = stack.enter_context(pytest.MonkeyPatch.context())
    scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="tieout-tests-"))
    # Bound and never listening, so a request that names no server of its own is refused on this machine.
    closed = stack.enter_context(socket.socket())
    closed.bind(("127.0.0.1", 0))
    nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
    for name in filter(USERS_OWN.fullmatch, list(os.environ)):
        patch.delenv(name)
    patch.setenv("TIEOUT_MIRROR", nowhere)
    patch.setenv("HTTPS_PROXY", nowhere)
    patch.setenv("NO_PROXY", "127.0.0.1,localhost")
    patch.setenv("TIEOUT_DESK", f"{scratch}/desk")
    patch.setenv("PREFECT_HOME", f"{scratch}/prefect")
    # A flow that lacks the `prefect` fixture's context then fails, where it would start a server that outlives pytest.
    patch.setenv("PREFECT_SERVER_EPHEMERAL_ENABLED", "false")


@pytest.fixture(scope="session", autouse=True)
def _away_from_dotenv(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TIEOUT_DESK", str(tmp_path / "desk"))


@pytest.fixture(scope="session")
def market():
    return generate()


@pytest.fixture
def server(market):
    """The services on the market's last day. Set `today`, replace `reply`, or read `requests`."""
    with serve(market) as running:
        yield running


@pytest.fixture
def environment(server, market, monkeypatch):
    """Points the environment at `server`, for `Settings.load`, `Desk`, flows and subprocesses alike."""
    monkeypatch.setenv("TIEOUT_MIRROR", server.url)
    monkeypatch.setenv("TIEOUT_RATE_LIMITS", "false")
    monkeypatch.setenv("TIEOUT_BENCHMARK", market.benchmark)
    monkeypatch.setenv("EDGAR_IDENTITY", IDENTITY)


@pytest.fixture
def settings(environment):
    return Settings.load()


@pytest.fixture
def open_desk(environment):
    """`open_desk("2024-06-07", offline=True)` is one command's workspace on this test's desk. None means now."""
    opened = []

    def open_desk(as_of=LAST_DAY, *, always_ask=False, **settings):
        opened.append(Workspace(Settings.load(**settings), clock.as_of(as_of), always_ask=always_ask))
        return opened[-1]

    yield open_desk
    for work in opened:
        work.feed.close()


@pytest.fixture
def no_pauses(monkeypatch):
    """Retries follow at once, in this process."""
    monkeypatch.setattr("tieout.warehouse.sources.client.FIRST_PAUSE", 0)


@pytest.fixture
def travel(server, monkeypatch):
    """`travel(day, 18)` makes it 18:00 in New York on that day, for this process and for `server`."""

    def travel(day, hour, minute=0):
        server.today = day
        monkeypatch.setattr(clock, "now", lambda: clock.at(day, hour, minute))

    return travel


@pytest.fixture(scope="session")
def prefect():
    """One temporary server for all flows. Its value is the API's address, and child processes inherit its login."""
    from tieout.flows.launch import prefect_server

    with prefect_server(), pytest.MonkeyPatch.context() as patch:
        from prefect.settings import get_current_settings

        api = get_current_settings().api
        patch.setenv("PREFECT_API_AUTH_STRING", api.auth_string.get_secret_value())
        yield api.url


@pytest.fixture
def prefect_records(prefect):
    """`prefect_records("artifacts")` is all that the server holds of that kind."""
    import httpx

    login = tuple(os.environ["PREFECT_API_AUTH_STRING"].split(":"))
    return lambda kind: httpx.post(f"{prefect}/{kind}/filter", json={}, auth=login).raise_for_status().json()


@pytest.fixture
def cli(environment, request):
    """`cli("figures", "GIZMOS", "-m", "pe", TIEOUT_MODEL="rules")` runs the real command, with these variables.

    A variable of None is unset. In a test that also asks for `prefect`, flows run on that server.
    """
    shared = {"PREFECT_API_URL": request.getfixturevalue("prefect")} if "prefect" in request.fixturenames else {}

    def cli(*args, **variables):
        chosen = {name: str(value) for name, value in (os.environ | shared | variables).items() if value is not None}
        command = [sys.executable, "-m", "tieout", *map(str, args)]
        return subprocess.run(
            command, env=chosen, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=600
        )

    return cli


@pytest.fixture(scope="session")
def shared():
    """The folder of recordings and tools beside the checkout. They are not part of the project."""
    if not (SHARED / "recordings").is_dir():
        pytest.skip("needs the recordings in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def shared_tool(shared):
    """Starts one of the shared servers on a free port, once for each set of options, and gives its address."""
    addresses = {}
    with ExitStack() as stack:

        def start(script, **options):
            arguments = (script, *(f"--{name}={value}" for name, value in options.items() if value))
            if arguments not in addresses:
                command = [sys.executable, shared / "tools" / script, *arguments[1:]]
                child = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
                stack.callback(child.terminate)
                addresses[arguments] = child.stdout.readline().strip()
                assert addresses[arguments], f"{script} did not start"
            return addresses[arguments]

        yield start


@pytest.fixture(scope="session")
def mirror(shared_tool):
    """`mirror(today="2024-06-07")` is the address of the recordings as served on that day. Its benchmark is SPY."""

    def mirror(today=None, faults=0, clones=0):
        return shared_tool("mirror.py", today=today, faults=faults, clones=clones)

    return mirror
