"""Which line of an income statement is which, by its words and its place."""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from tieout.warehouse.documents.release import labels
from tieout.warehouse.documents.release.model import Line, Sheet

MONEY = re.compile(rf"(?:less |add |plus )?(?:net )?(?:{labels.PROFIT}|noncontrolling|minority|preferred|dividends)")
MORE_REVENUE = re.compile(r"revenue|\bfees\b|^total$")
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
    nets = [
        index for index, line in enumerate(lines) if _is_net(line) or (index and _is_owners_net(line, lines[index - 1]))
    ]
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


def with_share_count(statement: Outline, note: list[Line]) -> Outline | None:
    """Some statements leave the share count, and the earnings it divides, to a table of their own."""
    note = [line for line in note if not labels.NOT_GAAP.search(f"{line.section} {line.printed}")]
    counts = [
        line
        for line in note
        if "diluted" in line.label and labels.SHARE_COUNT.search(line.label) and _kind(line) == "shares"
    ]
    if not counts:
        return None
    numerators = [line for line in note if _is_net(line) and labels.COMMON.search(line.label)]
    first_numerator, first_count = len(statement.lines), len(statement.lines) + len(numerators)
    return statement._replace(
        lines=[*statement.lines, *numerators, *counts],
        earnings=[*statement.earnings, *range(first_numerator, first_count)],
        shares=list(range(first_count, first_count + len(counts))),
    )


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
    paid = next((index for index, line in enumerate(lines) if "interest expense" in line.label), len(lines))
    if net := _matching(labels.NET_OF_INTEREST, lines, range(paid, len(lines))):  # a bank's
        return net[0]
    top = list(takewhile(lambda line: not _is_spending(line), lines))
    named = _matching(labels.REVENUE, top, range(len(top)))
    if not named:
        return 0 if len(top) == 1 < len(lines) and re.search(labels.SALES, top[0].label) else None
    chosen, following = top[named[-1]], top[named[-1] + 1 :]
    if not chosen.label.startswith("total") and any(
        MORE_REVENUE.search(line.label) and not labels.SPENDING.search(line.label) for line in following[:1]
    ):
        return "the statement gives its parts and no total"
    return named[-1]


def _is_spending(line: Line) -> bool:
    return bool(labels.SPENDING.search(labels.plain(line.section)) or re.match(r"(?:less |total )?costs? ", line.label))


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


def _is_owners_net(line: Line, above: Line) -> bool:
    return bool(labels.OWNERS_NET.fullmatch(line.label) and labels.MINORITY.search(above.label))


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
    owners = [index for index in named if not labels.COMMON.search(lines[index].label)]
    if owners and not any(labels.PREFERRED.search(line.label) for line in lines[nets[0] : owners[0]]):
        return owners[0]
    if not minorities:
        return whole[0] if whole and whole[0] == nets[0] else "the statement does not give the parent's share"
    deducted = next((index for index in minorities if index > nets[0]), minorities[0])
    after = [index for index in whole if index > deducted] or named
    if not after:
        return "the statement does not give the parent's share"
    between = [line for line in lines[nets[0] : after[0]] if not labels.MINORITY.search(line.label)]
    if any(labels.PREFERRED.search(line.label) for line in between):
        return "the parent's share is given only after preferred dividends"
    return after[0]


def _kind(line: Line) -> str:
    """Is it "eps", "shares" or neither? The label outranks its section, which may have ended unmarked."""
    cents = all(amount.decimals >= 2 or not amount.value for amount in line.amounts.values())
    cents = cents and any(amount.decimals for amount in line.amounts.values())
    section = labels.plain(line.section)
    if not cents and MONEY.match(line.label):
        return ""
    for text in (line.label, section):
        counted, each = labels.SHARE_COUNT.search(text), labels.PER_SHARE.search(text)
        if each and cents and not (counted and counted.start() < each.start()):
            return "eps"
        if counted:
            return "shares"
    if re.search("dilut|basic", f"{line.label} {section}"):
        return "eps" if cents else "shares"
    return ""


def _is(basis: str, line: Line) -> bool:
    section = labels.plain(line.section)
    own = re.search("dilut|basic", line.label)
    whole_label = own and (labels.PER_SHARE.search(line.label) or labels.SHARE_COUNT.search(line.label))
    words = line.label if whole_label else f"{section} {line.label}"
    partial = labels.PARTIAL.search(words) and _kind(line) == "eps"
    return basis in (line.label if own else section) and not partial and not NOT_EARNINGS.search(line.label)
