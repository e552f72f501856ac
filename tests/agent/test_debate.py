import pytest
from msgspec.structs import replace

from tests.agent.dossiers import AS_OF, dossier
from tieout.agent.debate import Dropped, argue
from tieout.agent.drafts import CaseDraft, FlipDraft, Verdict
from tieout.core.receipt import Assumed

LONG = Verdict(
    thesis=("Growth of {{revenue_growth}} is underpriced.",),
    catalysts=("Results follow {{filing.1}}.",),
    risks=(),
    valuation=(),
    stance="long",
    confidence=0.62,
    flip=FlipDraft("Margins give way.", "gross_margin", "below", 0.55),
)


class Scripted:
    name, fingerprint = "scripted", "v1"

    def __init__(self, pros=("Cash is {{cash}}.",), cons=("Debt is {{debt}}.",), **verdict):
        self.pros, self.cons, self.verdict = pros, cons, replace(LONG, **verdict)

    def bull(self, dossier, usage):
        return CaseDraft(self.pros)

    def bear(self, dossier, bull, usage):
        return CaseDraft(self.cons, ("The multiple is {{pe}}.",))

    def reconcile(self, dossier, bull, bear, usage):
        return self.verdict


def call(on=None, **script):
    return argue(on or dossier(), Scripted(**script)).debate.call


def test_confidence_and_threshold_are_the_analysts_assumptions():
    made = call()
    assert (made.stance, made.pass_reason, made.flip.direction) == ("long", None, "below")
    for figure, value in ((made.confidence, 0.62), (made.flip.threshold, 0.55)):
        assert isinstance(figure.receipt, Assumed)
        assert (figure.value, figure.unit) == (value, "ratio")
        assert (figure.receipt.by, figure.known_at) == ("scripted", AS_OF)


def test_a_debate_holds_exactly_what_it_cites_and_watches():
    debate = argue(dossier(), Scripted()).debate
    assert set(debate.figures) == {"cash", "debt", "pe", "revenue_growth", "gross_margin"}
    assert set(debate.events) == {"filing.1"}


@pytest.mark.parametrize(
    ("metric", "direction", "threshold"),
    [
        ("unobservable", "below", 0),
        ("pe_median", "below", 20),  # not updated within the horizon
        ("backlog", "below", 1),
        ("gross_margin", "", 0.5),
        ("gross_margin", "below", None),
        ("gross_margin", "below", float("nan")),
        ("gross_margin", "below", 0.7),  # already true
        ("gross_margin", "above", 0.61),  # on the line, so it cannot be crossed
        ("gross_margin", "above", 65),  # a percentage
        ("gross_margin", "above", 1.2),
        ("revenue", "below", 8.5),  # in billions
        ("free_cash_flow", "below", 1500),  # in millions
        ("macro.DGS10", "below", 0.035),  # a fraction
        ("price", "below", 0),
        ("price", "above", 5000),
        ("drawdown", "above", 0.05),
        ("piotroski", "above", 10),
    ],
)
def test_an_unusable_flip_makes_a_pass(metric, direction, threshold):
    made = call(flip=FlipDraft("It turns.", metric, direction, threshold))
    assert (made.stance, made.pass_reason, made.confidence, made.flip) == (
        "pass",
        "no usable flip",
        None,
        None,
    )


@pytest.mark.parametrize(
    ("metric", "direction", "threshold", "unit"),
    [
        ("revenue_growth.quarter", "below", 0, "ratio"),
        ("eps_growth", "above", 0.1, "ratio"),
        ("free_cash_flow", "below", 0, "USD"),
        ("revenue", "below", 8.5e9, "USD"),
        ("{{price}}", "above", 100, "USD/share"),
        ("macro.DGS10", "above", 5, "percent"),
        ("pe", "above", 35, "multiple"),
    ],
)
def test_a_threshold_takes_its_figures_unit(metric, direction, threshold, unit):
    made = call(flip=FlipDraft("It turns.", metric, direction, threshold))
    assert (made.stance, made.flip.threshold.value, made.flip.threshold.unit) == ("long", threshold, unit)


@pytest.mark.parametrize(
    "script",
    [
        {"stance": "pass", "flip": FlipDraft("", "unobservable")},
        {"confidence": 0.5},
        {"confidence": None},
        {"pros": ("It is a fine company.",)},
        {"pros": ("Cash of {{cash}} has doubled.",)},
        {"stance": "short", "cons": ()},
    ],
)
def test_no_conviction_or_no_supported_claim_is_no_edge(script):
    made = call(**script)
    assert (made.stance, made.pass_reason, made.confidence) == ("pass", "no edge", None)


def test_the_losing_side_needs_no_support():
    assert call(stance="short", pros=()).stance == "short"


def test_thin_data_overrules_any_stance():
    no_growth = [name for name in dossier().figures if "_growth" in name]
    assert call(dossier(without=no_growth)).pass_reason == "thin data"
    assert call(dossier(without=["price"])).pass_reason == "thin data"
    assert call(data_too_thin=True).pass_reason == "thin data"


def test_dropped_sentences_are_counted_in_the_debate_and_kept_outside_it():
    flip = replace(LONG.flip, fact="Margins fall under 55%.")
    argued = argue(dossier(), Scripted(pros=("Cash is {{cash}}. Sales tripled.",), flip=flip))
    assert argued.dropped == (
        Dropped("bull", "Sales tripled.", "own quantity"),
        Dropped("reconciler", "Margins fall under 55%.", "own quantity"),
    )
    assert (argued.debate.dropped, argued.debate.call.flip_fact, argued.debate.call.stance) == (
        2,
        None,
        "long",
    )


def test_lists_are_cut_to_length():
    made = call(thesis=("A view.",) * 9, risks=("A risk.",) * 9)
    assert (len(made.thesis), len(made.risks)) == (2, 3)


def test_the_prompt_hash_follows_the_dossier():
    first, again, other = (argue(dossier({"pe": pe}), Scripted()).debate.prompt_hash for pe in (20, 20, 30))
    assert first == again != other
