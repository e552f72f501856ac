"""Figures, links and claims made ready to print, once, for every format."""

import re
from functools import lru_cache
from urllib.parse import quote

from msgspec import Struct

from tieout.core import formats, units
from tieout.core.alerts import Alert
from tieout.core.debate import REFERENCE, Claim, Debate
from tieout.core.dossier import Event
from tieout.core.figure import Figure
from tieout.core.receipt import Quoted

period_text = lru_cache(maxsize=4096)(formats.period)
day_text = lru_cache(maxsize=4096)(formats.day)


class Printed(Struct, frozen=True):
    """A figure and the words that go with it. `text` is the only form in which a report states its value."""

    figure: Figure
    text: str
    label: str
    period: str
    caveats: str

    @property
    def caption(self) -> str:
        return f"{self.label}, {self.period}" if self.period else self.label

    @property
    def is_quotation(self) -> bool:
        return self.figure.unit == units.QUOTATION


class Link(Struct, frozen=True):
    text: str
    url: str  # empty if the address is not safe to link to


class Passage(Struct, frozen=True):
    """A claim, cut into its own words, the figures and the filings that it refers to."""

    parts: tuple[str | Printed | Link, ...]
    figures: tuple[Printed, ...]
    events: tuple[Link, ...]
    is_opinion: bool  # an analyst's claim that cites nothing; the desk's own remarks are never opinion

    @property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)


def printed(figure: Figure, fallback_label: str = "") -> Printed:
    untied = (f"Does not tie out: {figure.untied}",) if figure.untied else ()
    caveats = "; ".join(caveat.rstrip(".") for caveat in (*figure.notes, *untied))
    label = figure.label or fallback_label
    return Printed(figure, formats.show(figure), label, period_text(figure.period), caveats)


def link(text: str, url: str) -> Link:
    """Only https is linked, and nothing that could end a Markdown link survives in the address."""
    return Link(text, quote(url, safe=":/?&=#%+,@") if url.startswith("https://") else "")


def event_link(event: Event) -> Link:
    return link(f"{event.label} ({day_text(event.day)})", event.url)


def headline(item: Printed) -> Passage:
    """The link shows where it leads, whoever the vendor says the publisher is."""
    assert isinstance(item.figure.receipt, Quoted)
    url = item.figure.receipt.url
    site = re.split(r"[/?#]", url.partition("//")[2])[0].rpartition("@")[2]
    return Passage((item, " ", link(site, url)), (item,), (), is_opinion=False)


def passage(claim: Claim, evidence: Debate | Alert) -> Passage:
    cited: dict[str, Printed | Link] = {
        name: event_link(evidence.events[name]) if name in evidence.events else printed(evidence.figures[name], name)
        for name in claim.cites
    }
    # Splitting on the pattern leaves words at the even places and names at the odd ones.
    pieces = enumerate(REFERENCE.split(claim.text))
    return Passage(
        parts=tuple(cited[piece] if place % 2 else piece for place, piece in pieces if piece),
        figures=tuple(item for item in cited.values() if isinstance(item, Printed)),
        events=tuple(item for item in cited.values() if isinstance(item, Link)),
        is_opinion=not cited and isinstance(evidence, Debate),
    )
