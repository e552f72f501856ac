"""The lines of the three statements, and the tags that filers use for them, in order of preference."""

from typing import TYPE_CHECKING

from tieout.core.figure import Value
from tieout.core.period import Period
from tieout.core.units import SHARES
from tieout.warehouse.metrics import funding, recipes
from tieout.warehouse.metrics.metric import GENERAL, MONEY, NOT_FINANCIAL, PER_SHARE, line, period_metric, reported

if TYPE_CHECKING:
    from tieout.warehouse.metrics.statements import Statements

# fmt: off

# Income statement

revenue = reported("revenue", "Total revenue. For a bank it is net of interest expense.", line(
    "Revenue", "flow", *recipes.REVENUE, choose=recipes.revenue, steady=True, unsigned=True))
cost_of_revenue = reported("cost_of_revenue", "The direct cost of what was sold.", line(
    "Cost of revenue", "flow", *recipes.COST_TOTALS, *recipes.COST_PARTS,
    choose=recipes.cost_of_revenue, steady=True, unsigned=True), NOT_FINANCIAL)
GROSS_PROFIT = line("Gross profit", "flow", "GrossProfit", "ifrs-full:GrossProfit")
research_development = reported("research_development", "Research and development expense.", line(
    "Research and development", "flow", "ResearchAndDevelopmentExpense",
    "ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost", "ifrs-full:ResearchAndDevelopmentExpense",
    unsigned=True), GENERAL)
selling_general = reported("selling_general", "Selling, general and administrative expense.", line(
    "Selling, general and administrative", "flow", "SellingGeneralAndAdministrativeExpense",
    "ifrs-full:SellingGeneralAndAdministrativeExpense", "SellingAndMarketingExpense",
    choose=recipes.selling_general, unsigned=True), NOT_FINANCIAL)
operating_income = reported("operating_income", "Profit before interest, other income and tax, as filed.", line(
    "Operating income", "flow", "OperatingIncomeLoss", "ifrs-full:ProfitLossFromOperatingActivities"), NOT_FINANCIAL)
INTEREST = line(
    "Interest expense", "flow", "InterestExpense", "InterestExpenseNonoperating", "InterestAndDebtExpense",
    "ifrs-full:FinanceCosts", choose=recipes.paid_out, unsigned=True)
interest_expense = reported("interest_expense", "Interest on borrowings.", INTEREST, NOT_FINANCIAL)
PRETAX = line(
    "Pre-tax income", "flow",
    "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest",
    "IncomeLossFromContinuingOperationsBeforeIncomeTaxesMinorityInterestAndIncomeLossFromEquityMethodInvestments",
    "ifrs-full:ProfitLossBeforeTax")
CONTINUING_INCOME = line(
    "Income from continuing operations", "flow", recipes.CONTINUING, "ProfitLoss", "NetIncomeLoss",
    choose=recipes.continuing_income)
NON_OPERATING = line("Non-operating income", "flow", "NonoperatingIncomeExpense", "OtherNonoperatingIncomeExpense")
MINORITY_INCOME = line("Minority interests' share of profit", "flow", recipes.MINORITY_INCOME)
income_tax = reported("income_tax", "Income tax expense; a benefit is negative.", line(
    "Income tax", "flow", "IncomeTaxExpenseBenefit", "ifrs-full:IncomeTaxExpenseContinuingOperations"))
NET_INCOME = line(
    "Net income", "flow", "NetIncomeLoss", "ifrs-full:ProfitLossAttributableToOwnersOfParent", "ProfitLoss",
    "ifrs-full:ProfitLoss", "NetIncomeLossAvailableToCommonStockholdersBasic", choose=recipes.net_income)
net_income = reported("net_income", "Profit that belongs to the parent's shareholders.", NET_INCOME)
INCOME_TO_COMMON = line(
    "Net income to common shareholders", "flow", "NetIncomeLossAvailableToCommonStockholdersDiluted",
    "NetIncomeLossAvailableToCommonStockholdersBasic")
EPS_DILUTED = line(
    "Diluted EPS", "flow", "EarningsPerShareDiluted", "EarningsPerShareBasicAndDiluted",
    "ifrs-full:DilutedEarningsLossPerShare", "ifrs-full:BasicAndDilutedEarningsLossPerShare",
    recipes.CONTINUING_EPS, unit=PER_SHARE, choose=recipes.earnings_a_share)
