"""What a backtest holds on each session: an analyst's calls, or the names that a rule picks."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from tieout.audit import backtest, kinds, scoring
from tieout.audit.backtest import Plan
from tieout.audit.equal_weights import WATCHED_FOR
from tieout.audit.market import Market
from tieout.core import clock
from tieout.core.errors import BadInput
from tieout.tasks import companies, subjects
from tieout.tasks.analysis import lookups, screen_rules
from tieout.tasks.record import scorecard
from tieout.tasks.record.scorecard import Scorecard
from tieout.tasks.subjects import Subject
from tieout.tasks.sweep import selection
from tieout.tasks.userfiles import watchlists
from tieout.tasks.workspace import Workspace
from tieout.warehouse.sources import sessions
from tieout.warehouse.sources.prices import reached

RULE = "rule"
PERIOD_ENDS = {"month": "ME", "quarter": "QE"}
MOST_NAMED = 12


class Strategy(NamedTuple):
    title: str
    kind: str
    method: str
    market: Market
    plan: Plan
    whole_list: Plan  # every name that it could have picked, held long
    rows: range  # the sessions to run
    unreached: Collection[str]  # names whose silence is no sign of a delisting
    warnings: list[str]


def of_calls(
    work: Workspace, analyst: str | None, kind: str | None, horizon: int, first: date | None, last: date
) -> Strategy:
    made = scorecard.calls_until(work, min(work.as_of, clock.end_of(last)))
    made = _by(made[made["as_of"] >= clock.at(first, 0)] if first else made, analyst, kind)
    watchlist = watchlists.saved(work.settings.desk).tickers if (made["setup"] == "").any() else []
    card = Scorecard(work, made, watchlist)
    market, calls = card.market, _one_record(card.calls, kind)
    analyst, kind = calls["analyst"].iloc[0], calls["kind"].iloc[0]
    as_of = calls["as_of"].to_numpy(dtype=np.int64)
    entries, stop = market.first_open_after(as_of), bisect_right(market.days, last)
    too_early = as_of < market.open_instants[0] - scoring.LONGEST_WEEKEND
    usable = (entries < stop) & ~too_early
    entries, calls = entries[usable], calls[usable]
    column, signs = (
        calls[a].map(b).to_numpy(dtype=np.int64) for a, b in (("ticker", market.column), ("stance", scoring.SIGNS))
    )
    if not signs.any():
        raise BadInput(f"{analyst} has no long or short call whose first session had closed by {last}.")
    shape = (len(market.days), len(market.column))
    plan = backtest.following_calls(shape, entries, column, signs, horizon)
    # The list is the audit's: a name is on it for a year after any call, and an imported record adds the watchlist.
    listed = backtest.following_calls(shape, entries, column, np.ones_like(signs), max(horizon, WATCHED_FOR))
    listed.wanted[:, [market.column[ticker] for ticker in card.watchlist if kind == kinds.IMPORTED]] = 1
    new_month = np.diff([day.month for day in market.days], prepend=0) != 0
    whole_list = Plan(listed.wanted, new_month, np.zeros(shape, dtype=bool))
    rows = range(entries[signs != 0].min(), min(stop, entries[signs != 0].max() + horizon))
    warnings = [f"Calls from before {market.days[0]} have no prices, and are left out."] * bool(too_early.any())
    if len(scorecard.calls_until(work, work.as_of, analyst, crypto=True)):
        warnings.append("Calls on crypto are left out: it trades on other days. `tieout audit` scores them.")
    if card.unreached:
        warnings.append(f"Prices may be behind for {named(card.unreached)}: {next(iter(card.unreached.values()))}")
    method = (
        f"Each call is held from the next open for {horizon} sessions, or until a newer call on the name replaces it."
    )
    return Strategy(f"Calls by {analyst}", kind, method, market, plan, whole_list, rows, card.unreached, warnings)


def of_rule(
    work: Workspace, where: Sequence[str], tickers: list[str], span: str, every: str, first: date, last: date
) -> Strategy:
    rules = screen_rules.parse(where, lookups.checked_span(span))
    if every not in PERIOD_ENDS:
        raise BadInput(f"--every must be month or quarter, not {every[:20]!r}.")
    days = [day for day, close in sessions.closes().items() if day > first and close <= work.as_of]
    if first < sessions.FIRST_DAY or not days or days[0] > last:
        raise BadInput(f"--from must be {sessions.FIRST_DAY} or later, with a finished session after it by {last}.")
    ends = pd.date_range(first, last, freq=PERIOD_ENDS[every]).date
    instants = [clock.end_of(day) for day in sorted({first, *ends}) if day < last]
    warnings: list[str] = []
    prices, judged, unreached = [], {}, []
    for subject in _names(work, tickers, warnings):
        opened = companies.open_books(work, subject, instants)
        judged[subject.ticker] = [screen_rules.judge(opened.books.as_of(at), rules) for at in instants]
        prices.append(opened.books.prices)
        warnings += [*opened.warnings, *([f"{subject.ticker}: {opened.price_trouble}"] if opened.price_trouble else [])]
        if not reached(work.feed, subject.ticker, work.as_of):
            unreached.append(subject.ticker)
    market = Market(days, work.as_of, work.benchmark(), prices)
    picks, everything = np.zeros((2, len(instants), len(market.column)), dtype=bool)
    for ticker, judgements in judged.items():
        picks[:, market.column[ticker]] = [judgement.result == "passed" for judgement in judgements]
        everything[:, market.column[ticker]] = True
    entries = market.first_open_after(np.array(instants))
    # A name joins the list on a date at which it was trading, and not on the day of its listing.
    everything &= ~np.isnan(market.opens[np.minimum(entries, len(days) - 1)])
    plan, whole_list = (backtest.following_picks(len(days), entries, each) for each in (picks, everything))
    gaps = {t: gap for t, each in judged.items() if (gap := [j for j in each if j.result == "not judged"])}
    if gaps:
        ticker, (example, *_) = next(iter(gaps.items()))
        warnings.append(
            f"{named(gaps)} could not be judged on some dates, and were not held then. {ticker}, {example.reasons[0]}."
        )
    title = " and ".join(rule.text for rule in rules)
    method = (
        f"The rule is judged at each {every}'s end on what was known then, and its names are bought at the next open."
    )
    rows = range(bisect_right(days, last))
    return Strategy(title, RULE, method, market, plan, whole_list, rows, unreached, warnings)


def named(names: Collection[str]) -> str:
    return ", ".join(list(names)[:MOST_NAMED]) + " and others" * (len(names) > MOST_NAMED)


def _by(made: pd.DataFrame, analyst: str | None, kind: str | None) -> pd.DataFrame:
    """Narrowed before any price is fetched."""
    if kind not in (None, *kinds.KINDS):
        raise BadInput(f"--kind must be one of {', '.join(kinds.KINDS)}, not {kind[:40]!r}.")
    if kind:
        made = made[(made["setup"] == "") == (kind == kinds.IMPORTED)]
    if not len(made):
        raise BadInput(
            f"The desk has no {kind + ' ' if kind else ''}calls in that period, leaving aside any on crypto. "
            "Add some with `tieout calls import` or `tieout replay`, or test a rule with --where."
        )
    analysts = sorted(made["analyst"].unique())
    if analyst is None:
        if len(analysts) > 1 and kind in (None, kinds.IMPORTED):
            raise BadInput(f"Choose whose calls with --analyst: {named(analysts)}.")
        return made
    if not (alike := [name for name in analysts if name.casefold() == analyst.strip().casefold()]):
        raise BadInput(f"There are no such calls by {analyst[:100]!r}. Choose from {named(analysts)}.")
    return made[made["analyst"].isin([analyst] if analyst in alike else alike)]


def _one_record(calls: pd.DataFrame, kind: str | None) -> pd.DataFrame:
    present = [each for each in kinds.KINDS if (calls["kind"] == each).any()]
    if kind not in present and (kind or len(present) > 1):
        cause = f"None of those calls is {kind}" if kind else "Kinds of call are never pooled"
        raise BadInput(f"{cause}. Choose with --kind: {', '.join(present)}.")
    calls = calls[calls["kind"] == (kind or present[0])]
    if len(analysts := sorted(calls["analyst"].unique())) > 1:
        raise BadInput(f"Choose whose calls with --analyst: {named(analysts)}.")
    return calls


def _names(work: Workspace, tickers: list[str], warnings: list[str]) -> Iterator[Subject]:
    """A typed ticker must be known. The watchlist may hold names that are not."""
    if tickers:
        yield from subjects.require(work, tickers)
        return
    if not watchlists.saved(work.settings.desk).tickers:
        raise BadInput("Name the tickers to test the rule on, or save a list with `tieout watchlist import FILE`.")
    chosen = selection.select(work, [], None)
    if unknown := [ticker for ticker, subject in chosen.found.items() if not isinstance(subject, Subject)]:
        warnings.append(f"Not in the SEC's list of tickers, and left out: {named(unknown)}.")
    yield from chosen.known
