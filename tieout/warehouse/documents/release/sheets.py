"""From a grid to sheets: which cells are a column, what period it covers, and what each line is called."""

import re
from collections import Counter
from collections.abc import Iterator

from tieout.warehouse.documents.release import labels, periods, scales
from tieout.warehouse.documents.release.grid import OPENER, Cell, Grid, has_figures
from tieout.warehouse.documents.release.model import Amount, Heading, Line, Sheet

Row = tuple[int, list[Cell]]  # its number in the table, from 1
Extent = tuple[int, int]

MOST_HEADER_ROWS = 20
TITLE_PARAGRAPHS = 6
LONGEST_TITLE = 220  # characters; a longer paragraph is prose
NOT_AN_AMOUNT = re.compile(
    r"%|percent|change|\bchg\b|variance|\bvs\b|versus|increase|decrease|\binc\b.{0,3}dec|growth|better|o/\(u\)|[yq][o/][yq]"
    r"|guidance|outlook|forecast|target|adjustment|previously|\blow\b|\bhigh\b|elimination",
    re.IGNORECASE,
)
WHOLE_COMPANY = re.compile(r"consolidated|\btotal\b|\bgaap\b|reported|restated|amount", re.IGNORECASE)
UNFINISHED = re.compile(r"(?:\b(?:and|before|of|to|from|for|in|by|per|attributable)|,)$", re.IGNORECASE)


def sheets(grids: list[Grid]) -> list[Sheet]:
    found: list[Sheet] = []
    width = 0  # of the last sheet, in columns of figures
    for grid in grids:
        above = _title(grid.before)
        for index, (header, body) in enumerate(_blocks(grid)):
            extents = _extents(body)
            if not extents:
                continue
            shared, own = _header(header, extents)
            notes = [*above, *shared]
            if not any(own) and not any(map(periods.YEAR.search, shared)):
                # A page break cuts a statement in two, and the second part may have no header.
                if found and width == len(extents) and (len(" ".join(notes)) < 60 or "continued" in str(notes).lower()):
                    found[-1].lines.extend(_lines(grid.number, header, body, extents, found[-1].columns))
                    continue
                own = _header_in_text(above, len(extents))
            title = " ".join(notes)
            columns = _columns(own, title, body, extents)
            symbols = " ".join(cell.text for cell in body[0][1] if cell.number)
            scale = scales.scale_of([*notes, *filter(scales.factor_in, own)], f"{symbols} {' '.join(own)}")
            if index and found and not scale.money:
                scale = found[-1].scale
            found.append(Sheet(title, scale, columns, list(_lines(grid.number, header, body, extents, columns))))
            width = len(extents)
    return found


def _title(paragraphs: list[str]) -> list[str]:
    title: list[str] = []
    for paragraph in reversed(paragraphs[-TITLE_PARAGRAPHS:]):
        is_prose = len(paragraph) > LONGEST_TITLE or (paragraph.endswith(".") and len(paragraph.split()) > 12)
        if is_prose and title:
            break
        title.insert(0, paragraph[-LONGEST_TITLE:].rpartition(". ")[2] if is_prose else paragraph)
        if is_prose:
            break
    return title


def _blocks(grid: Grid) -> Iterator[tuple[list[Row], list[Row]]]:
    """Header rows and the rows under them. A table may start again with other periods."""
    header: list[Row] = []
    body: list[Row] = []
    pending: list[Row] = []
    for row in enumerate(grid.rows, 1):
        if not has_figures(row[1]):
            pending += [row] if row[1] else []
            continue
        if body and not any(_names_a_period(cells) for _, cells in pending):
            body += pending
        else:
            if body:
                yield header, body
            header, body = pending[-MOST_HEADER_ROWS:], []
        body.append(row)
        pending = []
    if body:
        yield header, body


def _names_a_period(cells: list[Cell]) -> bool:
    if len(cells) == 1:
        text = cells[0].text.lower()
        return len(text) < 60 and bool(periods.lengths_in(text)) and "share" not in text
    return any(periods.YEAR.search(cell.text) or periods.lengths_in(cell.text.lower()) for cell in cells[1:])


def _extents(body: list[Row]) -> list[Extent]:
    """Where the columns of figures lie, judged by the commonest kind of row. Footnote marks fall between."""
    rows = [[cell for cell in cells if cell.number and cell.start] for _, cells in body]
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


def _under(cell: Cell, extents: list[Extent]) -> list[int]:
    return [index for index, (start, stop) in enumerate(extents) if cell.start < stop and start < cell.stop]


