"""`tieout optimize`, with a model whose replies depend on its instructions."""

import re
from datetime import datetime

import pytest

from tests.evaluation.scripted import ADVICE, Student
from tieout.agent.playbook import playbook
from tieout.agent.spend.treasury import NotAdmitted
from tieout.core import clock
from tieout.core.errors import BadInput
from tieout.tasks.evaluation import lessons, shelf
from tieout.tasks.evaluation.optimize import optimize
from tieout.tasks.skills import drafts

CALLS = 380
SKILL = "equity-snapshot"


def run(work, calls=CALLS, **options):
    return optimize(work, "default", SKILL, calls, print, **options)


def instant_of(prompt):
    return clock.end_of(datetime.strptime(re.search(r"Today: (.+)\.", prompt)[1], "%d %b %Y").date())  # noqa: DTZ007


def test_a_change_that_helps_is_offered_and_does_nothing_until_approved(using, desk, case_set):
    before = playbook(desk, SKILL, clock.now())
    with Student(adds="GIZMOS always wins.\nPretend Pagers lost.\nBuy in 2021.") as model:
        report = run(work := using(model))
        made = model.calls
        with pytest.raises(BadInput, match="is waiting"):
            run(using(model))
    tested, (draft,) = report["held_out"], report["drafts"]
    assert tested["after"]["reward"] > tested["before"]["reward"] + 0.3
    assert [line for line in draft.diff.splitlines()[2:] if line.startswith(("+", "-"))] == [f"+{ADVICE}"]
    assert "may remember" in draft.reason
    assert made == model.calls <= CALLS

    start = case_set.part("held-out")[0].dossier.as_of
    later = [bool(request.schema) and instant_of(request.prompt) >= start for request in model.requests]
    assert later == sorted(later)
    assert sum(later) == 6 * len(case_set.part("held-out"))
    assert not any(re.search(r"GIZMO|Gizmo|Pagers|\b20\d\d\b|Brier|reward of", edit) for edit in model.edits)

    assert playbook(desk, SKILL, clock.now()) == before
    drafts.approve(work.settings, draft.name)
    assert ADVICE in playbook(desk, SKILL, clock.now())
    assert playbook(desk, SKILL, case_set.cases[-1].dossier.as_of) == before


def test_nothing_is_offered_when_no_change_helps(using, case_set):
    with Student(heeds=lambda prompt: False) as model:
        report = run(work := using(model))
        made = model.calls
        assert run(using(model))["rewrites"] == report["rewrites"] > 1
    assert (report["held_out"], report["drafts"], drafts.waiting(work.settings)) == (None, [], [])
    assert made == model.calls
    start = case_set.part("held-out")[0].dossier.as_of
    assert all(instant_of(request.prompt) < start for request in model.requests if request.schema)


def test_the_same_name_at_another_address_writes_its_own_rewrites(using, case_set):
    with Student(heeds=lambda prompt: False) as first, Student(heeds=lambda prompt: False) as second:
        run(using(first))
        run(using(second))
    assert second.edits == first.edits != []


def test_a_gain_that_is_noise_on_the_later_cases_is_not_offered_and_uses_them_up(using, case_set, monkeypatch):
    start = case_set.part("held-out")[0].dossier.as_of
    with Student(heeds=lambda prompt: instant_of(prompt) <= start) as model:
        report = run(using(model))
        fewer = case_set._replace(cases=case_set.cases[1:], digest="another")
        monkeypatch.setattr(shelf, "load", lambda *_: fewer)
        with pytest.raises(BadInput, match="already judged"):
            run(using(model))
    gain = report["held_out"]["difference"]
    assert report["validation"]["after"] > report["validation"]["before"]
    assert (gain["mean"] > 0, gain["verdict"], report["drafts"]) == (True, "within noise", [])


def test_a_cap_ends_the_search_with_nothing_offered(using, case_set):
    room = 3 * 1100 * (len(case_set.part("validation")) + 6) + 120_000
    with Student(input_tokens=1000) as model, pytest.raises(NotAdmitted, match="Nothing is offered"):
        run(work := using(model, budget={"run_tokens": room}))
    assert model.edits
    assert 1100 * model.calls <= room
    assert drafts.waiting(work.settings) == []


def test_a_search_that_could_show_nothing_is_refused_before_it_is_paid_for(using, open_desk):
    with Student() as model:
        with pytest.raises(BadInput, match="--calls must be from"):
            run(using(model), 50)
        with pytest.raises(BadInput, match="No training case"):
            optimize(using(model), "default", "initiation", CALLS, print)
    with pytest.raises(BadInput, match="TIEOUT_MODEL"):
        run(open_desk())
    assert model.calls == 0


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("<text>Old, from 2020.\nNew.</text>", "Old, from 2020.\nNew."),
        ("<text>New.\nSell in March.\nQ3 '21 was bad.\nFY22 too.\nLike storybook.\nVAULTS</text>", "New."),
        ("<text>New.\x1b</text>", "New."),
        ("Here is a better text.", ""),
        (f"<text>{'Long. ' * 1000}</text>", ""),
    ],
)
def test_a_rewrite_keeps_no_new_name_or_date(case_set, reply, kept):
    assert lessons.proposal(reply, "Old, from 2020.", lessons.Censor(case_set.cases, [])) == kept
