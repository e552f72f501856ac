"""A mirror of the data services on loopback: `https://HOST/PATH` is served at `url/HOST/PATH`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from tieout.demo import fred, sec, yahoo
from tieout.demo.market import LAST_DAY, Market
from tieout.demo.reply import Query, Reply, as_page

__all__ = ["Reply", "Server", "serve"]

CHART = "query2.finance.yahoo.com/v8/finance/chart/"


class Server(ThreadingTCPServer):
    daemon_threads = True  # a client's idle connection must not hold up the exit
    request_queue_size = 128

    def __init__(self, market: Market, today: date) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.market = market
        self.today = today
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.requests: list[str] = []

    def reply(self, address: str, query: Query, headers: Mapping[str, str]) -> Reply:
        """Answer a request for `HOST/PATH`. Header names are in lower case."""
        try:
            if address.startswith(("www.sec.gov/", "data.sec.gov/")):
                return sec.reply(self.market, self.today, address, headers.get("user-agent", ""))
            if address.startswith(CHART):
                return yahoo.chart(self.market, self.today, address.removeprefix(CHART), query)
            if address == "alfred.stlouisfed.org/graph/alfredgraph.csv":
                return fred.vintage_csv(self.market, self.today, query)
            if address == "api.stlouisfed.org/fred/series/observations":
                return fred.observations(self.market, self.today, query)
        except ValueError:  # a date or a number in the query that is not one
            return as_page(400, "Bad Request")
        return as_page(404, "Not Found")


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # a client may hang up, as on its own timeout or size cap
            super().handle()

    def do_GET(self) -> None:
        target = urlsplit(self.path)
        address = unquote(target.path).removeprefix("/")
        self.server.requests.append(address)
        headers = {name.lower(): value for name, value in self.headers.items()}
        status, content_type, body = self.server.reply(address, dict(parse_qsl(target.query)), headers)
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Stay off the terminal. `Server.requests` is the log."""


@contextmanager
def serve(market: Market, today: date = LAST_DAY) -> Iterator[Server]:
    with Server(market, today) as server:
        # Stopping waits for the next poll, half a second away by default.
        Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
