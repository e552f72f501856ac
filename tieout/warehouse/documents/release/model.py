"""What passes between the reader's steps: a table as lines and columns, and what was found in it."""

from datetime import date
from typing import NamedTuple


class Heading(NamedTuple):
    """What a column's header says of its period. Zero or None is unsaid."""

    quarters: int = 0
    end: date | None = None
    year: int = 0
    quarter: int = 0  # of the fiscal year


YEAR_TO_DATE = -1  # as Heading.quarters: the length depends on which quarter is reported


class Span(NamedTuple):
    end: date
    quarters: int


class Amount(NamedTuple):
    value: float  # as printed
    decimals: int
    place: str

    @property
    def rounding(self) -> float:
        return 0.5 / 10.0**self.decimals


class Scale(NamedTuple):
    """Zero is unsaid."""

    money: float = 0
    shares: float = 0
    currency: str = "USD"  # empty where a table names several


class Line(NamedTuple):
    printed: str
    label: str  # in the form that the patterns of `labels` expect
    section: str  # the heading above it, as printed
    amounts: dict[int, Amount]  # by column


class Sheet(NamedTuple):
    title: str  # the short paragraphs above the table, and the header cells that belong to no one column
    scale: Scale
    columns: dict[int, Heading]
    lines: list[Line]


class Finding(NamedTuple):
    metric: str
    span: Span
    value: float
    unit: str
    place: str
    proven: bool = False


def refusal(metric: str, span: Span, reason: str) -> Finding:
    return Finding(f"refused:{metric}", span, 0, "pure", reason)
