"""The morning note away from the desk: as Markdown for Prefect, whole for e-mail, and cut to fit a chat message."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator

from msgspec import Struct

from tieout.core import alerts, formats
from tieout.core.note import Outcome, Run
from tieout.reports import index, markdown, wording
from tieout.reports.printed import passage

NOT_ADVICE = "Not investment advice."
MOST_STANDING = 30  # on each side: they come first, and must leave a chat message room for the news
# Chat services each read their own markup in "plain" text, and share no escape. A look-alike is inert in all.
LOOK_ALIKES = str.maketrans("<>[]*`~|@\\", "\u2039\u203a()\u2217'\u223c\u00a6\uff20\u2216")
EMPHASIS = re.compile(r"(?<![^\W_])_|_(?![^\W_])")  # inside a word, as in TIEOUT_MODEL, it marks nothing


class Item(Struct, frozen=True, array_like=True):
    """What is said of one name, or of several that failed alike. A message holds all of it or none."""

    head: str
    lines: tuple[str, ...] = ()
    names: int = 1


class Morning(Struct, frozen=True):
    """The note in plain words. It is kept with its run, so that it can be sent later."""

    title: str
    health: str
    byline: str
    news: list[Item]
    failures: list[Item]
    quiet: list[Item]
    remarks: list[Item]
    standing: list[Item] = []
    upcoming: list[Item] = []

    @property
    def sections(self) -> dict[str, list[Item]]:
        return {
            "Still against you": self.standing,
            "What changed": self.news,
            "Failed, or without a call": self.failures,
            "Reports this week": self.upcoming,
            "The rest" if self.news else "The calls": self.quiet,
            "Health": self.remarks,
        }


def of(run: Run) -> Morning:
    loud = index.with_news(run)
    heard = {outcome.ticker for outcome in loud}
    quiet = [o for o in alerts.ranked(run.outcomes) if o.has_note and not o.error and o.ticker not in heard]
    failed = defaultdict(list)
    for outcome in run.outcomes:
        if outcome.error and not outcome.not_covered:
            failed[outcome.error].append(outcome.ticker)
    uncovered = [*(o.ticker for o in run.outcomes if o.not_covered), *(row.text for row in run.skipped)]
    remarks = [*run.health, *([f"Not covered: {', '.join(uncovered)}."] if uncovered else [])]
    soon = defaultdict(list)
    for due in run.upcoming if run.reported is None else ():
        soon[due.day].append(f"{due.ticker}{' (estimated)' * due.is_estimate}")
    return Morning(
        title=f"Tieout, {wording.moment(run.as_of)}: {index.headline(run)}",
        health=index.health_line(run),
        byline=_one_line(wording.argued_by(run.analyst)),
        news=[Item(_head(outcome), tuple(_news(outcome))) for outcome in loud],
        failures=[Item(", ".join(names), (_one_line(why),), len(set(names) - heard)) for why, names in failed.items()],
        quiet=[Item(_head(outcome)) for outcome in quiet],
        remarks=[Item(_one_line(remark), names=0) for remark in remarks],
        standing=[Item(f"{sides}: {_some(names)}.", names=0) for sides, names in index.still_against(run).items()],
        upcoming=[Item(f"{day:%a} {formats.day(day)}: {', '.join(names)}", names=0) for day, names in soon.items()],
    )


def as_markdown(morning: Morning) -> str:
    escape = markdown.escape
    blocks = [f"# {escape(morning.title)}", escape(morning.health)]
    for heading, items in morning.sections.items():
        if items:
            lines = ("\n  - ".join(map(escape, (item.head, *item.lines))) for item in items)
            blocks += [f"## {heading}", "\n".join(f"- {line}" for line in lines)]
    return "\n\n".join([*blocks, escape(f"{morning.byline} {wording.DISCLAIMER}")]) + "\n"


def whole(morning: Morning) -> str:
    return "\n\n".join([morning.health, *_paragraphs(morning), f"{morning.byline} {wording.DISCLAIMER}"])


def message(morning: Morning, fits: Callable[[str], bool]) -> str:
    """The title and as many whole names as fit, most material first."""
    items = [item for section in morning.sections.values() for item in section]

    def first(count: int) -> str:
        more = sum(item.names for item in items[count:])
        unheard = len(morning.news[max(count - len(morning.standing), 0) :])
        rest = f"{more:,} more name{'' if more == 1 else 's'}{f' ({unheard:,} with news)' if unheard else ''}"
        ending = f"{rest} in the full note. {NOT_ADVICE}" if more else NOT_ADVICE
        return _inert("\n\n".join([f"{morning.title}\n{morning.health}", *_paragraphs(morning, count), ending]))

    too_many = bisect_left(range(len(items) + 1), True, key=lambda count: not fits(first(count)))
    return first(too_many - 1) if too_many else morning.title


def _paragraphs(morning: Morning, most: int | None = None) -> Iterator[str]:
    for heading, items in morning.sections.items():
        if shown := items[:most]:
            yield "\n".join([heading.upper(), *("\n- ".join((item.head, *item.lines)) for item in shown)])
        most = most and most - len(shown)


def _head(outcome: Outcome) -> str:
    facts: list[str] = [outcome.stance or "no call"]
    facts += [f"{n} {formats.show(outcome.figures[n])}" for n in ("confidence", "price") if n in outcome.figures]
    facts += [f"held {outcome.held}"] if outcome.held else []
    return _one_line(f"{outcome.ticker} {outcome.company}".strip() + f": {', '.join(facts)}")


def _news(outcome: Outcome) -> Iterator[str]:
    for alert in alerts.news(outcome.alerts):
        text = alert.claim.spelled(alert.figures, alert.events)
        # An analyst wrote these, so as on the page each figure says what it is, and cannot pass for another.
        cited = passage(alert.claim, alert).figures if alert.kind in ("against", "changed") else ()
        captions = "; ".join(figure.caption for figure in cited if not figure.is_quotation)
        yield _one_line(f"{text} Cites: {captions}." if captions else text)


def _some(outcomes: list[Outcome]) -> str:
    more = len(outcomes) - MOST_STANDING
    return ", ".join(outcome.ticker for outcome in outcomes[:MOST_STANDING]) + f" and {more:,} more" * (more > 0)


def _one_line(text: str) -> str:
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())


def _inert(text: str) -> str:
    return EMPHASIS.sub("\uff3f", text.translate(LOOK_ALIKES)).replace("://", ":\u200b//")
