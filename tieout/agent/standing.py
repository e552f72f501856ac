"""Words that put a stock ahead of the market or behind it, as in "it lagged the market, with an excess return of"."""

import re

from tieout.agent.vocabulary import either

AHEAD = either(r"beat(?:s|en|ing)? outperform\w* outpac\w+ ahead_of")
BEHIND = either(r"lag(?:s|ged|ging)? trail(?:s|ed) underperform\w* behind")
IS_RELATIVE = re.compile("excess_return|^reaction$")

STOCK = r"(?:it|the stock|the shares)(?: has| have| is| are)?"
MARKET = r"(?:the |its )?(?:broad(?:er)? |wider )?" + either("market benchmark index SPY S&P(?:_500)?")
WHEN = either("over in for this the past last latest trailing three twelve 3 12 months? quarter year lately recently")
HOW = either("widely narrowly slightly badly sharply clearly comfortably handily modestly")
STANDING = (
    rf"\b(?:{STOCK} (?=(?:out|under)perform|lag|trailed)|(?=\w+(?: of)? {MARKET}\b))"  # and not "earnings beat"
    rf"(?:(?P<positive>{AHEAD}|led|lead(?:s|ing))|{BEHIND}|trailing)(?: {MARKET})?(?:[ -](?:{WHEN}|{HOW}))*"
)
SHOWN_BY = either("with at by posting as_shown_by")
ITS_RETURN = rf"(?:(?:an?|its|{WHEN})[ -])*(?:(?:excess|relative) return|reaction)(?:[ -]{WHEN})*(?: of| is| was)? "
LINK = rf"(?:,? {SHOWN_BY} |(?P<stop>[:;]) | \()"
BEFORE = re.compile(rf"{STANDING}{LINK}(?:{ITS_RETURN})?(?:just |only |about )?$", re.IGNORECASE)
PLAIN_START = re.compile(rf"(?:{STOCK} )?", re.IGNORECASE)
AFTER = re.compile(rf"(?:(?:,| shows| means)(?: that)?(?: {STOCK})?)? {STANDING}[.;]?$", re.IGNORECASE)

NOT_NOW = either(
    r"""after despite though although having had since from once previously formerly earlier historically usually
    stopped (?<!continues_)to can cannot rarely seldom even (?:last|this|past)_(?:week|month) 20\d\d"""
)
ANOTHER_TIME = re.compile(rf"\b{NOT_NOW}\b", re.IGNORECASE)
SPANS = {"_3m": r"quarter|three|\b3|lately|recently", "_12m": "year|twelve|12"}


def is_said_to_lead(metric: str, before: str, after: str) -> bool | None:
    """None if the words around a figure do not say, or may be about another time than the figure is."""
    if not IS_RELATIVE.search(metric) or not (found := BEFORE.search(before) or AFTER.match(after)):
        return None
    # What follows a semicolon may as well rebut the standing, unless that is all that the sentence has said.
    if found.groupdict().get("stop") and not PLAIN_START.fullmatch(before[: found.start()]):
        return None
    words = f"{before.rpartition(' and ')[2]} {found[0]}"
    others = "|".join(said for span, said in SPANS.items() if not metric.endswith(span))
    if ANOTHER_TIME.search(f"{before} {found[0]}") or re.search(others, words, re.IGNORECASE):
        return None
    return bool(found["positive"])
