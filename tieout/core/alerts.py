"""What changed about a name, and how much it matters to a reader with two minutes."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from tieout.core.debate import Claim
from tieout.core.dossier import Event
from tieout.core.figure import Figure

if TYPE_CHECKING:
    from tieout.core.note import Outcome

Kind = Literal["against", "flip", "changed", "restated", "filing", "move", "first", "routine"]

# A kind with no weight is a reason to argue again, but no news.
WEIGHTS: dict[Kind, int] = {
    "against": 100,
    "flip": 80,
    "changed": 60,
    "restated": 50,
    "filing": 30,
    "move": 25,
    "first": 0,
    "routine": 0,
}
LARGEST_POSITION = 5  # in average positions; beyond this, size would drown the news


class Alert(Struct, frozen=True):
    """One sentence, written by code. As in a debate, each `{{name}}` is one of its figures or events."""

    kind: Kind
    claim: Claim
    figures: dict[str, Figure] = {}
    events: dict[str, Event] = {}


def remark(text: str, **figures: Figure) -> Alert:
    """A sentence for a note, which is no news in itself."""
    return Alert("routine", Claim(text), figures)


def news(alerts: Iterable[Alert]) -> list[Alert]:
    """The alerts worth a reader's time, weightiest first."""
    return sorted((alert for alert in alerts if WEIGHTS[alert.kind]), key=lambda alert: -WEIGHTS[alert.kind])


def ranked(outcomes: Sequence["Outcome"]) -> list["Outcome"]:
    """Most material first: the weight of each kind of news, times one plus the position's relative size."""
    sizes = [outcome.exposure for outcome in outcomes if outcome.exposure]
    average = fmean(sizes) if sizes else 1

    def score(outcome: "Outcome") -> tuple[float, float]:
        size = min(outcome.exposure / average, LARGEST_POSITION) if outcome.exposure else float(bool(outcome.held))
        return sum(WEIGHTS[kind] for kind in {alert.kind for alert in outcome.alerts}) * (1 + size), size

    return sorted(outcomes, key=score, reverse=True)
