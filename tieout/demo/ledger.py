"""Double-entry books, a quarter at a time. Every line is named by its us-gaap tag.

Cash moves only by the cash flow statement and equity only by its own roll-forward, so the balance
sheet balances because the entries are right, and not through a plug.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from datetime import date
from random import Random

from tieout.demo.days import FIRST_FISCAL_YEAR, FiscalQuarter
from tieout.demo.profiles import Profile

Lines = dict[str, int]

CASH = "CashAndCashEquivalentsAtCarryingValue"
PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest"
TAX_RATE = 0.21
DIVIDEND_GROWTH = 1.055
OPTION_OVERHANG = 1.014


@dataclass(frozen=True)
class Quarter:
    """The true books. Shares and dividends are on the basis from before any split."""

    fiscal_year: int
    number: int
    start: date
    end: date
    income: Lines
    cash_flow: Lines
    balances: Lines
    basic_shares: int
    shares_outstanding: int
    dividend: float
    overstated: Lines = field(default_factory=dict)  # what the first filing added to each line


def thousands(amount: float) -> int:
    return round(amount / 1000) * 1000


def diluted_shares(basic: int, net_income: int) -> int:
    """Options do not dilute a loss."""
    return thousands(basic * OPTION_OVERHANG) if net_income > 0 else basic


class Ledger(ABC):
    """What every business has: a size, owners, cash and tax."""

    def __init__(self, profile: Profile, random: Random) -> None:
        self.profile, self.random = profile, random
        self.size = float(profile.size)
        self.shares = profile.shares
        self.cash = self.paid_in = self.retained = 0

    @abstractmethod
    def earn(self, quarter: FiscalQuarter, progress: float) -> Lines:
        """The income statement down to profit before tax."""

    @abstractmethod
    def settle(self, income: Lines, payout: int, progress: float) -> tuple[Lines, Lines]:
        """The quarter's cash flows, and the assets and liabilities that they leave."""

    def about(self, amount: float, spread: float) -> int:
        return thousands(amount * self.random.gauss(1, spread))

    def flows(self, operating: int, investing: int, financing: int) -> Lines:
        self.cash += operating + investing + financing
        return {
            "NetCashProvidedByUsedInOperatingActivities": operating,
            "NetCashProvidedByUsedInInvestingActivities": investing,
            "NetCashProvidedByUsedInFinancingActivities": financing,
        }

    def close(self, quarter: FiscalQuarter, progress: float) -> Quarter:
        profile = self.profile
        self.size *= (1 + profile.growth.at(progress) + self.random.gauss(0, 0.015)) ** 0.25
        income = self.earn(quarter, progress)
        income["IncomeTaxExpenseBenefit"] = self.about(max(income[PRETAX], 0) * TAX_RATE, 0.03)
        profit = income["NetIncomeLoss"] = income[PRETAX] - income["IncomeTaxExpenseBenefit"]

        opening, self.shares = self.shares, thousands(self.shares * (1 + profile.share_issuance / 4))
        basic = thousands((opening + self.shares) / 2)
        dividend = round(profile.first_dividend * DIVIDEND_GROWTH ** (quarter.year - FIRST_FISCAL_YEAR), 2)
        worth = 4 * (profile.earnings_multiple * profit + profile.sales_multiple * income["Revenues"])
        payouts = {
            "PaymentsOfDividends": thousands(dividend * basic),
            "PaymentsForRepurchaseOfCommonStock": thousands(max(opening - self.shares, 0) * worth / basic),
        }
        cash_flow, balances = self.settle(income, sum(payouts.values()), progress)
        cash_flow |= {tag: paid for tag, paid in payouts.items() if paid}

        self.retained += profit - sum(payouts.values())
        self.paid_in += cash_flow["ShareBasedCompensation"]
        equity = self.paid_in + self.retained
        balances |= {
            CASH: self.cash,
            "RetainedEarningsAccumulatedDeficit": self.retained,
            "StockholdersEquity": equity,
            "LiabilitiesAndStockholdersEquity": balances["Liabilities"] + equity,
        }
        overstated = self._overstated(quarter, income["Revenues"])
        return Quarter(*quarter, income, cash_flow, balances, basic, self.shares, dividend, overstated)

    def _overstated(self, quarter: FiscalQuarter, revenue: int) -> Lines:
        """Invoices that no one owed: they raise receivables and the tax due, and move no cash."""
        error = self.profile.restatement
        if error is None or (quarter.year, quarter.number) != (error.fiscal_year, 4):
            return {}
        sales = thousands(revenue * error.share_of_quarter)
        tax = thousands(sales * TAX_RATE)
        earned = ("Revenues", "GrossProfit", "OperatingIncomeLoss", PRETAX)
        held = ("AccountsReceivableNetCurrent", "AssetsCurrent", "Assets", "LiabilitiesAndStockholdersEquity")
        owed = ("IncomeTaxExpenseBenefit", "LiabilitiesCurrent", "Liabilities")
        kept = ("NetIncomeLoss", "RetainedEarningsAccumulatedDeficit", "StockholdersEquity")
        return dict.fromkeys(earned + held, sales) | dict.fromkeys(owed, tax) | dict.fromkeys(kept, sales - tax)
