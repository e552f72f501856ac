"""Operating cash flow and capital expenditure, from the statement of cash flows."""

import re
from collections.abc import Iterator

from tieout.warehouse.documents.release import labels
from tieout.warehouse.documents.release.income import NO_SUM
from tieout.warehouse.documents.release.model import Finding, Line, Sheet, Span, refusal
from tieout.warehouse.documents.release.sums import Sums

LOOKS_AHEAD = re.compile(r"guidance|outlook|forecast|parent (?:company )?only", re.IGNORECASE)


def is_cash_flows(sheet: Sheet) -> bool:
    named = (_first(pattern, sheet.lines) for pattern in (labels.OPERATING_CASH, labels.INVESTING_CASH))
    return (
        all(index is not None for index in named) and bool(sheet.scale.currency) and not LOOKS_AHEAD.search(sheet.title)
    )


def is_summary(sheet: Sheet) -> bool:
    return _first(labels.OPERATING_CASH, sheet.lines) == 0


def findings(sheet: Sheet, spans: dict[int, Span], net_income: dict[Span, float]) -> Iterator[Finding]:
    operating, investing = _first(labels.OPERATING_CASH, sheet.lines), _first(labels.INVESTING_CASH, sheet.lines)
    if operating is None or investing is None or not spans:
        return
    lines = sheet.lines[: max(operating, investing) + 1]
    sums, scale = Sums(lines, only_adds=True), sheet.scale.money or _scale_by_net_income(lines[0], spans, net_income)
    picks = {"operating_cash_flow": operating}
    spent = [index for index in range(operating, investing) if labels.CAPEX.fullmatch(lines[index].label)]
    if len(spent) == 1:
        picks["capex"] = spent[0]
    for metric, index in picks.items():
        for column, amount in lines[index].amounts.items():
            if column not in spans:
                continue
            verdict = sums.verdict(index, column)
            if not scale or verdict is False:
                yield refusal(metric, spans[column], NO_SUM if scale else "the table's scale cannot be told")
                continue
            value = abs(amount.value) if metric == "capex" else amount.value * _sign(lines[index], verdict)
            yield Finding(
                metric, spans[column], round(value * scale, 2), sheet.scale.currency, amount.place, bool(verdict)
            )


def _first(pattern: re.Pattern[str], lines: list[Line]) -> int | None:
    return next((index for index, line in enumerate(lines) if pattern.fullmatch(line.label)), None)


def _sign(line: Line, summed: bool | None) -> int:
    """A summary may print "cash used" as a positive figure."""
    used = "used" in line.label and not re.search("provided|generated|from", line.printed.lower())
    return -1 if used and not summed and all(amount.value >= 0 for amount in line.amounts.values()) else 1


def _scale_by_net_income(first: Line, spans: dict[int, Span], net_income: dict[Span, float]) -> float:
    ratios = {
        net_income[spans[column]] / amount.value
        for column, amount in first.amounts.items()
        if amount.value and spans.get(column) in net_income
    }
    return next((scale for scale in (1.0, 1e3, 1e6) if any(abs(ratio / scale - 1) < 1e-6 for ratio in ratios)), 0)
