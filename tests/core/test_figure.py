from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.figures import filed
from tieout.core.figure import OPERATORS, Gap, assume
from tieout.core.period import Period


def test_arithmetic_writes_the_receipt():
    revenue, cost = filed(400), filed(100, field="Cost", known_at=1_750_000_000, accession="0000000001-25-000002")
    margin = (revenue - cost) / revenue
    assert (margin.value, margin.unit, margin.period) == (0.75, "ratio", revenue.period)
    assert (margin.receipt.formula, margin.receipt.inputs) == ("(a - b) / c", (revenue, cost, revenue))
    assert margin.known_at == cost.known_at
    assert margin.accessions == ["0000000001-25-000001", "0000000001-25-000002"]


def test_a_named_step_keeps_its_own_receipt():
    profit = (filed(400) - filed(100)).named("Gross profit")
    assert (profit / filed(400)).receipt.inputs[0] == profit


SUMS = st.recursive(
    st.integers(1, 50).map(lambda value: filed(value, "number")),
    lambda terms: st.builds(lambda sign, a, b: OPERATORS[sign](a, b), st.sampled_from("+-*/"), terms, terms),
    max_leaves=8,
)


@given(SUMS.filter(lambda figure: figure and figure.receipt.kind == "derived"))
def test_the_printed_formula_gives_the_value(figure):
    inputs = dict(zip("abcdefghijklmnop", (term.value for term in figure.receipt.inputs), strict=False))
    assert eval(figure.receipt.formula, inputs) == pytest.approx(figure.value, abs=1e-9)


def test_binary_noise_is_dropped():
    assert (filed(11.93) + filed(5.98) - filed(0.82)).value == 17.09


@pytest.mark.parametrize(
    ("left", "sign", "right", "unit"),
    [
        ("USD", "/", "shares", "USD/share"),
        ("USD/share", "*", "shares", "USD"),
        ("USD", "/", "USD/share", "shares"),
        ("ratio", "*", "USD", "USD"),
        ("USD", "+", "TWD", None),
        ("USD/share", "/", "JPY/share", None),
        ("USD", "*", "USD", None),
    ],
)
def test_units(left, sign, right, unit):
    result = OPERATORS[sign](filed(6, left), filed(3, right))
    assert result.unit == unit if unit else "different units" in result.reason


@pytest.mark.parametrize("sign", OPERATORS)
def test_a_gap_passes_through_either_side(sign):
    gap = Gap("no revenue is tagged")
    assert OPERATORS[sign](gap, filed(1)) is OPERATORS[sign](filed(1), gap) is gap


def test_zero_is_a_figure_and_dividing_by_it_is_a_gap():
    assert filed(0)
    assert (filed(1) / filed(0)).reason == "its denominator is zero"
    assert (filed(1e308) * 10).reason == "its inputs are out of range"


def test_notes_follow_their_figure_once():
    estimate = filed(1).noting("estimated")
    assert (estimate + estimate + filed(2)).notes == ("estimated",)


def test_an_id_is_the_same_on_every_desk():
    elsewhere = filed(400.0, known_at=5, body="another reply", url="https://filings.example/2").named("Sales")
    assert filed(400).id == elsewhere.id
    assert (filed(400) / 4).id == (elsewhere / 4).id


def test_an_id_changes_with_the_fact():
    variants = [
        *(filed(400), filed(401), filed(400, "TWD"), filed(400, field="Sales")),
        *(filed(400, period=Period(None, date(2024, 12, 31))), filed(400, accession="0000000001-25-000009")),
        *(filed(400) + filed(1), filed(1) + filed(400), filed(400) - filed(1)),
    ]
    assert len({figure.id for figure in variants}) == len(variants)


def test_an_assumption_stays_in_its_range():
    with pytest.raises(ValueError, match="between 0 and 1"):
        assume(1.5, "ratio", "Confidence", by="rules", low=0, high=1)
