"""Periods come from dates: quarters from years to date, odd calendars, and statements that are too old."""

import json

import pytest

from tests.metrics.ledger import Ledger, closed, filed, period, quarterly
from tieout.warehouse.metrics.catalog import TAGS
from tieout.warehouse.sources import sec_facts
from tieout.warehouse.store.rows import Fact


def test_fourth_quarter_is_the_year_less_nine_months():
    books = quarterly("2025-08-01", revenue={"2024-09-29..2025-06-28": 300}) + filed(
        "2025-10-31", revenue={"2024-09-29..2025-09-27": 410}
    )
    fourth = books.as_of("2025-11-01").latest("revenue", "quarter")
    assert (fourth.value, fourth.period) == (110, period("2025-06-29..2025-09-27"))
    assert fourth.accessions == ["2025-08-01", "2025-10-31"]


def test_a_filed_fourth_quarter_is_preferred():
    books = quarterly("2024-11-01", revenue={"2024M9": 301}) + filed("2025-02-20", revenue={"2024": 412, "2024Q4": 112})
    assert books.figure("revenue", "2024Q4").receipt.kind == "reported"


def test_one_quarter_filed_three_times_is_not_three_quarters():
    repeats = (quarterly(when, revenue={"2024Q1": 288}) for when in ("2024-05-01", "2024-08-01", "2024-11-01"))
    books = sum(repeats, filed("2025-02-20", revenue={"2024": 572}))
    assert not books.figure("revenue", "2024Q4")


def test_a_year_to_date_is_not_its_last_quarter():
    books = quarterly("2024-08-01", net_income={"2024M6": 71, "2024Q2": 32})
    assert books.as_of("2024-08-02").value("net_income", "quarter").value == 32


def test_cash_flow_quarters_keep_their_sign():
    years_to_date = {"2024-05-01": ("2024Q1", -8), "2024-08-01": ("2024M6", -3), "2024-11-01": ("2024M9", -29)}
    books = filed("2025-02-20", investing_cash_flow={"2024": -45}, revenue={"2024": 9})
    for when, (dates, value) in years_to_date.items():
        books += quarterly(when, investing_cash_flow={dates: value}, revenue={dates: 1})
    assert [f.value for f in books.as_of("2025-03-01").history("investing_cash_flow", "quarter")] == [-8, 5, -26, -16]


@pytest.mark.parametrize("metric", ["capex", "revenue", "dividends_paid"])
def test_a_line_that_only_accumulates_has_no_negative_quarter(metric):
    books = quarterly("2024-11-01", **{metric: {"2024M9": 57}}) + filed("2025-02-20", **{metric: {"2024": 31}})
    assert "less for a period than for a part" in books.figure(metric, "2024Q4").reason


def test_twelve_months_is_the_year_rolled_forward():
    books = filed("2025-02-20", revenue={"2024": 411}) + quarterly("2025-08-01", revenue={"2025M6": 233, "2024M6": 191})
    twelve = books.as_of("2025-08-02").value("revenue")
    assert (twelve.value, twelve.period) == (453, period("2024-07-01..2025-06-30"))


def test_two_years_can_end_in_one_calendar_year():
    years = {"2022-01-03..2023-01-01": 1531, "2023-01-02..2023-12-31": 1687}
    view = filed("2024-02-27", revenue=years).as_of("2024-03-01")
    assert [figure.value for figure in view.history("revenue", "year")] == [1531, 1687]
    assert view.value("revenue_growth", "year").value == pytest.approx(1687 / 1531 - 1)


def test_a_53_week_year_ends_with_a_17_week_quarter():
    books = quarterly("2023-06-01", revenue={"2022-08-29..2023-05-07": 163}) + filed(
        "2023-10-11", revenue={"2022-08-29..2023-09-03": 242}
    )
    fourth = books.as_of("2023-10-12").value("revenue", "quarter")
    assert (fourth.value, fourth.period.days) == (79, 119)


def test_a_16_week_quarter_is_annualised_by_its_days():
    books = quarterly("2024-05-28", eps_diluted={"2024-01-01..2024-04-21": 1.6}) + closed("2024-05-29", 52)
    books += quarterly("2024-05-28", revenue={"2024-01-01..2024-04-21": 7})
    assert books.as_of("2024-05-29").value("pe_run_rate").value == pytest.approx(10)


