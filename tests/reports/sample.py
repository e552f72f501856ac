"""A note of typical size on a company that does not exist, and a run that holds it."""

import random
from datetime import date, timedelta

from msgspec.structs import replace

from tieout.core import clock
from tieout.core.debate import Call, Case, Claim, Debate, Flip
from tieout.core.dossier import Disagreement, Dossier, Event
from tieout.core.figure import Figure, Gap, assume, derive
from tieout.core.note import Note, Outcome, Performance, Quarter, Run
from tieout.core.period import Period
from tieout.core.receipt import Reported

TODAY = date(2026, 3, 13)
AS_OF = clock.end_of(TODAY)
ARCHIVE = "https://www.sec.gov/Archives/edgar/data/9900001"
QUARTERS = [
    Period(date(year, month, 1), date(year + month // 10, (month + 3) % 12, 1) - timedelta(1))
    for year in (2023, 2024, 2025)
    for month in (1, 4, 7, 10)
]
YEAR = Period(QUARTERS[-4].start, QUARTERS[-1].end)
SESSIONS = tuple(day for back in range(352, -1, -1) if (day := TODAY - timedelta(back)).weekday() < 5)

# Each line as a share of revenue.
FLOWS = {
    **{"Revenue": 1, "Cost of revenue": 0.42, "Gross profit": 0.58, "Research and development": 0.14},
    **{"Selling and administrative": 0.17, "Operating income": 0.27, "Interest expense": 0.01},
    **{"Pretax income": 0.26, "Income tax": 0.05, "Net income": 0.21, "Operating cash flow": 0.28},
    **{"Capex": 0.09, "Depreciation": 0.05, "Stock compensation": 0.04, "Dividends paid": 0.03},
    **{"Buybacks": 0.08},
}
BALANCES = {
    **{"Cash": 1.1, "Receivables": 0.7, "Inventory": 0.6, "Current assets": 2.6, "Goodwill": 0.9},
    **{"Total assets": 6.2, "Payables": 0.4, "Current liabilities": 1.2, "Debt": 0.8, "Equity": 3.7},
}


def key(label):
    return label.lower().replace(" ", "_")


def filed(label, value, period, unit="USD"):
    accession = f"0009900001-{period.end:%y}-0000{period.end:%m}"
    receipt = Reported(
        *("SEC EDGAR", "9900001", "us-gaap:" + label.title().replace(" ", "")),
        f"{ARCHIVE}/{accession.replace('-', '')}/{accession}-index.htm",
        clock.at(period.end + timedelta(36), 16, 31),
        accession,
        "10-K" if period.end.month == 12 else "10-Q",
        body="ab" * 32,
    )
    return Figure(value, unit, period, receipt, label, key(label))


def vended(source, subject, label, value, unit, day=TODAY):
    receipt = Reported(source, subject, "close", f"https://vendor.example/{subject}", clock.at(day, 16))
    return Figure(value, unit, Period(None, day), receipt, label)


def quarterly(label, place):
    revenue = 1.9e9 * 1.05**place * (1.06 if place % 4 == 3 else 1)
    drift = 1 if label == "Revenue" else 0.86 + 0.014 * place + random.Random(f"{label}{place}").random() / 25
    return filed(label, round(revenue * FLOWS[label] * drift, -6), QUARTERS[place])


def trailing(label, last=11):
    parts = [quarterly(label, place) for place in range(last - 3, last + 1)]
    period = Period(parts[0].period.start, parts[-1].period.end)
    total = derive(sum(part.value for part in parts), "USD", period, "{} + {} + {} + {}", *parts)
    return total.named(label, metric=key(label), span="ttm")


def performance(ticker, drift, noise, price):
    steps = random.Random(ticker)
    growth = [1.0]
    for _ in SESSIONS[1:]:
        growth.append(growth[-1] * (1 + steps.gauss(drift, noise)))
    closes = (
        vended("Example Prices", ticker, "Price", price, "USD/share"),
        vended("Example Prices", ticker, "Price", round(price / growth[-1], 2), "USD/share", SESSIONS[0]),
    )
    total = derive(growth[-1] - 1, "ratio", Period(SESSIONS[0], TODAY), "{} / {} - 1", *closes)
    return Performance(ticker, SESSIONS, tuple(growth), total.named("Total return"))


def sections(own, benchmark):
    results = {key(label): trailing(label) for label in FLOWS}
    close = Period(None, YEAR.end)
    balance = {key(label): filed(label, round(3.4e9 * size), close) for label, size in BALANCES.items()}
    revenue, income, equity = results["revenue"], results["net_income"], balance["equity"]
    results["free_cash_flow"] = (results["operating_cash_flow"] - results["capex"]).named("Free cash flow")
    for label in ("Revenue", "Gross profit", "Operating income", "Net income", "Operating cash flow"):
        growth = trailing(label) / trailing(label, 7) - 1
        results[f"{key(label)}_growth"] = growth.named(f"{label} growth")
    latest = quarterly("Revenue", 11) / quarterly("Revenue", 7) - 1
    results["revenue_growth.quarter"] = latest.named("Revenue growth")
    balance["net_cash"] = (balance["cash"] - balance["debt"]).named("Net cash").noting("excludes leases")
    price = vended("Example Prices", "FICT", "Price", 148.2, "USD/share")
    cap = (price * filed("Shares outstanding", 412e6, close, "shares")).named("Market cap")
    multiples = {"pe": ("P/E", income), "pb": ("Price to book", equity), "ps": ("Price to sales", revenue)}
    margins = {"gross": "gross_profit", "operating": "operating_income", "net": "net_income"}
    return {
        "Market": {
            "price": price,
            "market_cap": cap,
            "return_12m": own.total_return,
            "excess_return_12m": (own.total_return - benchmark.total_return).named("Return over SPY"),
            "volatility": derive(0.27, "ratio", own.total_return.period, "volatility({})", price).named("Volatility"),
        },
        "Results": results,
        "Margins and returns": {
            **{
                f"{name}_margin": (results[line] / revenue).named(f"{name.title()} margin")
                for name, line in margins.items()
            },
            "return_on_equity": (income / equity).named("Return on equity"),
            "return_on_assets": (income / balance["total_assets"]).named("Return on assets"),
        },
        "Balance sheet": balance,
        "Valuation": {
            **{name: (cap / base).named(label, unit="multiple") for name, (label, base) in multiples.items()},
            "enterprise_value": (cap - balance["net_cash"]).named("Enterprise value"),
            "fcf_yield": (results["free_cash_flow"] / cap).named("Free cash flow yield"),
        },
        "Earnings quality": {
            f"{key(label)}_share": ((results | balance)[key(label)] / revenue).named(f"{label} to revenue")
            for label in [*list(FLOWS)[10:], *list(BALANCES)[:8]]
        },
        "Macro": {
            "macro.DGS10": vended("Example Macro", "DGS10", "Ten-year Treasury yield", 4.21, "percent"),
            "macro.UNRATE": vended("Example Macro", "UNRATE", "Unemployment rate", 4.3, "percent"),
        },
    }


def quarter(place):
    revenue = quarterly("Revenue", place)
    lines = {
        "Gross margin": "Gross profit",
        "Operating margin": "Operating income",
        "Net margin": "Net income",
    }
    margins = {label: (quarterly(line, place) / revenue).named(label) for label, line in lines.items()}
    if place == 4:
        margins["Gross margin"] = Gap("cost of revenue was not reported", QUARTERS[place])
    if place == 7:
        revenue = revenue.noting("restated in a later filing")
    return Quarter(QUARTERS[place].end, revenue, margins)


def claims(*texts):
    return tuple(Claim(text) for text in texts)


def debate(dossier):
    chosen = {"by": "rules", "at": AS_OF}
    call = Call(
        stance="long",
        confidence=assume(0.62, "ratio", "Confidence", low=0.5, high=0.95, **chosen),
        pass_reason=None,
        thesis=claims(
            "Revenue is growing {{revenue_growth}} and the operating margin has widened to "
            "{{operating_margin}}, so earnings are compounding faster than sales.",
            "At {{pe}} earnings the shares pay for that growth, but not for more margin.",
        ),
        catalysts=claims("The next report shows whether the pace in {{filing.1}} has held."),
        risks=claims(
            "Inventory of {{inventory}} would weigh on margins if orders slow.",
            "A rise in the long bond yield from {{macro.DGS10}} would compress the multiple.",
        ),
        valuation=claims("Full but not stretched: a free cash flow yield of {{fcf_yield}}."),
        flip_fact=Claim("A quarter of slower growth would show that demand was pulled forward."),
        flip=Flip("revenue_growth.quarter", "below", assume(0.12, "ratio", "Flip", low=-1, high=1, **chosen)),
    )
    bull = claims(
        "Revenue reached {{revenue}}, and the latest quarter grew {{revenue_growth.quarter}} on the year.",
        "A gross margin of {{gross_margin}} points to pricing power that rivals have not dented.",
        "Free cash flow of {{free_cash_flow}} and net cash of {{net_cash}} fund growth with no new shares.",
        "Management has earned the benefit of the doubt.",
    )
    bear = claims(
        "The shares trade at {{ps}} sales, which leaves no room for an ordinary quarter.",
        "Stock compensation of {{stock_compensation}} flatters cash flow.",
    )
    rebuttals = claims("The growth is bought: capex takes {{capex_share}} of revenue.")
    return Debate(
        **{"as_of": AS_OF, "analyst": "rules", "prompt_hash": "0" * 64, "dropped": 2},
        **{"bull": Case(bull), "bear": Case(bear, rebuttals), "call": call},
        **{"figures": dossier.figures, "events": dossier.events},
    )


def sample_note():
    lines = (performance("FICT", 0.0012, 0.016, 148.2), performance("SPY", 0.0005, 0.007, 661.0))
    by_section = sections(*lines)
    figures = {name: figure for section in by_section.values() for name, figure in section.items()}
    figures["revenue.annual"] = filed("Revenue in the annual report", figures["revenue"].value + 41e6, YEAR)
    figures["revenue.difference"] = (figures["revenue.annual"] - figures["revenue"]).named("Difference")
    figures["goodwill"] = figures["goodwill"].named("Goodwill", untied="the segments sum to less")
    dossier = Dossier(
        **{"ticker": "FICT", "company": "Fictional Instruments Corp.", "cik": 9900001, "kind": "general"},
        **{"industry": "Imaginary measuring devices", "as_of": AS_OF, "benchmark": "SPY", "horizon": 63},
        figures=figures,
        gaps={
            "eps_diluted": Gap("no diluted share count is reported", label="Diluted EPS"),
            "eps_growth": Gap("no diluted share count is reported", label="EPS growth"),
            "interest_cover": Gap("interest paid is not tagged", label="Interest cover"),
        },
        sections={heading: tuple(section) for heading, section in by_section.items()},
        events={"filing.1": Event(date(2026, 2, 3), "8-K: results of operations", f"{ARCHIVE}/8k.htm")},
        watchable=("revenue_growth.quarter",),
        disagreements=(Disagreement("The quarters and the year", "revenue", "revenue.annual", "revenue.difference"),),
    )
    quarters = tuple(quarter(place) for place in range(len(QUARTERS)))
    return Note(dossier=dossier, debate=debate(dossier), performance=lines, quarters=quarters)


def with_call(note, **changes):
    return replace(note, debate=replace(note.debate, call=replace(note.debate.call, **changes)))


def saying_everywhere(text):
    """The sample, with this text in each place that a filing, a user or a model can write to."""
    note = sample_note()
    revenue = filed("Revenue", 5e9, YEAR)
    receipt = replace(revenue.receipt, field=text, form=text, url="javascript:document.title='ran'")
    figures = note.dossier.figures | {
        "revenue": replace(revenue, receipt=receipt, label=text, notes=(text,), untied=text),
        "macro.X": vended(text, text, text, 1.0, "percent"),
    }
    events = {"filing.1": Event(TODAY, text, f"{ARCHIVE}/a) [b](c.htm")}
    dossier = replace(
        note.dossier,
        **{"company": text, "industry": text, "figures": figures, "events": events},
        **{"gaps": {"x": Gap(text, label=text)}, "sections": {text: ("revenue",)}},
        disagreements=(Disagreement(text, "revenue", "revenue.annual", "revenue.difference"),),
    )
    bull = Case(claims(text, f"{text}{{{{revenue}}}}{text}{{{{filing.1}}}}"))
    argued = replace(debate(dossier), analyst=text, bull=bull)
    return replace(note, dossier=dossier, debate=argued, warnings=(text,))


def sample_run():
    note = sample_note()
    names = ("price", "market_cap", "pe", "revenue_growth", "operating_margin")
    figures = {name: note.dossier.figures[name] for name in names}

    def noted(ticker, company, stance, confidence=None, status="covered"):
        shown = dict(figures)
        if confidence:
            shown["confidence"] = assume(confidence, "ratio", "Confidence", by="rules", low=0.5, high=0.95)
        return Outcome(
            **{"ticker": ticker, "status": status, "company": company, "stance": stance},
            **{"has_note": True, "figures": shown, "dropped": 1},
        )

    outcomes = (
        noted("THIN", "Thin Air Holdings", "pass"),
        noted("MYTH", "Mythical Bancorp", "short", 0.58, "carried"),
        noted("FICT", "Fictional Instruments Corp.", "long", 0.62),
        noted("UNRL", "Unreal Freight Inc.", "long", 0.71),
        Outcome(ticker="NOPE", status="failed", error="The SEC lists no ticker NOPE."),
        Outcome(ticker="FUND", status="failed", not_covered=True, error="FUND is a fund, not a company."),
    )
    return Run(id="sample", as_of=AS_OF, analyst="rules", outcomes=outcomes, health=("All checks passed.",))
