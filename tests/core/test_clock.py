from datetime import UTC, date, datetime

import pandas as pd
import pytest

from tieout.core import clock
from tieout.core.errors import BadInput


@pytest.fixture(autouse=True)
def _late_on_a_monday(monkeypatch):
    """Already Tuesday in London."""
    monkeypatch.setattr(clock, "now", lambda: clock.at(date(2025, 6, 2), 21))


@pytest.mark.parametrize(
    ("when", "instant"),
    [
        ("2024-06-07", "2024-06-07T23:59:59-04:00"),
        (" 2024-01-05 ", "2024-01-05T23:59:59-05:00"),
        ("2024-03-10", "2024-03-10T23:59:59-04:00"),
        ("2024-11-03", "2024-11-03T23:59:59-05:00"),
        (date(2024, 6, 7), "2024-06-07T23:59:59-04:00"),
        (pd.Timestamp("2024-06-07"), "2024-06-07T23:59:59-04:00"),
        ("2024-06-07T20:00:00Z", "2024-06-07T16:00:00-04:00"),
        ("2024-06-08 05:00+09:00", "2024-06-07T16:00:00-04:00"),
        (datetime(2024, 6, 7, tzinfo=UTC), "2024-06-06T20:00:00-04:00"),
        (None, "2025-06-02T21:00:00-04:00"),
        ("2025-06-02", "2025-06-02T21:00:00-04:00"),
    ],
)
def test_what_an_as_of_means(when, instant):
    assert clock.iso(clock.as_of(when)) == instant
    assert clock.from_iso(instant) == clock.as_of(when)


@pytest.mark.parametrize(
    ("when", "words"),
    [
        ("2025-06-03", "in the future"),
        ("2025-06-02T21:00:01-04:00", "in the future"),
        ("9999-12-31", "in the future"),
        ("2024-06-07T16:00:00", "no offset"),
        ("2024-06-07T00:00:00", "no offset"),
        ("06/07/2024", "Cannot read"),
        ("2024-02-30", "Cannot read"),
        ("", "Cannot read"),
        ("0001-01-01", "not a date from"),
        (20240607, "not a date from"),
        (pd.NaT, "not a date from"),
    ],
)
def test_what_is_refused(when, words):
    with pytest.raises(BadInput, match=words):
        clock.as_of(when)


def test_a_day_ends_one_second_before_the_next():
    end = clock.end_of(date(2024, 3, 9))
    assert (clock.day_of(end), clock.day_of(end + 1)) == (date(2024, 3, 9), date(2024, 3, 10))
