"""The debate as a note shows it: the call, what would flip it, and each side's claims."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from tieout.core.debate import Claim, Debate, Direction
from tieout.core.dossier import Dossier
from tieout.reports import wording
from tieout.reports.printed import Passage, Printed, passage, printed


class Watch(Struct, frozen=True):
    """The flip as code watches it."""

    name: str
    direction: Direction
    threshold: Printed
    argued: Printed  # the watched figure when the call was made
    latest: Printed | None  # its newer value, on a carried name

    @property
    def readings(self) -> list[tuple[str, Printed]]:
        if self.latest:
            return [("When argued", self.argued), ("Latest", self.latest)]
        return [("Latest", self.argued)]


class Argument(Struct, frozen=True, kw_only=True):
    debate: Debate
    meaning: str
    byline: str
    carried: str  # empty unless the argument is older than the tables
    confidence: Printed | None
    watch: Watch | None
    flip_fact: Passage | None
    thesis: list[Passage]
    bull: list[Passage]
    bear: list[Passage]
    rebuttals: list[Passage]
    catalysts: list[Passage]
    risks: list[Passage]
    valuation: list[Passage]

    @property
    def outlook(self) -> dict[str, list[Passage]]:
        return {"Catalysts": self.catalysts, "Risks": self.risks, "Valuation": self.valuation}

    def figures(self) -> Iterator[Printed]:
        if self.confidence:
            yield self.confidence
        if self.watch:
            yield self.watch.threshold
            yield from (reading for _, reading in self.watch.readings)
        flip = [self.flip_fact] if self.flip_fact else []
        for claims in (flip, self.thesis, self.bull, self.bear, self.rebuttals, *self.outlook.values()):
            for claim in claims:
                yield from claim.figures


def argument(debate: Debate, dossier: Dossier) -> Argument:
    def passages(claims: Iterable[Claim]) -> list[Passage]:
        return [passage(claim, debate) for claim in claims]

    call = debate.call
    return Argument(
        debate=debate,
        meaning=wording.meaning(call, dossier),
        byline=f"{wording.argued_by(debate.analyst)} {wording.dropped(debate.dropped)}",
        carried=wording.carried(debate.as_of, dossier.as_of) if debate.as_of < dossier.as_of else "",
        confidence=printed(call.confidence, "Confidence") if call.confidence else None,
        watch=_watch(debate, dossier),
        flip_fact=passage(call.flip_fact, debate) if call.flip_fact else None,
        thesis=passages(call.thesis),
        bull=passages(debate.bull.claims),
        bear=passages(debate.bear.claims),
        rebuttals=passages(debate.bear.rebuttals),
        catalysts=passages(call.catalysts),
        risks=passages(call.risks),
        valuation=passages(call.valuation),
    )


def _watch(debate: Debate, dossier: Dossier) -> Watch | None:
    flip = debate.call.flip
    if flip is None:
        return None
    argued = debate.figures[flip.name]
    fresh = dossier.figures.get(flip.name)
    latest = printed(fresh, flip.name) if fresh and fresh.id != argued.id else None
    threshold = printed(flip.threshold, "Flip threshold")
    return Watch(flip.name, flip.direction, threshold, printed(argued, flip.name), latest)
