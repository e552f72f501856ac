"""What turns an analyst's long or short into a pass, whoever the analyst is."""

import math
from typing import cast, get_args

from tieout.agent.drafts import FlipDraft, Verdict
from tieout.core import units
from tieout.core.debate import Case, Direction, Flip, PassReason
from tieout.core.dossier import Dossier
from tieout.core.figure import Figure, assume, tidy
from tieout.warehouse.metrics.multiples import straddles_a_spin_off

EVEN_ODDS = 0.5

# A call needs at least one figure of each kind.
ESSENTIALS = {
    "price": {"price"},
    "growth": {"revenue_growth", "eps_growth"},
    "profitability": {"operating_margin", "net_margin", "return_on_equity", "return_on_assets"},
    "valuation": {"pe", "pe_run_rate", "ps", "pb", "ev_to_ebitda", "fcf_yield"},
}
COIN_ESSENTIALS = {"price": {"price"}, "trend": {"return_3m"}, "risk": {"volatility"}}
CRYPTO_ESSENTIALS = {"coin": COIN_ESSENTIALS, "protocol": COIN_ESSENTIALS | {"usage": {"tvl", "fees_4w"}}}

# Amounts that can cross zero. Any other amount or multiple stays on its own side of it.
SIGNED = {
    *("operating_income", "net_income", "eps_diluted", "operating_cash_flow", "free_cash_flow"),
    *("net_cash", "equity", "interest_cover"),
}
# Values that a figure cannot pass, by its definition.
LIMITS: dict[str, tuple[float, float]] = {
    "drawdown": (-1, 0),
    "piotroski": (0, 9),
    **dict.fromkeys(("tvl_change_1m", "tvl_change_3m", "fees_growth_4w"), (-1, math.inf)),
    **dict.fromkeys(("return_1m", "return_3m", "return_12m", "momentum"), (-1, math.inf)),
    **dict.fromkeys(("revenue_growth", "dilution", "dcf_upside"), (-1, math.inf)),
    **dict.fromkeys(("gross_margin", "operating_margin", "equity_to_assets"), (-math.inf, 1)),
    **dict.fromkeys(("volatility", "dividend_yield", "stock_pay_ratio", "loss_ratio"), (0, math.inf)),
    **dict.fromkeys(("efficiency_ratio", "loans_to_deposits"), (0, math.inf)),
}
# How far from today's value a threshold may lie: this many times the value, or the unit's least reach.
REACH = 3
LEAST_REACH = {units.RATIO: 0.5, units.POINTS: 0.5, units.PERCENT: 2.0, units.NUMBER: 2.0}
SCALE_SLIP = 50  # a threshold this many times too small was written in billions, or as a fraction


def pass_reason(verdict: Verdict, dossier: Dossier, bull: Case, bear: Case, flip: Flip | None) -> PassReason | None:
    """Why the call is a pass, or None if the analyst's stance stands."""
    if verdict.data_too_thin or missing_essentials(dossier):
        return "thin data"
    winner = bull if verdict.stance == "long" else bear
    supported = any(claim.cites for claim in winner.claims)
    if verdict.stance == "pass" or not supported or (verdict.confidence or 0) <= EVEN_ODDS:
        return "no edge"
    return None if flip else "no usable flip"


def missing_essentials(dossier: Dossier) -> list[str]:
    held = {metric_of(name) for name, figure in dossier.figures.items() if not straddles_a_spin_off(figure)}
    essentials = CRYPTO_ESSENTIALS.get(dossier.kind, ESSENTIALS)
    return [kind for kind, metrics in essentials.items() if not held & metrics]


def confidence_of(verdict: Verdict, dossier: Dossier, by: str) -> Figure:
    value = verdict.confidence or EVEN_ODDS
    return assume(value, units.RATIO, "Confidence", by=by, low=EVEN_ODDS, high=1, at=dossier.as_of).named(
        "Confidence", metric="confidence"
    )


def watchable(dossier: Dossier) -> list[str]:
    figures = dossier.figures
    return [name for name in dossier.watchable if name in figures and figures[name].unit != units.QUOTATION]


def usable_flip(draft: FlipDraft, dossier: Dossier, by: str) -> Flip | None:
    """The flip as code can watch it. None if it is unobservable, already true, or out of all reach."""
    name, threshold = draft.metric.strip("{} "), draft.threshold
    if name not in watchable(dossier) or draft.direction not in get_args(Direction) or threshold is None:
        return None
    direction = cast(Direction, draft.direction)
    figure = dossier.figures[name]
    low, high = map(tidy, _plausible(name, figure))
    low, high = (figure.value, high) if direction == "above" else (low, figure.value)
    if not low < threshold < high or _on_another_scale(threshold, figure):
        return None
    label = f"Flip threshold: {figure.label or name}"
    chosen = assume(threshold, figure.unit, label, by=by, low=low, high=high, at=dossier.as_of)
    return Flip(name, direction, chosen.named(label, metric="flip_threshold"))


def metric_of(name: str) -> str:
    """`revenue.quarter` and `revenue` are the same metric."""
    return name.partition(".")[0]


def _plausible(name: str, figure: Figure) -> tuple[float, float]:
    value, metric = figure.value, metric_of(name)
    if figure.unit not in LEAST_REACH and metric not in SIGNED and value > 0:
        return value / (REACH + 1), value * (REACH + 1)
    reach = max(REACH * abs(value), LEAST_REACH.get(figure.unit, 0))
    floor, ceiling = LIMITS.get(metric, (-math.inf, math.inf))
    return max(value - reach, floor), min(value + reach, ceiling)


def _on_another_scale(threshold: float, figure: Figure) -> bool:
    # Fast growth may fairly be asked to stay just above nothing, so ratios are exempt.
    return figure.unit not in (units.RATIO, units.POINTS) and 0 < abs(threshold) < abs(figure.value) / SCALE_SLIP
