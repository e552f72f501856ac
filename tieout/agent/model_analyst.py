"""A language model in the three roles: one request each, asked only if no reply is stored."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import cache
from typing import Self, TypeVar

import msgspec
from pydantic_ai.messages import ModelResponse

from tieout.agent import blind, drafts, prompts
from tieout.agent.drafts import CaseDraft, Verdict
from tieout.agent.models import Models, structured
from tieout.agent.models.catalog import all_failed
from tieout.agent.models.endpoint import Endpoint
from tieout.agent.models.failures import Failure
from tieout.agent.models.faults import tokens_of
from tieout.agent.models.metered import Metered
from tieout.agent.playbook import SKILLS, Playbook, skill_for
from tieout.agent.prompts import Prompts, Request
from tieout.agent.replies import Replies, Usage, digest, parse
from tieout.agent.routes import COMPATIBLE
from tieout.agent.spend.treasury import Treasury
from tieout.core.budget import Cost
from tieout.core.clock import Instant
from tieout.core.debate import BLIND, Case
from tieout.core.dossier import Dossier
from tieout.core.models import BESIDE, ROLES, Task
from tieout.core.settings import Settings

Draft = TypeVar("Draft", CaseDraft, Verdict)

NOT_JSON = (
    "did not reply with the JSON that was asked for. Run it again, or choose a model that supports structured output."
)


class ModelAnalyst:
    def __init__(
        self, settings: Settings, replies: Replies, treasury: Treasury, playbook: Playbook, as_of: Instant
    ) -> None:
        self.models = models = Models(settings, treasury)
        self.chains = {role: models.chain(role) for role in ROLES}
        self._replies = replies
        self._playbook = cache(playbook)
        self.treasury = treasury
        self.price = max((chain[0].price for chain in self.chains.values()), key=lambda price: price.is_known)
        self._blind = settings.blind
        self._answered: dict[Task, str] | None = None  # in a sitting, each role's model so far
        self._researchers: frozenset[str] = frozenset()
        self.name = self._signature({role: models.name(role) for role in ROLES})
        schemas = (drafts.case_schema(), drafts.verdict_schema([]))
        playbooks = {name: self._playbook(name, as_of) for name in SKILLS}
        unusual = ["deep"] * settings.deep + [at for chain in self.chains.values() for at in chain[0].route.elsewhere]
        self.fingerprint = digest(self.name, playbooks, prompts.WORDING, schemas, *unusual)[:16]

    def sitting(self) -> Self:
        """A copy for one debate. Only such a copy uses a fallback, since only its name can change to say so."""
        one = copy(self)
        one._answered = {}
        return one

    def credit(self, researchers: Iterable[str]) -> None:
        """In a sitting, the models that looked things up for the role that is about to write."""
        self._researchers = self._researchers.union(researchers)

    def bull(self, dossier: Dossier, usage: Usage) -> CaseDraft:
        return self._answer("bull", dossier.ticker, self.prompts(dossier).bull(), CaseDraft, usage)

    def bear(self, dossier: Dossier, bull: Case, usage: Usage) -> CaseDraft:
        return self._answer("bear", dossier.ticker, self.prompts(dossier).bear(bull), CaseDraft, usage)

    def reconcile(self, dossier: Dossier, bull: Case, bear: Case, usage: Usage) -> Verdict:
        request = self.last_request(self.prompts(dossier), bull, bear)
        return self._answer("reconciler", dossier.ticker, request, Verdict, usage)

    def prompts(self, dossier: Dossier) -> Prompts:
        return Prompts(
            self._playbook(skill_for(dossier), dossier.as_of), blind.dossier(dossier) if self._blind else dossier
        )

    def last_request(self, prompts: Prompts, bull: Case, bear: Case) -> Request:
        return prompts.reconciler(*map(blind.case, (bull, bear))) if self._blind else prompts.reconciler(bull, bear)

    def key(self, request: Request, *models: Endpoint) -> str:
        """Of a model's reply, or with two, of the second's reply in place of the first's.

        Any address comes last, since a past call records only names, and its replies must be found by those.
        """
        servers = [model.route.elsewhere for model in models]
        return self._by_name(request, models) + digest(servers)[:16] * any(servers)

    def stored(self, role: Task, request: Request, shape: type[Draft]) -> tuple[Draft, str] | None:
        """A reply and its model. A fallback's counts only if it stood in for this role's model."""
        first = self.chains[role][0]
        for endpoint in self.chains[role]:
            if draft := self._kept(request, shape, *dict.fromkeys((first, endpoint))):
                return draft, endpoint.name
        return None

    def worst_case(self, role: Task, size: int) -> Cost:
        """Of a request of this many bytes. A model may fail and still be paid, and so may each behind it."""
        return sum((endpoint.worst_case(size + structured.FRAMING) for endpoint in self.chains[role]), Cost())

    def _answer(self, role: Task, ticker: str, request: Request, shape: type[Draft], usage: Usage) -> Draft:
        chain = self.chains[role][: 1 if self._answered is None else None]
        found = self.stored(role, request, shape)
        if not found or found[1] not in (endpoint.name for endpoint in chain):
            found = self._first_reply(chain, ticker, request, shape, usage)
        if self._answered is not None:
            self._answered[role] = found[1]
            self.name = self._signature(self._answered)
        return found[0]

    def _first_reply(
        self, chain: list[Endpoint], ticker: str, request: Request, shape: type[Draft], usage: Usage
    ) -> tuple[Draft, str]:
        """Not pydantic-ai's fallback, since each model has its own stored replies and its own way with a schema."""
        failures = []
        for endpoint in chain:
            try:
                draft = self._kept(request, shape, endpoint) or self._ask(
                    endpoint, ticker, request, shape, usage, has_fallback=endpoint is not chain[-1]
                )
            except Failure as failure:
                failures.append(failure)
                continue
            if failures:
                self._keep(self.key(request, chain[0], endpoint), draft)
                self.treasury.stand_ins[endpoint.name] = str(failures[0])
            self.treasury.failures = []
            return draft, endpoint.name
        error = all_failed(failures)
        self.treasury.failures.append(str(error))
        raise error

    def _ask(
        self, endpoint: Endpoint, ticker: str, request: Request, shape: type[Draft], usage: Usage, *, has_fallback: bool
    ) -> Draft:
        def keep(response: ModelResponse) -> None:
            if draft := parse(response.text or "", shape):
                self._keep(self.key(request, endpoint), draft)

        response = structured.ask(
            Metered(endpoint, self.treasury, ticker, has_fallback=has_fallback, keep=keep), request
        )
        usage.add(tokens_of(response))
        if not (draft := parse(response.text or "", shape)):
            raise Failure(endpoint.name, NOT_JSON)
        return draft

    def _by_name(self, request: Request, models: Iterable[Endpoint]) -> str:
        return digest(*(model.name + BLIND * self._blind for model in models), request)

    def _kept(self, request: Request, shape: type[Draft], *models: Endpoint) -> Draft | None:
        reply = self._replies.get(self.key(request, *models))
        if not reply and any(model.route.provider is COMPATIBLE for model in models):
            # No provider shares this name, so a reply with no address is its own, from a desk of 0.3 or before.
            reply = self._replies.get(self._by_name(request, models))
        return parse(reply or "", shape)

    def _keep(self, key: str, draft: CaseDraft | Verdict) -> None:
        self._replies.put(key, msgspec.json.encode(draft).decode())

    def _signature(self, models: Mapping[Task, str]) -> str:
        """One model's name, or else each role's in turn, then any that only did research.

        Any of them may know what happened next.
        """
        names = [*models.values(), *sorted(self._researchers.difference(models.values()))]
        return BESIDE.join(names if len(set(names)) > 1 else names[:1]) + BLIND * self._blind