EPS_BASIC = line(
    "Basic EPS", "flow", "EarningsPerShareBasic", "EarningsPerShareBasicAndDiluted",
    "ifrs-full:BasicEarningsLossPerShare", unit=PER_SHARE, choose=recipes.earnings_a_share)
SHARES_DILUTED = line(
    "Diluted shares", "average", "WeightedAverageNumberOfDilutedSharesOutstanding",
    "WeightedAverageNumberOfShareOutstandingBasicAndDiluted", "ifrs-full:AdjustedWeightedAverageShares",
    unit=SHARES, steady=True)
SHARES_BASIC = line(
    "Basic shares", "average", "WeightedAverageNumberOfSharesOutstandingBasic",
    "WeightedAverageNumberOfShareOutstandingBasicAndDiluted", "ifrs-full:WeightedAverageShares",
    unit=SHARES, steady=True)
shares_diluted = reported("shares_diluted", "The period's weighted average of diluted shares.", SHARES_DILUTED)
shares_basic = reported("shares_basic", "The period's weighted average of shares outstanding.", SHARES_BASIC)

# Cash flow statement

operating_cash_flow = reported("operating_cash_flow", "Net cash from operating activities.", line(
    "Operating cash flow", "flow", "NetCashProvidedByUsedInOperatingActivities",
    "NetCashProvidedByUsedInOperatingActivitiesContinuingOperations",
    "ifrs-full:CashFlowsFromUsedInOperatingActivities", choose=recipes.operating_cash_flow))
investing_cash_flow = reported("investing_cash_flow", "Net cash from investing activities.", line(
    "Investing cash flow", "flow", "NetCashProvidedByUsedInInvestingActivities",
    "NetCashProvidedByUsedInInvestingActivitiesContinuingOperations",
    "ifrs-full:CashFlowsFromUsedInInvestingActivities"))
financing_cash_flow = reported("financing_cash_flow", "Net cash from financing activities.", line(
    "Financing cash flow", "flow", "NetCashProvidedByUsedInFinancingActivities",
    "NetCashProvidedByUsedInFinancingActivitiesContinuingOperations",
    "ifrs-full:CashFlowsFromUsedInFinancingActivities"))
capex = reported("capex", "Cash paid for property and equipment, as a positive amount.", line(
    "Capital expenditure", "flow", *recipes.CAPEX_TOTALS, *recipes.CAPEX_WELLS, *recipes.CAPEX_OTHER,
    choose=recipes.capex, unsigned=True))
depreciation_amortization = reported("depreciation_amortization", "Depreciation and amortisation.", line(
    "Depreciation and amortisation", "flow", *recipes.DEPRECIATION_TOTALS, *recipes.DEPRECIATION,
    choose=recipes.depreciation, unsigned=True))
stock_pay = reported("stock_pay", "Share-based compensation expense.", line(
    "Stock pay", "flow", "ShareBasedCompensation", "AllocatedShareBasedCompensationExpense",
    "ifrs-full:AdjustmentsForSharebasedPayments", choose=recipes.paid_out, unsigned=True))
dividends_paid = reported("dividends_paid", "Cash dividends paid, as a positive amount.", line(
    "Dividends paid", "flow", "PaymentsOfDividends", "PaymentsOfDividendsCommonStock", "PaymentsOfOrdinaryDividends",
    "ifrs-full:DividendsPaidClassifiedAsFinancingActivities", choose=recipes.paid_out, unsigned=True))
buybacks = reported("buybacks", "Cash paid to repurchase common shares, as a positive amount.", line(
    "Buybacks", "flow", "PaymentsForRepurchaseOfCommonStock", "ifrs-full:PaymentsToAcquireOrRedeemEntitysShares",
    choose=recipes.paid_out, unsigned=True))

# Balance sheet

cash = reported("cash", "Cash and cash equivalents.", line(
    "Cash", "balance", "CashAndCashEquivalentsAtCarryingValue", "ifrs-full:CashAndCashEquivalents",
    recipes.ALL_CASH, "Cash", choose=recipes.cash))
