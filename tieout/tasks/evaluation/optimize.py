"""`tieout optimize`: search on earlier cases, test once on later ones, and offer a draft only on a clear win."""

import math
from itertools import cycle, islice
from typing import Any

from tieout.agent.models import Models
from tieout.agent.playbook import skill_for
from tieout.agent.replies import digest
from tieout.agent.skills.shelf import SOUL
from tieout.agent.spend.treasury import NotAdmitted
from tieout.core.errors import BadInput, ModelError
from tieout.core.settings import Settings
from tieout.tasks.evaluation import lessons, scores, setups, shelf
from tieout.tasks.evaluation.cases import SPLITS, CaseSet, PastCase
from tieout.tasks.evaluation.evaluate import RESUME, Say, case_set
from tieout.tasks.evaluation.examiner import Examiner
from tieout.tasks.evaluation.scores import Difference, Scored
from tieout.tasks.evaluation.search import CALLS_A_CASE, MINIBATCH, Found, Search
from tieout.tasks.evaluation.setups import Texts
from tieout.tasks.skills import drafts
from tieout.tasks.sweep import spending
from tieout.tasks.workspace import Workspace
from tieout.warehouse.store import files

MOST_CALLS = 100_000
USED = "used"  # the folder that lists the cases which have judged a change


def optimize(work: Workspace, name: str, skill: str, calls: int, say: Say, *, reuse: bool = False) -> dict[str, Any]:
    settings, examiner = work.settings, Examiner(work)
    own = setups.chosen(settings)
    if not (model := spending.paid(examiner.analyst(own))):
        raise BadInput("The rules analyst reads neither SOUL.md nor skills. Set TIEOUT_MODEL.")
    models = Models(settings, examiner.treasury)
    reflector = models.name("reflect")
    seed = {key: own.texts[key] for key in (SOUL, setups.checked_skill(skill))}
    held = case_set(work, name, say)
    train, validation, later = map(held.part, SPLITS)
    _check(settings, held, seed, calls, reuse=reuse)

    def score(texts: Texts, cases: list[PastCase]) -> list[Scored]:
        scored = examiner.score(own._replace(texts=setups.changed(own.texts, texts)), cases)
        if examiner.treasury.model_is_dead:  # an outage is no evidence about a text
            raise ModelError(examiner.treasury.failures[-1])
        return scored

    def reflect(prompt: str) -> str:
        key = digest(reflector, lessons.INSTRUCTIONS, prompt, *models.endpoint(reflector).route.elsewhere)
        if (reply := examiner.replies.get(key)) is None:
            examiner.replies.put(key, reply := models.complete("reflect", "optimize", lessons.INSTRUCTIONS, prompt))
        return reply

    search = Search(
        lambda texts, cases: [each.marks for each in score(texts, cases)],
        reflect,
        lessons.Censor(held.cases, own.texts.values()),
        seed,
        calls - _final_calls(held),
    )
    # Nearly all of the calls are for texts that nobody has written yet, so the estimate is for an unseen one.
    unseen = own._replace(texts=own.texts | {SOUL: f"{seed[SOUL]}\n\n{examiner.treasury.run}"})
    quotes = list(islice(cycle(examiner.quotes(unseen, validation)), calls // CALLS_A_CASE))
    with examiner.running("optimize", model.name, quotes, say):
        try:
            found = search.run(train, validation)
            tested = None if found.texts == seed else (score(found.texts, later), score(seed, later))
        except (NotAdmitted, ModelError) as stop:
            raise type(stop)(f"{stop} Nothing is offered. {RESUME}") from None
    result = {
        "run": examiner.treasury.run,
        "set": held.described(),
        "analyst": model.name,
        "rewrites": found.rewrites,
        "validation": {"before": found.before, "after": found.after},
        "held_out": None,
        "drafts": [],
        "spend": examiner.treasury.spent.record(priced=model.price.is_known),
        "warnings": list(filter(None, [scores.remembered(model.name, later, settings.cutoffs)])),
    }
    if not tested:
        return result | {"verdict": "No rewrite did better on the validation split, so nothing is offered."}
    return _concluded(settings, held, seed, found, *tested, result)


def _concluded(
    settings: Settings,
    held: CaseSet,
    seed: Texts,
    found: Found,
    new: list[Scored],
    old: list[Scored],
    result: dict[str, Any],
) -> dict[str, Any]:
    if _is_used(settings, held):
        result["warnings"].append("This held-out split has judged a change before, so a win may be luck.")
    files.write(shelf.folder(settings.desk) / USED / held.digest, "\n".join(sorted(_outcomes(held))).encode())
    # The new text's failures count against it, but the old one's may be an outage, and are no win for the new.
    fair = [(one, other) for one, other in zip(new, old, strict=True) if not other.marks.failure]
    new, old = [one for one, _ in fair], [other for _, other in fair]
    gain = scores.difference(new, old)
    before, after = (scores.summary(side, priced=False)["scores"] for side in (old, new))
    result["held_out"] = {"before": before, "after": after, "difference": gain.record()}
    if gain.verdict != "higher":
        return result | {"verdict": f"{_in_words(gain)} That is no clear win, so nothing is offered."}
    reason = " ".join((f"From `tieout optimize` on set {held.digest}.", _in_words(gain), *result["warnings"]))
    changes = {name: text for name, text in found.texts.items() if text != seed[name]}
    offered = [drafts.propose(settings, name, f"{text}\n", reason) for name, text in changes.items()]
    return result | {"drafts": offered, "verdict": f"{_in_words(gain)} That is more than noise."}


def _in_words(gain: Difference) -> str:
    if gain.low is None:
        return f"Only {gain.cases} held-out cases could be compared."
    return (
        f"On {gain.cases:,} held-out cases the reward moved by {gain.mean:+.3f} "
        f"(95% interval {gain.low:+.3f} to {gain.high:+.3f})."
    )


def _check(settings: Settings, held: CaseSet, seed: Texts, calls: int, *, reuse: bool) -> None:
    """Whatever would make the search worthless is refused before it is paid for."""
    train, validation, later = map(held.part, SPLITS)
    if math.isnan(scores.margin(later, [0] * len(later))):
        raise BadInput(f"The held-out split of {held.name} is too small to show a win. {scores.TOO_FEW}")
    if unused := seed.keys() - {SOUL, *(skill_for(case.dossier) for case in train)}:
        raise BadInput(f"No training case of {held.name} is argued with {unused.pop()}. Choose another --skill.")
    least = _final_calls(held) + CALLS_A_CASE * 2 * (len(validation) + MINIBATCH) + 1
    if not least <= calls <= MOST_CALLS:
        raise BadInput(f"--calls must be from {least:,}, which tries one rewrite on this set, to {MOST_CALLS:,}.")
    if waiting := [draft.name for draft in drafts.waiting(settings) if draft.name in seed]:
        raise BadInput(f"A draft of {waiting[0]} is waiting, and would be lost. Approve or refuse it first.")
    if _is_used(settings, held) and not reuse:
        raise BadInput(
            f"The held-out split of {held.name} has already judged a change, and enough tries would win by luck. "
            "Build a set with other names or later dates, or give --reuse-held-out."
        )


def _final_calls(held: CaseSet) -> int:
    return 2 * CALLS_A_CASE * len(held.part("held-out"))


def _is_used(settings: Settings, held: CaseSet) -> bool:
    """By its cases, so that a set which was built again with a small change is not taken for a fresh one."""
    used = {
        line for file in (shelf.folder(settings.desk) / USED).glob("[!.]*") for line in file.read_text().split("\n")
    }
    return 2 * len(used & (later := _outcomes(held))) > len(later)


def _outcomes(held: CaseSet) -> set[str]:
    return {f"{case.dossier.ticker} {case.dossier.as_of}" for case in held.part("held-out")}
