"""Real releases against their labels, and real reports against their own inline XBRL."""

from datetime import date

import pytest

from benchmarks import releases
from tests.releases.writing import named, status, values
from tieout.core import clock
from tieout.warehouse.documents import plain
from tieout.warehouse.documents.release import stored


def test_labelled_releases(shared):
    tally = releases.on_releases(shared)
    assert tally.wrong == []
    assert tally.right >= 0.9 * tally.wanted > 0


def test_the_statements_in_quarterly_and_annual_reports(shared):
    tally = releases.on_reports(shared)
    assert tally.wrong == []
    assert tally.right >= 0.9 * tally.wanted > 0


def test_every_receipt_in_the_text_points_at_what_it_cites(shared):
    cited = 0
    for case in releases.cases(shared):
        rows = [row for row in releases.read(case.body, case.filed) if row.metric.startswith("quote:")]
        for row in rows[:1]:
            text = plain.text_of(stored.exhibit(case.body, row.exhibit))
            assert all(text.startswith(row.place, int(row.value)) for row in rows)
            cited += len(rows)
    assert cited > 30


@pytest.fixture
def recorded(shared):
    def recorded(pattern):
        (path,) = (shared / "recordings/sec/filings").glob(pattern)
        return releases.unpacked(path)

    return recorded


def test_a_release_two_weeks_ahead_of_its_report(recorded):
    body = recorded("796343/*/*-23-000044.txt.gz")
    rows = releases.read(body, date(2023, 3, 15))
    assert values(rows, date(2023, 3, 3))["revenue"] == 4_655e6
    assert stored.accepted_at(body) > clock.at(date(2023, 3, 15), 16)
    assert [(row.end, row.quarters) for row in rows if row.metric == "guidance:revenue:unstated:low"] == [
        (date(2023, 6, 2), 1)
    ]


def test_an_investment_gain_shows_outside_operations(recorded):
    rows = releases.read(recorded("1018724/*/*-25-000121.txt.gz"), date(2025, 10, 30))
    assert values(rows, date(2025, 9, 30))["non_operating_income"] > 10e9
    assert any("Anthropic" in row.place for row in named(rows, "quote:special:").values())


def test_weeks_spelled_out(recorded):
    rows = releases.read(recorded("885245/*/*"), date(2024, 11, 22))
    assert values(rows, date(2024, 11, 2))["eps_diluted"] == 0.88


def test_results_in_prose_alone_are_unreadable(recorded):
    assert status(releases.read(recorded("1173313/*/*"), date(2025, 4, 16))).startswith("unreadable")
