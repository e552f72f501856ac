"""A receipt's formula is the arithmetic that was done."""

import pytest

from tests.metrics.acme import TODAY, acme
from tests.metrics.formulas import check_formulas, every_value
from tests.metrics.ledger import dividends, split
from tieout.warehouse.metrics import dcf
from tieout.warehouse.metrics.maths import evaluate


def test_every_formula_gives_its_figure():
    view = (acme() + split("2025-02-25", 2) + dividends(0.5, "2024-12-02")).as_of(TODAY)
    model = dcf.model(view)
    cases = dcf.case(model, "bear", dcf.leaning(model, -1), "the bear").values()
    grid = [cell for row in dcf.grid(model).values for cell in row]
    assert check_formulas(view, [*every_value(view), *cases, *grid]) > 80


@pytest.mark.parametrize("formula", ["__import__('os')", "a.real", "a ** 9", "[a]", "b", "median(key=a)"])
def test_only_arithmetic_is_evaluated(formula):
    with pytest.raises(ValueError, match="is not arithmetic"):
        evaluate(formula, {"a": 2})
