"""The fictional companies. Each is here for the hard cases that it brings."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from tieout.demo.days import FIRST_DAY

MILLION = 1_000_000
CONTRACT_REVENUE = "RevenueFromContractWithCustomerExcludingAssessedTax"


class Drift(NamedTuple):
    """A rate that moves in a straight line from the first quarter to the last."""

    first: float
    last: float

    def at(self, progress: float) -> float:
        return self.first + (self.last - self.first) * progress


class Split(NamedTuple):
    day: date
    ratio: int


class Restatement(NamedTuple):
    """Sales booked too early in a year's fourth quarter, and taken out again by a 10-K/A."""

    fiscal_year: int
    share_of_quarter: float
    announced: date
    filed: date


@dataclass(frozen=True)
class Operations:
    """A maker of goods. Costs are shares of revenue."""

    gross_margin: Drift
    research: Drift
    overhead: Drift
    capex: float
    stock_pay: float
    debt: int
    interest_rate: float
    receivable_days: Drift
    inventory_days: Drift


@dataclass(frozen=True)
class Banking:
    """Yearly rates on loans, except costs, which are a share of revenue."""

    interest_margin: Drift
    fees: float
    provisions: Drift
    costs: Drift


@dataclass(frozen=True)
class Profile:
    ticker: str
    name: str
    cik: int
    sic: str
    industry: str
    business: Operations | Banking
    size: int  # the first year's revenue, or a bank's loans
    growth: Drift
    shares: int
    earnings_multiple: float  # the price tends to these multiples of earnings and of sales, added
    sales_multiple: float
    beta: float
    volatility: float  # daily, beyond the market's
    share_issuance: float = 0.0  # yearly; a negative rate is a buyback
    first_dividend: float = 0.0  # a share, each quarter
    last_month: int = 12
    by_weeks: bool = False
    listed: date = FIRST_DAY
    contract_revenue_from: date | None = None  # filings from this day on change the revenue tag
    split: Split | None = None
    restatement: Restatement | None = None
    only_tags: frozenset[str] | None = None
    files_late_in_the_day: bool = False
    gives_guidance: bool = False
    unit_sales_update: date | None = None  # an item 2.02 with no income statement
    recent_filings: int = 1000  # the rest go on an older page of the submissions

    def split_factor(self, day: date) -> int:
        """How many shares on this day one original share has become."""
        return self.split.ratio if self.split and day >= self.split.day else 1


GROWER = Profile(
    ticker="GIZMOS", name="Imaginary Gizmos Inc.", cik=9_900_001,
    sic="3674", industry="Semiconductors & Related Devices",
    business=Operations(
        gross_margin=Drift(0.54, 0.68), research=Drift(0.23, 0.17), overhead=Drift(0.21, 0.13),
        capex=0.06, stock_pay=0.05, debt=400 * MILLION, interest_rate=0.035,
        receivable_days=Drift(52, 47), inventory_days=Drift(95, 84),
    ),
    size=1_400 * MILLION, growth=Drift(0.20, 0.33), shares=148 * MILLION, share_issuance=0.006,
    earnings_multiple=21, sales_multiple=2.2, beta=1.35, volatility=0.016,
    last_month=1, by_weeks=True, contract_revenue_from=date(2022, 3, 1), split=Split(date(2025, 6, 16), 4),
    gives_guidance=True, unit_sales_update=date(2023, 8, 2),
)  # fmt: skip

DIVIDEND_PAYER = Profile(
    ticker="PICKLE", name="Make-Believe Pickle Co.", cik=9_900_002,
    sic="2030", industry="Canned, Frozen & Preserved Fruit, Veg & Food Specialties",
    business=Operations(
        gross_margin=Drift(0.385, 0.38), research=Drift(0.012, 0.012), overhead=Drift(0.205, 0.207),
        capex=0.04, stock_pay=0.006, debt=3_600 * MILLION, interest_rate=0.04,
        receivable_days=Drift(33, 34), inventory_days=Drift(62, 64),
    ),
    size=8_200 * MILLION, growth=Drift(0.04, 0.025), shares=410 * MILLION, share_issuance=-0.012,
    first_dividend=0.31, earnings_multiple=15, sales_multiple=0.6, beta=0.6, volatility=0.008,
    contract_revenue_from=date.min, recent_filings=40,
    restatement=Restatement(2023, 0.05, announced=date(2024, 3, 25), filed=date(2024, 4, 12)),
)  # fmt: skip

SHRINKER = Profile(
    ticker="PAGERS", name="Pretend Pagers Corp.", cik=9_900_003,
    sic="3663", industry="Radio & TV Broadcasting & Communications Equipment",
    business=Operations(
        gross_margin=Drift(0.335, 0.275), research=Drift(0.06, 0.075), overhead=Drift(0.215, 0.25),
        capex=0.03, stock_pay=0.01, debt=2_400 * MILLION, interest_rate=0.07,
        receivable_days=Drift(55, 76), inventory_days=Drift(70, 112),
    ),
    size=4_600 * MILLION, growth=Drift(0.0, -0.15), shares=120 * MILLION, share_issuance=0.02,
    earnings_multiple=2, sales_multiple=0.55, beta=1.25, volatility=0.023,
    last_month=6, files_late_in_the_day=True,
)  # fmt: skip

BANK = Profile(
    ticker="VAULTS", name="Storybook Bancorp", cik=9_900_004,
    sic="6021", industry="National Commercial Banks",
    business=Banking(
        interest_margin=Drift(0.041, 0.044), fees=0.014,
        provisions=Drift(0.003, 0.0045), costs=Drift(0.61, 0.58),
    ),
    size=38_000 * MILLION, growth=Drift(0.05, 0.04), shares=260 * MILLION, share_issuance=-0.015,
    first_dividend=0.19, earnings_multiple=9, sales_multiple=0.7, beta=1.05, volatility=0.011,
)  # fmt: skip

NEWCOMER = Profile(
    ticker="SPROUT", name="Hypothetical Seedlings Inc.", cik=9_900_005,
    sic="0100", industry="Agricultural Production-Crops",
    business=Operations(
        gross_margin=Drift(0.40, 0.47), research=Drift(0.18, 0.18), overhead=Drift(0.30, 0.33),
        capex=0.05, stock_pay=0.08, debt=0, interest_rate=0.08,
        receivable_days=Drift(40, 40), inventory_days=Drift(60, 60),
    ),
    size=12 * MILLION, growth=Drift(0.25, 0.25), shares=28 * MILLION,
    earnings_multiple=0, sales_multiple=5, beta=1.2, volatility=0.03, listed=date(2025, 10, 23),
    only_tags=frozenset({"Revenues", "NetIncomeLoss", "CashAndCashEquivalentsAtCarryingValue", "Assets"}),
)  # fmt: skip

PROFILES = (GROWER, DIVIDEND_PAYER, SHRINKER, BANK, NEWCOMER)

FUND_TICKER = "BASKET"
FUND_NAME = "Fictional Market Index Fund"
FUND_CIK = 9_900_006
