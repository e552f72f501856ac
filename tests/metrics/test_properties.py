"""What must hold for any company, on generated ledgers."""

from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.metrics.formulas import outcome
from tests.metrics.ledger import Ledger, closed, filed, quarterly, split

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
amounts = st.lists(st.integers(1_000, 99_999), min_size=8, max_size=8)
calendars = st.sampled_from([(13, 13, 13, 13), (12, 12, 12, 16), (16, 12, 12, 12), (14, 13, 13, 13), (12, 12, 12, 17)])
days = st.dates(date(2023, 3, 1), date(2025, 4, 1)).map(str)
FIRST_DAY = date(2023, 1, 2)
SHARES = 1e6


def quarter_ends(weeks):
    lengths = (*weeks, *weeks)
    return [FIRST_DAY + timedelta(weeks=sum(lengths[:count])) - timedelta(1) for count in range(9)]


def two_years(sales, weeks=(13, 13, 13, 13)):
    """Years to date only, as cash flows are filed, each beside the year before's."""
    ends, books = quarter_ends(weeks), Ledger()
    for number in range(1, 9):
        totals = {}
        for last in filter(lambda last: last > 0, (number, number - 4)):
            first = (last - 1) // 4 * 4
            totals[f"{ends[first] + timedelta(1)}..{ends[last]}"] = sum(sales[first:last]) * 1000
        books += (quarterly if number % 4 else filed)(
            str(ends[number] + timedelta(35)),
            revenue=totals,
            net_income={dates: total / 10 for dates, total in totals.items()},
            eps_diluted={dates: total / 10 / SHARES for dates, total in totals.items()},
            shares_diluted=dict.fromkeys(totals, SHARES),
            shares_outstanding={str(ends[number] + timedelta(30)): SHARES},
            equity={str(ends[number]): 5e7},
        )
    return books


@st.composite
def news(draw):
    """A recast, a correction, a value in the wrong scale, a split or a price, on any day."""
    when, factor = draw(days), draw(st.sampled_from([0.8, 1.05, 2, 1000, 0.001]))
    ends = quarter_ends((13, 13, 13, 13))
    last = draw(st.integers(1, 8))
    dates = f"{ends[(last - 1) // 4 * 4] + timedelta(1)}..{ends[last] + timedelta(draw(st.sampled_from([0, 0, 1])))}"
    line, usual = draw(st.sampled_from([("revenue", 5e7), ("shares_diluted", SHARES), ("eps_diluted", 5)]))
    original = str(ends[last] + timedelta(35))
    refiled = filed(when, "8-K", **{line: {dates: usual * factor}})
    corrected = filed(when, accession=original, **{line: {dates: usual * factor}}) if when > original else refiled
    return draw(st.sampled_from([refiled, corrected, split(when, min(max(factor, 0.1), 10)), closed(when, 70)]))


@seeded
@given(amounts, st.lists(news(), max_size=8), days, days)
def test_later_rows_change_nothing(sales, items, as_of, asked_first):
    ledger = sum(items, two_years(sales)) + closed(as_of, 50)
    books = ledger.books()
    names = ("revenue", "revenue_growth", "eps_diluted", "shares_diluted", "net_margin", "pe", "market_cap")

    def seen(view):
        return [outcome(value) for name in names for span in ("quarter", "ttm") for value in view.history(name, span)]

    then = ledger.known_by(as_of).as_of(as_of)
    seen(books.as_of(ledger.as_of(asked_first).as_of))  # what is remembered from another instant must not leak
    assert seen(books.as_of(then.as_of)) == seen(then)


@seeded
@given(amounts, calendars)
def test_quarters_tile_their_year(sales, weeks):
    view = two_years(sales, weeks).as_of("2025-06-01")
    quarters = view.history("revenue", "quarter")
    assert [quarter.value for quarter in quarters] == [amount * 1000 for amount in sales]
    assert [quarter.period.end for quarter in quarters] == quarter_ends(weeks)[1:]
    trailing = [figure.value for figure in view.history("revenue", "ttm")]
    assert trailing == [sum(sales[first : first + 4]) * 1000 for first in range(5)]


@seeded
@given(amounts, st.sampled_from([2, 3, 1.5, 1.25, 20, 0.5, 0.1, 1 / 35]), st.integers(10, 28))
def test_a_split_changes_no_ratio(sales, ratio, day):
    plain = two_years(sales) + closed("2025-03-03", 90)
    divided = two_years(sales) + split(f"2025-02-{day}", ratio) + closed("2025-03-03", 90 / ratio)
    for name in ("pe", "pe_run_rate", "ps", "pb", "market_cap", "eps_growth", "dilution"):
        assert divided.as_of("2025-03-03").value(name).value == pytest.approx(
            plain.as_of("2025-03-03").value(name).value, abs=1e-9, rel=1e-9
        )
