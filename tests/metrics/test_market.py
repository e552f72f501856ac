"""Prices, returns and macro series."""

from datetime import date

import pytest

from tests.metrics.ledger import closed, dividends, instant, split, traded
from tieout.warehouse.metrics.macro import Macro
from tieout.warehouse.store.rows import Observation


def test_a_stale_price_gives_no_price_and_no_return():
    books = traded("2024-06-07", [100] * 30)
    assert books.as_of("2024-06-10").value("price").value == 100
    assert all("too old" in books.as_of("2024-06-20").value(name).reason for name in ("price", "return_1m"))


def test_a_close_is_unknown_while_its_session_is_open():
    books = closed("2024-06-06", 100) + closed("2024-06-07", 110)
    assert books.as_of("2024-06-07T15:59:59-04:00").value("price").value == 100


def test_total_return_counts_dividends_splits_and_spin_offs():
    books = traded("2024-06-07", [100] * 19 + [50, 40, 40])
    books += split("2024-06-05", 2) + split("2024-06-06", 1.25) + dividends(2, "2024-06-07")
    assert books.as_of("2024-06-07").value("return_1m").value == pytest.approx(0.05)


def test_drawdown_is_from_the_years_highest_close():
    books = traded("2024-06-07", [300] + [100] * 200 + [200] + [150] * 52)
    assert books.as_of("2024-06-07").value("drawdown").value == pytest.approx(-0.25)


def test_a_new_listing_has_no_return_for_a_year():
    assert "too short" in traded("2024-06-07", [100] * 40).as_of("2024-06-07").value("return_12m").reason


def test_a_macro_series_is_as_it_was_published():
    def month(number, value, published):
        return Observation(date(2023, number, 1), value, True, instant(published), "")

    rows = [month(1, 300.5, "2023-02-14"), month(2, 301.6, "2023-03-14"), month(3, 301.8, "2023-04-12")]
    latest = Macro(lambda series, vintage: rows).latest("CPIAUCSL", instant("2023-03-31"))
    assert (latest.value, latest.period.end) == (301.6, date(2023, 2, 28))


def test_an_old_yield_is_not_todays():
    rows = [Observation(date(2023, 3, 2), 4.1, True, instant("2023-03-03"), "")]
    assert "too old" in Macro(lambda series, vintage: rows).current("DGS10", instant("2023-03-31")).reason


def test_the_history_of_the_price_is_each_close_on_the_as_of_share_basis():
    books = traded("2024-06-10", [1200, 1210, 122]) + split("2024-06-10", 10)
    assert [close.value for close in books.as_of("2024-06-07").history("price")[1:]] == [1200, 1210]
    assert [close.value for close in books.as_of("2024-06-10").history("price")[1:]] == [120, 121, 122]