def _header(header: list[Row], extents: list[Extent]) -> tuple[list[str], list[str]]:
    """The text that belongs to the whole table, and each column's own."""
    shared, own = [], [""] * len(extents)
    for _, cells in header:
        stubs = [cell for cell in cells if cell.start == 0 and not (len(cells) > 1 and cell.number)]
        stubs = stubs or [
            cell for cell in cells[:1] if cell.stop <= extents[0][0] and not _names_a_period([cell, cell])
        ]
        shared += [cell.text for cell in stubs]
        cells = cells[len(stubs) :]
        covers = [_under(cell, extents) for cell in cells]
        if len(cells) == len(extents) and any(len(cover) != 1 for cover in covers):
            covers = [[index] for index in range(len(extents))]
        elif len(cells) == 1 and (len(covers[0]) == len(extents) or scales.factor_in(cells[0].text)):
            if not _names_a_period([cells[0], cells[0]]) and not periods.MONTH_DAY.search(cells[0].text.lower()):
                shared.append(cells[0].text)
                continue
        for cell, cover in zip(cells, covers, strict=True):
            for index in cover:
                own[index] += f" {cell.text}"
    return shared, own


def _header_in_text(above: list[str], count: int) -> list[str]:
    years = periods.YEAR.findall(above[-1]) if above else []
    return years if len(years) == count else [""] * count


def _columns(own: list[str], title: str, body: list[Row], extents: list[Extent]) -> dict[int, Heading]:
    percentages = {index for index, cell in _placed(body[0][1], extents).items() if cell.number and cell.number.percent}
    rivals: dict[Heading, list[int]] = {}
    for index, header in enumerate(own):
        header = re.sub(r"(?i)[(,]? ?(?:in \w+,? )?except\b[^)]*\)?", " ", header)
        if index not in percentages and not NOT_AN_AMOUNT.search(header) and not labels.NOT_GAAP.search(header):
            rivals.setdefault(periods.heading(header, title), []).append(index)
    columns = {}
    for heading, indexes in rivals.items():
        if len(indexes) > 1:  # segments, or currencies, side by side
            indexes = [index for index in indexes if WHOLE_COMPANY.search(own[index])]
        if len(indexes) == 1 and (heading.end or heading.year):
            columns[indexes[0]] = heading
    return columns


def _placed(cells: list[Cell], extents: list[Extent]) -> dict[int, Cell]:
    figures = [cell for cell in cells if cell.number and cell.start]
    covers = [_under(cell, extents) for cell in figures]
    if len(figures) == len(extents) and not any(
        re.fullmatch(r"\(\d\)", cell.text) and not cover for cell, cover in zip(figures, covers, strict=True)
    ):
        return dict(enumerate(figures))
    claims = Counter(index for cover in covers for index in cover)
    return {cover[0]: cell for cell, cover in zip(figures, covers, strict=True) if len(cover) == 1 == claims[cover[0]]}


def _lines(
    table: int, header: list[Row], body: list[Row], extents: list[Extent], columns: dict[int, Heading]
) -> Iterator[Line]:
    if not columns:
        return
    section, headings = (
        "",
        [cells[0].text for _, cells in header[-2:] if cells[0].stop <= extents[0][0] or len(cells) == 1],
    )
    for number, cells in body:
        printed = " ".join(
            cell.text
            for cell in cells
            if not cell.number and cell.start < extents[0][0] and not OPENER.fullmatch(cell.text)
        )
        if not has_figures(cells):
            headings.append(printed)
            continue
        if (
            headings
            and printed
            and not headings[-1].endswith(":")
            and (printed[0].islower() or UNFINISHED.search(headings[-1]))
        ):
            printed = f"{headings.pop()} {printed}"
        if ": " in printed:
            headings.append(printed.rpartition(": ")[0])
        section, headings = " ".join(headings[-3:]) or section, []
        amounts = {
            index: Amount(*cell.number[:2], f'table {table}, row {number} "{printed[:80]}", column {index + 1}')
            for index, cell in _placed(cells, extents).items()
            if index in columns and cell.number and not cell.number.percent
        }
        if amounts and not any(
            cell.number and cell.number.percent for index, cell in _placed(cells, extents).items() if index in columns
        ):
            yield line(printed, section, amounts)


def line(printed: str, section: str, amounts: dict[int, Amount]) -> Line:
    label = labels.plain(printed)
    if label in ("", "total"):  # a total takes its name from its section
        label = f"total {labels.plain(section)}".strip()
    return Line(printed, label, section, amounts)
