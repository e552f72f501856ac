"""Periods filed again: amendments, recasts, the SEC's own corrections, and errors of scale."""

import pytest

from tests.metrics.ledger import closed, filed, instant, quarterly

YEARS = filed("2024-02-20", revenue={"2023": 765, "2022": 741})


@pytest.mark.parametrize("form", ["10-K/A", "10-K", "8-K"])
def test_a_refiled_value_counts_from_its_filing(form):
    books = YEARS + filed("2024-04-25", form, revenue={"2023": 581})
    assert [books.figure("revenue", "2023", when).value for when in ("2024-04-24", "2024-04-25")] == [765, 581]


def test_growth_uses_years_that_were_filed_together():
    books = YEARS + filed("2025-02-20", revenue={"2024": 387, "2023": 353})
    assert books.figure("revenue_growth", "2024").value == pytest.approx(387 / 353 - 1)
    earlier = books.figure("revenue_growth", "2023")
    assert earlier.value == pytest.approx(765 / 741 - 1)
    assert earlier.notes == ("On the basis in use before the recast of 20 Feb 2025.",)


def test_twelve_months_wait_for_the_year_to_be_recast_too():
    books = (
        quarterly("2024-05-01", revenue={"2024Q1": 205})
        + filed("2025-02-20", revenue={"2024": 899})
        + quarterly("2025-05-01", revenue={"2025Q1": 245, "2024Q1": 219})
        + filed("2025-06-10", "8-K", revenue={"2024": 966})
    )
    assert "recast" in books.as_of("2025-05-02").value("revenue").reason
    assert books.as_of("2025-05-02").value("revenue_growth", "quarter").value == pytest.approx(245 / 219 - 1)
    assert books.as_of("2025-06-11").value("revenue").value == 992


def test_a_recast_shows_in_a_year_to_date_that_no_longer_holds_the_first_quarter():
    books = quarterly("2024-05-01", revenue={"2024Q1": 205}) + filed("2024-02-20", revenue={"2023": 811})
    books += quarterly("2024-08-01", revenue={"2024M6": 317, "2024Q2": 163, "2023M6": 301})
    assert "recast" in books.as_of("2024-08-02").value("revenue").reason


def test_a_margin_does_not_mix_recast_revenue_with_old_profit():
    books = filed("2024-02-20", revenue={"2023": 765}, operating_income={"2023": 153})
    books += filed("2024-04-25", "8-K", revenue={"2023": 581})
    assert books.figure("operating_margin", "2023").value == pytest.approx(0.2)


def test_periods_are_not_joined_across_a_filing_that_contradicts_itself():
    books = filed("2024-02-19", net_income={"2023": 97.1e6})
    books += quarterly("2024-05-05", net_income={"2023-01-02..2023-03-31": 23.2e6, "2023Q1": 16.2e6})
    books += quarterly("2024-11-04", net_income={"2023M9": 71.9e6})
    assert "recast" in books.figure("net_income", "2023Q4").reason


def test_a_rounded_mention_restates_nothing():
    books = filed("2024-02-20", revenue={"2023": 26_914e6}) + filed("2025-02-20", revenue={"2023": 26.9e9})
    assert books.figure("revenue", "2023").value == 26_914e6


def test_a_sum_is_restated_when_any_part_is():
    books = filed("2024-02-20", InterestIncomeExpenseNet={"2023": 51}, NoninterestIncome={"2023": 42})
    books += filed("2025-02-20", InterestIncomeExpenseNet={"2023": 51}, NoninterestIncome={"2023": 47})
    assert books.figure("revenue", "2023").value == 98


def test_a_correction_amends_its_filing_from_when_it_was_seen():
    books = filed("2025-02-20", revenue={"2024": 681, "2023": 648}, sales={"2024": 674})
    books += filed("2025-04-01", accession="2025-02-20", revenue={"2024": 691})
    same = books.books()
    after, before = (same.as_of(instant(when)).value("revenue_growth") for when in ("2025-04-02", "2025-03-31"))
    assert (before.value, after.value) == pytest.approx((681 / 648 - 1, 691 / 648 - 1))
    assert (after.known_at, after.notes) == (instant("2025-04-01"), ())


def test_a_correction_to_a_lesser_tag_leaves_the_line_alone():
    books = filed("2025-02-20", revenue={"2024": 681}, sales={"2024": 674})
    books += filed("2025-04-01", accession="2025-02-20", sales={"2024": 671})
    assert books.figure("revenue", "2024").value == 681


def test_a_correction_to_an_old_filing_does_not_undo_a_later_recast():
    books = YEARS + filed("2024-04-25", "8-K", revenue={"2023": 581})
    books += filed("2024-09-01", accession="2024-02-20", revenue={"2023": 766})
    assert books.figure("revenue", "2023").value == 581


def test_shares_filed_in_millions_are_rescaled_by_income_over_eps():
    books = filed(
        "2024-02-22", shares_diluted={"2023": 732.3}, net_income={"2023": 8_469e6}, eps_diluted={"2023": 11.56}
    )
    shares = books.figure("shares_diluted", "2023")
    assert shares.value == 732.3e6
    assert shares.notes[0].startswith("Rescaled")


def test_a_later_filing_in_the_wrong_scale_does_not_replace_the_right_one():
    books = filed("2023-02-22", shares_diluted={"2022": 741.3e6, "2021": 751.8e6})
    books += filed("2024-02-22", shares_diluted={"2023": 732.3, "2022": 741.3})
    assert books.figure("shares_diluted", "2022").value == 741.3e6
    assert "wrong scale" in books.figure("shares_diluted", "2023").reason


def test_a_balance_in_thousands_is_a_gap_until_it_is_refiled():
    books = (
        quarterly("2016-11-01", debt={"2016-09-30": 2_443_000_000})
        + filed("2017-03-01", debt={"2016-12-31": 5_892_016})
        + quarterly("2017-05-10", debt={"2016-12-31": 5_892_016_000})
    )
    assert "wrong scale" in books.figure("debt", "2016-12-31", "2017-03-02").reason
    assert books.figure("debt", "2016-12-31", "2017-05-11").value == 5_892_016_000


def test_a_cover_count_a_million_times_too_large_is_refused():
    books = quarterly(
        "2012-08-02", revenue={"2012Q2": 9}, shares_diluted={"2012Q2": 739e6}, shares_outstanding={"2012-07-27": 707e12}
    )
    assert "does not fit" in books.figure("shares_outstanding", "2012Q2", "2012-09-01").reason


def test_an_average_that_was_always_in_thousands_gives_no_market_cap():
    books = filed(
        "2025-02-20",
        revenue={"2024": 36e9},
        Assets={"2024-12-31": 70e9},
        shares_diluted={"2024": 1.12e6, "2023": 1.17e6},
    )
    assert not (books + closed("2025-02-21", 60)).as_of("2025-02-21").value("market_cap")
