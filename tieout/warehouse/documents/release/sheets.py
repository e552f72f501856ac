"""From grids to sheets: each table's title, its columns, and its lines under their sections."""

import re
from collections.abc import Collection, Iterator

from tieout.warehouse.documents.release import columns, labels, periods, scales
from tieout.warehouse.documents.release.columns import Extent
from tieout.warehouse.documents.release.grid import OPENER, Cell, Grid, has_figures
from tieout.warehouse.documents.release.model import Amount, Line, Sheet

Rows = dict[int, list[Cell]]  # by number in the table, from 1

MOST_HEADER_ROWS = 20
MOST_LINES = 400  # of a sheet that runs over several tables
TITLE_PARAGRAPHS = 6
LONGEST_TITLE = 220  # characters; a longer paragraph is prose
PAGE_FURNITURE = 60  # characters that may stand between two parts of one table
UNFINISHED = re.compile(r"(?:\b(?:and|before|of|to|from|for|in|by|per|attributable)|[a-z],)$", re.IGNORECASE)
INLINE_HEADING = re.compile(r"(?!less|add|plus|deduct)(.+): ", re.IGNORECASE)


def sheets(grids: list[Grid]) -> list[Sheet]:
    found: list[Sheet] = []
    width = 0  # of the last sheet, in columns of figures
    for grid in grids:
        above = _paragraphs_above(grid.before)
        for block, (header, body) in enumerate(_blocks(grid)):
            if not (extents := columns.extents_of(list(body.values()))):
                continue
            shared, own = columns.header_texts(header, extents)
            notes = [*above, *shared]
            title = _title(notes)
            if not any(own):
                # A page break cuts a statement in two, and the second part may have no header.
                if found and width == len(extents) and _may_continue(found[-1], title):
                    found[-1].lines.extend(_lines(grid.number, header, body, extents, found[-1].columns))
                    continue
                own = _header_in_text(above, len(extents))
            first_row = columns.placed(next(iter(body.values())), extents)
            headings = columns.headings(own, title, first_row)
            symbols = " ".join([*own, *(cell.text for cell in first_row.values())])
            scale = scales.scale_of([*notes, *filter(scales.factor_in, own)], symbols)
            if block and found and not scale.money:
                scale = found[-1].scale
            found.append(Sheet(title, scale, headings, list(_lines(grid.number, header, body, extents, headings))))
            width = len(extents)
    return found


def _paragraphs_above(paragraphs: list[str]) -> list[str]:
    """Back to the last prose. Prose that ends just above the table gives its last sentence."""
    above: list[str] = []
    for paragraph in reversed(paragraphs[-TITLE_PARAGRAPHS:]):
        if len(paragraph) > LONGEST_TITLE or (paragraph.endswith(".") and len(paragraph.split()) > 12):
            return above or [paragraph[-LONGEST_TITLE:].rpartition(". ")[2]]
        above.insert(0, paragraph)
    return above


def _title(notes: list[str]) -> str:
    """Sentences above a statement's name are the footnotes of the page before."""
    named = next((index for index, note in enumerate(notes) if labels.STATEMENT.search(note)), 0)
    kept = [note for note in notes[max(named - 2, 0) : named] if not note.endswith(".") and note[0].isalpha()]
    return " ".join([*kept, *notes[named:]])


def _may_continue(sheet: Sheet, title: str) -> bool:
    follows = len(title) < PAGE_FURNITURE or "continued" in title.lower()
    other = labels.NOT_GAAP.search(title) or periods.is_named(title)
    return follows and not other and len(sheet.lines) < MOST_LINES


def _header_in_text(above: list[str], count: int) -> list[str]:
    years = periods.YEAR.findall(above[-1]) if above and not re.search("[a-z]", above[-1]) else []
    return years if len(years) == count else [""] * count


def _blocks(grid: Grid) -> Iterator[tuple[list[list[Cell]], Rows]]:
    """Header rows and the rows under them. A table may start again with other periods."""
    header: list[list[Cell]] = []
    body: Rows = {}
    pending: Rows = {}
    for number, cells in enumerate(grid.rows, 1):
        if not has_figures(cells):
            pending |= {number: cells} if cells else {}
            continue
        if body and not any(map(_is_header, pending.values())):
            body |= pending
        else:
            if body:
                yield header, body
            header, body = list(pending.values())[-MOST_HEADER_ROWS:], {}
        body[number], pending = cells, {}
    if body:
        yield header, body


def _is_header(cells: list[Cell]) -> bool:
    if len(cells) > 1:
        return any(periods.is_named(cell.text) for cell in cells[1:])
    text = cells[0].text.lower()
    return len(text) < PAGE_FURNITURE and bool(periods.lengths_in(text)) and "share" not in text


def _lines(
    table: int, header: list[list[Cell]], body: Rows, extents: list[Extent], wanted: Collection[int]
) -> Iterator[Line]:
    if not wanted:
        return
    margin = extents[0][0]
    section, headings = "", [cells[0].text for cells in header[-2:] if cells[0].start < margin]
    for number, cells in body.items():
        words = (cell.text for cell in cells if not cell.number and cell.start < margin)
        printed = " ".join(text for text in words if not OPENER.fullmatch(text))
        if not has_figures(cells):
            headings.append(printed)
            continue
        if headings and printed and _wraps(headings[-1], printed):
            printed = f"{headings.pop()} {printed}"
        if inline := INLINE_HEADING.match(printed):
            headings.append(inline[1])
        section, headings = " | ".join(filter(None, headings[-3:])) or section, []
        figures = {
            index: cell.number
            for index, cell in columns.placed(cells, extents).items()
            if index in wanted and cell.number
        }
        if figures and not any(figure.percent for figure in figures.values()):
            place = f'table {table}, row {number} "{printed[:80]}", column'
            amounts = {
                index: Amount(value, decimals, f"{place} {index + 1}")
                for index, (value, decimals, _) in figures.items()
            }
            yield line(printed, section, amounts)


def _wraps(above: str, printed: str) -> bool:
    return not above.endswith(":") and bool(printed[:2].islower() or UNFINISHED.search(above))


def line(printed: str, section: str, amounts: dict[int, Amount]) -> Line:
    label = labels.plain(printed)
    if label in ("", "total"):  # a total takes its name from its section
        label = f"total {labels.plain(section.rpartition('|')[2])}".strip()
    return Line(printed, label, section, amounts)
