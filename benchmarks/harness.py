"""What every benchmark needs: a mirror with cloned companies, a scratch desk, a stopwatch and the peer."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

import httpx

IDENTITY = "Tieout benchmark bench@example.com"
LAST_DAY = "2026-03-13"
ORIGINALS = 8  # the mirror repeats this many companies


class Timed(NamedTuple):
    seconds: float
    peak_mb: float
    output: str


def arguments(description: str | None, names: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("mirror", type=Path, help="the mirror's script, which takes --clones and --today")
    parser.add_argument("--names", type=int, default=names)
    return parser.parse_args()


def clones(count: int) -> list[str]:
    return ["ZZ" + "".join(ascii_uppercase[n // 26**place % 26] for place in (2, 1, 0)) for n in range(count)]


@contextmanager
def mirror(script: Path, names: int, today: str = LAST_DAY) -> Iterator[str]:
    command = [sys.executable, str(script), "--clones", str(names), "--today", today]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@contextmanager
def desk(url: str) -> Iterator[dict[str, str]]:
    """The environment for a new, empty desk."""
    with tempfile.TemporaryDirectory() as folder:
        yield {name: value for name, value in os.environ.items() if not name.startswith("TIEOUT_")} | {
            "TIEOUT_DESK": f"{folder}/desk",
            "TIEOUT_MIRROR": url,
            "TIEOUT_RATE_LIMITS": "false",
            "EDGAR_IDENTITY": IDENTITY,
            "EDGAR_LOCAL_DATA_DIR": f"{folder}/edgar",
        }


def python(environment: dict[str, str], *words: str) -> Timed:
    """One whole process."""
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *words], env=environment, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(words[:4])} failed:\n{output[-2000:]}")
    return Timed(time.perf_counter() - started, usage.ru_maxrss / 1024, output)


def tieout(environment: dict[str, str], *words: str) -> Timed:
    return python(environment, "-m", "tieout", *words)


def peer(environment: dict[str, str]) -> dict[str, float]:
    """edgartools' seconds for a further `company`, and for a further `lookup`."""
    return dict(json.loads(python(environment, "-m", "benchmarks.peer").output))


def requests_seen(url: str) -> dict[str, int]:
    """Counts since the last call."""
    return dict(httpx.get(f"{url}/_reset").json())
