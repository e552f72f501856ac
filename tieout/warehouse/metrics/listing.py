"""Whether a ticker's price is the price of one of the shares that the statements count."""

import re
from datetime import date, timedelta
from typing import TYPE_CHECKING

from tieout.core import clock
from tieout.core.figure import Figure, Gap, Value, assume
from tieout.core.period import Period
from tieout.core.units import NUMBER
from tieout.warehouse.metrics import lines
from tieout.warehouse.metrics.filed import close_to
from tieout.warehouse.metrics.market import price
from tieout.warehouse.metrics.per_share import weighted_shares
from tieout.warehouse.metrics.statements import Statements
from tieout.warehouse.sources import sec

if TYPE_CHECKING:
    from tieout.warehouse.metrics.view import View

NOT_COMMON = re.compile(r".*-(P[A-Z]?|WT|WS|UN|RI|RT)$")
SAME_CLASS = 0.15  # classes with equal rights trade this close together
# The company's worth over its public float. Insiders can hold most of it, but never less than none.
PLAUSIBLE_AT_HOME = (1 / 3, 200)
PLAUSIBLE_ABROAD = (1 / 3, 3)
DECLARED_TO_EFFECTIVE = 45 * clock.DAY


def price_of_a_share(view: "View") -> Value:
    """The price that may meet the statements in a ratio."""
    if view.share_price is None:
        view.share_price = unless_split(view, view.report[1] if view.report else view.day, _price_of_a_share(view))
    return view.share_price


def unless_split(view: "View", since: date, quoted: Value) -> Value:
    """A gap if a split that the vendor left out may lie between a day and the price."""
    for each in view.books.prices.breaks_after(since, view.as_of):
        if each.is_split:
            return Gap(each.reason(view.books.ticker))
    return quoted


def _price_of_a_share(view: "View") -> Value:
    books, quoted = view.books, price(view)
    if not quoted:
        return quoted
    if view.statements.currency != books.prices.currency:
        return Gap(f"the statements are in {view.statements.currency} and the price is in {books.prices.currency}")
    if _awaits_a_split(view):
        return Gap("the latest report restates the share count for a split that the price does not yet show")
    if ratio := books.around.shares_per_receipt:
        known = assume(ratio, NUMBER, "Shares a depositary receipt", by="the user", low=0, high=10_000)
        return quoted if ratio == 1 else (quoted / known).named("Price of one ordinary share")
    fix = f"set shares_per_receipt under [tickers.{books.ticker}] in config.toml"
    if view.report and sec.base_form(view.report[2]) in sec.FOREIGN_FORMS:
        return Gap(f"a foreign filer's ticker may be a depositary receipt, whose ratio is unknown: {fix}")
    if not _is_the_counted_class(view, quoted) or not _float_fits(view.filed.statements):
        return Gap(f"{books.ticker}'s price is not that of one of the shares that the filings count: {fix}")
    return quoted


def _is_the_counted_class(view: "View", quoted: Figure) -> bool:
    books = view.books
    if NOT_COMMON.match(books.ticker):
        return False
    if not (main := books.around.main_listing) or books.classes.names_ticker(view.as_of):
        return True
    theirs = main.last_close(view.as_of)
    return bool(theirs and close_to(theirs.value, quoted.value, SAME_CLASS))


def _awaits_a_split(view: "View") -> bool:
    """A report may apply a split that is declared and has not yet reached the price."""
    for recast in view.statements.history(lines.SHARES_DILUTED).recasts:
        if 0 <= view.as_of - recast.known_at < DECLARED_TO_EFFECTIVE and recast.is_split_sized:
            return True
    return False


def _float_fits(statements: "Statements") -> bool:
    if "float fits" not in statements.findings:
        statements.findings["float fits"] = _worth_matches_float(statements)
    return statements.findings["float fits"]


def _worth_matches_float(statements: "Statements") -> bool:
    """The public float is the filer's own product of price and shares, so it exposes a mismatch of the two.

    Floats are often mis-scaled, so it is consulted only where there is cause: several classes, or a foreign home.
    """
    edition = statements.edition
    report = edition.calendar.latest_report(statements.as_of)
    if not report:
        return True
    abroad = any(map(str.isdigit, edition.company.incorporated))  # EDGAR's codes for countries have a digit
    if not abroad and statements.dated(lines.COVER_SHARES, report[1], report[1] + timedelta(365)):
        return True
    filed = statements.dated(lines.PUBLIC_FLOAT, report[1] - timedelta(650), report[1] + timedelta(120))
    shares = weighted_shares(statements, Period(None, report[1]))
    close = filed and edition.prices.close_on(filed.period.end, statements.as_of)
    if not filed or not filed.value or not shares or not close:
        return True
    worth = close.value / edition.basis.factor(clock.end_of(filed.period.end), statements.as_of) * shares.value
    low, high = PLAUSIBLE_ABROAD if abroad else PLAUSIBLE_AT_HOME
    return low < worth / filed.value < high
