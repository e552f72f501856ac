"""What insiders bought and sold in the last 90 days, as totals that rest on each Form 4's own lines."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from tieout.core.figure import Figure, Value, add_up
from tieout.core.period import Period
from tieout.tasks.workspace import Workspace
from tieout.warehouse.documents import form4
from tieout.warehouse.documents.form4 import PURCHASE, SALE, Trade
from tieout.warehouse.metrics.view import View
from tieout.warehouse.sources import sec

WINDOW = timedelta(90)
MOST_FORMS = 300  # each is a request
FAR_ABOVE = 10  # times the close
TOTALS = {
    "insider_buys": ("Insiders' purchases over 90 days", PURCHASE, False),
    "insider_sales": ("Insiders' sales over 90 days", SALE, False),
    "insider_sales_planned": ("Insiders' sales under 10b5-1 plans over 90 days", SALE, True),
}


def totals(work: Workspace, view: View) -> tuple[dict[str, Figure], list[str]]:
    """The totals by dossier name, and what could not be read. With no trade there is no receipt, and so no figure."""
    cik, feed, since = view.books.cik, work.feed, view.day - WINDOW
    if view.report and sec.base_form(view.report[2]) in sec.FOREIGN_FORMS:
        return {}, ["A foreign filer's Form 4s may be in any currency, so insiders' trades are not shown."]
    work.attempt(f"{view.books.ticker}'s Form 4s", lambda: form4.update_index(feed, cik, since, work.need))
    if not form4.has_index(feed, cik, since, view.as_of):
        return {}, ["The list of Form 4s could not be had, so insiders' trades are not shown."]
    due = [each for each in form4.listed(work.store, cik) if each.filed > since and each.known_at <= view.as_of]
    for filing in due[-MOST_FORMS:]:
        work.attempt(f"{view.books.ticker}'s Form 4s", partial(form4.update, feed, cik, filing))
    read = {filing.accession for filing in due[-MOST_FORMS:] if form4.is_read(feed, cik, filing)}
    bodies = {t: body for t, body in form4.stored(work.store, cik) if t.accession in read and since < t.day <= view.day}
    trades = _once_each(list(bodies))
    shortfalls = []
    if unread := len(due) - len(read):
        shortfalls.append(f"{unread} of the {len(due)} Form 4s of the last 90 days could not be read")
    if unpriced := sum(not trade.price for trade in trades):
        shortfalls.append(f"no price is given for {unpriced} of the {len(trades)} trades")
    if wild := {trade for trade in trades if _is_far_above_the_market(view, trade)}:
        shortfalls.append(f"the price of {len(wild)} of the {len(trades)} trades is far above that day's close")
    trades = [trade for trade in trades if trade not in wild]
    found = {}
    for name, (label, code, only_planned) in TOTALS.items():
        chosen = [t for t in trades if t.code == code and t.price and (t.planned or not only_planned)]
        if chosen and (total := add_up([_amount(cik, trade, bodies[trade]) for trade in chosen], "Subtotal")):
            notes = [f"at least this much: {why}" for why in shortfalls]
            if code == PURCHASE and any(trade.planned for trade in chosen):
                notes.append("includes purchases under a 10b5-1 plan")
            found[name] = total.named(label, metric=name, period=Period(None, view.day), notes=tuple(notes))
    return found, [f"Insiders' trades may be understated: {why}." for why in shortfalls]


def _is_far_above_the_market(view: View, trade: Trade) -> bool:
    """Filers put a trade's whole amount in the price's box, or a price in another currency."""
    close = view.books.prices.close_on(trade.day, view.as_of)
    return bool(close and (trade.price or 0) > FAR_ABOVE * close.value)


def _once_each(trades: Sequence[Trade]) -> list[Trade]:
    """An amendment replaces its owner's trades of that day. A fund's trade is reported by each of its insiders."""
    last_word = {}
    for trade in sorted(trades, key=lambda trade: (trade.known_at, trade.accession)):
        if trade.form.endswith("/A"):
            last_word[trade.owner, trade.day, trade.code] = trade.accession
    first_told: dict[tuple[object, ...], str] = {}
    kept = []
    for trade in trades:
        if last_word.get((trade.owner, trade.day, trade.code), trade.accession) != trade.accession:
            continue
        deal = (trade.day, trade.code, trade.shares, trade.price, trade.held_indirectly)
        if trade.held_indirectly is None or first_told.setdefault(deal, trade.accession) == trade.accession:
            kept.append(trade)
    return kept


def _amount(cik: int, trade: Trade, body: str) -> Value:
    shares, price = form4.figures(cik, trade, body)
    what = "Purchase" if trade.code == PURCHASE else "Sale"
    plan = ", under a 10b5-1 plan" if trade.planned else ""
    return (shares * price).named(f"{what} by {trade.owner[:60]} ({trade.role[:60]}){plan}")
