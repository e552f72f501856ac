"""Where two figures should agree and do not, both are shown."""

import pytest

from tests.metrics.acme import TODAY, acme
from tests.metrics.ledger import day, filed, instant, quarterly
from tieout.tasks.sweep.crosschecks import disagreements
from tieout.warehouse.store.rows import Opinion


def opinion(metric, value, end="2024-12-31", fetched=TODAY, unit="USD"):
    return Opinion("fmp", metric, day(end), value, unit, instant(fetched), "")


def shown(books, *opinions):
    figures, found = disagreements(books.as_of(TODAY), list(opinions))
    return {each.subject: [figures[name].value for name in (each.ours, each.theirs, each.difference)] for each in found}


def test_a_second_source_that_disagrees_is_shown_with_both_values_and_the_difference():
    opinions = (opinion("revenue", 1150e6, "2024-12-28"), opinion("price", 41, TODAY, unit="USD/share"))
    assert shown(acme(), *opinions) == {
        "Revenue against FMP's": [1100e6, 1150e6, 50e6],
        "Price against FMP's": [40, 41, 1],
    }


@pytest.mark.parametrize(
    "other",
    [
        opinion("revenue", 1101e6),
        opinion("revenue", 900e6, unit="EUR"),
        opinion("revenue", 900e6, end="2024-09-30"),
        opinion("revenue", 900e6, fetched="2025-03-04"),
    ],
    ids=["within rounding", "another currency", "another period", "fetched later"],
)
def test_what_is_no_disagreement(other):
    assert shown(acme(), other) == {}


def test_no_disagreement_is_left_out():
    books = acme(equity=(811, 750), gross_profit=(503, 400))
    opinions = (opinion("revenue", 9e8), opinion("net_income", 9e7), opinion("price", 41, TODAY, unit="USD/share"))
    found = shown(books, *opinions)
    assert len(found) == 5
    assert found["Total assets against liabilities and equity"] == [1600e6, 1511e6, -89e6]
    assert found["Gross profit against revenue less its cost"] == [503e6, 495e6, -8e6]
    assert "do not add up" in books.as_of(TODAY).latest("total_assets").untied


def test_redeemable_equity_is_part_of_the_balance():
    amounts = {
        "Assets": 901,
        "Liabilities": 502,
        "equity": 303,
        "TemporaryEquityCarryingAmountAttributableToParent": 7,
        "RedeemableNoncontrollingInterestEquityCarryingAmount": 89,
    }
    books = filed("2025-02-20", revenue={"2024": 7}, **{tag: {"2024-12-31": value} for tag, value in amounts.items()})
    assert shown(books) == {}


def test_quarters_that_do_not_sum_to_their_year_say_so():
    books = quarterly("2024-11-01", revenue={"2024Q1": 101, "2024Q2": 102, "2024Q3": 103})
    books += filed("2025-02-20", revenue={"2024": 431, "2024Q4": 104})
    assert shown(books) == {"Revenue: the year against its quarters": [431, 410, -21]}
    assert "do not sum" in books.as_of(TODAY).latest("revenue", "quarter").untied
