"""What debates would cost. Each is replayed from its stored replies up to the first that is missing."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tieout.agent.debate import argue
from tieout.agent.drafts import CaseDraft, Verdict
from tieout.agent.prompts import Prompts
from tieout.agent.replies import Tokens, Usage
from tieout.agent.spend.treasury import Quote
from tieout.core.budget import Cost
from tieout.core.debate import Case
from tieout.core.dossier import Dossier
from tieout.warehouse.store import ledger

if TYPE_CHECKING:
    from tieout.agent.model_analyst import ModelAnalyst

BYTES_A_TOKEN = 3.5  # prose packs about four, and figures fewer
USUAL_OUTPUT = 1_000  # tokens, until the ledger knows this model's own


def quoter(analyst: "ModelAnalyst") -> Callable[[Dossier], Quote]:
    settings, state = analyst.treasury.settings, analyst.treasury.state
    usual = min(ledger.usual_output(state, settings.model) or USUAL_OUTPUT, settings.budget.max_output_tokens)

    def quote(dossier: Dossier) -> Quote:
        prompts = analyst.prompts(dossier)
        expected = most = Cost()
        for likely, largest in prompts.sizes()[_answered(analyst, prompts, dossier) :]:
            expected += analyst.price.of(Tokens(round(likely / BYTES_A_TOKEN), usual))
            most += analyst.worst_case(largest)
        return Quote(analyst.key(prompts.bull()), expected, most)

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
        self._stored, self._prompts = analyst.stored, prompts

    def bull(self, dossier: Dossier, usage: Usage) -> CaseDraft:
        if draft := self._stored(self._prompts.bull(), CaseDraft):
            return draft
        raise _Unanswered(0)

    def bear(self, dossier: Dossier, bull: Case, usage: Usage) -> CaseDraft:
        if draft := self._stored(self._prompts.bear(bull), CaseDraft):
            return draft
        raise _Unanswered(1)

    def reconcile(self, dossier: Dossier, bull: Case, bear: Case, usage: Usage) -> Verdict:
        if verdict := self._stored(self._prompts.reconciler(bull, bear), Verdict):
            return verdict
        raise _Unanswered(2)
