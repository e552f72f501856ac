from datetime import date

import pytest

from tests.metrics.ledger import closed, filed, instant, period, quarterly, split
from tests.preliminary.written import (
    BOOKS,
    NEXT_DAY,
    RELEASED,
    REPORTED,
    THIRD_QUARTER,
    M,
    books_with,
    release,
    results,
    view_with,
)
from tieout.tasks.filings import release_rows
from tieout.tasks.sweep import crosschecks
from tieout.warehouse.metrics.catalog import METRICS
from tieout.warehouse.metrics.evidence import PRELIMINARY
from tieout.warehouse.metrics.per_share import FLATTERED

Q3 = release(**results(THIRD_QUARTER))
BEFORE_RESULTS = "Rests on the period to 30 Jun 2025, from before the results of 23 Oct 2025."


def changed(proven=True, **lines):
    return release(proven=proven, **results(THIRD_QUARTER) | lines)


def test_the_release_is_the_latest_quarter_and_its_receipt_is_the_cell():
    revenue = view_with(Q3).latest("revenue", "quarter")
    assert (revenue.value, revenue.period, revenue.notes) == (1300 * M, period("2025Q3"), (PRELIMINARY,))
    assert (revenue.receipt.source, revenue.receipt.field) == ("release", "revenue, 2025Q3")
    assert revenue.receipt.url.endswith("/ex99.htm")


def test_it_counts_from_the_instant_it_is_public():
    view = view_with(Q3, as_of=instant(RELEASED) - 1)
    assert (view.value("revenue", "quarter").value, view.release()) == (1100 * M, None)


@pytest.mark.parametrize("columns", [THIRD_QUARTER, {"2025Q3": 1300, "2024Q3": 1000}])
def test_trailing_figures_growth_and_multiples_follow(columns):
    view = view_with(release(**results(columns)))
    assert view.value("revenue").value == 4500 * M
    assert view.value("revenue_growth", "quarter").value == pytest.approx(0.3)
    assert view.value("operating_margin").period.end == date(2025, 9, 30)
    assert (view.value("pe").value, view.value("ps").value) == (10, 2)
    assert view.value("pe").notes == view.value("ps").notes == (PRELIMINARY,)


def test_lines_that_it_lacks_stay_at_the_last_report_and_are_not_mixed_in():
    view = view_with(Q3)
    for name in ("total_assets", "free_cash_flow", "fcf_margin", "return_on_equity", "ebitda", "shares_outstanding"):
        assert view.value(name).id == view.filed.value(name).id, name
    assert view.history("total_assets", "quarter")[-1].period.end == date(2025, 6, 30)
    assert view.history("revenue", "quarter")[-1].period.end == date(2025, 9, 30)
    assert view.value("pb").notes == view.value("fcf_yield").notes == (BEFORE_RESULTS,)


@pytest.mark.parametrize("span", ["quarter", "ttm", "year"])
def test_no_figure_becomes_a_gap(span):
    view = view_with(Q3)
    assert [name for name in METRICS if view.filed.value(name, span) and not view.value(name, span)] == []


def test_a_real_gap_in_the_new_quarter_is_not_filled_from_the_last():
    loss = {"2025Q3": -2.5, "2024Q3": 2.0}
    view = view_with(changed(eps_diluted=loss))
    assert view.filed.value("eps_growth", "quarter")
    assert "not positive" in view.value("eps_growth", "quarter").reason


def test_a_years_cash_flow_to_date_gives_the_quarters():
    view = view_with(changed(operating_cash_flow={"2025M9": 900 * M, "2024M9": 700 * M}))
    assert view.release().figures["operating_cash_flow"].value == 340 * M
    assert view.value("operating_cash_flow").value == 1200 * M
    assert view.value("free_cash_flow").period.end == date(2025, 6, 30)


def test_a_fourth_quarter_completes_the_year():
    ledger = BOOKS + quarterly(REPORTED, **results(THIRD_QUARTER))
    fourth = release("2026-01-29", **results({"2025Q4": 1500, "2024Q4": 1100, "2025": 4900, "2024": 3800}))
    view = view_with(fourth, ledger=ledger, as_of="2026-01-30")
    assert (view.value("revenue", "year").value, view.value("revenue", "year").period) == (4900 * M, period("2025"))
    assert view.value("eps_diluted", "quarter").notes == (PRELIMINARY,)
    assert view.value("eps_growth", "quarter").notes == (PRELIMINARY,)


def test_a_quarter_starts_where_the_companys_last_one_ended():
    weeks = {"2025-02-17..2025-05-11": 600, "2024-05-13..2024-09-01": 790}
    sixteen = release("2025-09-25", **results({"2025-05-12..2025-08-31": 860, "2024-05-13..2024-09-01": 790}))
    view = view_with(sixteen, ledger=quarterly("2025-06-05", **results(weeks)), as_of="2025-09-26")
    assert view.value("revenue", "quarter").period == period("2025-05-12..2025-08-31")


def test_a_matching_prior_year_is_check_enough():
    assert view_with(changed(proven=False)).value("revenue", "quarter").value == 1300 * M


@pytest.mark.parametrize(
    ("proven", "revenue"),
    [
        (False, {"2025Q3": 1300 * M, "2024Q3": 950 * M}),
        (False, {"2025Q3": 1300 * M}),
        (True, {"2025Q3": 1300, "2024Q3": 1000}),  # "in millions" was lost
        (True, {"2025Q3": 1000 * M, "2024Q3": 1300 * M}),  # the years are swapped
        (True, {"2025Q3": 3400 * M, "2024Q3": 2700 * M}),  # nine months
        (True, {"2025Q3": 1300 * M, "2024Q3": 1100 * M}),  # the quarter before
    ],
)
def test_a_value_that_fails_its_check_is_a_gap(proven, revenue):
    view = view_with(changed(proven, revenue=revenue))
    for gap in (view.value("revenue", "quarter"), view.value("ps"), view.release().figures["revenue"]):
        assert "failed its check" in gap.reason
    assert view.value("net_income", "quarter").value == 260 * M


