"""A table's columns: where its figures lie, which header cells stand over them, and what period each covers."""

import re
from collections import Counter

from tieout.warehouse.documents.release import labels, periods, scales
from tieout.warehouse.documents.release.grid import Cell
from tieout.warehouse.documents.release.model import Heading

Extent = tuple[int, int]  # a first grid column, and the one after the last

NOT_AN_AMOUNT = re.compile(
    r"%|percent|change|\bchg\b|variance|\bvs\b|versus|increase|decrease|\binc\b.{0,3}dec|growth|better|o/\(u\)"
    r"|[yq][o/][yq]|guidance|outlook|forecast|target|adjustment|previously|\blow\b|\bhigh\b|elimination",
    re.IGNORECASE,
)
EXCEPTIONS = re.compile(r"\bexcept\b[^)]*", re.IGNORECASE)  # "except percentages" makes no column one
WHOLE_COMPANY = re.compile(r"consolidated|\btotal\b|\bgaap\b|reported|restated|amount", re.IGNORECASE)
FOOTNOTE = re.compile(r"\(\d\)")


def extents_of(body: list[list[Cell]]) -> list[Extent]:
    """Judged by the commonest kind of row, so that footnote marks fall between the columns."""
    rows = [_figures(cells) for cells in body]
    counts = Counter(len(row) for row in rows if row)
    if not counts:
        return []
    usual = max(counts, key=lambda count: (counts[count] * count, count))
    shapes = Counter(tuple((cell.start, cell.stop) for cell in row) for row in rows if len(row) == usual)
    extents = list(shapes.most_common(1)[0][0])
    for shape in shapes:  # widen each by its "$" cell
        for index, (start, stop) in enumerate(shape):
            if stop == extents[index][1] and start >= (extents[index - 1][1] if index else 1):
                extents[index] = (min(start, extents[index][0]), stop)
    return extents


def placed(cells: list[Cell], extents: list[Extent]) -> dict[int, Cell]:
    """A row's figures by column. A full row is taken in order, however ragged its cells."""
    covers = [(cell, _under(cell, extents)) for cell in _figures(cells)]
    covers = [(cell, cover) for cell, cover in covers if cover or not FOOTNOTE.fullmatch(cell.text)]
    claims = Counter(index for _, cover in covers for index in cover)
    if len(covers) == len(extents) and all(
        cover in ([], [index]) or len(cover) > 1 for index, (_, cover) in enumerate(covers)
    ):
        return {index: cell for index, (cell, _) in enumerate(covers)}
    return {cover[0]: cell for cell, cover in covers if len(cover) == 1 == claims[cover[0]]}


def _figures(cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.number and cell.start]


def _under(cell: Cell, extents: list[Extent]) -> list[int]:
    return [index for index, (start, stop) in enumerate(extents) if cell.start < stop and start < cell.stop]


def header_texts(header: list[list[Cell]], extents: list[Extent]) -> tuple[list[str], list[str]]:
    """The text that belongs to the whole table, and each column's own."""
    shared, own = [], [""] * len(extents)
    for cells in header:
        first = cells[0]
        if not first.start and len(cells) == len(extents) > 1 and all(periods.YEAR.search(cell.text) for cell in cells):
            own = [f"{text} {cell.text}" for text, cell in zip(own, cells, strict=True)]  # the row has no stub
            continue
        if not first.start or (first.stop <= extents[0][0] and not periods.is_named(first.text)):
            shared.append(first.text)
            cells = cells[1:]
        covers = _covers(cells, extents)
        for cell, cover in zip(cells, covers, strict=True):
            is_note = len(cover) == len(extents) or scales.factor_in(cell.text)
            if len(cells) == 1 and is_note and not periods.is_named(cell.text):
                shared.append(cell.text)
                continue
            for index in cover:
                own[index] += f" {cell.text}"
    return shared, own


def _covers(cells: list[Cell], extents: list[Extent]) -> list[list[int]]:
    covers = [_under(cell, extents) for cell in cells]
    if len(cells) == len(extents) and not all(covers) and all(len(cover) <= 1 for cover in covers):
        return [[index] for index in range(len(extents))]
    if cells and not len(extents) % len(cells) and all(periods.lengths_in(cell.text.lower()) for cell in cells):
        # Without colspans, "Three Months Ended" stands over only one of its columns.
        each = len(extents) // len(cells)
        groups = [list(range(index * each, (index + 1) * each)) for index in range(len(cells))]
        if all(len(cover) <= 1 and set(cover) <= set(group) for cover, group in zip(covers, groups, strict=True)):
            return groups
    return covers


def headings(own: list[str], title: str, first_row: dict[int, Cell]) -> dict[int, Heading]:
    """The columns that hold the company's reported amounts for some period."""
    percentages = {index for index, cell in first_row.items() if cell.number and cell.number.percent}
    rivals: dict[Heading, list[int]] = {}
    for index, header in enumerate(own):
        header = EXCEPTIONS.sub(" ", header)
        if index not in percentages and not NOT_AN_AMOUNT.search(header) and not labels.NOT_GAAP.search(header):
            rivals.setdefault(periods.heading(header, title), []).append(index)
    columns = {}
    for heading, indexes in rivals.items():
        if len(indexes) > 1:  # segments, or currencies, side by side
            indexes = [index for index in indexes if WHOLE_COMPANY.search(own[index])]
        if len(indexes) == 1 and (heading.end or heading.year):
            columns[indexes[0]] = heading
    return columns
