"""Recomputing a figure from its receipt alone."""

from string import ascii_lowercase

import pytest

from tieout.core.records import beneath
from tieout.warehouse.metrics.catalog import METRICS
from tieout.warehouse.metrics.maths import evaluate
from tieout.warehouse.metrics.prices import SESSIONS


def every_value(view, spans=("quarter", "year", "ttm")):
    return [view.latest(name, span) for name in METRICS for span in spans]


def outcome(value):
    """All that a user could see differ."""
    return (
        value.metric,
        value.span,
        *((value.id, value.value, value.known_at, value.notes) if value else [value.reason]),
    )


def check_formulas(view, figures):
    """Asserts that each derived figure's formula gives its value, and returns how many there were."""
    sources = (view.books.prices, view.books.around.benchmark())

    def operand(figure):
        if figure.unit != SESSIONS:
            return figure.value
        windows = (prices.window(figure.period, view.as_of) for prices in sources if prices)
        return next(found[1] for found in windows if found and found[0].id == figure.id)

    derived = [figure for figure in beneath(filter(None, figures)).values() if figure.receipt.kind == "derived"]
    for figure in derived:
        inputs = dict(zip(ascii_lowercase, map(operand, figure.receipt.inputs), strict=False))
        assert evaluate(figure.receipt.formula, inputs) == pytest.approx(figure.value, rel=1e-9), figure.receipt.formula
        assert figure.known_at <= view.as_of
    return len(derived)
