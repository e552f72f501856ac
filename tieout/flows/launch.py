"""Running a flow from a command: on the user's Prefect server if one is configured, else on a temporary one."""

import gc
import os
import re
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from urllib.request import getproxies

from tieout.core import collector
from tieout.core.errors import TieoutError

HOST = "127.0.0.1"
START_SECONDS = 120
SERVER_SETTING = re.compile(rb"PREFECT_API_URL|api\.url|\[(tool\.prefect|api\])")


@contextmanager
def prefect_server(preload: str = "tieout.flows.quality") -> Iterator[None]:
    """Import flows inside this block: the server then starts while they load."""
    # Our own messages say what failed. A server still gets the full log.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    login = f"tieout:{secrets.token_urlsafe(16)}"  # or any account on this machine could read the morning note
    with ExitStack() as stack:
        server = None if os.environ.get("PREFECT_API_URL") else stack.enter_context(_temporary_server(login))
        _import_quickly("prefect.flows", "prefect.flow_engine", preload)
        from prefect.settings import get_current_settings, temporary_settings

        if server and not get_current_settings().api.url:
            bypass_proxy()
            updates = {
                "PREFECT_API_URL": server,
                "PREFECT_API_AUTH_STRING": login,
                "PREFECT_LOGGING_TO_API_ENABLED": False,
            }
            stack.enter_context(temporary_settings(updates))  # type: ignore[arg-type]
        check_reachable()
        try:
            yield
        finally:
            drain()


@contextmanager
def _temporary_server(login: str) -> Iterator[str]:
    # In a session of its own, so that after Ctrl-C the flow can still report its last state.
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", "tieout.flows.temporary_server"],
        env=os.environ | {"PREFECT_SERVER_API_AUTH_STRING": login},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    with child:
        port = child.stdout.readline().decode().strip() if child.stdout else ""
        if not port:
            raise TieoutError("A temporary Prefect server could not be started. Check that the disk has room.")
        yield f"http://{HOST}:{port}/api"


def bypass_proxy() -> None:
    """Prefect would send a proxy even its requests to this machine, which the proxy cannot reach."""
    proxies = getproxies()
    exempt = proxies.pop("no", "").replace(",", " ").split()
    if proxies and not {"*", HOST} & set(exempt):
        # Any such variable hides the system's own settings, so all are set. Lower case wins over upper.
        os.environ.update(
            {f"{scheme}_proxy": url for scheme, url in proxies.items()}, no_proxy=",".join([*exempt, HOST])
        )


def _import_quickly(*modules: str) -> None:
    """These make millions of objects and no garbage, so collecting meanwhile only slows them."""
    gc.disable()
    try:
        for module in modules:
            import_module(module)
    finally:
        gc.freeze()
        collector.relax()
        gc.enable()


def configured_server() -> str | None:
    """Prefect is slow to load, so it is asked only if one of the places that it reads names a server."""
    home = Path(os.environ.get("PREFECT_HOME", "~/.prefect")).expanduser()
    profiles = os.environ.get("PREFECT_PROFILES_PATH", home / "profiles.toml")
    places = (path for path in map(Path, (profiles, ".env", "prefect.toml", "pyproject.toml")) if path.is_file())
    if not os.environ.get("PREFECT_API_URL") and not any(SERVER_SETTING.search(path.read_bytes()) for path in places):
        return None
    from prefect.settings import get_current_settings

    return get_current_settings().api.url


def check_reachable(seconds: float = START_SECONDS) -> None:
    import httpx
    from prefect.client.orchestration import get_client

    with get_client(httpx_settings={"timeout": seconds}, sync_client=True) as client:
        try:
            client.hello()  # which needs the login, as the health check does not
        except Exception as error:
            problem = "cannot be reached. Start it"
            if isinstance(error, httpx.HTTPStatusError) and error.response.status_code in (401, 403):
                problem = "refused the login. Set PREFECT_API_AUTH_STRING or PREFECT_API_KEY"
            raise TieoutError(
                f"The Prefect server at {client.api_url.copy_with(userinfo=b'')} {problem}, "
                "or unset PREFECT_API_URL to use a temporary one."
            ) from None


def drain() -> None:
    """Prefect sends events from a background thread, which would otherwise wait on a server that has gone."""
    from prefect.events.worker import EventsWorker

    EventsWorker.drain_all(timeout=10)
