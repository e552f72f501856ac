"""A whole small company, for the metrics that need everything: two years of statements, prices and a yield."""

import math
from datetime import timedelta
from itertools import accumulate

from tests.metrics.ledger import company, filed, instant, traded
from tieout.warehouse.metrics.macro import Macro
from tieout.warehouse.store.rows import Observation

TODAY = "2025-03-03"
MILLION = 1e6
FLOWS = {  # millions: 2024, 2023
    "revenue": (1100, 1000),
    "cost_of_revenue": (605, 600),
    "operating_income": (220, 150),
    "pretax_income": (210, 140),
    "net_income": (160, 105),
    "operating_cash_flow": (250, 170),
    "capex": (50, 45),
    "depreciation_amortization": (40, 38),
    "stock_pay": (22, 20),
    "shares_diluted": (100, 105),
}
BALANCES = {
    "cash": (120, 80),
    "securities": (30, 20),
    "receivables": (130, 100),
    "inventory": (84, 80),
    "current_assets": (400, 300),
    "total_assets": (1600, 1400),
    "current_liabilities": (200, 200),
    "debt": (350, 400),
    "total_liabilities": (700, 650),
    "retained_earnings": (500, 340),
    "equity": (900, 750),
}
MOVES = [0.01 * math.sin(session) for session in range(260)]


def closes(beta, last):
    path = list(accumulate(MOVES, lambda price, move: price * (1 + beta * move), initial=1.0))
    return [price / path[-1] * last for price in path]


def yields(series, vintage):
    return [Observation(vintage - timedelta(1), 4.0, True, instant(str(vintage)), "")]


def acme(price=40, beta=1.2, **changes):
    """A change gives a flow's or a balance's two years, or None to leave it out."""
    lines = {"eps_diluted": {"2024": 1.6, "2023": 1.0}, "shares_outstanding": {"2025-02-10": 100 * MILLION}}
    for name, amounts in (FLOWS | BALANCES | changes).items():
        dates = ("2024-12-31", "2023-12-31") if name in BALANCES or name == "MinorityInterest" else ("2024", "2023")
        if amounts:
            lines[name] = {when: amount * MILLION for when, amount in zip(dates, amounts, strict=True)}
    market = traded(TODAY, closes(1, 500)).prices()
    around = company(benchmark=lambda: market, macro=Macro(yields))
    return filed("2025-02-20", **lines) + traded(TODAY, closes(beta, price)) + around
