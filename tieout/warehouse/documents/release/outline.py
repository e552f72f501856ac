"""Which line of an income statement is which, by its words and its place."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tieout.warehouse.documents.release import labels
from tieout.warehouse.documents.release.model import Line, Sheet

NOT_EARNINGS = re.compile(r"dividend|distribution|book value|effect of|impact|incremental|anti ?dilut|period end")


class Outline(NamedTuple):
    """Indexes into `lines`."""

    lines: list[Line]
    picks: dict[str, int]  # by metric
    doubts: dict[str, str]  # metric -> why no line will do
    earnings: list[int]  # every net income that could be the numerator of earnings per share
    eps: list[int]
    shares: list[int]
    basic_eps: list[int]
    basic_shares: list[int]
    foot: int  # where the sums end and the per-share lines begin


def outline(sheet: Sheet) -> Outline | None:
    """None unless the sheet runs down to net income."""
    if not any(labels.NET.fullmatch(line.label) for line in sheet.lines):
        return None
    lines = [line for line in sheet.lines if not labels.NOT_GAAP.search(f"{line.section} {line.printed}")]
    nets = [index for index, line in enumerate(lines) if _is_net(line)]
    if not nets or not nets[0]:  # cash flows and reconciliations start from net income
        return None
    kinds = {index: _kind(lines[index]) for index in range(nets[0] + 1, len(lines))}
    foot = min((index for index, kind in kinds.items() if kind), default=len(lines))
    picks, doubts = {}, {}
    for metric, found in (_above_net(lines[: nets[0]]) | {"net_income": _parents(lines[:foot], nets)}).items():
        if isinstance(found, str):
            doubts[metric] = found
        elif found is not None:
            picks[metric] = found
    eps, shares, basic_eps, basic_shares = (
        [index for index, kind in kinds.items() if kind == wanted and _is(basis, lines[index])]
        for basis in ("dilut", "basic")
        for wanted in ("eps", "shares")
    )
    earnings = [index for index in nets if index >= picks.get("net_income", 0)]
    return Outline(lines, picks, doubts, earnings, eps, shares, basic_eps, basic_shares, foot)


def _matching(pattern: re.Pattern[str], lines: list[Line], indexes: Iterable[int]) -> list[int]:
    return [index for index in indexes if pattern.fullmatch(lines[index].label)]


def _above_net(lines: list[Line]) -> dict[str, int | str | None]:
    everywhere = range(len(lines))
    before_tax = [
        i for i in _matching(labels.PRETAX, lines, everywhere) if not labels.NOT_PRETAX.search(lines[i].label)
    ]
    pretax = before_tax[-1] if before_tax else None
    taxes = _matching(labels.TAX, lines, range(pretax or 0, len(lines)))
    stop = len(lines) if pretax is None else pretax
    operating = _matching(labels.OPERATING, lines, range(stop))
    gross = _matching(labels.GROSS, lines, range(operating[-1] if operating else stop))
    return {
        "revenue": _revenue(lines[: min(gross + operating, default=stop)]),
        "cost_of_revenue": _cost(lines[: gross[-1] if gross else stop]),
        "gross_profit": _only(gross, lines),
        "operating_income": _only(operating, lines),
        "pretax_income": pretax,
        "income_tax": _only(taxes, lines),
    }


def _only(indexes: list[int], lines: list[Line]) -> int | str | None:
    totals = [index for index in indexes if lines[index].label.startswith(("total", "consolidated"))]
    if len(indexes) > 1 and len(totals) != 1:
        return "several lines have this name"
    return (totals or indexes)[0] if indexes else None


def _revenue(lines: list[Line]) -> int | str | None:
    if any("interest expense" in line.label for line in lines):  # a bank's revenue is net of it
        paid = next(index for index, line in enumerate(lines) if "interest expense" in line.label)
        if net := _matching(labels.NET_OF_INTEREST, lines, range(paid, len(lines))):
            return net[0]
    spending = (
        index
        for index, line in enumerate(lines)
        if not line.label.startswith("total") or index
        if labels.SPENDING.search(labels.plain(line.section))
        or labels.COST.fullmatch(line.label)
        or line.label.startswith("cost")
    )
    top = lines[: next(spending, len(lines))]
    named = _matching(labels.REVENUE, top, range(len(top)))
    if not named:
        return None
    chosen = named[-1]
    if chosen + 1 < len(top) and top[chosen + 1].label == "total" and chosen:
        return "an unnamed total follows it"
    if not top[chosen].label.startswith("total"):
        if chosen + 2 < len(top) and top[chosen + 2].label == "total":
            return "an unnamed total follows it"
        if any(
            re.search(r"revenue|\bfees\b", line.label) and not labels.SPENDING.search(line.label)
            for line in top[chosen + 1 : chosen + 2]
        ):
            return "the statement gives its parts and no total"
    return chosen


def _cost(lines: list[Line]) -> int | None:
    named = _matching(labels.COST, lines, range(len(lines)))
    parts = [line for line in lines if re.match(r"costs? of", line.label)]
    return named[-1] if named and (lines[named[-1]].label.startswith("total") or len(parts) <= 1) else None


def _is_net(line: Line) -> bool:
    label = line.label
    if not (found := labels.NET.fullmatch(label)) or labels.PARTIAL.search(label) or _kind(line) == "eps":
        return False
    whose = found["whose"] or ""
    if labels.MINORITY.search(whose):
        return bool(re.match(r" (?:including|before)", whose))
    return not re.search(r"\btax|^ before|preferred", whose)


def _parents(lines: list[Line], nets: list[int]) -> int | str:
    nets = [index for index in nets if index < len(lines)]
    minorities = [
        index
        for index, line in enumerate(lines)
        if index >= nets[0] - 1 and index not in nets
        if labels.MINORITY.search(line.label) and "comprehensive" not in f"{line.section} {line.label}".lower()
    ]
    whole = [index for index in nets if not labels.MINORITY.search(lines[index].label)]
    named = [index for index in whole if " attribut" in lines[index].label]
    if owners := [index for index in named if not labels.COMMON.search(lines[index].label)]:
        if not any(labels.PREFERRED.search(line.label) for line in lines[nets[0] : owners[0]]):
            return owners[0]
    if not minorities:
        return whole[0] if whole and whole[0] == nets[0] else "the statement does not give the parent's share"
    after = [index for index in whole if index > minorities[0]] or named
    if not after:
        return "the statement does not give the parent's share"
    between = [line for line in lines[nets[0] : after[0]] if not labels.MINORITY.search(line.label)]
    if any(labels.PREFERRED.search(line.label) for line in between):
        return "the parent's share is given only after preferred dividends"
    return after[0]


def _kind(line: Line) -> str:
    """ "eps", "shares" or nothing. The label outranks its section, which may have ended unmarked."""
    cents = all(amount.decimals >= 2 or not amount.value for amount in line.amounts.values())
    for text in (line.label, labels.plain(line.section)):
        counted, each = labels.SHARE_COUNT.search(text), labels.PER_SHARE.search(text)
        if each and cents and not (counted and counted.start() < each.start()):
            return "eps"
        if counted and (text is line.label or not labels.NET.fullmatch(line.label)):
            return "shares"
    if re.search("dilut|basic", f"{line.label} {line.section.lower()}") and (
        cents or not labels.NET.fullmatch(line.label)
    ):
        return "eps" if cents else "shares"
    return ""


def _is(basis: str, line: Line) -> bool:
    section = labels.plain(line.section)
    own = re.search("dilut|basic", line.label)
    whole_label = own and (labels.PER_SHARE.search(line.label) or labels.SHARE_COUNT.search(line.label))
    words = line.label if whole_label else f"{section} {line.label}"
    partial = labels.PARTIAL.search(words) and _kind(line) == "eps"
    return basis in (line.label if own else section) and not partial and not NOT_EARNINGS.search(line.label)