securities = reported("securities", "Marketable securities, short and long term.", line(
    "Marketable securities", "balance", *funding.SECURITIES, choose=funding.securities, summed=True), NOT_FINANCIAL)
SECURITIES_IN_NOTES = line(
    "Securities in the notes", "balance", "AvailableForSaleSecurities", "AvailableForSaleSecuritiesDebtSecurities")
receivables = reported("receivables", "Trade receivables due within a year, net of allowances.", line(
    "Receivables", "balance", "AccountsReceivableNetCurrent", "ReceivablesNetCurrent",
    "ifrs-full:CurrentTradeReceivables", "ifrs-full:TradeAndOtherCurrentReceivables"), NOT_FINANCIAL)
inventory = reported("inventory", "Inventory, net.", line(
    "Inventory", "balance", *recipes.INVENTORY_TOTALS, *recipes.FINISHED_GOODS, choose=recipes.inventory), GENERAL)
current_assets = reported("current_assets", "Assets expected to turn into cash within a year.", line(
    "Current assets", "balance", "AssetsCurrent", "ifrs-full:CurrentAssets"), NOT_FINANCIAL)
goodwill = reported("goodwill", "What acquisitions cost above their net assets.", line(
    "Goodwill", "balance", "Goodwill", "ifrs-full:Goodwill"))
ASSETS = line("Total assets", "balance", "Assets", "ifrs-full:Assets", steady=True)
total_assets = reported("total_assets", "Everything the company owns.", ASSETS)
current_liabilities = reported("current_liabilities", "Liabilities due within a year.", line(
    "Current liabilities", "balance", "LiabilitiesCurrent", "ifrs-full:CurrentLiabilities"), NOT_FINANCIAL)
debt = reported("debt", "Borrowings, short and long term. Operating leases are left out.", line(
    "Debt", "balance", *funding.DEBT, choose=funding.debt, steady=True, summed=True), NOT_FINANCIAL)
LIABILITIES = line("Total liabilities", "balance", "Liabilities", "ifrs-full:Liabilities")
retained_earnings = reported("retained_earnings", "Profit kept since the start; a deficit is negative.", line(
    "Retained earnings", "balance", "RetainedEarningsAccumulatedDeficit", "ifrs-full:RetainedEarnings"))
equity = reported("equity", "Equity that belongs to the parent's shareholders.", line(
    "Equity", "balance", "StockholdersEquity", "ifrs-full:EquityAttributableToOwnersOfParent",
    recipes.TOTAL_EQUITY, "ifrs-full:Equity", choose=recipes.equity))
ALL_EQUITY = line("Equity with minority interests", "balance", recipes.TOTAL_EQUITY, "ifrs-full:Equity")
MINORITY = line("Minority interests", "balance", "MinorityInterest", "ifrs-full:NoncontrollingInterests")
REDEEMABLE = line(
    "Redeemable equity", "balance", recipes.ALL_REDEEMABLE, *recipes.PARENTS_REDEEMABLE, recipes.OTHERS_REDEEMABLE,
    choose=recipes.redeemable)
PREFERRED = line(
    "Preferred stock", "balance", "PreferredStockIncludingAdditionalPaidInCapitalNetOfDiscount",
    "PreferredStockIncludingAdditionalPaidInCapital", "PreferredStockValue")
LIABILITIES_AND_EQUITY = line(
    "Liabilities and equity", "balance", "LiabilitiesAndStockholdersEquity", "ifrs-full:EquityAndLiabilities")

# Cover page

COVER_SHARES = line("Shares on the cover page", "balance", "dei:EntityCommonStockSharesOutstanding", unit=SHARES)
BALANCE_SHARES = line(
    "Shares on the balance sheet", "balance", "CommonStockSharesOutstanding", "ifrs-full:NumberOfSharesOutstanding",
    unit=SHARES)
PUBLIC_FLOAT = line("Public float", "balance", "dei:EntityPublicFloat")

# fmt: on


@period_metric("Pre-tax income", MONEY, source=PRETAX)
def pretax_income(books: "Statements", period: Period) -> Value:
    """Profit from continuing operations before tax: as filed, or else that after tax plus the tax."""
    return books.read(PRETAX, period) or books.read(CONTINUING_INCOME, period) + income_tax(books, period)
