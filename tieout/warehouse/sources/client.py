"""The one HTTP client: the mirror setting, rate limits, retries, timeouts and size caps."""

import logging
import random
import threading
import time
import zlib
from collections import Counter
from collections.abc import Callable
from typing import TypeVar

import httpx

from tieout.core.errors import CorruptReply, NoData, Refused, SourceError
from tieout.core.settings import Settings
from tieout.warehouse.sources.limiter import Limiter
from tieout.warehouse.sources.service import Blocked, Request, Service

T = TypeVar("T")

ATTEMPTS = 7
FIRST_PAUSE = 0.1  # doubles with each attempt
LONGEST_PAUSE = 30
STALL = 30  # seconds with no byte
DEADLINE = 180  # for one whole reply, however steadily it trickles
MAX_BYTES = 128 * 2**20  # after decompression; the largest companyfacts are about 10 MB
GIVE_UP_AFTER = 4  # requests in a row that used all their attempts: the service is down

# httpx logs each URL, and FRED's and FMP's keys travel in theirs.
logging.getLogger("httpx").setLevel(logging.WARNING)


class Busy(SourceError):
    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Client:
    def __init__(self, settings: Settings) -> None:
        self._mirror = settings.mirror and settings.mirror.rstrip("/")
        self._paced = settings.rate_limits or not self._mirror
        self._secrets = settings.secrets()
        self._lock = threading.Lock()
        self._sessions: dict[bool, httpx.Client] = {}
        self._limiters: dict[str, Limiter] = {}
        self._failures: Counter[str] = Counter()
        self._stopped: dict[str, SourceError] = {}

    def get(self, request: Request, parse: Callable[[bytes], T]) -> tuple[bytes, T]:
        """The body and what `parse` made of it. A body that `parse` calls corrupt is asked for again."""
        name = request.service.name
        for attempt in range(ATTEMPTS):
            if stop := self._stopped.get(name):
                raise type(stop)(str(stop))
            try:
                body = self._download(request)
                parsed = parse(body)
            except (Busy, CorruptReply, httpx.HTTPError, OSError, zlib.error) as error:
                problem = error
                pause = max(FIRST_PAUSE * 2**attempt * random.uniform(0.5, 1), getattr(error, "retry_after", 0))
                if attempt + 1 == ATTEMPTS or pause > LONGEST_PAUSE:
                    break
                time.sleep(pause)
            except Refused as refusal:
                if isinstance(refusal, Blocked):
                    self._limiter(request.service).block(refusal.seconds)
                self._stopped[name] = Refused(self._redact(str(refusal)))
                raise self._stopped[name] from None
            else:
                self._failures[name] = 0
                return body, parsed
        raise self._give_up(name, problem) from None

    def close(self) -> None:
        for session in self._sessions.values():
            session.close()

    def _give_up(self, name: str, problem: Exception) -> SourceError:
        what = "sent a corrupt reply" if isinstance(problem, CorruptReply | zlib.error) else "could not be reached"
        error = SourceError(self._redact(f"{name} {what} ({problem or type(problem).__name__}). Try again later."))
        self._failures[name] += 1
        if self._failures[name] >= GIVE_UP_AFTER and not isinstance(problem, CorruptReply):
            self._stopped[name] = error
        return error

    def _download(self, request: Request) -> bytes:
        service = request.service
        if self._paced and (seconds := self._limiter(service).take_turn()):
            raise Refused(f"{service.name} has blocked this machine. Try again in {seconds // 60 + 1:.0f} minutes.")
        url = request.url.replace("https://", f"{self._mirror}/", 1) if self._mirror else request.url
        session = self._session(service.as_browser)
        with session.stream("GET", url, params=request.query or None, headers=request.headers) as response:
            body = self._read(service, response)
        status = response.status_code
        if status != 200:
            body = self._redact(body.decode(errors="replace")).encode()
        service.explain(status, body)
        if status == 404:
            raise NoData(f"{service.name} has nothing at {request.url}.")
        if status in (408, 429) or status >= 500:
            wait = response.headers.get("Retry-After", "")
            raise Busy(f"HTTP {status}", int(wait) if wait.isdecimal() else 0)
        if status != 200:
            raise SourceError(f"{service.name} answered HTTP {status} for {request.url}.")
        return body

    def _read(self, service: Service, response: httpx.Response) -> bytes:
        # Inflated here, a bounded amount at a time, because httpx would inflate a bomb in one piece.
        compressed = "gzip" in response.headers.get("Content-Encoding", "")
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 16) if compressed else None
        chunks, room, deadline = [], MAX_BYTES, time.monotonic() + DEADLINE
        for chunk in response.iter_raw():
            chunks.append(inflater.decompress(chunk, room + 1) if inflater else chunk)
            room -= len(chunks[-1])
            if room < 0:
                raise SourceError(f"{service.name} sent more than the limit of {MAX_BYTES >> 20} MB.")
            if time.monotonic() > deadline:
                raise SourceError(f"{service.name} took more than {DEADLINE} seconds to send one reply.")
        return b"".join(chunks)

    def _session(self, as_browser: bool) -> httpx.Client:
        with self._lock:
            if as_browser not in self._sessions:
                self._sessions[as_browser] = httpx.Client(
                    transport=self._browser_transport() if as_browser else None,
                    headers={"Accept-Encoding": "gzip"},
                    trust_env=not self._mirror,
                    timeout=httpx.Timeout(STALL, connect=10),
                )
            return self._sessions[as_browser]

    def _browser_transport(self) -> httpx.BaseTransport:
        from tieout.warehouse.sources.browser import BrowserTransport

        return BrowserTransport(max_bytes=MAX_BYTES, deadline=STALL, use_proxy=not self._mirror)

    def _limiter(self, service: Service) -> Limiter:
        with self._lock:
            if service.name not in self._limiters:
                gap = 1 / service.requests_per_second
                self._limiters[service.name] = Limiter(f"{self._mirror} {service.name}", gap)
            return self._limiters[service.name]

    def _redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text
