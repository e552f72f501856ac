import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.agent.dossiers import dossier, figure
from tieout.agent.gate import Gate, gate
from tieout.core.debate import REFERENCE

DOSSIER = dossier()
GATE = Gate(DOSSIER)
HONEST = "Revenue is {{revenue}}."
quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def corpus(name):
    lines = (Path(__file__).parent / "corpus" / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("# ")]


GOOD, BAD = corpus("good.txt"), corpus("bad.txt")


def test_no_bad_sentence_of_the_corpus_passes():
    assert len(BAD) >= 200
    assert [sentence for sentence in BAD if GATE.check(sentence).claim] == []


def test_at_most_one_good_sentence_in_fifty_is_lost():
    lost = [sentence for sentence in GOOD if GATE.check(sentence).dropped]
    assert len(GOOD) >= 200 and len(lost) <= 0.02 * len(GOOD), lost


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("Cash is {{nothing}}.", "unknown reference"),
        ("See made-up.example now.", "link"),
        ("Sales rose by 7.", "own quantity"),
        ("Growth is —{{revenue_growth}}.", "altered figure"),
        ("Sales dоubled.", "unreadable characters"),
        ("It is <i>cheap</i>.", "markup"),
        ("EPS grew {{eps_growth}}.", "wrong direction"),
    ],
)
def test_only_the_faulty_sentence_goes_and_its_reason_is_kept(sentence, reason):
    gated = gate(f"{HONEST} {sentence} So it goes.", DOSSIER)
    assert gated.claim.text == f"{HONEST} So it goes."
    assert gated.dropped == ((sentence, reason),)


def test_what_is_kept_is_plain_text():
    text = "- **Cash** is\n{{ cash }},\u202e says the U.S. filing {{filing.1}}."
    claim = GATE.check(text).claim
    assert claim.text == "Cash is {{cash}}, says the U.S. filing {{filing.1}}."
    assert claim.cites == ["cash", "filing.1"]
    assert GATE.check(" ... ").claim is None


@pytest.mark.parametrize(
    ("company", "kept", "dropped"),
    [
        ("3M CO", "The case for 3M rests on margins.", "It sold 3M units."),
        ("FIVE BELOW, INC", "Five Below keeps opening stores.", "Five stores closed."),
        ("AMAZON COM INC", "Amazon.com leads in retail.", "See amazon.com/ir for more."),
        ("1 800 FLOWERS COM INC", "1-800-Flowers.com is seasonal.", "It has 1 800 shops."),
        ("Phillips 66", "Phillips 66 refines oil.", "It has 66 plants."),
        ("FIFTH THIRD BANCORP", "Fifth Third is well funded.", "A fifth of loans are bad."),
        ("8X8 INC /DE/", "8x8 sells telephony.", "It trades at 8x sales."),
    ],
)
def test_the_companys_own_name_survives_but_lends_no_number(company, kept, dropped):
    own = Gate(dossier(company=company))
    assert own.check(kept).claim.text == kept
    assert own.check(dropped).claim is None
    assert GATE.check(kept).claim is None


def test_a_label_from_the_dossier_may_be_repeated():
    score = figure("piotroski", 7, "number").named("Score out of 9")
    sentence = "Its score out of 9 is {{piotroski}}."
    assert gate(sentence, dossier(figures={"piotroski": score})).claim.text == sentence
    assert GATE.check(sentence).claim is None


def test_direction_follows_the_figure_not_the_sentence():
    sentence = "Revenue grew {{revenue_growth}}."
    assert gate(sentence, dossier({"revenue_growth": 0.1})).claim
    assert not gate(sentence, dossier({"revenue_growth": -0.1})).claim


@pytest.mark.parametrize(
    ("sentence", "sign"),
    [
        ("Lagged the market, with an excess return of {}.", -1),
        ("The shares have lagged the market, with a three-month excess return of {}.", -1),
        ("It trailed the S&P 500 over the past three months (an excess return of {}).", -1),
        ("It is trailing the index: its excess return is {}.", -1),
        ("The stock has underperformed lately, posting an excess return of {}.", -1),
        ("It fell behind the broader market, as shown by its excess return of {}.", -1),
        ("With an excess return of {}, the stock has lagged the market.", -1),
        ("The stock is {} behind the benchmark.", -1),
        ("It led for a year and lagged the market this quarter, with an excess return of {}.", -1),
        ("It continues to lag the market, with an excess return of just {}.", -1),
        ("It beat the benchmark with an excess return of {}.", 1),
        ("The shares led the market by {}.", 1),
        ("It outperformed the S&P 500 by {}.", 1),
        ("It has outperformed SPY; the excess return is {}.", 1),
        ("An excess return of {} shows that it is beating the market.", 1),
    ],
)
def test_a_standing_against_the_market_must_have_the_excess_returns_sign(sentence, sign):
    sentence = sentence.format("{{excess_return_3m}}")
    assert gate(sentence, dossier({"excess_return_3m": sign / 100})).claim
    assert gate(sentence, dossier({"excess_return_3m": -sign / 100})).dropped == ((sentence, "wrong direction"),)


