"""The lines and ratios of banks, insurers and REITs."""

from typing import TYPE_CHECKING

from tieout.core.figure import Value
from tieout.core.period import Period
from tieout.core.units import RATIO
from tieout.warehouse.metrics import lines
from tieout.warehouse.metrics.metric import BANK, INSURER, MONEY, REIT, line, period_metric, reported
from tieout.warehouse.metrics.ratios import growth, positive, yearly

if TYPE_CHECKING:
    from tieout.warehouse.metrics.statements import Statements

# fmt: off
net_interest_income = reported("net_interest_income", "Interest earned less interest paid.", line(
    "Net interest income", "flow", "InterestIncomeExpenseNet"), BANK)
noninterest_income = reported("noninterest_income", "Fees, trading and all other revenue.", line(
    "Non-interest income", "flow", "NoninterestIncome"), BANK)
noninterest_expense = reported("noninterest_expense", "The cost of running the bank.", line(
    "Non-interest expense", "flow", "NoninterestExpense"), BANK)
provisions = reported("provisions", "The charge for expected credit losses.", line(
    "Provision for credit losses", "flow", "ProvisionForLoanLeaseAndOtherLosses", "ProvisionForLoanAndLeaseLosses",
    "FinancingReceivableExcludingAccruedInterestCreditLossExpenseReversal", "ProvisionForLoanLossesExpensed"), BANK)
loans = reported("loans", "Loans, net of the allowance for losses.", line(
    "Loans", "balance", "FinancingReceivableExcludingAccruedInterestAfterAllowanceForCreditLoss",
    "LoansAndLeasesReceivableNetReportedAmount", "NotesReceivableNet", "LoansReceivableNet"), BANK)
deposits = reported("deposits", "Customers' deposits.", line("Deposits", "balance", "Deposits"), BANK)

premiums_earned = reported("premiums_earned", "Premiums earned, net of reinsurance.", line(
    "Premiums earned", "flow", "PremiumsEarnedNet"), INSURER)
claims = reported("claims", "Claims and benefits incurred, net of reinsurance.", line(
    "Claims and benefits", "flow", "PolicyholderBenefitsAndClaimsIncurredNet",
    "IncurredClaimsPropertyCasualtyAndLiability"), INSURER)
investment_income = reported("investment_income", "Interest and dividends on the insurer's portfolio.", line(
    "Net investment income", "flow", "NetInvestmentIncome"), INSURER)

rental_income = reported("rental_income", "Income from operating leases.", line(
    "Rental income", "flow", "OperatingLeaseLeaseIncome", "OperatingLeasesIncomeStatementLeaseRevenue"), REIT)
real_estate = reported("real_estate", "Investment property, net of depreciation.", line(
    "Real estate", "balance", "RealEstateInvestmentPropertyNet"), REIT)
PROPERTY_GAINS = line(
    "Gains on selling property", "flow", "GainsLossesOnSalesOfInvestmentRealEstate", "GainLossOnSaleOfProperties",
    "GainLossOnSaleOfPropertiesNetOfApplicableIncomeTaxes")
PROPERTY_WRITE_DOWNS = line("Impairment of property", "flow", "ImpairmentOfRealEstate")
# fmt: on


@period_metric("Efficiency ratio", RATIO, BANK)
def efficiency_ratio(books: "Statements", period: Period) -> Value:
    """Non-interest expense over revenue. Lower is better."""
    return noninterest_expense(books, period) / positive(lines.revenue(books, period))


@period_metric("Provisions to loans", RATIO, BANK)
def credit_cost(books: "Statements", period: Period) -> Value:
    """The provision for credit losses over closing loans."""
    return yearly(provisions(books, period), period) / positive(loans(books, period))


@period_metric("Loans to deposits", RATIO, BANK)
def loans_to_deposits(books: "Statements", period: Period) -> Value:
    """Loans over deposits."""
    return loans(books, period) / positive(deposits(books, period))


@period_metric("Equity to assets", RATIO)
def equity_to_assets(books: "Statements", period: Period) -> Value:
    """Equity over total assets. It is not a regulatory capital ratio."""
    return lines.equity(books, period) / positive(lines.total_assets(books, period))


@period_metric("Loss ratio", RATIO, INSURER)
def loss_ratio(books: "Statements", period: Period) -> Value:
    """Claims and benefits over premiums earned."""
    return claims(books, period) / positive(premiums_earned(books, period))


@period_metric("Premium growth", RATIO, INSURER)
def premium_growth(books: "Statements", period: Period) -> Value:
    """Premiums earned against the same period a year earlier."""
    return growth(premiums_earned, books, period)


@period_metric("Funds from operations, estimated", MONEY, REIT)
def ffo(books: "Statements", period: Period) -> Value:
    """Net income plus depreciation and property write-downs, less gains on selling property."""
    funds = lines.net_income(books, period) + lines.depreciation_amortization(books, period)
    funds = funds - books.read(PROPERTY_GAINS, period)
    funds = funds + books.read(PROPERTY_WRITE_DOWNS, period) or funds
    return funds.noting("Estimated from GAAP lines. The company's own figure also adjusts for joint ventures.")
