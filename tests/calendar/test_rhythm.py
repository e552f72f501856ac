from datetime import date, timedelta

import pytest

from tests.calendar import accuracy
from tests.calendar.vendors import ACME, KEY, finnhub_lists
from tieout.core import clock
from tieout.core.schedule import Due
from tieout.tasks.earnings import calendar
from tieout.tasks.earnings import calendar_rhythm as rhythm
from tieout.warehouse.store.tables import FILINGS

YEAR = ("2024-01-25", "2024-04-25", "2024-08-01", "2024-10-24", "2025-01-30")


def filed(day, is_release=True, hour=16):
    day = date.fromisoformat(str(day))
    return rhythm.Filed(day, clock.at(day, hour, 10), is_release)


def quarters(days=YEAR, hour=16):
    """A release on each day, and its report a week later."""
    releases = [filed(day, hour=hour) for day in days]
    return releases + [filed(release.day + timedelta(7), False) for release in releases]


def next_day(filings, today):
    today = date.fromisoformat(today)
    return str(rhythm.next_day(rhythm.results(sorted(each for each in filings if each.day <= today)), today))


def test_the_estimate_is_the_same_weekday_a_year_on():
    assert next_day(quarters(), "2025-02-10") == "2025-04-24"
    assert next_day([*quarters(), filed("2025-04-22")], "2025-04-22") == "2025-07-31"


def test_deliveries_and_warnings_are_not_results():
    deliveries = [filed(day) for day in ("2024-01-02", "2024-04-02", "2024-07-02", "2025-01-02", "2025-04-02")]
    assert next_day(quarters() + deliveries, "2025-04-03") == "2025-04-24"


def test_a_recast_just_before_the_annual_report_is_not_results():
    late = [filed("2025-04-24"), filed("2025-05-20"), filed("2025-05-20", False)]
    assert rhythm.results(sorted(quarters() + late))[-1].day == date(2025, 4, 24)


def test_early_results_count_once_their_report_confirms_them():
    assert next_day(quarters((*YEAR, "2025-04-10")), "2025-04-17") == "2025-07-31"


@pytest.mark.parametrize(
    ("today", "expected"),
    [("2025-04-25", "2025-04-25"), ("2025-04-26", "2025-04-28"), ("2025-05-20", "2025-07-31"), ("2026-09-01", "None")],
)
def test_an_overdue_estimate_rolls_forward(today, expected):
    assert next_day(quarters(), today) == expected


def test_short_histories_and_companies_with_no_releases():
    assert next_day(quarters(["2025-01-30"]), "2025-02-10") == "2025-05-01"
    assert next_day([filed(day, False) for day in YEAR], "2025-02-10") == "2025-04-24"
    assert next_day([filed("2024-04-18", False), filed("2025-04-17", False)], "2025-05-01") == "2026-04-16"
    assert next_day([], "2025-05-01") == "None"


@pytest.mark.parametrize(
    ("hour", "said"),
    [(7, "before the open"), (12, "before the open"), (16, "after the close"), (21, "after the close"), (19, "")],
)
def test_the_usual_hour_by_either_clock(hour, said):
    assert rhythm.usual_hour(rhythm.results(sorted(quarters(hour=hour)))) == said


def store_index(work, filings):
    rows = [
        (f"0000000001-25-{number:06}", "8-K" if is_release else "10-Q", day, "2.02,9.01" * is_release, "", False, at)
        for number, (day, at, is_release) in enumerate(filings)
    ]
    work.feed.ingest(ACME.cik, b"index", {FILINGS.name: FILINGS.gather(rows)})


def test_a_date_stands_until_its_release_is_public(open_desk):
    store_index(open_desk(), [*quarters(), filed("2025-04-24")])
    due = [calendar.upcoming(open_desk(f"2025-04-24T16:{minute}:00-04:00"), [ACME])["ACME"] for minute in ("09", "10")]
    assert due == [Due("ACME", day, "after the close", "estimate") for day in (date(2025, 4, 24), date(2025, 7, 31))]


def test_a_vendors_date_wins_until_the_company_reports_ahead_of_it(open_desk, server, travel):
    finnhub_lists(server, {"ACME": (date(2025, 4, 29), "")})
    travel(date(2025, 4, 21), 7)
    work = open_desk(None, finnhub_api_key=KEY)
    store_index(work, [*quarters(), filed("2025-04-24")])
    calendar.refresh(work, [ACME])
    assert calendar.upcoming(work, [ACME])["ACME"].source == "finnhub"
    travel(date(2025, 4, 25), 7)
    assert calendar.upcoming(open_desk(None), [ACME])["ACME"].day == date(2025, 7, 31)


def test_recorded_companies_mostly_report_within_a_week_of_the_estimate(shared):
    misses = list(accuracy.misses(accuracy.histories(shared / "recordings/sec/submissions")))
    assert len(misses) > 1_000
    assert sum(abs(miss.days) <= 7 for miss in misses) / len(misses) > 0.92
