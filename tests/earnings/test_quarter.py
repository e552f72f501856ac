"""What a results note says of its quarter, and of its sources."""

from datetime import date

from tieout.core.period import Period
from tieout.reports import sources
from tieout.tasks.earnings import quarter


def test_quarters_of_unequal_length_are_said_to_be():
    long, short = Period(date(2025, 5, 12), date(2025, 8, 31)), Period(date(2025, 2, 17), date(2025, 5, 11))
    assert "16 weeks against last quarter's 12" in quarter.unequal_lengths(long, [short])
    second, first = Period(date(2025, 4, 1), date(2025, 6, 30)), Period(date(2025, 1, 1), date(2025, 3, 31))
    assert not quarter.unequal_lengths(second, [first])


def test_the_business_gets_its_share_of_a_rise_in_profit():
    assert "not the business" in quarter.lead_on_profit(rise=100, own_rise=1)
    assert "did more than the business" in quarter.lead_on_profit(rise=100, own_rise=30)
    assert "softened a fall" in quarter.lead_on_profit(rise=100, own_rise=-150)
    assert "Much of the profit" in quarter.lead_on_profit(rise=100, own_rise=150)


def test_form_4s_share_one_row_of_the_sources():
    filed = {"a": ("4", "2025-10-03"), "b": ("10-K", "2025-10-10"), "c": ("4/A", "2025-10-17")}
    receipts = [{"accession": name, "form": form, "known_at": day} for name, (form, day) in filed.items()]
    rows = [(row.form, row.public_on) for row in sources.filings(receipts)]
    assert rows == [("10-K", "10 Oct 2025"), ("4", "3 Oct 2025 to 17 Oct 2025")]
