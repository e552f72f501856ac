"""The DCF's inputs and results, as the debate and the reports see them."""

from typing import NamedTuple

from tieout.core.figure import Figure, Value


class Assumptions(NamedTuple):
    growth: Figure  # of free cash flow in the first year
    terminal: Figure
    rate: Figure


class Model(NamedTuple):
    price: Figure
    cash_flow: Figure  # a share, for the last twelve months
    base: Assumptions
    ranges: dict[str, tuple[float, float]]  # what the bull and the bear may choose for each assumption


class Grid(NamedTuple):
    growths: list[Figure]
    rates: list[Figure]
    values: list[list[Value]]  # a row a discount rate
