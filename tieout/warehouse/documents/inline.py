"""Facts read from a report's inline XBRL, with the dimensions that companyfacts drops.

This uses lxml and not edgartools, whose import alone writes to the user's home.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from math import inf, isfinite
from typing import NamedTuple

from lxml import etree

from tieout.core import tickers
from tieout.core.errors import BadInput, CorruptReply
from tieout.core.period import Period

Dimensions = tuple[tuple[str, str], ...]

INLINE = ("{http://www.xbrl.org/2013/inlineXBRL}", "{http://www.xbrl.org/2008/inlineXBRL}")
INSTANCE = "{http://www.xbrl.org/2003/instance}"
NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"
CLASS_AXES = ("us-gaap:StatementClassOfStockAxis", "ifrs-full:ClassesOfShareCapitalAxis")
NOT_SHARES = re.compile(r"Note|Bond|Debenture|Debt|Warrant|Due\d|PurchaseRight")
SMALL_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBER_WORDS = {"no": 0, "none": 0, "nil": 0} | {word: value for value, word in enumerate(SMALL_NUMBERS)}


class DimensionalFact(NamedTuple):
    tag: str
    unit: str
    start: date | None
    end: date
    value: float
    dimensions: Dimensions = ()  # (axis, member) in order; none for the whole company
    decimals: float = inf  # as filed: -6 is to the nearest million, 2 to the cent

    @property
    def period(self) -> Period:
        return Period(self.start, self.end)

    @property
    def rounding(self) -> float:
        """How far the value may be from the unrounded one."""
        return float(0.5 * 10**-self.decimals)


@dataclass(frozen=True)
class InlineReport:
    facts: list[DimensionalFact]  # in the document's order
    class_symbols: dict[str, str]  # ticker to member, where the cover ties a ticker to a class
    unreadable: list[str]  # tags of wanted facts that were left out because their number made no sense


def read_inline(document: bytes, tags: Collection[str]) -> InlineReport:
    """The cover's tickers and every numeric fact with one of these tags, with dimensions or without."""
    root = _parse(document)
    contexts = {node.get("id"): node for node in root.iter(f"{INSTANCE}context")}
    if not contexts:
        raise CorruptReply("The filing's document is not inline XBRL: it has no tagged facts.")
    units = {node.get("id"): _unit(node) for node in root.iter(f"{INSTANCE}unit")}
    wanted = frozenset(tags)
    facts: dict[object, DimensionalFact] = {}
    unreadable = []
    for node in _elements(root, "nonFraction"):
        tag = node.get("name", "")
        if tag not in wanted or node.get(NIL) in ("true", "1"):
            continue
        try:
            period, dimensions = _context(contexts[node.get("contextRef")])
            unit, decimals = units[node.get("unitRef")], float(node.get("decimals", "INF"))
            if not decimals > -20:
                raise ValueError("rounded beyond any number")
            fact = DimensionalFact(tag, unit, *period, _number(node), dimensions, decimals)
        except (KeyError, ValueError, ArithmeticError):
            unreadable.append(tag)
            continue
        # Prose repeats a table's number, rounded further.
        key = (tag, unit, period, dimensions)
        if key not in facts or decimals > facts[key].decimals:
            facts[key] = fact

    return InlineReport(list(facts.values()), _class_symbols(root, contexts), unreadable)


def _parse(document: bytes) -> etree._Element:
    # As stored in a submission, the document sits inside SGML tags.
    if b"<XBRL>" in document[:1000]:
        document = document.partition(b"<XBRL>")[2].rpartition(b"</XBRL>")[0]
    # huge_tree admits the deep nesting and long text of real reports.
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, huge_tree=True)
    try:
        return etree.fromstring(document.lstrip(), parser)
    except etree.XMLSyntaxError:
        raise CorruptReply("The filing's document is not inline XBRL, or was cut short.") from None


def _elements(root: etree._Element, name: str) -> Iterator[etree._Element]:
    return root.iter(*(namespace + name for namespace in INLINE))


def _text(node: etree._Element) -> str:
    return "".join(map(str, node.itertext())).strip()


def _context(node: etree._Element) -> tuple[Period, Dimensions]:
    def day(name: str) -> date | None:
        text = node.findtext(f"{INSTANCE}period/{INSTANCE}{name}")
        return date.fromisoformat(text.strip()[:10]) if text else None

    end = day("instant") or day("endDate")
    if end is None:
        raise ValueError("a context with no date")
    return Period(day("startDate"), end), _dimensions(node)


def _dimensions(context: etree._Element) -> Dimensions:
    members = context.iter("{*}explicitMember", "{*}typedMember")
    return tuple(sorted((member.get("dimension", ""), _text(member)) for member in members))


def _unit(node: etree._Element) -> str:
    """Measures come numerator first, so this gives USD, shares or USD/shares."""
    return "/".join(_text(measure).rpartition(":")[2] for measure in node.iter(f"{INSTANCE}measure"))


def _number(node: etree._Element) -> float:
    text = _text(node)
    # The registries spell each format with hyphens and without.
    match node.get("format", "").rpartition(":")[2].replace("-", ""):
        case "":
            digits = text
        case "numdotdecimal" | "numdotdecimalapos" | "numcommadot" | "numspacedot":
            digits = re.sub(r"[,'\s]", "", text)
        case "numcommadecimal" | "numcommadecimalapos" | "numdotcomma" | "numspacecomma" | "numcomma":
            digits = re.sub(r"[.'\s]", "", text).replace(",", ".")
        case "fixedzero" | "zerodash" | "numdash":
            digits = "0"
        case "numwordsen":
            digits = str(NUMBER_WORDS[text.lower()])
        case unknown:
            raise ValueError(unknown)
    value = float(Decimal(digits).scaleb(int(node.get("scale", "0"))))
    if not isfinite(value):
        raise ValueError(text)
    return -value if node.get("sign") == "-" and value else value


def _class_symbols(root: etree._Element, contexts: Mapping[str | None, etree._Element]) -> dict[str, str]:
    symbols: dict[str, str] = {}
    for node in _elements(root, "nonNumeric"):
        if node.get("name") != "dei:TradingSymbol" or node.get("contextRef") not in contexts:
            continue
        for axis, member in _dimensions(contexts[node.get("contextRef")]):
            # Listed notes are on the same axis, often under the stock's own ticker.
            if axis in CLASS_AXES and not NOT_SHARES.search(member.partition(":")[2]):
                with suppress(BadInput):  # a dash or a phrase, for a class with no ticker
                    symbols.setdefault(tickers.normalize("-".join(_text(node).split())), member)
    return symbols
