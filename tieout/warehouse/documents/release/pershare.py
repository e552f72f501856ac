"""Net income against earnings per share and the share count, which checks all three and ties their scales."""

from itertools import product
from typing import NamedTuple

from tieout.warehouse.documents.release import labels
from tieout.warehouse.documents.release.model import Amount, Line
from tieout.warehouse.documents.release.outline import Outline

RATIOS = (1, 1e3, 1e6, 1e-3)  # of the money's scale to the shares'
CLOSE = 0.005  # beyond rounding: what participating securities take
NEAR = 0.15  # what preferred dividends or convertible notes may explain without a line of their own
STEADY = 0.1  # how far the share count may differ between two columns that vouch for each other
MOST_CLASSES = 6


class Tie(NamedTuple):
    eps: int  # indexes into the outline's lines
    shares: int
    ratio: float
    verdicts: dict[int, bool | None]  # by column: borne out, contradicted, or neither


def sign_of(line: Line) -> int:
    """-1 where a loss is printed as a positive figure."""
    named = labels.only_a_loss(line.printed) or (
        not any(word in line.label for word in ("income", "earnings", "profit"))
        and labels.only_a_loss(line.section)
        and "per " in line.section.lower()
    )
    return -1 if named and all(amount.value >= 0 for amount in line.amounts.values()) else 1


def tie(outline: Outline, signs: dict[int, int]) -> Tie | None:
    """The lines and the ratio that fit best. None where the statement lacks either line."""
    ties = [
        Tie(eps, shares, ratio, _verdicts(outline, signs, eps, shares, ratio))
        for eps, shares, ratio in product(outline.eps[:MOST_CLASSES], outline.shares[:MOST_CLASSES], RATIOS)
    ]
    score = {True: 2, None: 1, False: 0}
    return max(ties, key=lambda found: sum(score[verdict] for verdict in found.verdicts.values()), default=None)


def _verdicts(outline: Outline, signs: dict[int, int], eps: int, shares: int, ratio: float) -> dict[int, bool | None]:
    lines = outline.lines
    verdicts: dict[int, bool | None] = {}
    for column in lines[eps].amounts.keys() & lines[shares].amounts.keys():
        implied, rounding = _product(lines[eps], lines[shares], column)
        earned = [
            Amount(amount.value * signs[index] * ratio, amount.decimals, "")
            for index in outline.earnings
            if (amount := lines[index].amounts.get(column))
        ]
        if not earned:
            continue
        if preferred := _preferred(outline, column):  # the earnings that it leaves are not always printed
            earned.append(earned[0]._replace(value=earned[0].value - preferred * ratio))
        miss = min(abs(amount.value - implied) - rounding - amount.rounding * ratio for amount in earned)
        if miss > NEAR * abs(implied):
            verdicts[column] = False
        else:
            verdicts[column] = miss <= CLOSE * abs(implied) or _basic_agrees(outline, column, implied, rounding) or None
    return verdicts


def _preferred(outline: Outline, column: int) -> float:
    below = outline.lines[outline.earnings[0] + 1 : outline.foot]
    paid = (line for line in below if labels.PREFERRED.search(line.label) and not labels.NET.fullmatch(line.label))
    return sum(abs(line.amounts[column].value) for line in paid if column in line.amounts)


def implies_steady_count(outline: Outline, signs: dict[int, int], eps: int, column: int) -> bool:
    """With no share count printed, earnings over earnings per share must give much the same one in another column."""
    line, numerator = outline.lines[eps], outline.earnings[-1]
    counts = {
        index: earned.value * signs[numerator] / (each.value * sign_of(line))
        for index, each in line.amounts.items()
        if each.value and (earned := outline.lines[numerator].amounts.get(index))
    }
    own = counts.pop(column, 0)
    return own > 0 and any(abs(other - own) <= STEADY * own for other in counts.values())


def _product(eps: Line, shares: Line, column: int) -> tuple[float, float]:
    each, count = eps.amounts[column], shares.amounts[column]
    rounding = min(each.rounding, 0.005) * abs(count.value) + count.rounding * abs(each.value)
    return each.value * sign_of(eps) * count.value, rounding


def _basic_agrees(outline: Outline, column: int, implied: float, rounding: float) -> bool:
    """The basic lines imply the same numerator, though the statement does not print it."""
    for eps, shares in zip(outline.basic_eps[:1], outline.basic_shares[:1], strict=False):
        pair = outline.lines[eps], outline.lines[shares]
        if eps not in outline.eps and shares not in outline.shares and all(column in line.amounts for line in pair):
            basic, basic_rounding = _product(*pair, column)
            return abs(basic - implied) <= rounding + basic_rounding
    return False