def test_the_readers_refusal_is_the_gaps_reason():
    lines = results(THIRD_QUARTER) | {"net_income": {}, "refused:net_income": "EPS times shares is far from it"}
    assert view_with(release(**lines)).value("net_income").reason.endswith("EPS times shares is far from it")


def test_profit_before_minority_interests_does_not_pass_as_a_recast():
    view = view_with(changed(net_income={"2025Q3": 290 * M, "2024Q3": 225 * M}))
    assert "failed its check" in view.value("net_income", "quarter").reason


def test_a_recast_prior_year_is_used_and_never_mixed_with_the_old_basis():
    view = view_with(release(**results({"2025Q3": 1200, "2024Q3": 800, "2025M9": 3100, "2024M9": 2200})))
    assert view.value("revenue_growth", "quarter").value == view.value("eps_growth", "quarter").value == 0.5
    assert "recast" in view.value("revenue").reason
    assert "recast" in view.value("pe").reason
    assert view.filed.value("revenue").value == 4200 * M


def test_a_split_before_the_release_is_no_mismatch_and_one_after_it_is_applied():
    after = changed(False, eps_diluted={"2025Q3": 0.26, "2024Q3": 0.2})
    view = view_with(after, ledger=BOOKS + split("2025-09-15", 10))
    assert view.value("eps_diluted").value == pytest.approx(0.9)
    view = view_with(Q3, ledger=BOOKS + split(NEXT_DAY, 2))
    assert view.value("eps_diluted", "quarter").value == view.release().figures["eps_diluted"].value == 1.3


def test_a_split_that_is_not_on_record_is_a_gap():
    assert not view_with(changed(eps_diluted={"2025Q3": 0.26, "2024Q3": 0.2})).value("pe")


def test_a_gain_flatters_the_releases_eps():
    view = view_with(changed(pretax_income={"2025Q3": 500 * M, "2024Q3": 250 * M}))
    assert view.value("non_operating_share", "quarter").value == 0.35
    assert FLATTERED in view.release().figures["eps_diluted"].notes


def test_xbrl_replaces_it_and_a_difference_is_reported():
    lines = results(THIRD_QUARTER)
    lines["net_income"]["2025Q3"] = 240 * M
    books = books_with(Q3, ledger=BOOKS + quarterly(REPORTED, **lines))
    assert books.as_of(instant(NEXT_DAY)).release().is_current
    view = books.as_of(instant(REPORTED))
    assert (view.value("revenue", "quarter").receipt.source, view.value("revenue").notes) == ("sec", ())
    assert (view.release().is_current, view.release().figures["net_income"].value) == (False, 260 * M)
    figures, (found,) = crosschecks.disagreements(view, [])
    assert (found.subject, figures[found.difference].value) == ("Net income against the earnings release", 20 * M)


def test_later_filings_change_nothing_before_them():
    later = quarterly(REPORTED, **results({"2025Q3": 1250, "2024Q3": 700})) + filed("2026-02-20", revenue={"2024": M})
    then, since = view_with(Q3), view_with(Q3, ledger=BOOKS + later + closed(REPORTED, 70))
    for span in ("quarter", "ttm", "year"):
        assert [then.history(name, span) for name in METRICS] == [since.history(name, span) for name in METRICS]


@pytest.mark.parametrize(
    ("unread", "words"),
    [
        (release(status=None), "could not be fetched"),
        (release(status="unreadable: it is a picture"), "could not be read (it is a picture)"),
        (release(proven=False, revenue={"2025Q3": M}), "could not be read (none of its figures passed the checks)"),
    ],
)
def test_an_unread_release_is_a_warning_and_a_note_on_the_multiples(unread, words):
    view = view_with(unread)
    assert words in release_rows.warnings(view)[0]
    assert view.value("revenue", "quarter").value == 1100 * M
    assert view.value("pe").notes == (BEFORE_RESULTS,)
    assert (view.value("market_cap").notes, view.release().is_current) == ((), True)


def test_an_item_with_no_income_statement_changes_nothing():
    units = release(NEXT_DAY, "no income statement")
    alone, beside = view_with(units), view_with(Q3, units)
    assert (alone.value("pe").notes, release_rows.warnings(alone)) == ((), [])
    assert beside.value("revenue", "quarter").value == 1300 * M
    assert [each.status for each in beside.releases()] == ["no income statement", "read"]
    assert beside.release().filing == Q3[0]


def test_segments_guidance_and_quotations():
    extras = {
        "segment:Cloud": {"2025Q3": 400 * M, "2024Q3": 250 * M, "2025M9": 1000 * M},
        "guidance:revenue:GAAP:low": {"2025Q4": 1400 * M},
        "quote:outlook:1": "Demand is strong.",
    }
    found = view_with(changed(**extras)).release()
    assert (found.segments["Cloud"].value, found.segments_year_before["Cloud"].value) == (400 * M, 250 * M)
    assert [(*each[:4], each.figure.value) for each in found.guidance] == [
        ("revenue", "GAAP", "low", period("2025Q4"), 1400 * M)
    ]
    assert [quote.receipt.text for quote in found.quotes] == ["Demand is strong."]
    assert "does not give" in found.figures["capex"].reason
