"""Dossiers of a fictional company, with every name that a real one can have."""

from datetime import date

from tieout.core import clock
from tieout.core.dossier import Dossier, Event
from tieout.core.figure import Figure
from tieout.core.period import Period
from tieout.core.receipt import Reported

AS_OF = clock.end_of(date(2026, 3, 13))
YEAR = Period(date(2025, 1, 1), date(2025, 12, 31))
QUARTER = Period(date(2025, 10, 1), date(2025, 12, 31))
FILING = "https://www.sec.gov/Archives/edgar/data/1/000000000126000001/report.htm"

# Growing, but with earnings per share and recent returns going the other way.
BY_UNIT = {
    "USD/share": "price 84.2 eps_diluted 3.1 eps_diluted.quarter 0.8 dcf_value 70.5",
    "USD": """market_cap 42e9 enterprise_value 40e9 revenue 9.1e9 revenue.quarter 2.5e9 operating_income 2e9
        net_income 1.55e9 operating_cash_flow 2.2e9 capex 5e8 free_cash_flow 1.7e9 cash 2e9
        cash_and_securities 3.5e9 debt 1.5e9 net_cash 2e9 equity 7e9 total_assets 13e9
        net_interest_income 1e9 premiums_earned 1e9 gross_profit 5.5e9""",
    "ratio": """return_1m -0.02 return_3m -0.06 return_12m 0.31 excess_return_3m -0.04 excess_return_12m 0.14
        momentum 0.33 volatility 0.32 drawdown -0.12 revenue_growth 0.18 revenue_growth.quarter 0.22
        eps_growth -0.05 eps_growth.quarter -0.08 gross_margin 0.61 operating_margin 0.22
        operating_margin.quarter 0.24 operating_margin_change.quarter 0.02 net_margin 0.17 fcf_margin 0.19
        return_on_equity 0.22 return_on_assets 0.12 return_on_capital 0.2 fcf_yield 0.04 dividend_yield 0.01
        dcf_upside -0.16 implied_growth 0.11 non_operating_share 0.03 accruals -0.05 receivables_gap 0.02
        inventory_gap -0.01 stock_pay_ratio 0.05 dilution 0.004 efficiency_ratio 0.6 credit_cost 0.005
        loans_to_deposits 0.8 equity_to_assets 0.08 loss_ratio 0.7""",
    "multiple": """debt_to_equity 0.21 current_ratio 2.1 interest_cover 28 pe 27.2 pe_run_rate 26.3
        pe_median 24 pe_peers 31 ps 4.6 pb 6 ev_to_ebitda 16.5""",
    "number": "beta 1.3 piotroski 7 altman 6.2 macro.VIXCLS 19.5",
    "percent": "macro.DGS10 4.21 macro.T10Y2Y 0.55 macro.UNRATE 4.4",
}
LEDGER = {
    name: (float(value), unit)
    for unit, text in BY_UNIT.items()
    for name, value in zip(text.split()[::2], text.split()[1::2], strict=True)
}


def figure(name, value, unit):
    label = name.replace("_", " ").replace(".quarter", ", latest quarter").capitalize() + " (reported)"
    receipt = Reported("sec", "1", name, FILING, AS_OF - 86_400, "0000000001-26-000001")
    return Figure(value, unit, QUARTER if name.endswith(".quarter") else YEAR, receipt, label)


def dossier(values=None, *, without=(), **fields):
    figures = {
        name: figure(name, (values or {}).get(name, value), unit)
        for name, (value, unit) in LEDGER.items()
        if name not in without
    }
    events = {f"filing.{n}": Event(date(2026, 2, 20 - n), "8-K: results of operations", FILING) for n in range(1, 9)}
    defaults = {
        "ticker": "QUIL",
        "company": "Quillon Instruments Inc",
        "cik": 1,
        "industry": "Measuring devices",
        "kind": "general",
        "as_of": AS_OF,
        "benchmark": "SPY",
        "horizon": 63,
        "figures": figures,
        "gaps": {},
        "sections": {"Figures": tuple(figures)},
        "events": events,
        "watchable": tuple(name for name in figures if name != "pe_median"),
    }
    return Dossier(**defaults | fields)
