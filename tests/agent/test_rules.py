import random

import pytest
from msgspec.structs import replace

from tests.agent.dossiers import LEDGER, dossier
from tieout.agent import remarks, rulebook
from tieout.agent.debate import argue
from tieout.agent.gate import gate
from tieout.agent.rules import RulesAnalyst
from tieout.agent.ruling import ESSENTIALS
from tieout.warehouse.metrics.multiples import AFTER_SPIN_OFF

RULES = RulesAnalyst()
BOOKS = (rulebook.BULL, rulebook.BEAR, remarks.REBUTTALS, remarks.CATALYSTS, remarks.RISKS, remarks.VALUATION)
FADING = {
    "revenue_growth": -0.04,
    "revenue_growth.quarter": -0.09,
    "operating_margin_change.quarter": -0.03,
    "excess_return_12m": -0.25,
    "pe": 38,
}


def debate(*values, **fields):
    return argue(dossier(*values, **fields), RULES).debate


def test_a_growing_company_is_a_long_until_its_growth_halves():
    call = debate().call
    assert (call.stance, call.flip.name, call.flip.direction) == ("long", "revenue_growth.quarter", "below")
    assert call.flip.threshold.value == 0.11 and 0.5 < call.confidence.value <= 0.65


def test_a_dear_and_shrinking_company_is_a_short():
    call = debate(FADING).call
    assert (call.stance, call.flip.name, call.flip.direction) == ("short", "revenue_growth.quarter", "above")


def test_mixed_evidence_is_a_pass():
    call = debate({"pe": 55, "excess_return_12m": -0.2}).call
    assert (call.stance, call.pass_reason) == ("pass", "no edge")


def test_the_flip_falls_back_to_what_can_be_watched():
    assert debate(watchable=("price", "excess_return_12m")).call.flip.name == "excess_return_12m"
    assert debate(watchable=()).call.pass_reason == "no usable flip"


def test_an_empty_dossier_is_a_pass_that_says_what_is_missing():
    call = debate(without=LEDGER).call
    assert call.pass_reason == "thin data"
    assert "price, growth, profitability or valuation" in call.thesis[0].text


@pytest.mark.parametrize(("kind", "own"), [("bank", "credit_cost"), ("insurer", "loss_ratio")])
def test_financial_companies_are_judged_on_their_own_figures(kind, own):
    cited = set(debate(kind=kind).figures)
    assert {own, "pb", "return_on_equity"} <= cited
    assert not cited & {"fcf_margin", "fcf_yield", "net_cash", "ev_to_ebitda", "dcf_upside"}


def test_the_bear_answers_every_claim():
    argued = debate()
    assert len(argued.bear.rebuttals) == len(argued.bull.claims) == 5
    assert set(remarks.DOUBTS) == set(rulebook.BULL)


def test_a_negative_multiple_is_not_cheap_and_an_untied_figure_is_not_used():
    figures = dossier({"pe": -8}).figures
    figures["revenue_growth.quarter"] = replace(figures["revenue_growth.quarter"], untied="does not add up")
    assert not {"pe", "revenue_growth.quarter"} & set(debate(figures=figures).figures)


def test_every_rule_passes_the_gate_when_it_holds():
    for rule in (rule for book in BOOKS for rules in book.values() for rule in rules):
        name, sign, level, *other = rule.test.split()
        level = max(float(level), -1) * (LEDGER[other[0]][0] if other else 1)
        holding = dossier({name: level + (0.001 if sign == ">" else -0.001)})
        assert name in LEDGER
        assert gate(rule.text.replace("{}", "{{" + name + "}}"), holding).dropped == ()


def test_any_dossier_is_argued_without_losing_a_sentence():
    dice, stances = random.Random(1), set()
    for _ in range(300):
        values = {name: value * dice.uniform(-2, 3) for name, (value, _) in LEDGER.items()}
        without = dice.sample(sorted(LEDGER), dice.choice([0, 10, 40, 70]))
        argued = argue(dossier(values, without=without, kind=dice.choice(rulebook.ANY)), RULES)
        assert (argued.dropped, argued.calls) == ((), 0)
        assert argued.debate.call.thesis and argued.debate.call.flip_fact
        stances.add(argued.debate.call.stance)
    assert stances == {"long", "short", "pass"}


def test_multiples_across_a_spin_off_are_no_measure_of_valuation():
    whole = dossier()
    marked = {
        name: whole.figures[name].noting(f"{AFTER_SPIN_OFF} 2 Apr 2024.")
        for name in whole.figures.keys() & ESSENTIALS["valuation"]
    }
    call = argue(replace(whole, figures=whole.figures | marked), RULES).debate.call
    assert (call.stance, call.pass_reason) == ("pass", "thin data")


def test_a_pass_never_sets_a_topic_against_itself():
    call = debate({"revenue_growth.quarter": 0.05, "excess_return_12m": -0.2, "excess_return_3m": 0.1, "pe": 55}).call
    assert call.stance == "pass" and call.thesis[0].text.count("price momentum") == 1
