"""Debates as trajectories. Only replies are stored, under a hash of the request, so each request is made again.

A reply that is found under the new request's hash proves that the request is the very one that was sent.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from tieout.agent import memory
from tieout.agent.playbook import playbook, skill_for
from tieout.agent.prompts import Request
from tieout.agent.replies import digest
from tieout.agent.rules import RulesAnalyst
from tieout.core import clock
from tieout.core.debate import BLIND
from tieout.core.dossier import Dossier
from tieout.core.errors import TieoutError
from tieout.core.models import BESIDE, ROLES
from tieout.tasks import subjects
from tieout.tasks.evaluation import building, playback, setups, sharegpt, shelf
from tieout.tasks.evaluation.cases import PastCase, Result
from tieout.tasks.evaluation.playback import Played, Unanswered
from tieout.tasks.evaluation.reward import mark
from tieout.tasks.evaluation.trajectory import EVALUATION, RECORDED, Trajectory, Wanted
from tieout.tasks.record import scorecard
from tieout.tasks.record.scoresheet import SCORECARDS
from tieout.tasks.sweep import cover
from tieout.tasks.sweep.orders import Waiting
from tieout.tasks.workspace import Workspace
from tieout.warehouse.store.replies import StoredReplies

NOT_REBUILT = "debates whose requests could not be rebuilt exactly"


def recorded(work: Workspace, wanted: Wanted, skipped: Counter[str]) -> Iterator[Trajectory]:
    """The debates behind the desk's own calls."""
    desk, work.open = work.settings.desk, {}
    seen: set[str] = set()
    for call, result in _calls(work, wanted) if set(RECORDED) & set(wanted.kinds) else ():
        dossier = _dossier(work, call)
        text = dossier and playbook(desk, skill_for(dossier), dossier.as_of)
        played = _played(work, dossier, call["analyst"], text) if dossier and text else None
        # Of two calls on one name and instant, such as before and after an edit, both rebuild as the same one.
        if not dossier or not played or _id(played) in seen:
            skipped[NOT_REBUILT] += 1
            continue
        seen.add(_id(played))
        reward = result and _reward(building.case_of(dossier, result), played)
        mandate = "" if wanted.is_private else memory.mandate(desk, dossier.as_of)
        yield from _trajectories(work, dossier, played, reward, call["kind"], mandate)


def evaluated(work: Workspace, wanted: Wanted) -> Iterator[Trajectory]:
    """From the training splits alone: a model that had learned from the later ones could not be judged on them."""
    desk, seen = work.settings.desk, set()
    for name in shelf.names(desk) if EVALUATION in wanted.kinds else ():
        cases = shelf.load(desk, name).part("train")
        for analyst, texts in setups.remembered(desk):
            for case in cases:
                dossier = case.dossier
                text = setups.playbook(texts, skill_for(dossier))
                key = digest(analyst, text, case.name)
                if key in seen or not wanted.covers(dossier.as_of, analyst, dossier.ticker):
                    continue
                if played := _played(work, dossier, analyst, text):
                    seen.add(key)
                    yield from _trajectories(work, dossier, played, _reward(case, played), EVALUATION)


def _calls(work: Workspace, wanted: Wanted) -> Iterator[tuple[dict[Any, Any], Result | None]]:
    for make in SCORECARDS:
        made = scorecard.calls_until(work, wanted.last, crypto=make.is_crypto)
        by_models = made[(made["setup"] != "") & (made["analyst"] != RulesAnalyst.name)]
        keep = [wanted.covers(call["as_of"], call["analyst"], call["ticker"]) for call in by_models.to_dict("records")]
        if not any(keep):
            continue
        card = make(work, by_models[keep].reset_index(drop=True))
        results = building.results_on(card, work.settings.horizon)
        for call in card.calls[card.calls["kind"].isin(wanted.kinds)].to_dict("records"):
            yield call, results.get((call["ticker"], call["as_of"]))


class _Signature(RulesAnalyst):
    """Who made a call, which decides the previous call and the record that its dossier held."""

    def __init__(self, name: str, fingerprint: str) -> None:
        self.name, self.fingerprint = name, fingerprint


def _dossier(work: Workspace, call: dict[Any, Any]) -> Dossier | None:
    job = cover.Job(work.at(call["as_of"]), "", _Signature(call["analyst"], call["setup"]), always_argue=True)
    job.endings = ()
    with suppress(TieoutError):
        (subject,) = subjects.require(job.work, [call["ticker"]], crypto=True)
        if isinstance(prepared := cover.prepare(job, subject), Waiting):
            return prepared.note.dossier
    return None


def _played(work: Workspace, dossier: Dossier, analyst: str, text: str) -> Played | None:
    try:
        return playback.play(dossier, analyst, text, lambda role, request: _stored(work, analyst, role, request)[0])
    except Unanswered:
        return None


def _id(played: Played) -> str:
    return digest(played.argued.debate.analyst, played.exchanges)[:16]


def _model(analyst: str, role: str) -> str:
    names = analyst.removesuffix(BLIND).split(BESIDE)
    return names[ROLES.index(role)] if len(names) > 1 else names[0]


def _stored(work: Workspace, analyst: str, role: str, request: Request) -> tuple[str | None, clock.Instant]:
    """The model's reply, at whichever address it first gave one."""
    by_name = digest(_model(analyst, role) + BLIND * analyst.endswith(BLIND), request)
    return StoredReplies(work.store.state).first_under(by_name) or (None, 0)


def _reward(case: PastCase, played: Played) -> float:
    return mark(case, played.argued, played.verdict).reward


def _trajectories(
    work: Workspace, dossier: Dossier, played: Played, reward: float | None, kind: str, withheld: str = ""
) -> Iterator[Trajectory]:
    """One for each role, since each is asked on its own."""
    debate = played.argued.debate
    about = {"kind": kind, "debate": _id(played), "ticker": dossier.ticker}
    about |= {"as_of": clock.iso(dossier.as_of), "stance": debate.call.stance}
    for role, request, reply in played.exchanges:
        system = request.stable.replace(f"{withheld}\n\n", "") if withheld else request.stable
        asked = f"{request.dossier}\n\n{request.role}"
        turns = [sharegpt.turn("system", system), sharegpt.turn("human", asked), sharegpt.reply(reply)]
        _, stored_at = _stored(work, debate.analyst, role, request)
        metadata = about | {"role": role, "schema": request.schema}
        yield Trajectory(turns, stored_at, _model(debate.analyst, role), reward, metadata)
