"""What a metric is. Defining one adds it to the table from which the docs, tools and prompts are made."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from tieout.core.dossier import CompanyKind
from tieout.core.figure import Value
from tieout.core.period import Period
from tieout.warehouse.metrics.filed import Filed, Recipe, first_tag

if TYPE_CHECKING:
    from tieout.warehouse.metrics.statements import Statements
    from tieout.warehouse.metrics.view import View

# Units that take the filer's currency.
MONEY = "currency"
PER_SHARE = "currency/share"

Kinds = tuple[CompanyKind, ...]
ANY: Kinds = ("general", "bank", "insurer", "reit")
GENERAL: Kinds = ("general",)
NOT_FINANCIAL: Kinds = ("general", "reit")
BANK: Kinds = ("bank",)
INSURER: Kinds = ("insurer",)
REIT: Kinds = ("reit",)

# How a line's periods combine: flows add, share counts average, and a balance stands at one date.
Shape = Literal["flow", "average", "balance"]
PeriodFormula = Callable[["Statements", Period], Value]
MarketFormula = Callable[["View"], Value]


@dataclass(frozen=True, eq=False)
class Line:
    """A line of a statement, as filed."""

    label: str
    unit: str
    shape: Shape
    tags: tuple[str, ...]
    choose: Callable[[Filed], Recipe | None] = first_tag
    steady: bool = False  # it does not fall a thousandfold in a year, so such a value is mis-scaled
    unsigned: bool = False  # it only accumulates, so a year is never less than its first nine months
    summed: bool = False  # a balance with no one tag, of which a filing may tag only some parts


@dataclass(frozen=True, eq=False)
class Metric:
    name: str
    label: str
    unit: str
    meaning: str
    kinds: Kinds


@dataclass(frozen=True, eq=False)
class PeriodMetric(Metric):
    """It has a value for each fiscal period."""

    formula: PeriodFormula
    line: Line | None = None

    def __call__(self, books: "Statements", period: Period) -> Value:
        return books.compute(self, period)


@dataclass(frozen=True, eq=False)
class MarketMetric(Metric):
    """It has a value at each instant, and ignores the span."""

    formula: MarketFormula

    def __call__(self, view: "View") -> Value:
        return view.compute(self)


METRICS: dict[str, PeriodMetric | MarketMetric] = {}
LINES: list[Line] = []


def line(
    label: str,
    shape: Shape,
    *tags: str,
    unit: str = MONEY,
    choose: Callable[[Filed], Recipe | None] = first_tag,
    steady: bool = False,
    unsigned: bool = False,
    summed: bool = False,
) -> Line:
    LINES.append(Line(label, unit, shape, tags, choose, steady, unsigned, summed))
    return LINES[-1]


def reported(name: str, meaning: str, source: Line, kinds: Kinds = ANY) -> PeriodMetric:
    """A metric that is a statement line and nothing more."""

    def formula(books: "Statements", period: Period) -> Value:
        return books.read(source, period)

    METRICS[name] = metric = PeriodMetric(name, source.label, source.unit, meaning, kinds, formula, source)
    return metric


def period_metric(
    label: str, unit: str, kinds: Kinds = ANY, source: Line | None = None
) -> Callable[[PeriodFormula], PeriodMetric]:
    """The function's name is the metric's, and its docstring is the meaning that users read."""

    def define(formula: PeriodFormula) -> PeriodMetric:
        name = formula.__name__
        METRICS[name] = metric = PeriodMetric(name, label, unit, _meaning(formula), kinds, formula, source)
        return metric

    return define


def market_metric(label: str, unit: str, kinds: Kinds = ANY) -> Callable[[MarketFormula], MarketMetric]:
    def define(formula: MarketFormula) -> MarketMetric:
        METRICS[formula.__name__] = metric = MarketMetric(
            formula.__name__, label, unit, _meaning(formula), kinds, formula
        )
        return metric

    return define


def _meaning(formula: Callable[..., Value]) -> str:
    return " ".join((formula.__doc__ or "").split())
