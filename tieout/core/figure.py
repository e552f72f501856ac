"""A number with its receipt, or a gap with its reason. Arithmetic on figures writes the new receipt."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from hashlib import sha256
from typing import TYPE_CHECKING, Any, Literal, Self

from msgspec import Struct
from msgspec.structs import replace
from propcache.api import cached_property  # Python 3.11's own takes a lock, which costs as much as the hash

from tieout.core import units
from tieout.core.clock import Instant
from tieout.core.period import Period
from tieout.core.receipt import Assumed, Derived, Quoted, Receipt, Reported


class Gap(Struct, frozen=True):
    """A figure that cannot be had. It passes through arithmetic unchanged, and is falsy."""

    reason: str
    period: Period | None = None
    label: str = ""
    metric: str = ""
    span: str = ""

    def named(self, label: str, **fields: Any) -> Self:
        kept = {name: value for name, value in fields.items() if name in self.__struct_fields__}
        return replace(self, label=label, **kept)

    def noting(self, note: str) -> Self:
        return self

    def __bool__(self) -> Literal[False]:
        return False

    def _absorb(self, other: "Operand") -> Self:
        return self

    __add__ = __sub__ = __mul__ = __truediv__ = __rsub__ = __rmul__ = __rtruediv__ = _absorb


class Figure(Struct, frozen=True, dict=True):
    value: float
    unit: str
    period: Period | None
    receipt: Receipt
    label: str = ""  # empty on a step of a formula, which is folded into the formula that uses it
    metric: str = ""
    span: str = ""
    notes: tuple[str, ...] = ()  # what a reader must know, such as "estimated"
    untied: str = ""  # why this figure does not add up with its neighbours

    @property
    def known_at(self) -> Instant:
        return self.receipt.known_at

    @cached_property
    def id(self) -> str:
        """The receipt's id. It hashes only what identifies the fact, so every desk gets the same one."""
        receipt = self.receipt
        if isinstance(receipt, Derived):
            identity = [receipt.template, self.unit, *[figure.id for figure in receipt.inputs]]
        else:
            identity = [*_origin(receipt), *_days(self.period), self.unit, repr(float(self.value))]
        return sha256("\x1f".join(identity).encode()).hexdigest()[:16]

    @property
    def leaves(self) -> "tuple[Figure, ...]":
        """The reported, quoted and assumed figures at the bottom of the formula."""
        found, waiting = [], [self]
        while waiting:
            figure = waiting.pop()
            if isinstance(figure.receipt, Derived):
                waiting += figure.receipt.inputs
            else:
                found.append(figure)
        return tuple(reversed(found))

    @property
    def remarks(self) -> tuple[str, ...]:
        """All that a reader must be told beside the value."""
        return (*self.notes, self.untied) if self.untied else self.notes

    @property
    def accessions(self) -> list[str]:
        return sorted({getattr(leaf.receipt, "accession", "") for leaf in self.leaves} - {""})

    def walk(self) -> "Iterator[Figure]":
        """This figure and every figure beneath it."""
        yield self
        if isinstance(self.receipt, Derived):
            for figure in self.receipt.inputs:
                yield from figure.walk()

    def named(self, label: str, **fields: Any) -> Self:
        return replace(self, label=label, **fields)

    def noting(self, note: str) -> Self:
        return self if note in self.notes else replace(self, notes=(*self.notes, note))

    if TYPE_CHECKING:  # so that `if value` tells it from a gap

        def __bool__(self) -> Literal[True]: ...

    def __add__(self, other: "Operand") -> "Value":
        return _combine(self, "+", other)

    def __sub__(self, other: "Operand") -> "Value":
        return _combine(self, "-", other)

    def __mul__(self, other: "Operand") -> "Value":
        return _combine(self, "*", other)

    def __truediv__(self, other: "Operand") -> "Value":
        return _combine(self, "/", other)

    def __rsub__(self, other: float) -> "Value":
        return _combine(_constant(other), "-", self)

    def __rmul__(self, other: float) -> "Value":
        return _combine(_constant(other), "*", self)

    def __rtruediv__(self, other: float) -> "Value":
        return _combine(_constant(other), "/", self)


Value = Figure | Gap
Operand = Figure | Gap | float

MOST_TERMS = 25
OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}


