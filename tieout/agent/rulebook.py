"""The rules analyst's tests and the sentence that each one earns. The levels are conventions, not fitted."""

from typing import NamedTuple, get_args

from tieout.core.dossier import CompanyKind, SubjectKind

Kinds = tuple[SubjectKind, ...]
ANY: Kinds = get_args(CompanyKind)
GENERAL: Kinds = ("general",)
OPERATING: Kinds = ("general", "reit")
EARNERS: Kinds = ("general", "bank", "insurer")  # depreciation makes a REIT's earnings a poor guide
FINANCIAL: Kinds = ("bank", "insurer")
BANK: Kinds = ("bank",)
INSURER: Kinds = ("insurer",)


class Rule(NamedTuple):
    """`test` reads "NAME > LEVEL", or "NAME > FACTOR OTHER" to compare two figures.

    In `text`, `{}` cites NAME. A rule holds only if the dossier has every figure that it cites.
    """

    test: str
    weight: int
    kinds: Kinds
    text: str


# By topic. Of a topic's rules, the first that holds speaks for it.
Book = dict[str, tuple[Rule, ...]]

# fmt: off
BULL: Book = {
    "growth": (
        Rule("revenue_growth.quarter > 0.2", 3, ANY,
             "Demand is strong: revenue grew {} year on year in the latest quarter."),
        Rule("revenue_growth.quarter > 0.08", 2, ANY,
             "Revenue grew {} year on year in the latest quarter, a healthy pace."),
        Rule("revenue_growth > 0.08", 2, ANY, "Revenue grew {} in the last year reported."),
        Rule("eps_growth > 0.1", 1, EARNERS, "Earnings per share grew {} in the last year reported."),
    ),
    "valuation": (
        Rule("pb < 1", 2, FINANCIAL, "At {} book value, the shares cost less than the equity behind them."),
        Rule("pe < 0.85 pe_median", 2, EARNERS,
             "At {} earnings, the shares trade below their own median of {{pe_median}}."),
        Rule("fcf_yield > 0.06", 2, OPERATING, "A free cash flow yield of {} asks little of future growth."),
        Rule("pe < 0.8 pe_peers", 1, EARNERS,
             "At {} earnings, the shares trade below peers at {{pe_peers}}."),
        Rule("pe < 12", 1, EARNERS, "At {} earnings, expectations are low."),
    ),
    "margin trend": (
        Rule("operating_margin_change.quarter > 0.015", 2, OPERATING,
             "Operating leverage is showing: the quarter's operating margin widened by {} year on year."),
    ),
    "price momentum": (
        Rule("excess_return_12m > 0.1", 2, ANY,
             "The market is behind the story: the shares beat the benchmark by {} over the past year."),
        Rule("excess_return_3m > 0.05", 1, ANY, "The shares have lately beaten the benchmark by {}."),
    ),
    "profitability": (
        Rule("return_on_equity > 0.13", 2, FINANCIAL,
             "A return on equity of {} compounds book value at an attractive rate."),
        Rule("return_on_capital > 0.18", 1, GENERAL, "A return on capital of {} makes growth worth funding."),
        Rule("operating_margin > 0.2", 1, GENERAL, "An operating margin of {} points to pricing power."),
    ),
    "cash generation": (
        Rule("fcf_margin > 0.15", 1, OPERATING, "The business turns {} of revenue into free cash flow."),
    ),
    "balance sheet": (
        Rule("net_cash > 0", 1, GENERAL, "Net cash of {} leaves room to invest through a downturn."),
        Rule("equity_to_assets > 0.1", 1, BANK, "Equity at {} of assets is a solid buffer against losses."),
        Rule("loans_to_deposits < 0.75", 1, BANK, "Loans take up only {} of deposits, so funding is ample."),
    ),
    "cost control": (
        Rule("efficiency_ratio < 0.56", 1, BANK, "An efficiency ratio of {} marks a lean bank."),
    ),
    "credit quality": (
        Rule("credit_cost < 0.003", 1, BANK, "Credit is benign, with provisions at {} of loans."),
    ),
    "underwriting": (
        Rule("loss_ratio < 0.65", 2, INSURER, "A loss ratio of {} shows disciplined underwriting."),
    ),
    "share count": (
        Rule("dilution < -0.015", 1, ANY, "A change of {} in the share count lifts each holder's stake."),
    ),
}

