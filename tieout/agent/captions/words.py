"""The words that code understands beside a figure. Any other word is strange, and earns the figure a caption.

So a word that is missing here costs a needless caption, and never lets a figure pass for another.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

from tieout.agent.captions.timing import WHEN
from tieout.agent.directions import DOWN, UP
from tieout.agent.standing import AHEAD, BEHIND
from tieout.agent.vocabulary import either
from tieout.warehouse.metrics.catalog import METRICS

Kind = Literal["figure", "company", "name", "when", "growth", "median", "peers", "per_share", "it", "plain", "strange"]

RETURNS = "return returned total_return"
# What else each metric is called, besides its label. A name that could mean either of two is under both.
ALSO = {
    "revenue": "sales top_line",
    "operating_income": "operating_profit",
    "net_income": "net_profit net_loss earnings earned bottom_line",
    "eps_diluted": "EPS earnings earnings_per_share",
    "research_development": "R&D R&D_spending",
    "selling_general": "SG&A",
    "operating_cash_flow": "cash_from_operations",
    "free_cash_flow": "FCF",
    "capex": "capex capital_spending",
    "stock_pay": "stock_based_compensation stock_compensation SBC",
    "loans": "loan_book",
    "dividends_paid": "dividends",
    "buybacks": "buyback repurchases share_repurchases",
    "cash": "cash_and_equivalents",
    "cash_and_securities": "cash_and_marketable_securities cash_and_investments",
    "equity": "shareholders'_equity book_value",
    "shares_diluted": "share_count",
    "fcf_margin": "FCF_margin",
    "fcf_yield": "FCF_yield",
    "return_on_equity": "ROE",
    "return_on_assets": "ROA",
    "return_on_capital": "return_on_capital ROCE",
    "debt_to_equity": "debt/equity",
    "price": "share_price stock_price closed",
    "market_cap": "market_value market_capitalization market_capitalisation",
    "pe": "earnings PE price_to_earnings",
    "ps": "sales revenue P/S",
    "pb": "book book_value P/B",
    "ev_to_ebitda": "EV/EBITDA EBITDA",
    "dcf_value": "DCF DCF_value fair_value",
    "implied_growth": "implied_growth price_implies_growth price_assumes_growth price_already_assumes_growth",
    "drawdown": "drawdown 52_week_high",
    **dict.fromkeys(("return_1m", "return_3m", "return_12m"), RETURNS),
    **dict.fromkeys(("excess_return_3m", "excess_return_12m"), "excess_return"),
}

# After one of these, the sentence has gone on to something else.
JOINS = either("and but while whereas so yet though although because which")
COMPARES = f"{either('against versus vs compared than above below over under')}|{AHEAD}|{BEHIND}"
COMMENTS = either(
    """a an with well just far reflecting driven helped thanks leaving giving making suggesting implying showing
    meaning pointing followed or"""
)
# They lead from a name to its figure.
LINKS = either(
    r"""of is was were are at to from in an? the 's came comes stands? stood sits? reached hit total+(?:s|ed) ratio
    multiple has have had about only just still roughly around some : \("""
)
# They say nothing of what a figure measures, whose it is, or when it is from.
PLAIN = f"{COMPARES}|" + either(
    rf"""{JOINS} {COMMENTS} {LINKS} on for by as also even already been its own this that both
    respectively times out desk inc corp here however meanwhile overall total GAAP
    (?:report|post|record|deliver|book)(?:s|ed)? (?:generat|produc)(?:e|es|ed|ing) trad(?:e|es|ed|ing) holds? held
    carr(?:y|ies|ied) spen(?:ds?|t) pa(?:ys?|id) earns? makes? made brought offers? shows? remains? runs? puts? left
    leaves (?:re-?)?(?:ac|de)celerated slowed recovered eased (?<=has_)managed covers? supports? cannot
    strong solid healthy robust modest thin weak (?:low|high)(?!_(?:of|was|is|at)\b) rich lofty steep hefty slim
    impressive exceptional remarkable demanding reasonable attractive cheap(?:er)? expensive mere very comfortably
    sharply slightly barely easily more_expensive our (?:bull|bear)_(?:cites|is) what why how looks?
    key summary overview takeaways? valuation results figures metrics fundamentals profitability risks? [^\w\s]"""
)
# The desk's figures are none of these.
ANOTHER_BASIS = re.compile(
    either(
        r"""organic\w* adjusted non-GAAP exclud\w+ ex-\w+ constant\S* underlying normali[sz]ed core forma forward
        guid\w+ expect\w+ forecast\w* estimat\w+ project\w+ consensus will"""
    ),
    re.IGNORECASE,
)


class Word(NamedTuple):
    kind: Kind
    text: str  # of a figure, the name that cites it; of a company, its ticker
    metrics: frozenset[str] = frozenset()  # those that a name could mean

    @property
    def is_a_proper_noun(self) -> bool:
        return self.kind == "strange" and self.text[0].isupper()


def _spelling(name: str) -> str:
    return re.sub(r"[ _-]", " ", name.lower()).removesuffix("s")


def _meanings() -> dict[str, frozenset[str]]:
    found = defaultdict(set)
    for name, metric in METRICS.items():
        for spelling in (metric.label, *ALSO.get(name, "").split()):
            if not spelling[0].isdigit() or spelling != metric.label:  # "3-month" is read as a period
                found[_spelling(spelling)].add(name)
    return {spelling: frozenset(names) for spelling, names in found.items()}


MEANINGS = _meanings()
NAMES = "|".join(re.escape(each).replace(r"\ ", "[ -]") for each in sorted(MEANINGS, key=len, reverse=True))
WORD = re.compile(
    rf"(?:(?P<name>(?:{NAMES})s?)"
    r"|(?P<median>(?:(?:five|5)-y(?:ea)?r |historical )?median)"
    r"|(?P<peers>peers?(?: median)?)"
    r"|(?P<per_share>(?:a|per)[ -]share)"
    rf"|(?P<when>{WHEN})"
    rf"|(?P<growth>{UP}|{DOWN}|growth|changed?)"
    r"|(?P<it>its?|the (?:company|stock|shares|business)|shares|stock)"
    rf"|(?P<plain>{PLAIN})"
    r")(?:(?<!\w)|(?![\w&/-]))|(?P<strange>[\w&/-]+)",
    re.IGNORECASE,
)


def read(text: str) -> Iterator[Word]:
    """`text` is ASCII, and holds no reference or company."""
    for found in WORD.finditer(text):
        kind = cast(Kind, found.lastgroup)
        yield Word(kind, found[0], MEANINGS[_spelling(found[0])] if kind == "name" else frozenset())
