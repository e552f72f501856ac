"""The morning note: what changed, most material first, then one line for each quiet name."""

from collections import Counter
from urllib.parse import quote

import msgspec

from tieout.core import alerts
from tieout.core.figure import Figure
from tieout.core.note import Outcome, Run
from tieout.core.records import public_receipts
from tieout.core.tickers import file_name
from tieout.reports import wording
from tieout.reports.printed import Passage, Printed, day_text, passage, printed
from tieout.reports.templating import render_page

COLUMNS = {
    "confidence": "Confidence",
    "price": "Price",
    "market_cap": "Market cap",
    "pe": "P/E",
    "revenue_growth": "Revenue growth",
    "operating_margin": "Operating margin",
    "excess_return_3m": "3M excess",
}
HEADINGS: dict[alerts.Kind, str] = {
    "against": "Against you",
    "flip": "Flip tripped",
    "changed": "Call changed",
    "restated": "Restated",
    "filing": "New filing",
    "move": "Large move",
}
STANCE_ORDER = ("long", "short", "pass", None)


class Entry(msgspec.Struct, frozen=True):
    outcome: Outcome
    stem: str  # of its files, ready for a link
    cells: dict[str, Printed | None]  # by column heading
    news: list[tuple[str, Passage]]


def with_news(run: Run) -> list[Outcome]:
    return [outcome for outcome in alerts.ranked(run.outcomes) if alerts.news(outcome.alerts) and not _stands(outcome)]


def still_against(run: Run) -> dict[str, list[Outcome]]:
    """Carried calls against a position, largest first. In full they would bury each night's news for weeks."""
    standing = [outcome for outcome in alerts.ranked(run.outcomes) if _stands(outcome)]
    sides = dict.fromkeys((outcome.held, outcome.stance) for outcome in standing)
    return {
        f"You are {held} and the desk is {stance}": [outcome for outcome in standing if outcome.held == held]
        for held, stance in sides
    }


def headline(run: Run) -> str:
    """It owns up to failures, because a name that was not looked at may be the one with news."""
    loud = len(with_news(run))
    failed = sum(outcome.status == "failed" and not outcome.not_covered for outcome in run.outcomes)
    if run.reported is not None and (written := sum(bool(outcome.edition) for outcome in run.outcomes)):
        news = "1 new note" if written == 1 else f"{written:,} new notes"
    elif loud:
        news = "1 name needs a look" if loud == 1 else f"{loud:,} names need a look"
    elif not any(outcome.has_note for outcome in run.outcomes):
        return "nothing is due" if run.reported is not None and not failed else "no notes were written"
    elif all(outcome.status == "failed" for outcome in run.outcomes):
        return "every name failed"
    else:
        news = "nothing new" if failed or still_against(run) else "nothing needs a look"
    return f"{news}, {failed:,} failed" if failed else news


def figures_of(run: Run) -> list[Figure]:
    """All that the morning note can show."""
    cited = (figure for o in run.outcomes for alert in alerts.news(o.alerts) for figure in alert.figures.values())
    return [*(figure for outcome in run.outcomes for figure in outcome.figures.values()), *cited]


def health_line(run: Run) -> str:
    statuses = Counter("not covered" if outcome.not_covered else outcome.status for outcome in run.outcomes)
    statuses["not covered"] += len(run.skipped)
    stances = Counter(outcome.stance or "no call" for outcome in run.outcomes if outcome.has_note)
    work = {"argued": statuses.pop("covered", 0), **statuses}
    work["argued"] -= sum(o.status == "covered" and not o.stance for o in run.outcomes)
    mix = {stance: stances[stance] for stance in ("long", "short", "pass", "no call")}
    parts = [", ".join(f"{count} {kind}" for kind, count in counts.items() if count) for counts in (work, mix)]
    dropped = sum(outcome.dropped for outcome in run.outcomes)
    parts += [f"{dropped} sentence{'' if dropped == 1 else 's'} dropped", run.spent or "nothing spent"]
    return " · ".join(filter(None, parts))


def render_index(run: Run) -> str:
    loud = with_news(run)
    heard = {outcome.ticker for outcome in loud}
    quiet = sorted((o for o in run.outcomes if o.has_note and o.ticker not in heard), key=_rank)
    columns = {name: head for name, head in COLUMNS.items() if any(name in o.figures for o in quiet)}
    problems = [(o.ticker, o.company, o.error, o.not_covered) for o in run.outcomes if o.error]
    not_covered = [problem[:3] for problem in problems if problem[3]]
    return render_page(
        "index.html",
        msgspec.json.encode(public_receipts(figures_of(run))),
        run=run,
        is_season=run.reported is not None,
        day=day_text,
        href=lambda note: f"../{quote(note)}",
        as_of=wording.moment(run.as_of),
        byline=wording.argued_by(run.analyst),
        headline=headline(run),
        health=health_line(run),
        standing={sides: [_entry(o, {}) for o in outcomes] for sides, outcomes in still_against(run).items()},
        headings=list(columns.values()),
        loud=[_entry(outcome, {"confidence": "Confidence", "price": "Price"}) for outcome in loud],
        quiet=[_entry(outcome, columns) for outcome in quiet],
        problems={
            "Failed, or without a call": [problem[:3] for problem in problems if not problem[3]],
            "Not covered": [*not_covered, *((row.text, "", row.reason) for row in run.skipped)],
        },
    )


def _stands(outcome: Outcome) -> bool:
    return outcome.status == "carried" and {alert.kind for alert in alerts.news(outcome.alerts)} == {"against"}


def _rank(outcome: Outcome) -> tuple[int, float, str]:
    confidence = outcome.figures.get("confidence")
    return STANCE_ORDER.index(outcome.stance), -confidence.value if confidence else 0, outcome.ticker


def _entry(outcome: Outcome, columns: dict[str, str]) -> Entry:
    cells = {
        heading: printed(outcome.figures[name], heading) if name in outcome.figures else None
        for name, heading in columns.items()
    }
    news = [(HEADINGS[alert.kind], passage(alert.claim, alert)) for alert in alerts.news(outcome.alerts)]
    return Entry(outcome, quote(file_name(outcome.ticker), safe=""), cells, news)
