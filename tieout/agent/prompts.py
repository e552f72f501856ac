"""The three requests of a debate. They run from stable text through the dossier to the role."""

import json

from msgspec import Struct

from tieout.agent import drafts, quoting
from tieout.agent.briefing import QUOTATIONS, briefing, previous_call, reference
from tieout.agent.ruling import watchable
from tieout.agent.sentences import sentences
from tieout.core import formats
from tieout.core.debate import Case, Claim
from tieout.core.dossier import Dossier

BUDGET = 48_000  # characters of prompt and schema for one name
ENVELOPE = 1_600  # headings, each side's DCF, and what a provider wraps round the schemas
LEAST_SHARE = 600  # a long SOUL.md may break the budget, but not the debate
USUAL_CLAIMS = 1_000  # characters in a list of claims
VALUATIONS = 800  # each side's DCF, as the reconciler sees it

HOUSE_RULES = """\
# House rules

To cite a figure or a filing, copy its name from the dossier with its double braces. Code prints the \
value in its place, with sign, unit and scale, so add none of those. A claim that cites nothing is \
only opinion. Code deletes any sentence that holds a number of your own (in digits or in words, such \
as "doubled", "half" or "double-digit"), arithmetic, a name that is not in the dossier, a link, \
markup, or a direction that its figure contradicts. Dates and periods are fine. Write in English, \
and reply with one JSON object."""

BULL = """\
# Your role: the bull

Make the strongest honest case that this stock beats the benchmark over the horizon. In `claims`, \
give up to five distinct claims, strongest first, each a sentence or two citing the dossier. Leave \
`rebuttals` empty."""

BEAR = """\
# Your role: the bear

Kill the bull's case. In `rebuttals`, attack each of its claims in order. In `claims`, give up to \
five claims of your own that the stock will trail the benchmark, strongest first. Each is a sentence \
or two citing the dossier."""

RECONCILER = """\
# Your role: the reconciler

Weigh the evidence, not the rhetoric. A side that cites nothing cannot win.
- `valuation`: a line or two on what the price assumes. `catalysts`, `risks`: up to three each. \
`thesis`: two lines. Cite the dossier.
- `stance`: long, short, or pass if there is no edge. Set `data_too_thin` if the gaps prevent a call.
- `confidence`: the probability, from 0 to 1, that the stance beats the benchmark over the horizon. \
0.5 is a coin toss; above 0.7 is rare.
- `flip`: the one data point that would prove the call wrong. `fact` says it in words, with no number. \
`metric` is a name from the list below, or "unobservable" if none captures it. The call flips when \
the metric crosses `threshold` in `direction`. A flip that is unobservable, already true or out of \
reach makes the call a pass.

Write `threshold` on the scale of today's values below: ratios and points are fractions (0.25 is 25%), and \
money is in full (2500000000 is 2.5B)."""

DCF = "\n\nIn `dcf`, choose your case's assumptions as fractions, and code values it. Stay within: "
NO_DCF = "\n\nThis company has no DCF, so `dcf` is ignored."

WORDING = (HOUSE_RULES, BULL, BEAR, RECONCILER, DCF, NO_DCF)


class Request(Struct, frozen=True):
    stable: str  # the same for every name
    dossier: str  # the same for a name's three roles
    role: str
    schema_name: str
    schema: drafts.Schema

    def size(self) -> int:
        """In bytes, schema included."""
        return len("".join((self.stable, self.dossier, self.role, json.dumps(self.schema))).encode())


class Prompts:
    """The requests for one dossier. The cases passed on share what is left of the budget."""

    def __init__(self, playbook: str, dossier: Dossier) -> None:
        names = watchable(dossier)
        stable, unquoted = f"{playbook}\n\n{HOUSE_RULES}", briefing(dossier, quotations=0)
        self._case, self._verdict = drafts.case_schema(), drafts.verdict_schema(names)
        today = ", ".join(f"{name} {_in_full(dossier.figures[name].value)}" for name in names)
        self._reconciler = f"{previous_call(dossier)}{RECONCILER}\n{today or 'Nothing can be watched.'}"
        self._dcf = _ranges(dossier)
        schemas = json.dumps([self._case, self._case, self._verdict])
        fixed = sum(map(len, (stable * 3, unquoted * 3, BULL, BEAR, self._dcf * 2, self._reconciler, schemas)))
        # Quotations are sent three times, and get only what the cases can spare.
        room = min((BUDGET - ENVELOPE - fixed - 4 * USUAL_CLAIMS) // 3, QUOTATIONS)
        self._prefix = (stable, briefing(dossier, room) if quoting.texts(dossier.figures) else unquoted)
        fixed += 3 * (len(self._prefix[1]) - len(unquoted))
        # The bull's claims are sent twice; the bear's rebuttals and claims once each.
        self._share = max((BUDGET - ENVELOPE - fixed) // 4, LEAST_SHARE)

    def bull(self) -> Request:
        return Request(*self._prefix, BULL + self._dcf, "case", self._case)

    def bear(self, bull: Case) -> Request:
        role = self._quote("The bull's claims", bull.claims) + BEAR + self._dcf
        return Request(*self._prefix, role, "case", self._case)

    def reconciler(self, bull: Case, bear: Case) -> Request:
        role = (
            self._quote("The bull's claims", bull.claims)
            + self._quote("The bear's rebuttals", bear.rebuttals)
            + self._quote("The bear's claims", bear.claims)
            + _valuations(bull, bear)
            + self._reconciler
        )
        return Request(*self._prefix, role, "verdict", self._verdict)

    def sizes(self) -> list[tuple[int, int]]:
        """The likely and the largest size of each request, before any case is known."""
        silent, usual = Case(()), min(USUAL_CLAIMS, self._share)
        bull, bear = self.bull().size(), self.bear(silent).size()
        last = self.reconciler(silent, silent).size() + VALUATIONS
        return [(bull, bull), (bear + usual, bear + self._share), (last + 3 * usual, last + 3 * self._share)]

    def _quote(self, heading: str, claims: tuple[Claim, ...]) -> str:
        """Whole sentences only. When room is short, every claim's first comes before any claim's second."""
        parts = [sentences(claim.text) for claim in claims]
        kept: list[list[str]] = [[] for _ in parts]
        room = self._share
        for depth in range(max(map(len, parts), default=0)):
            for whole, taken in zip(parts, kept, strict=True):
                if len(taken) == depth < len(whole) and (cost := len(whole[depth]) + len("- \n")) <= room:
                    taken.append(whole[depth])
                    room -= cost
        lines = "\n".join(f"- {' '.join(taken)}" for taken in kept if taken)
        return f"# {heading}\n\n{lines or 'None.'}\n\n"


def _ranges(dossier: Dossier) -> str:
    if not (model := dossier.valuation):
        return NO_DCF
    labels = {key: figure.label for key, figure in model.base._asdict().items()}
    return DCF + "; ".join(f"`{key}` ({labels[key]}) {low:g} to {high:g}" for key, (low, high) in model.ranges.items())


def _valuations(bull: Case, bear: Case) -> str:
    figures = bull.valuation | bear.valuation
    lines = [f"{reference(name)} {figure.label}: {formats.show(figure)}\n" for name, figure in figures.items()]
    return f"# Each side's DCF\n\n{''.join(lines)}\n" if lines else ""


def _in_full(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
