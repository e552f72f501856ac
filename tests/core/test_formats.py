from datetime import date

import pytest

from tieout.core import formats
from tieout.core.period import Period


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (215_938e6, "USD", "$215.9B"),
        (-4.376e12, "USD", "-$4.38T"),
        (999_999_000, "USD", "$1.00B"),
        (99_999e6, "USD", "$100.0B"),
        (12_345, "USD", "$12,345"),
        (2.8943e12, "TWD", "TWD 2.89T"),
        (4.9, "USD/share", "$4.90"),
        (0.0125, "USD/share", "$0.0125"),
        (0.711, "ratio", "71.1%"),
        (0.0004, "ratio", "0.04%"),
        (0, "ratio", "0.0%"),
        (4.25, "percent", "4.25%"),
        (36.79, "multiple", "36.8x"),
        (24.3e9, "shares", "24.30B"),
        (47.4, "days", "47 days"),
    ],
)
def test_numbers_are_rounded_for_reading(value, unit, text):
    assert formats.number(value, unit) == text


@pytest.mark.parametrize(("value", "text"), [(215_938_000_123, "215,938,000,123 USD"), (1208.88, "1,208.88 USD")])
def test_a_receipt_shows_every_digit(value, text):
    assert formats.exact(value, "USD") == text


@pytest.mark.parametrize(
    ("start", "text"),
    [
        (None, "30 Sep 2023"),
        (date(2023, 7, 2), "quarter to 30 Sep 2023"),
        (date(2023, 6, 11), "quarter to 30 Sep 2023"),
        (date(2022, 9, 25), "12 months to 30 Sep 2023"),
        (date(2023, 4, 2), "2 Apr 2023 to 30 Sep 2023"),
    ],
)
def test_periods_are_named_by_their_dates(start, text):
    assert formats.period(Period(start, date(2023, 9, 30))) == text
