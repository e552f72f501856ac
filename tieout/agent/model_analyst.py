"""A language model in the three roles: one request each, asked only if no reply is stored."""

from typing import TypeVar

import msgspec

from tieout.agent import drafts, prompts
from tieout.agent.drafts import CaseDraft, Verdict
from tieout.agent.endpoint import Endpoint
from tieout.agent.playbook import playbook
from tieout.agent.prompts import Prompts, Request
from tieout.agent.replies import Replies, Usage, digest
from tieout.core.debate import Case
from tieout.core.dossier import Dossier
from tieout.core.errors import ModelError
from tieout.core.settings import Settings

Draft = TypeVar("Draft", CaseDraft, Verdict)


class ModelAnalyst:
    def __init__(self, settings: Settings, replies: Replies) -> None:
        self._endpoint = Endpoint(settings)
        self._replies = replies
        self._playbook = playbook(settings.desk)
        self.name = settings.model
        schemas = (drafts.case_schema(), drafts.verdict_schema([]))
        self.fingerprint = digest(self.name, self._playbook, prompts.WORDING, schemas)[:16]

    def bull(self, dossier: Dossier, usage: Usage) -> CaseDraft:
        return self._answer(Prompts(self._playbook, dossier).bull(), CaseDraft, usage)

    def bear(self, dossier: Dossier, bull: Case, usage: Usage) -> CaseDraft:
        return self._answer(Prompts(self._playbook, dossier).bear(bull), CaseDraft, usage)

    def reconcile(self, dossier: Dossier, bull: Case, bear: Case, usage: Usage) -> Verdict:
        return self._answer(Prompts(self._playbook, dossier).reconciler(bull, bear), Verdict, usage)

    def _answer(self, request: Request, shape: type[Draft], usage: Usage) -> Draft:
        key = digest(self.name, request)
        if draft := _parse(self._replies.get(key) or "", shape):
            return draft
        draft = _parse(self._endpoint.ask(request, usage), shape)
        if draft is None:
            raise ModelError(
                f"The model {self.name} did not reply with the JSON that was asked for. "
                "Run it again, or choose a model that supports structured output."
            )
        self._replies.put(key, msgspec.json.encode(draft).decode())
        return draft


def _parse(reply: str, shape: type[Draft]) -> Draft | None:
    """A model that is only asked for JSON may think aloud first, or put it in a code fence."""
    answer = reply.rpartition("</think>")[2]
    try:
        return msgspec.json.decode(answer[answer.find("{") : answer.rfind("}") + 1], type=shape, strict=False)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return None