def test_a_change_of_year_end_rolls_through_the_transition_period():
    books = (
        quarterly("2024-05-01", revenue={"2023-07-01..2024-03-31": 298})
        + filed("2024-08-20", revenue={"2023-07-01..2024-06-30": 401})
        + filed("2025-02-20", "10-KT", revenue={"2024-07-01..2024-12-31": 223, "2023-07-01..2023-12-31": 197})
        + quarterly("2025-05-01", revenue={"2025Q1": 119, "2024Q1": 101})
    )
    assert books.as_of("2025-03-01").value("revenue").value == 427
    assert books.as_of("2025-05-02").value("revenue").value == 445
    assert books.as_of("2025-05-02").value("revenue", "year").value == 401


def test_a_stub_of_one_month_is_no_quarter():
    books = filed("2025-01-20", revenue={"2023-12-01..2024-11-30": 401})
    books += filed("2025-02-20", "10-QT", revenue={"2024-12-01..2024-12-31": 37})
    assert not books.as_of("2025-03-01").value("revenue", "quarter")


def test_a_start_misdated_by_a_day_still_tiles():
    books = quarterly("2024-11-01", revenue={"2023-12-31..2024-09-30": 301}) + filed(
        "2025-02-20", revenue={"2024": 412}
    )
    assert books.figure("revenue", "2024Q4").value == 111


def test_a_quarter_tagged_as_the_half_year_is_ignored():
    books = (
        quarterly("2024-08-01", revenue={"2024M6": 417, "2024Q2": 223})
        + filed("2025-02-20", revenue={"2024": 971, "2024M6": 223})
        + quarterly("2025-08-01", revenue={"2025M6": 633, "2024M6": 417})
    )
    assert books.figure("revenue", "2024M6", "2025-03-01").value == 417
    assert books.as_of("2025-08-02").value("revenue").value == 1187


def test_a_slip_that_was_corrected_and_then_copied_is_ignored():
    books = quarterly("2024-08-01", revenue={"2024M6": 223, "2024Q2": 223})
    books += filed("2024-08-20", "10-Q/A", revenue={"2024M6": 417, "2024Q2": 223})
    books += quarterly("2025-08-01", revenue={"2025M6": 633, "2025Q2": 330, "2024M6": 223, "2024Q2": 223})
    assert books.figure("revenue", "2024M6").value == 417


def test_a_year_tagged_as_its_fourth_quarter_is_ignored():
    books = quarterly("2024-11-01", revenue={"2024M9": 301}) + filed("2025-02-20", revenue={"2024": 412, "2024Q4": 412})
    assert books.figure("revenue", "2024Q4").value == 111


def test_a_filing_is_unknown_until_its_second():
    books = filed("2024-02-21", revenue={"2023": 61}) + filed("2025-02-26T16:48:33-05:00", revenue={"2024": 131})
    assert books.as_of("2025-02-26T16:48:32-05:00").value("revenue", "year").value == 61
    assert books.as_of("2025-02-26T16:48:33-05:00").value("revenue", "year").value == 131


def test_old_statements_do_not_pass_for_current():
    books = quarterly("2024-05-01", revenue={"2024Q1": 7})
    assert books.as_of("2024-10-01").value("revenue", "quarter").value == 7
    assert "too old" in books.as_of("2024-11-01").value("revenue", "quarter").reason


def test_a_line_missing_from_the_latest_period_is_a_gap_and_not_last_years():
    books = filed("2024-02-20", revenue={"2023": 5}, capex={"2023": 2}) + filed("2025-02-20", revenue={"2024": 7})
    assert not books.as_of("2025-03-01").value("capex")


def test_fiscal_labels_and_proxy_statements_count_for_nothing():
    def entry(start, end, value, form, when, **labels):
        return {"start": start, "end": end, "val": value, "form": form, "filed": when, "accn": when, **labels}

    entries = [
        entry("2024-01-01", "2024-09-30", 133_707, "10-Q", "2024-11-01", fy=2025, fp="Q1", frame="CY2023"),
        entry("2024-01-01", "2024-12-31", 319_066, "10-K", "2025-02-20", fy=2019, fp="Q2"),
        entry("2024-01-01", "2024-12-31", 319, "DEF 14A", "2025-04-01", fy=None, fp=None, frame="CY2024"),
    ]
    body = json.dumps({"cik": 1, "facts": {"us-gaap": {"NetIncomeLoss": {"units": {"USD": entries}}}}})
    (columns,) = sec_facts.parse(body.encode(), 1, TAGS, {}).values()
    names = ("tag", "unit", "period_start", "period_end", "value", "accession", "form", "known_at")
    books = Ledger(tuple(Fact(*row, "") for row in zip(*(columns[name] for name in names), strict=True)))
    assert books.as_of("2025-04-02").value("net_income", "quarter").value == 185_359
