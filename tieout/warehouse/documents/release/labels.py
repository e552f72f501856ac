"""The words by which statements name their lines."""

import re

ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
MEANINGFUL = re.compile(r"dilut|basic|gaap|adjusted|continu|pro ?forma|controlling|ttm")
PUNCTUATION = re.compile(r"[^a-z0-9%]+")
TRAILING_MARKS = re.compile(r"(?<=[a-z])(?: ?\d\b)+$")
EITHER_WAY = re.compile(r"\b(income|earnings|profit|loss)(?: (?:or )?(?:income|earnings|profit|loss)\b)+")


def plain(printed: str) -> str:
    """ "Net (loss)/income (1):" becomes "net income"."""
    text = printed.lower().replace("&", " and ").replace("'", "").replace("\u2019", "")
    kept = ASIDE.sub(lambda aside: aside[0] if MEANINGFUL.search(aside[0]) else " ", text)
    if "(loss)" in text and not re.search("income|earnings|profit", kept.partition("before")[0]):
        kept = text
    words = PUNCTUATION.sub(" ", kept).strip().removeprefix("gaap ").removesuffix(" gaap" * ("non" not in kept))
    return EITHER_WAY.sub("income", TRAILING_MARKS.sub("", words)).replace("non controlling", "noncontrolling")


def only_a_loss(printed: str) -> bool:
    """Whether a positive figure under this label would be a loss."""
    subject = re.split("before|attributable|from|per ", printed.lower())[0]
    return "loss" in subject and not re.search("income|earnings|profit", subject)


PROFIT = r"(?:income|earnings|profit|loss|losses)"
SALES = r"(?:revenues?|sales)"
REVENUE = re.compile(
    rf"(?:total )?(?:consolidated )?(?:net )?(?:operating )?{SALES}"
    rf"(?: and (?:other |operating |service |net ){{0,2}}(?:{SALES}|income))?"
    r"(?: net(?: of [a-z ]+)?| to customers| reported| from contracts with customers)?(?: total)?"
)
NET_OF_INTEREST = re.compile(r"(?:total )?(?:net revenues?|(?:net )?revenues? net of interest expense)")
SPENDING = re.compile(rf"\bcosts?\b|expenses|^gross (?:profit|margin|loss)|research and|selling|^operating {PROFIT}")
COST = re.compile(
    r"(?:less )?(?:total )?costs? (?:of )?(?:net |operating )?(?:revenues?|sales|(?:goods|products|merchandise) sold"
    r"|(?:goods|products|sales) and services(?: sold)?)(?: (?:exclu|inclu)[a-z ]+)?|merchandise costs"
)
GROSS = re.compile(r"(?:total )?gross (?:profit|margin|loss|income)")
OPERATING = re.compile(rf"(?:total |net |consolidated )?(?:operating {PROFIT}|{PROFIT} from operations)")
PRETAX = re.compile(rf"(?:[a-z]+ ){{0,2}}{PROFIT} (?:[a-z]+ ){{0,4}}before .*\btax.*|(?:total )?pre ?tax {PROFIT}")
NOT_PRETAX = re.compile(r"before (?:net )?interest|discontinued operations before|comprehensive")
TAX = re.compile(
    r"(?:less |total |net )*(?:(?:provision|benefit|expense|credit|recovery)s? (?:for |from |of )?){0,2}"
    r"(?:(?:federal and state )?income tax(?:es)?|tax(?:es)?(?: on (?:income|earnings))?)"
    r"(?: (?:provision|benefit|expense|credit|recovery)s?){0,2}(?: net)?"
)
NET = re.compile(
    rf"(?:total |consolidated )?(?:net {PROFIT}|{PROFIT}(?= attributable| for the)|profit$)"
    r"(?: for the (?:period|year|quarter))?(?: and comprehensive (?:income|loss))?"
    r"(?P<whose> (?:attribut\w+|applicable|available|allocable|allocated|to|including|before|used|for|of) .*)?"
)
OWNERS_NET = re.compile(rf"(?:[a-z]+ ){{1,3}}net {PROFIT}")  # "Acme's net income", under the minority's line
OTHER_INCOME = re.compile(r"income|earnings|gain|loss|cost|expense|provision")
SUBTOTAL = re.compile(rf"^total|^net |^gross|{PROFIT}|^(?:revenues?|sales)$")
MINORITY = re.compile(r"noncontrolling|minority")
COMMON = re.compile(r"common|ordinary|class [a-c]\b|used|basic|dilut|limited partner|unitholder")
PARTIAL = re.compile(r"continuing|discontinued|participating|comprehensive (?!income$|loss$)|^comprehensive")
PREFERRED = re.compile(r"preferred|preference|accretion|participating|deemed")
PER_SHARE = re.compile(r"\bper (?:[a-z]+ ){0,4}(?:share|unit)|\beps\b")
SHARE_COUNT = re.compile(
    r"weighted|share count|number of|^(?:common )?shares"
    r"|(?:average|diluted|dilutive|basic) (?:common |ordinary )?(?:shares|units)"
    r"|(?:shares|units|stock|equivalents) (?:used|outstanding)|outstanding (?:common )?shares"
)
NOT_GAAP = re.compile(
    r"non[- \u2010-\u2015]?gaap|\badjusted|pro[- ]?forma|\bcore\b(?! deposit)"
    r"|managed basis|constant[- ]currency|underlying"
    r"|\bffo\b|funds from operations|ebitda|excluding (?:special|certain|items)|before special",
    re.IGNORECASE,
)
STATEMENT = re.compile(
    r"statements? of (?:consolidated |condensed )*(?:net |comprehensive )?\(?(?:income|operations|earnings|loss)"
    r"|(?:income|earnings) statements?|results of operations",
    re.IGNORECASE,
)
NOT_THE_STATEMENT = re.compile(
    r"reconciliation|guidance|outlook|forecast|percent(?:age)? of|% of|parent (?:company )?only|previously reported",
    re.IGNORECASE,
)

FLOW = (
    r"(?:total )?(?:net )?cash(?: flows?| and cash equivalents)?"
    r"(?: (?:provided|generated|used|by|in|for|from|inflow|outflow)){0,5}"
)
OPERATING_CASH = re.compile(
    rf"{FLOW} (?:operating activities|operations)|total operating activities|(?:net )?operating cash flows?"
)
INVESTING_CASH = re.compile(
    rf"(?:{FLOW}|total) (?:continuing )?investing(?: activities)?(?: (?:of |from )?continuing operations)?"
)
CAPEX = re.compile(
    r"(?:less )?(?:capital expenditures?|capital spending"
    r"|(?:(?:cash )?(?:purchases?|payments?|additions?|acquisitions?|expenditures?|capital expenditures)"
    r" (?:of|for|to|to acquire|related to) )+"
    r"(?:property|premises|plant|fixed assets)"
    r"(?: (?:plant|and|equipment|technology|capitalized|software|intangibles?|assets))*"
    r"(?: excluding finance leases)?(?: net(?: of sales)?)?"
    r"|property (?:plant )?and equipment (?:additions|purchases))"
)
