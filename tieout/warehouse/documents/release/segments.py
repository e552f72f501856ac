"""Revenue by segment, kept only where the parts add up to the revenue of the income statement."""

import re
from collections.abc import Iterator

from tieout.warehouse.documents.release import labels, scales
from tieout.warehouse.documents.release.model import Finding, Line, Sheet, Span
from tieout.warehouse.documents.release.sums import Sums

Parts = list[tuple[str, Line]]

MARKS = re.compile(r"\(\w{1,2}\)|[*:]|^total | segment\b|(?: total| (?:net )?(?:revenues?|sales))$", re.IGNORECASE)
WHOLE = re.compile(r"total|consolidated", re.IGNORECASE)


def findings(sheet: Sheet, spans: dict[int, Span], revenue: dict[Span, Finding]) -> list[Finding]:
    columns = {column: revenue[span] for column, span in spans.items() if span in revenue}
    if not columns or not any(
        "segment" in text.lower() for text in (sheet.title, *(line.section for line in sheet.lines))
    ):
        return []
    for parts in _partitions(sheet, columns):
        names = [MARKS.sub("", MARKS.sub("", name).strip()).strip() for name, _ in parts]
        if len(set(names)) < max(len(names), 2) or not all(names):
            continue
        found = [
            Finding(f"segment:{name}", total.span, round(amount.value * scale, 2), total.unit, amount.place, True)
            for column, total in columns.items()
            if (scale := _scale([line for _, line in parts], column, total.value))
            for name, (_, line) in zip(names, parts, strict=True)
            if (amount := line.amounts.get(column))
        ]
        if found:
            return found
    return []


def _partitions(sheet: Sheet, columns: dict[int, Finding]) -> Iterator[Parts]:
    """Segments as the lines above a total, or as sections that each have a line of revenue."""
    totals = [
        index
        for index, line in enumerate(sheet.lines)
        if any(_scale([line], column, total.value) for column, total in columns.items())
    ]
    titled = "segment" in sheet.title.lower()
    start = 0
    for total in totals[:4]:
        lines, start = sheet.lines[start : total + 1], total + 1
        found = Sums(lines, only_adds=True).of.get(len(lines) - 1)
        if (
            found
            and not any(labels.REVENUE.fullmatch(lines[index].label) for index in found.terms)
            and (titled or "segment" in lines[-1].section.lower())
        ):
            yield [(lines[index].printed, lines[index]) for index in found.terms]
    if titled:
        named = (line for line in sheet.lines if labels.REVENUE.fullmatch(line.label))
        yield [(line.section.rpartition("|")[2], line) for line in named if not WHOLE.search(line.section)]


def _scale(parts: list[Line], column: int, total: float) -> float:
    """The scale at which the parts come to the total, or zero."""
    amounts = [line.amounts[column] for line in parts if column in line.amounts]
    added, rounding = sum(amount.value for amount in amounts), sum(amount.rounding for amount in amounts)
    fits = (scale for scale in scales.SCALES if abs(added - total / scale) <= rounding < added / 100)
    return next(fits, 0)
