"""How a maker of goods and a bank each earn and spend."""

from random import Random

from tieout.core.period import Period
from tieout.demo.days import FiscalQuarter, fiscal_quarters
from tieout.demo.ledger import PRETAX, Ledger, Lines, Quarter, thousands
from tieout.demo.profiles import Banking, Operations, Profile

SEASONS = (0.975, 0.995, 1.005, 1.025)


def keep_books(profile: Profile, random: Random) -> list[Quarter]:
    business = profile.business
    ledger = _Bank(profile, business, random) if isinstance(business, Banking) else _Maker(profile, business, random)
    calendar = list(fiscal_quarters(profile.last_month, profile.by_weeks))
    return [ledger.close(quarter, index / (len(calendar) - 1)) for index, quarter in enumerate(calendar)]


class _Maker(Ledger):
    def __init__(self, profile: Profile, terms: Operations, random: Random) -> None:
        super().__init__(profile, random)
        self.terms, self.debt = terms, terms.debt
        self.cash, self.securities, self.receivables, self.inventory, self.plant, self.payables = (
            thousands(self.size * share) for share in (0.12, 0.05, 0.12, 0.11, 0.3, 0.13)
        )
        self.goodwill = thousands(self.size * 0.45)
        current = self.cash + self.securities + self.receivables + self.inventory
        self.paid_in = current + self.plant + self.goodwill - self.payables - self.debt

    def earn(self, quarter: FiscalQuarter, progress: float) -> Lines:
        terms, years = self.terms, Period(quarter.start, quarter.end).days / 365
        revenue = self.about(self.size * years * SEASONS[quarter.number - 1], 0.007)
        gross = self.about(revenue * terms.gross_margin.at(progress), 0.008)
        research = self.about(revenue * terms.research.at(progress), 0.015)
        overhead = self.about(revenue * terms.overhead.at(progress), 0.012)
        interest = thousands(self.debt * terms.interest_rate * years)
        other = self.about(self.securities * 0.03 * years, 0.1) - interest
        return {
            "Revenues": revenue,
            "CostOfRevenue": revenue - gross,
            "GrossProfit": gross,
            "ResearchAndDevelopmentExpense": research,
            "SellingGeneralAndAdministrativeExpense": overhead,
            "OperatingIncomeLoss": gross - research - overhead,
            "InterestExpense": interest,
            "NonoperatingIncomeExpense": other,
            PRETAX: gross - research - overhead + other,
        }

    def settle(self, income: Lines, payout: int, progress: float) -> tuple[Lines, Lines]:
        terms, revenue = self.terms, income["Revenues"]
        tied_up = self.receivables + self.inventory - self.payables
        self.receivables = self.about(revenue * terms.receivable_days.at(progress) / 91, 0.015)
        self.inventory = self.about(income["CostOfRevenue"] * terms.inventory_days.at(progress) / 91, 0.015)
        self.payables = self.about(revenue * 0.52, 0.015)
        released = tied_up - (self.receivables + self.inventory - self.payables)
        depreciation, stock_pay = thousands(self.plant * 0.03), self.about(revenue * terms.stock_pay, 0.04)
        capex = self.about(revenue * terms.capex, 0.1)
        operating = income["NetIncomeLoss"] + depreciation + stock_pay + released

        # Spare cash buys securities. A shortfall sells them, and then borrows.
        spare = self.cash + operating - capex - payout - self.about(self.size * 0.12, 0.04)
        bought = max(spare, -self.securities)
        borrowed = bought - spare
        self.securities += bought
        self.debt += borrowed
        self.plant += capex - depreciation
        cash_flow = self.flows(operating, -capex - bought, borrowed - payout) | {
            "PaymentsToAcquirePropertyPlantAndEquipment": capex,
            "DepreciationDepletionAndAmortization": depreciation,
            "ShareBasedCompensation": stock_pay,
        }
        current, due = (
            self.cash + self.securities + self.receivables + self.inventory,
            thousands(self.debt / 10),
        )
        return cash_flow, {
            "MarketableSecuritiesCurrent": self.securities,
            "AccountsReceivableNetCurrent": self.receivables,
            "InventoryNet": self.inventory,
            "AssetsCurrent": current,
            "PropertyPlantAndEquipmentNet": self.plant,
            "Goodwill": self.goodwill,
            "Assets": current + self.plant + self.goodwill,
            "LongTermDebtCurrent": due,
            "LiabilitiesCurrent": self.payables + due,
            "LongTermDebtNoncurrent": self.debt - due,
            "Liabilities": self.payables + self.debt,
        }


class _Bank(Ledger):
    def __init__(self, profile: Profile, terms: Banking, random: Random) -> None:
        super().__init__(profile, random)
        self.terms = terms
        self.loans, self.cash, self.securities, self.deposits, self.debt = (
            thousands(self.size * share) for share in (1, 0.09, 0.33, 1.2, 0.08)
        )
        self.paid_in = self.loans + self.cash + self.securities - self.deposits - self.debt

    def earn(self, quarter: FiscalQuarter, progress: float) -> Lines:
        terms = self.terms
        interest = self.about(self.loans * terms.interest_margin.at(progress) / 4, 0.008)
        fees = self.about(self.loans * terms.fees / 4, 0.03)
        provision = self.about(self.loans * terms.provisions.at(progress) / 4, 0.15)
        costs = self.about((interest + fees) * terms.costs.at(progress), 0.01)
        return {
            "Revenues": interest + fees,
            "InterestIncomeExpenseNet": interest,
            "NoninterestIncome": fees,
            "ProvisionForLoanLeaseAndOtherLosses": provision,
            "NoninterestExpense": costs,
            PRETAX: interest + fees - provision - costs,
        }

    def settle(self, income: Lines, payout: int, progress: float) -> tuple[Lines, Lines]:
        provision = income["ProvisionForLoanLeaseAndOtherLosses"]
        stock_pay = self.about(income["Revenues"] * 0.015, 0.04)
        operating = income["NetIncomeLoss"] + provision + stock_pay
        lent = thousands(self.size) - self.loans + provision
        taken_in = self.about(self.size * 1.2, 0.004) - self.deposits
        bought = self.cash + operating + taken_in - lent - payout - self.about(self.size * 0.09, 0.04)
        self.loans += lent - provision
        self.deposits += taken_in
        self.securities += bought
        cash_flow = self.flows(operating, -lent - bought, taken_in - payout)
        return cash_flow | {"ShareBasedCompensation": stock_pay}, {
            "LoansAndLeasesReceivableNetReportedAmount": self.loans,
            "AvailableForSaleSecuritiesDebtSecurities": self.securities,
            "Assets": self.cash + self.loans + self.securities,
            "Deposits": self.deposits,
            "LongTermDebt": self.debt,
            "Liabilities": self.deposits + self.debt,
        }