@pytest.mark.parametrize(
    "sentence",
    [
        "It lagged the market, but its excess return is now {}.",
        "It has recovered after lagging the market, with an excess return of {}.",
        "It has stopped lagging the market, with an excess return of {}.",
        "It no longer trails the index, with an excess return of {}.",
        "It previously lagged the market; its excess return is {}.",
        "It lagged the market over the past year, with a three-month excess return of {}.",
        "It lagged the market in 2023, with an excess return of {} since.",
        "It has underperformed its peers, with an excess return of {}.",
        "Earnings beat, with an excess return of {}.",
        "Cloud outperformed, with an excess return of {}.",
        "Margins lag, with an excess return of {}.",
        "It leads the market in sensors, with an excess return of {}.",
        "Despite an excess return of {}, the stock has lagged the market.",
        "With an excess return of {}, the stock has lagged the market only in the long run.",
        "Over the past year it lagged the market, with a three-month excess return of {}.",
        "It lagged the market last month, with an excess return of {} over the quarter.",
        "We expect it to beat the market, with an excess return of {} so far.",
        "The trailing excess return is {}.",
        "It has not beaten the market; its excess return is {}.",
        "The bull says it is beating the market; its excess return is {}.",
        "It is wrong that the stock lagged the market: its excess return is {}.",
        "Its peers lagged the market; its excess return is {}.",
        "In March it lagged the market; its excess return is {}.",
        "It cannot beat the market, with an excess return of {}.",
        "It rarely beats the market, with an excess return of {}.",
        "Even with an excess return of {}, the stock has lagged the market.",
    ],
)
def test_a_standing_at_another_time_or_in_another_race_says_nothing_of_the_sign(sentence):
    sentence = sentence.format("{{excess_return_3m}}")
    assert all(gate(sentence, dossier({"excess_return_3m": value})).claim for value in (0.01, -0.01))


def test_a_larger_loss_is_not_a_contradiction():
    losses = dossier({"net_income": -9e8, "operating_income": -5e8})
    assert gate("The net loss of {{net_income}} is larger than {{operating_income}}.", losses).claim
    assert not gate("Net income of {{net_income}} is above {{operating_income}}.", losses).claim


@pytest.mark.parametrize(
    "piece", ["a", "a.", "{{", "{{pe}} above ", "one", "I", "lO", "a-", "<", "in 2025 ", "up only ", "é", " "]
)
def test_long_hostile_input_is_judged(piece):
    # Distinct sentences just under the length limit, then one far over it.
    run = piece * (700 // len(piece))
    text = "".join(f"{'z' * n} {run} {{{{momentum}}}}! " for n in range(40)) + run * 300 + "a" * 900
    gated = GATE.check(text)
    assert gated.dropped[-1][1] == "too long"


@quick
@given(st.lists(st.sampled_from(GOOD + BAD) | st.text(max_size=30), max_size=5).map(" ".join))
def test_whatever_passes_cites_only_the_dossier_and_passes_again(text):
    if claim := GATE.check(text).claim:
        assert set(claim.cites) <= {*DOSSIER.figures, *DOSSIER.events}
        assert not re.search(r"[{}%]|<\w|\$\d", REFERENCE.sub("", claim.text))
        assert GATE.check(claim.text).dropped == ()


@quick
@given(
    amount=st.integers(0, 10**7).map(str) | st.integers(1990, 2035).map(str),
    zero=st.sampled_from("0０٠०𝟎"),
    joiner=st.sampled_from(["", "\u200b", "\u2060", "*"]),
    frame=st.sampled_from(
        ["Sales were {} million.", "It opened {} stores.", "It sells in {} shops.", "The target is {}."]
    ),
)
def test_no_amount_passes_in_any_script(amount, zero, joiner, frame):
    digits = joiner.join(chr(ord(zero) + int(digit)) for digit in amount)
    assert GATE.check(f"{HONEST} {frame.format(digits)}").claim.text == HONEST