def derive(value: float, unit: str, period: Period | None, template: str, *inputs: Figure) -> Figure:
    """A figure computed from others. It inherits their notes, and is known when the last of them was."""
    known_at = 0
    notes: tuple[str, ...] = ()
    for figure in inputs:
        if figure.receipt.known_at > known_at:
            known_at = figure.receipt.known_at
        if figure.notes:
            notes = _joined(notes, figure.notes)
    return Figure(tidy(value), unit, period, Derived(template, inputs, known_at), notes=notes)


def add_up(parts: Sequence[Value], label: str) -> Value:
    """Many parts are added in subtotals, since a formula names its inputs a to z."""
    if len(parts) > MOST_TERMS:
        parts = [add_up(parts[at : at + MOST_TERMS], label) for at in range(0, len(parts), MOST_TERMS)]
        return add_up(parts, label)
    return sum(parts[1:], parts[0]).named(label) if len(parts) > 1 else parts[0]


def assume(value: float, unit: str, label: str, *, by: str, low: float, high: float, at: Instant = 0) -> Figure:
    if not low <= value <= high:
        raise ValueError(f"{label} must be between {low:g} and {high:g}, not {value:g}")
    return Figure(value, unit, None, Assumed(by, label, low, high, at), label)


def quotation(label: str, receipt: Quoted, period: Period | None = None) -> Figure:
    """A passage, held as a figure so that it is cited, shown and verified as one. No number in it is a figure."""
    return Figure(0, units.QUOTATION, period, receipt, label, "quotation")


def tidy(value: float) -> float:
    """Drop binary noise, so that 11.93 + 5.98 - 0.82 is 17.09."""
    return float(f"{value:.15g}") if value % 1 else value


@lru_cache(maxsize=16_384)
def _days(period: Period | None) -> tuple[str, ...]:
    return tuple(map(str, period or (None, None)))


def _origin(receipt: Reported | Quoted | Assumed) -> list[str]:
    if isinstance(receipt, Reported):
        return [receipt.source, receipt.subject, receipt.accession, receipt.field, receipt.digest]
    if isinstance(receipt, Quoted):
        return [receipt.url, str(receipt.offset), receipt.text]
    return [receipt.by, receipt.what, repr(float(receipt.low)), repr(float(receipt.high))]


def _combine(left: Figure, sign: str, right: Operand) -> Value:
    if not isinstance(right, Figure):
        return right if isinstance(right, Gap) else _combine(left, sign, _constant(right))
    (left_text, left_inputs), (right_text, right_inputs) = _term(left), _term(right)
    unit, template = _written(left.unit, left_text, sign, right.unit, right_text)
    if unit is None:
        return Gap(f"its inputs are in different units, {left.unit} and {right.unit}")
    if sign == "/" and right.value == 0:
        return Gap("its denominator is zero")
    value = OPERATORS[sign](left.value, right.value)
    if not math.isfinite(value):
        return Gap("its inputs are out of range")
    receipt = Derived(template, left_inputs + right_inputs, max(left.receipt.known_at, right.receipt.known_at))
    notes = _joined(left.notes, right.notes) if right.notes else left.notes
    return Figure(tidy(value), unit, left.period or right.period, receipt, notes=notes)


def _constant(number: float) -> Figure:
    """A formula with no inputs and no unit, so that it is folded into the one that uses it."""
    return Figure(number, "", None, Derived(repr(number), (), 0))


def _term(figure: Figure) -> tuple[str, tuple[Figure, ...]]:
    if figure.label or not isinstance(figure.receipt, Derived):
        return "{}", (figure,)
    return figure.receipt.template, figure.receipt.inputs


def _joined(notes: tuple[str, ...], more: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(notes + more))


@lru_cache(maxsize=4096)
def _written(left_unit: str, left: str, sign: str, right_unit: str, right: str) -> tuple[str | None, str]:
    """The unit of `left sign right`, and its template."""

    def bracketed(text: str, signs: str) -> str:
        return f"({text})" if any(f" {each} " in text for each in signs) else text

    left, right = bracketed(left, "+-" if sign in "*/" else ""), bracketed(right, "+-" if sign == "+" else "+-*/")
    return units.combine(left_unit or None, sign, right_unit or None), f"{left} {sign} {right}"
