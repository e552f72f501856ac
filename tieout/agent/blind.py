"""Hiding the name, the dates and the scale, so that a model cannot simply recall how a past call turned out."""

from msgspec.structs import replace

from tieout.core import units
from tieout.core.debate import Case
from tieout.core.dossier import Dossier
from tieout.core.figure import Figure, Gap
from tieout.core.tickers import CASH

SCALE_FREE = (units.RATIO, units.POINTS, units.MULTIPLE, units.NUMBER, units.DAYS)
# The ten-year yield would date the dossier almost to the month.
DATING = ("macro.", "discount_rate")


def dossier(full: Dossier) -> Dossier:
    """Ratios alone. Notes, filings, the reasons for gaps and the previous call all hold dates, so they go."""
    figures = {name: _undated(name, figure) for name, figure in full.figures.items() if _tells_nothing(name, figure)}
    return replace(
        full,
        ticker="undisclosed",
        company="A crypto asset" if full.is_crypto else "A listed company",
        cik=0,
        industry="",
        as_of=0,
        benchmark=CASH if full.benchmark == CASH else "the market",
        figures=figures,
        gaps={name: Gap("not available") for name in full.gaps if not name.startswith(DATING)},
        events={},
        disagreements=(),
        prior=None,
    )


def case(side: Case) -> Case:
    kept = {name: figure for name, figure in side.valuation.items() if _tells_nothing(name, figure)}
    return replace(side, valuation=kept)


def _tells_nothing(name: str, figure: Figure) -> bool:
    return figure.unit in SCALE_FREE and not name.startswith(DATING)


def _undated(name: str, figure: Figure) -> Figure:
    label = f"{figure.label}, latest quarter" if name.endswith(".quarter") else figure.label
    return replace(figure, label=label, period=None, notes=(), untied="")
