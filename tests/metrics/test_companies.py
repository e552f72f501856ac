"""Kinds of company, foreign filers and share classes."""

import pytest
from msgspec.structs import replace

from tests.metrics.ledger import Ledger, closed, company, filed

END = "2024-12-31"
BANK = filed(
    "2025-02-20",
    InterestIncomeExpenseNet={"2024": 60},
    NoninterestIncome={"2024": 20},
    sales={"2024": 11},
    NoninterestExpense={"2024": 44},
    loans={END: 900},
    deposits={END: 1200},
)
EARNER = {"net_income": {"2024": 5e9}, "eps_diluted": {"2024": 5}, "shares_diluted": {"2024": 1e9, "2023": 1e9}}
PRICE = closed("2025-03-03", 100)


def values(books, *names):
    view = books.as_of("2025-03-03")
    return [figure.value if (figure := view.value(name)) else None for name in names]


@pytest.mark.parametrize("sic", ["6022", "6211", ""])
def test_a_bank_has_its_own_revenue_and_ratios(sic):
    assert values(BANK + company(sic=sic), "revenue", "efficiency_ratio", "loans_to_deposits") == [80, 0.55, 0.75]
    assert "does not apply to a bank" in (BANK + company(sic=sic)).as_of("2025-03-03").value("gross_margin").reason


def test_an_insurer_has_a_loss_ratio_and_no_free_cash_flow():
    flows = {"revenue": 120, "premiums_earned": 100, "claims": 65, "operating_cash_flow": 30, "capex": 1}
    books = filed("2025-02-20", **{name: {"2024": value} for name, value in flows.items()})
    assert values(books + company(sic="6331"), "revenue", "loss_ratio", "free_cash_flow") == [120, 0.65, None]
    health_plan = company(sic="6324") + filed("2025-02-20", current_assets={END: 85})
    assert values(books + health_plan, "loss_ratio", "free_cash_flow") == [None, 29]


def test_a_reits_funds_from_operations_leave_out_gains_on_property():
    flows = {"net_income": 50, "depreciation_amortization": 70, "GainLossOnSaleOfProperties": 15}
    books = filed("2025-02-20", ImpairmentOfRealEstate={"2024": 4}, **{k: {"2024": v} for k, v in flows.items()})
    assert values(books + company(sic="6798"), "ffo") == [109]
    assert values(books, "ffo") == [None]


def test_an_ifrs_filer_keeps_its_currency_and_has_no_price_ratio():
    own = {"ifrs_Revenue": {"2024": 2894, "2023": 2162}, "ifrs_ProfitLoss": {"2024": 1158, "2023": 851}}
    books = filed("2025-02-20", "20-F", "TWD", ifrs_DilutedEarningsLossPerShare={"2024": 44.67}, **own)
    books += filed("2025-02-20", "20-F", ifrs_Revenue={"2024": 88}, ifrs_ProfitLoss={"2024": 35})
    view = (books + PRICE + company(shares_per_receipt=5)).as_of("2025-03-03")
    assert (view.value("revenue").value, view.value("revenue").unit) == (2894, "TWD")
    assert view.value("pe").reason == "the statements are in TWD and the price is in USD"


def test_a_depositary_receipt_needs_its_ratio_from_the_user():
    books = filed("2025-02-20", "20-F", **EARNER) + PRICE
    assert "shares_per_receipt" in books.as_of("2025-03-03").value("pe").reason
    assert values(books + company(shares_per_receipt=4), "price", "pe", "market_cap") == [100, 5, 25e9]


@pytest.mark.parametrize(("public_float", "pe"), [(90e9, 20), (7e9, None)])
def test_the_public_float_exposes_a_receipt_that_files_as_a_domestic_company(public_float, pe):
    books = filed("2025-02-20", dei_EntityPublicFloat={"2024-06-28": public_float}, **EARNER)
    assert values(books + closed("2024-06-28", 95) + PRICE + company(incorporated="E9"), "pe") == [pe]


def test_a_preferred_share_has_no_pe():
    assert values(filed("2025-02-20", **EARNER) + PRICE + company(ticker="ACME-PB"), "pe") == [None]


@pytest.mark.parametrize(("main_price", "pe"), [(101, 20), (150_000, None)])
def test_a_second_class_has_ratios_only_if_it_trades_like_the_first(main_price, pe):
    main = closed("2025-03-03", main_price).prices()
    assert values(filed("2025-02-20", **EARNER) + PRICE + company(main_listing=main), "pe") == [pe]


def by_class(member, **lines):
    axis = f"us-gaap:StatementClassOfStockAxis=us-gaap:CommonClass{member}Member"
    facts = filed("2025-02-20", **lines).facts
    return Ledger(details=tuple(replace(f, dimensions=axis, decimals=2 if "/" in f.unit else 0) for f in facts))


def test_classes_of_unequal_worth_are_counted_in_the_tickers_own_shares():
    books = filed("2025-02-20", net_income={"2024": 21e9}) + PRICE + company(ticker="ACME-B")
    assert values(books, "eps_diluted", "market_cap") == [None, None]
    books += by_class("A", eps_basic={"2024": 15_000}, shares_outstanding={"2025-02-10": 600_000})
    books += by_class("B", eps_basic={"2024": 10}, shares_outstanding={"2025-02-10": 1.2e9})
    symbol = replace(books.details[-1], tag="dei:TradingSymbol", unit="ACME-B", value=1)
    assert values(books + Ledger(details=(symbol,)), "eps_diluted", "shares_outstanding", "pe") == [10, 2.1e9, 10]
