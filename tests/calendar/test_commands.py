import json
from datetime import date, timedelta
from pathlib import Path

import pytest
from icalendar import Calendar
from typer.testing import CliRunner

from tieout.cli.calendar import earnings_tools
from tieout.core.schedule import Due
from tieout.demo.market import LAST_DAY
from tieout.reports.ics import calendar_file


@pytest.fixture
def tools(environment):
    return lambda *args: CliRunner().invoke(earnings_tools, list(map(str, args)), catch_exceptions=False)


def test_the_calendar_as_json_and_as_a_file(tools):
    result = tools("calendar", "GIZMOS", "--as-of", LAST_DAY, "--json", "--ics", "dates.ics")
    [due] = json.loads(result.stdout)
    assert (result.exit_code, due["ticker"], due["source"]) == (0, "GIZMOS", "estimate")
    assert LAST_DAY < date.fromisoformat(due["day"]) < LAST_DAY + timedelta(110)
    [event] = Calendar.from_ical(Path("dates.ics").read_bytes()).events
    assert (str(event.start), event["status"]) == (due["day"], "TENTATIVE")
    assert "No name reports" in tools("calendar", "GIZMOS", "--as-of", LAST_DAY, "--days", 0, "--offline").stdout


def test_an_unknown_name_fails_alone(tools):
    result = tools("calendar", "GIZMOS", "NOSUCH", "--as-of", LAST_DAY)
    assert (result.exit_code, "GIZMOS" in result.stdout, "NOSUCH is not" in result.stderr) == (1, True, True)


def test_estimates_are_imported_and_shown(tools):
    Path("e.csv").write_text("ticker,period,revenue,date\nACME,2024-06-30,94.2B,2024-07-01\n", encoding="utf-8")
    assert tools("estimates", "import", "e.csv").stdout == "Added 1 estimate.\n"
    assert [row["value"] for row in json.loads(tools("estimates", "show", "--json").stdout)] == [94.2e9]
    assert "94.2" in tools("estimates", "show", "acme").stdout
    assert "No estimates" in tools("estimates", "show", "--as-of", "2024-06-30").stdout


def test_an_event_keeps_its_uid_when_its_date_moves_and_the_next_quarter_gets_another():
    name = "Ünï; Söhne, Back\\slash " * 6

    def event(day, source, last, as_of):
        text = calendar_file([Due("ACME", day, "after the close", source)], {"ACME": name}, {"ACME": last}, as_of)
        assert all(len(line) <= 75 and b"\n" not in line for line in text.split(b"\r\n"))
        assert rb"\; S" in text.replace(b"\r\n ", b"")
        return Calendar.from_ical(text).events[0]

    guessed = event(date(2025, 6, 26), "estimate", date(2025, 3, 27), 1_745_000_000)
    listed = event(date(2025, 7, 2), "nasdaq", date(2025, 3, 27), 1_750_000_000)
    following = event(date(2025, 9, 25), "estimate", date(2025, 7, 2), 1_752_000_000)
    assert guessed["uid"] == listed["uid"] != following["uid"]
    assert listed["sequence"] > guessed["sequence"] and listed["status"] == "CONFIRMED"
    assert listed["description"].startswith(name)


def test_a_file_with_no_dates_still_has_the_component_that_the_format_requires():
    assert len(Calendar.from_ical(calendar_file([], {}, {}, 0)).subcomponents) == 1
