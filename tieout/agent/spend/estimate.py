"""What debates would cost. Each is replayed from its stored replies up to the first that is missing."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tieout.agent.analyst import Research
from tieout.agent.debate import argue
from tieout.agent.drafts import CaseDraft, Verdict
from tieout.agent.prompts import Prompts
from tieout.agent.replies import Tokens, Usage
from tieout.agent.spend.treasury import Quote
from tieout.core.asking import LONGEST_RESULT
from tieout.core.budget import Cost
from tieout.core.debate import Case
from tieout.core.dossier import Dossier
from tieout.core.models import ROLES
from tieout.warehouse.store import ledger

if TYPE_CHECKING:
    from tieout.agent.model_analyst import ModelAnalyst

BYTES_A_TOKEN = 3.5  # prose packs about four, and figures fewer
USUAL_OUTPUT = 1_000  # tokens, until the ledger knows this model's own
USUAL_STEPS, USUAL_RESULT = 2, 8_000  # of a role's research, and the bytes that each adds


def quoter(analyst: "ModelAnalyst", research: Research | None = None) -> Callable[[Dossier], Quote]:
    """A role's own model is expected to answer. At most, it and every model behind it are paid in full."""
    first = {role: chain[0] for role, chain in analyst.chains.items()}
    usual = {
        role: min(ledger.usual_output(analyst.treasury.state, endpoint.name) or USUAL_OUTPUT, endpoint.limit)
        for role, endpoint in first.items()
    }

    steps = analyst.treasury.settings.ask.deep_steps if research else 0

    def quote(dossier: Dossier) -> Quote:
        prompts = analyst.prompts(dossier)
        expected = most = Cost()
        answered = len(ROLES) * research.is_done(dossier) if research else _answered(analyst, prompts, dossier)
        for role, (likely, largest) in list(zip(ROLES, prompts.sizes(), strict=True))[answered:]:
            for step in range(1 + steps):
                if step <= USUAL_STEPS:
                    size = likely + step * USUAL_RESULT
                    expected += first[role].price.of(Tokens(round(size / BYTES_A_TOKEN), usual[role]))
                most += analyst.worst_case(role, largest + step * LONGEST_RESULT)
        return Quote(analyst.key(prompts.bull(), first["bull"]), expected, most)

    return quote


def _answered(analyst: "ModelAnalyst", prompts: Prompts, dossier: Dossier) -> int:
    try:
        argue(dossier, _Rehearsal(analyst, prompts))
    except _Unanswered as stop:
        return stop.answered
    return len(prompts.sizes())


class _Unanswered(Exception):
    def __init__(self, answered: int) -> None:
        self.answered = answered


class _Rehearsal:
    """An analyst that only remembers. A later request depends on what the gate let through of the earlier replies."""

    def __init__(self, analyst: "ModelAnalyst", prompts: Prompts) -> None:
        self.name, self.fingerprint = analyst.name, analyst.fingerprint
        self._stored, self._last, self._prompts = analyst.stored, analyst.last_request, prompts

    def bull(self, dossier: Dossier, usage: Usage) -> CaseDraft:
        if found := self._stored("bull", self._prompts.bull(), CaseDraft):
            return found[0]
        raise _Unanswered(0)

    def bear(self, dossier: Dossier, bull: Case, usage: Usage) -> CaseDraft:
        if found := self._stored("bear", self._prompts.bear(bull), CaseDraft):
            return found[0]
        raise _Unanswered(1)

    def reconcile(self, dossier: Dossier, bull: Case, bear: Case, usage: Usage) -> Verdict:
        if found := self._stored("reconciler", self._last(self._prompts, bull, bear), Verdict):
            return found[0]
        raise _Unanswered(2)
