"""After any failure, a rerun gives the clean run's figures and pays for nothing twice."""

import json
import os
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

from tests.agent.model_server import ModelServer
from tieout.demo.server import Reply

NAMES = ("GIZMOS", "PICKLE", "PAGERS", "VAULTS")
SWEEP = ("sweep", *NAMES, "--as-of", "2025-12-12", "--json")


def figures(summary):
    return {note["ticker"]: json.loads(Path(note["json"]).read_bytes())["figures"] for note in summary["notes"]}


def count(desk, table):
    with closing(sqlite3.connect(desk / "state.db")) as state:
        return state.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def start(prefect, *command, **variables):
    return subprocess.Popen(
        command or (sys.executable, "-m", "tieout", *SWEEP),
        env=os.environ | {"PREFECT_API_URL": prefect} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.fixture
def clean(night, tmp_path):
    def clean(**settings):
        night("2025-12-12", *NAMES, desk=tmp_path / "clean", **settings)
        return figures(night.summary)

    return clean


def test_faulty_services_change_no_figure(night, clean, server, no_pauses):
    expected, honest, dice = clean(), server.reply, random.Random(3)

    def faulty(*request):
        reply = honest(*request)
        faults = (Reply(503, "text/html", b"busy"), Reply(200, "text/html", b"<html>Will be right back</html>"))
        return dice.choice((*faults, reply._replace(body=reply.body[:99]))) if dice.random() < 0.25 else reply

    server.reply = faulty
    night("2025-12-12", *NAMES)
    assert figures(night.summary) == expected


def test_a_rerun_after_kills_finishes_the_work_and_asks_for_no_stored_reply(cli, prefect, clean, server, tmp_path):
    desk = tmp_path / "desk"
    with ModelServer(latency=0.2) as model:
        expected = clean(model="test", base_url=model.url)
        using = {"TIEOUT_MODEL": "test", "TIEOUT_BASE_URL": model.url}
        fetched, asked = len(server.requests), model.calls
        for moment in (lambda: len(server.requests) > fetched + 8, lambda: model.calls > asked + len(NAMES)):
            with start(prefect, **using) as sweep:
                while not moment() and sweep.poll() is None:
                    time.sleep(0.005)
                sweep.kill()
            assert sweep.returncode < 0
        time.sleep(0.3)
        stored, asked = count(desk, "replies"), model.calls
        done = cli(*SWEEP, **using)
    assert figures(json.loads(done.stdout)) == expected
    assert stored > 0
    assert model.calls - asked == 3 * len(NAMES) - stored
    assert count(desk, "calls") == len(NAMES)


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_disk_that_fills_gives_a_message_and_loses_nothing(cli, prefect, clean, tmp_path):
    limited = (
        "import resource, tieout.cli; resource.setrlimit(resource.RLIMIT_FSIZE, (200_000,) * 2); tieout.cli.main()"
    )
    with start(prefect, sys.executable, "-c", limited, *SWEEP) as full:
        complaint = full.communicate()[1]
    assert full.returncode == 1
    assert "written" in complaint
    assert "Traceback" not in complaint
    assert figures(json.loads(cli(*SWEEP).stdout)) == clean()
    assert count(tmp_path / "desk", "calls") == len(NAMES)


def test_two_sweeps_and_an_open_notebook_block_nothing(cli, prefect, clean, tmp_path):
    cli("macro", "DGS10", "--as-of", "2025-12-12")
    with duckdb.connect(tmp_path / "desk" / "warehouse.duckdb"), start(prefect) as one, start(prefect) as two:
        results = [figures(json.loads(sweep.communicate()[0])) for sweep in (one, two)]
    assert results == [clean()] * 2
    assert count(tmp_path / "desk", "calls") == len(NAMES)
