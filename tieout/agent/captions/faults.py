"""Finds a sentence that plainly gives a figure another period or basis than its own.

As with directions, only words that plainly govern the figure count.
"""

import re
from typing import NamedTuple

from tieout.agent.captions.attribution import Attribution
from tieout.agent.captions.timing import SAYINGS
from tieout.agent.captions.words import NAMES
from tieout.agent.evidence import Evidence
from tieout.agent.names import FIGURE
from tieout.agent.sentences import fold
from tieout.agent.vocabulary import MONTH, either
from tieout.core.debate import REFERENCE
from tieout.core.figure import Figure
from tieout.warehouse.metrics.catalog import METRICS

FILLER = either(
    r"""of is was were are at to from for a an came in stands stood reached total+ed rose fell grew now then today
    still just about only vs\.? versus against NAME(?:'s)? FIGURE"""
)
GAP = rf"(?:[ :;,()~]+{FILLER}(?!\w)){{0,10}}[ :;,(~]+$"
# The desk's metrics are trailing, GAAP and for the whole company.
ANOTHER_KIND = re.compile(
    rf"(?i:\b(?:forward|adjusted|non-GAAP|consensus|guid(?:ed|es|ance)(?: to| for)?|segment)(?: (?:{NAMES})s?)?"
    rf"{GAP})|(?:\b[a-z]+[A-Z]\w+|(?<=\w )(?!{MONTH}|Total|Net|Quarter)[A-Z][a-z]+) (?:revenue|sales)(?i:{GAP})"
)

CLAUSE_BREAK = re.compile(r";|, and\b|\b(?:but|while|whereas|vs|versus|against|than|compared)\b", re.I)
TAIL = re.compile(r"(?: (?!(?:and|but|while|vs|versus|against|to|from|as|after|on \w+ of)\b)[\w/'-]+){0,5}")
QUARTER = re.compile(r"\b(?:(?:in|for) the (?:[\w-]+ ){0,2}quarter|(?:last|latest) quarter|quarterly|Q[1-4])\b", re.I)
YEAR = re.compile(r"\b(?:full.year|annual|TTM|LTM|trailing|(?:twelve|12).months|(?:for|over) the year)\b", re.I)
NAMED_YEAR = re.compile(r"(?<!since )(?<!from )(?:\b(?:in|for) (?:fiscal )?20|\bFY ?(?:20)?)(\d\d)\b(?! 10-)", re.I)
ON_THE_QUARTER = re.compile(r"\b(?:QoQ|q/q|sequential(?:ly)?|quarter.(?:on|over).quarter)\b", re.I)
ON_THE_YEAR = re.compile(rf"\b(?:{SAYINGS['on_the_year']}|year)\b", re.I)
NOW = re.compile(rf"\b{SAYINGS['now']}\b", re.I)
THEN = re.compile(
    rf"\b(?:{MONTH}|Q[1-4]|(?i:from|earlier|ago|prior|previous|before|then|call|the time)\b|FY|20\d\d)|\u2192"
)
FORWARDS = re.compile(r"(?:\bfrom (?:[\w'-]+ ){0,3}FIGURE(?: [\w-]+){0,4} to|FIGURE \u2192) $")
BACKWARDS = re.compile(r"FIGURE,? \(?(?:up |down )?from $")


class Place(NamedTuple):
    """A reference in its sentence. Companies are NAME there, and other references FIGURE."""

    name: str
    before: str
    after: str
    previous: str  # the name of the reference before it, if there is one

    @property
    def clause(self) -> str:
        lead = CLAUSE_BREAK.split(self.before.rpartition("FIGURE")[2])[-1]
        tail = TAIL.match(self.after.partition("FIGURE")[0])
        return f"{lead} {tail[0] if tail else ''}"


def fault(sentence: str, attribution: Attribution, evidence: Evidence) -> str | None:
    parts = REFERENCE.split(sentence)
    names = parts[1::2]
    words = attribution.masked(fold("{}".join(parts[::2]))).split("{}") if names else []
    places = (
        Place(name, FIGURE.join(words[: at + 1]), FIGURE.join(words[at + 1 :]), previous)
        for at, (name, previous) in enumerate(zip(names, ["", *names], strict=False))
        if name in evidence.cited
    )
    return next(filter(None, (_fault(place, evidence) for place in places)), None)


def _fault(place: Place, evidence: Evidence) -> str | None:
    figure = evidence.cited[place.name].figure
    if figure.metric in METRICS and ANOTHER_KIND.search(place.before):
        return "wrong metric"
    is_stale = evidence.is_old(place.name) and NOW.search(place.clause) and not THEN.search(place.clause)
    if is_stale or _is_misdated(place, figure) or _runs_backwards(place, evidence):
        return "wrong period"
    return None


def _is_misdated(place: Place, figure: Figure) -> bool:
    if not (period := figure.period) or not (period.is_quarter or period.is_year) or figure.metric not in METRICS:
        return False
    clause, sentence = place.clause, place.before + place.after
    if figure.metric.endswith("_growth") and ON_THE_QUARTER.search(clause) and not ON_THE_YEAR.search(clause):
        return True
    said, true = (QUARTER, YEAR) if period.is_year else (YEAR, QUARTER)
    if said.search(clause) and not true.search(sentence):
        return True
    # A fiscal year is named for the year in which it ends, or for the one before if it ends early.
    ahead = {int(year) - period.end.year % 100 for year in NAMED_YEAR.findall(clause)}
    allowed = {0, -1 * (period.end.month <= 3)} if figure.span == "year" else {-1, 0, 1}
    return bool(ahead) and ahead.isdisjoint(allowed)


def _runs_backwards(place: Place, evidence: Evidence) -> bool:
    """To say "fell from this quarter's to last quarter's" has the right direction, and is false."""
    if place.previous not in evidence.cited or re.search(r"\brang(?:e|ing)", place.before):
        return False
    first, second = evidence.cited[place.previous], evidence.cited[place.name]
    if first.is_later_than(second):
        return bool(FORWARDS.search(place.before))
    return second.is_later_than(first) and bool(BACKWARDS.search(place.before))