BEAR: Book = {
    "growth": (
        Rule("revenue_growth.quarter < -0.03", 3, ANY,
             "The business is shrinking: revenue changed by {} year on year in the latest quarter."),
        Rule("revenue_growth < 0", 2, ANY,
             "The top line went backwards in the last year reported, with growth of {}."),
        Rule("eps_growth < -0.1", 2, EARNERS, "Earnings per share are going backwards, with growth of {}."),
        Rule("eps_growth.quarter < -0.05", 1, EARNERS,
             "Earnings per share slipped in the latest quarter, with growth of {}."),
        Rule("revenue_growth.quarter < 0.03", 1, ANY,
             "Revenue has stalled, with growth of {} in the quarter."),
        Rule("revenue_growth < 0.03", 1, ANY, "Revenue growth of {} leaves nothing for real expansion."),
    ),
    "valuation": (
        Rule("pe > 50", 3, EARNERS, "At {} earnings, the price leaves no room for a stumble."),
        Rule("pb > 2.2", 2, FINANCIAL, "At {} book value, the shares are priced for returns to stay high."),
        Rule("pe > 1.2 pe_median", 2, EARNERS,
             "At {} earnings, the shares trade above their own median of {{pe_median}}."),
        Rule("pe > 30", 2, EARNERS, "At {} earnings, much good news is already in the price."),
        Rule("ps > 12", 2, GENERAL, "At {} sales, the price assumes years of flawless execution."),
        Rule("ev_to_ebitda > 22", 2, OPERATING, "An enterprise value of {} EBITDA is demanding."),
        Rule("dcf_upside < -0.15", 1, GENERAL,
             "The price is above the desk's cash-flow value, which implies a move of {}."),
        Rule("pe > 1.25 pe_peers", 1, EARNERS,
             "At {} earnings, the shares trade above peers at {{pe_peers}}."),
    ),
    "margin trend": (
        Rule("operating_margin_change.quarter < -0.015", 2, OPERATING,
             "Costs are outrunning sales: the quarter's operating margin moved by {} year on year."),
    ),
    "price momentum": (
        Rule("excess_return_12m < -0.1", 2, ANY,
             "The market is not convinced: the return against the benchmark is {} over the past year."),
        Rule("excess_return_3m < -0.05", 1, ANY,
             "The shares have lately lost ground, with a return of {} against the benchmark."),
    ),
    "profitability": (
        Rule("operating_margin < 0", 2, OPERATING, "The business loses money, at an operating margin of {}."),
        Rule("return_on_equity < 0.08", 2, FINANCIAL,
             "A return on equity of {} is unlikely to cover the cost of that equity."),
        Rule("net_margin < 0", 2, GENERAL, "The company loses money, at a net margin of {}."),
        Rule("return_on_capital < 0.06", 1, GENERAL, "A return on capital of {} creates little value."),
    ),
    "cash generation": (
        Rule("fcf_margin < 0", 2, GENERAL, "The business consumes cash: its free cash flow margin is {}."),
    ),
    "balance sheet": (
        Rule("interest_cover < 2.5", 2, GENERAL, "Interest cover of {} leaves little room for a bad year."),
        Rule("debt_to_equity > 2", 1, OPERATING, "Debt to equity of {} limits management's options."),
        Rule("equity_to_assets < 0.06", 2, BANK, "Equity at {} of assets is a thin buffer against losses."),
        Rule("loans_to_deposits > 1", 1, BANK,
             "With loans at {} of deposits, the bank leans on dearer funding."),
    ),
    "earnings quality": (
        Rule("non_operating_share > 0.2", 1, GENERAL, "Non-operating items supply {} of pre-tax income."),
        Rule("accruals > 0.08", 1, GENERAL,
             "Profit is running ahead of cash, with accruals at {} of assets."),
        Rule("receivables_gap > 0.15", 1, GENERAL,
             "Receivables are outgrowing sales by {}, which can flatter revenue."),
        Rule("inventory_gap > 0.2", 1, GENERAL,
             "Inventory is outgrowing sales by {}, which risks markdowns."),
    ),
    "cost control": (Rule("efficiency_ratio > 0.68", 1, BANK, "Costs absorb {} of the bank's revenue."),),
    "credit quality": (
        Rule("credit_cost > 0.01", 2, BANK, "Provisions at {} of loans signal credit stress."),
    ),
    "underwriting": (
        Rule("loss_ratio > 0.78", 2, INSURER, "A loss ratio of {} leaves little for expenses."),
    ),
    "share count": (
        Rule("dilution > 0.03", 1, ANY, "Holders are being diluted: the share count grew {}."),
        Rule("stock_pay_ratio > 0.1", 1, GENERAL,
             "Stock pay takes {} of revenue, a cost that cash flow hides."),
    ),
}
# fmt: on
