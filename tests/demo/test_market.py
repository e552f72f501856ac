from collections import defaultdict
from datetime import date
from itertools import pairwise

import pytest

from tieout.core.clock import day_of
from tieout.core.period import Period
from tieout.demo.ledger import CASH, PRETAX
from tieout.demo.market import LAST_DAY, generate
from tieout.demo.profiles import CONTRACT_REVENUE

MARKET = generate()
FULL_FILERS = ["GIZMOS", "PICKLE", "PAGERS", "VAULTS"]


def columns(filing):
    found = defaultdict(dict)
    for fact in filing.facts:
        tag = fact.tag.partition(":")[2].replace(CONTRACT_REVENUE, "Revenues")
        found[Period(fact.start, fact.end)][tag] = fact.value
    return found


def test_the_seed_decides_everything():
    assert generate(7) == MARKET
    assert generate(8).listings != MARKET.listings


@pytest.mark.parametrize("seed", [7, 1, 2])
@pytest.mark.parametrize("ticker", FULL_FILERS)
def test_every_report_adds_up(ticker, seed):
    reports = generate(seed).companies[ticker].reports
    assert len(reports) >= 28
    for filing in reports:
        for period, lines in columns(filing).items():
            if period.start:
                profit, shares = (
                    lines["NetIncomeLoss"],
                    lines["WeightedAverageNumberOfDilutedSharesOutstanding"],
                )
                assert profit == lines[PRETAX] - lines["IncomeTaxExpenseBenefit"]
                assert lines["EarningsPerShareDiluted"] == round(profit / shares, 2)
            elif "Assets" in lines:
                assert lines["Assets"] == lines["Liabilities"] + lines["StockholdersEquity"]


@pytest.mark.parametrize("ticker", MARKET.tickers)
def test_cash_moves_by_the_cash_flows(ticker):
    for before, quarter in pairwise(MARKET.companies[ticker].quarters):
        flows = sum(amount for tag, amount in quarter.cash_flow.items() if tag.startswith("NetCash"))
        assert quarter.balances[CASH] - before.balances[CASH] == flows


@pytest.mark.parametrize("ticker", FULL_FILERS)
def test_a_fourth_quarter_is_only_the_year_less_nine_months(ticker):
    company = MARKET.companies[ticker]
    filed = {period: lines for filing in company.reports for period, lines in columns(filing).items()}
    first, second, third, fourth = (quarter for quarter in company.quarters if quarter.fiscal_year == 2024)
    year, nine_months = filed[first.start, fourth.end], filed[first.start, third.end]
    assert year["Revenues"] - nine_months["Revenues"] == fourth.income["Revenues"]
    assert (fourth.start, fourth.end) not in filed
    assert "NetCashProvidedByUsedInOperatingActivities" not in filed[second.start, second.end]


def test_the_split_restates_comparatives_and_quarters_the_price():
    company = MARKET.companies["GIZMOS"]
    latest, year_ago = company.reports[-1], company.reports[-5]
    period = Period(year_ago.quarter.start, year_ago.quarter.end)
    first, again = (columns(filing)[period]["EarningsPerShareDiluted"] for filing in (year_ago, latest))
    assert again == pytest.approx(first / 4, abs=0.01)
    bars = company.listing.bars
    assert bars[date(2025, 6, 13)].close / bars[company.profile.split.day].close == pytest.approx(4, rel=0.1)


def test_the_grower_has_a_53_week_year_and_changes_its_revenue_tag():
    reports = MARKET.companies["GIZMOS"].reports
    assert {period.days for filing in reports for period in columns(filing) if period.is_year} == {364, 371}
    assert ["us-gaap:Revenues" in {fact.tag for fact in reports[n].facts} for n in (0, -1)] == [True, False]


def test_the_amendment_lowers_a_year_to_the_truth():
    company, year = MARKET.companies["PICKLE"], Period(date(2023, 1, 1), date(2023, 12, 31))
    original, amended = (filing for filing in company.reports if filing.report_date == year.end)
    assert (amended.form, amended.filed.year) == ("10-K/A", 2024)
    for tag in ("Revenues", "NetIncomeLoss"):
        truth = sum(quarter.income[tag] for quarter in company.quarters if quarter.fiscal_year == 2023)
        assert columns(original)[year][tag] > columns(amended)[year][tag] == truth
        assert company.stated(year.end, 4, on=original.filed)[tag] == columns(original)[year][tag]


def test_results_are_released_before_each_report():
    for company in MARKET.companies.values():
        releases = {f.quarter.end: f.accepted for f in company.filings if "2.02" in f.items and f.quarter}
        # The first report's release may fall before the market opens.
        assert all(releases[filing.report_date] < filing.accepted for filing in company.reports[1:])


def test_an_evening_filing_is_dated_the_next_business_day():
    annual = [filing for filing in MARKET.companies["PAGERS"].reports if filing.form == "10-K"]
    assert annual and all(day_of(filing.accepted) < filing.filed for filing in annual)


def test_the_cast_invites_a_long_a_short_and_a_pass():
    def growth_and_pe(ticker):
        company = MARKET.companies[ticker]
        now, before = (company.stated(company.quarters[n].end, 4) for n in (-1, -5))
        price = company.listing.bars[LAST_DAY].close
        return now["Revenues"] / before["Revenues"] - 1, price / now["EarningsPerShareDiluted"]

    assert growth_and_pe("GIZMOS") == pytest.approx((0.3, 35), rel=0.3)
    assert growth_and_pe("PICKLE") == pytest.approx((0.03, 20), rel=0.3)
    assert max(growth_and_pe("PAGERS")) < -0.1
    thin = MARKET.companies["SPROUT"]
    assert ([filing.form for filing in thin.reports], len(thin.listing.bars) < 40) == (["10-Q"], True)
