from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from datetime import date, time
from pathlib import Path

import pytest
import yaml

from tieout.core import clock
from tieout.core.settings import Settings
from tieout.tasks.operations import nights, run_records
from tieout.tasks.userfiles import watchlists

PREFECT_YAML = Path(__file__).parents[2] / "prefect.yaml"


@pytest.mark.parametrize(
    ("now", "at", "session"),
    [
        ("2025-12-09T22:30:00-05:00", "22:30", "2025-12-09"),
        ("2025-12-09T22:29:58-05:00", "22:30", "2025-12-09"),  # a slow clock
        ("2025-12-10T17:00:00-05:00", "22:30", "2025-12-09"),  # late, and Wednesday keeps its own run
        ("2025-12-14T12:00:00-05:00", "22:30", "2025-12-12"),  # Sunday
        ("2025-11-27T22:30:00-05:00", "22:30", "2025-11-26"),  # Thanksgiving
        ("2025-11-28T14:00:00-05:00", "14:00", "2025-11-28"),  # an early close
        ("2025-12-08T06:00:00-05:00", "06:00", "2025-12-05"),
        ("2025-03-11T02:30:00+00:00", "22:30", "2025-03-10"),  # the first night of summer time
        ("2025-03-11T02:00:00+00:00", "22:30", "2025-03-07"),
    ],
)
def test_the_session_that_is_due(monkeypatch, now, at, session):
    monkeypatch.setattr(clock, "now", lambda: clock.from_iso(now))
    assert nights.due(time.fromisoformat(at)) == date.fromisoformat(session)


def test_the_cron_in_prefect_yaml_agrees_with_its_parameter_and_the_default():
    nightly = yaml.safe_load(PREFECT_YAML.read_text())["deployments"][0]
    at = Settings.load(**nightly["parameters"]["options"]).sweep_at
    assert nightly["schedules"] == [{"cron": nights.cron(at), "timezone": "America/New_York"}]
    assert at == Settings.load().sweep_at


@pytest.fixture
def night(prefect, environment):
    from tieout.flows.nightly import nightly

    return lambda *arguments: nightly(*arguments, return_state=True)


def test_a_session_is_swept_and_sent_once_even_by_runs_at_once(
    night, prefect_records, settings, watched, inbox, monkeypatch
):
    monkeypatch.setenv("TIEOUT_NOTIFY", inbox.address())
    with ThreadPoolExecutor(2) as pool:
        both = [pool.submit(copy_context().run, night, day) for day in ("2025-11-26", "2025-11-27")]
    assert sorted(future.result().name for future in both) == ["Completed", "Skipped"]
    (run,) = run_records.recent(settings.desk, 9)
    assert (run["flow"], run["as_of"], run["covered"]) == ("nightly", "2025-11-26T23:59:59-05:00", 2)
    (message,) = inbox.messages
    artifacts = [a["data"] for a in prefect_records("artifacts") if run["run"] in a["description"]]
    assert all(ticker in message and ticker in artifacts[0] for ticker in watched)


def test_a_night_on_which_every_name_fails_is_failed_and_stays_due(night, settings, watched):
    good = watchlists.saved(settings.desk)
    watchlists.save(settings.desk, watchlists.typed(["NOPE"]))
    state = night("2025-12-12")
    assert state.is_failed() and "Every name failed for 2025-12-12" in state.message
    watchlists.save(settings.desk, good)
    assert night("2025-12-12").name == "Completed"
    assert [run["status"] for run in run_records.recent(settings.desk, 9)] == ["finished", "failed"]


def test_an_empty_watchlist_fails_with_its_fix(night):
    state = night("2025-12-12")
    assert state.is_failed() and "tieout watchlist import" in state.message
