"""Tables that survive only as running text, as behind the pictures of a slide deck."""

import re
from collections.abc import Iterator

from tieout.warehouse.documents.release import periods, scales
from tieout.warehouse.documents.release.grid import number_in
from tieout.warehouse.documents.release.model import Amount, Line, Sheet
from tieout.warehouse.documents.release.sheets import line

PERIOD = (
    rf"(?:(?:q[1-4]|[1-4]q|fy)[- '\u2019]?(?:fy)?(?:20)?\d\d"
    rf"|\d\d?-{periods.MONTH}-\d\d|{periods.MONTH} \d\d?, 20\d\d|20\d\d)"
)
HEADER = re.compile(rf"(?<!\S){PERIOD}(?: {PERIOD}){{1,11}}(?!\S)", re.IGNORECASE)
ONE_PERIOD = re.compile(PERIOD, re.IGNORECASE)
LENGTH = re.compile(rf"(?:[\w-]+ (?:months|weeks)|quarters?|years?) ended(?: {periods.MONTH} \d\d?,?)?", re.IGNORECASE)
TOKEN = re.compile(r"(?:\$ )?\S+(?: [)%](?!\S))?")
GLUED_HEADING = re.compile(r"(.*:|[A-Z][A-Z ,&-]+(?= [A-Z][a-z])|.*(?= (?:Basic|Diluted)$)) (.+)")
FOOTNOTE = re.compile(r"\(\d\)")
TITLE = 160  # characters before a header
LONGEST_LABEL = 30  # words; more is prose, which ends the table
LONGEST_TABLE = 12_000  # characters


def sheets(text: str) -> list[Sheet]:
    headers = list(HEADER.finditer(text))
    found = []
    for header, stop in zip(headers, [*(header.start() for header in headers[1:]), len(text)], strict=False):
        title = text[max(header.start() - TITLE, 0) : header.start()].rpartition(". ")[2]
        names, lengths = ONE_PERIOD.findall(header[0]), LENGTH.findall(title) or [""]
        if len(names) % len(lengths):
            continue
        each = len(names) // len(lengths)
        columns = {index: periods.heading(f"{lengths[index // each]} {name}", "") for index, name in enumerate(names)}
        if len(set(columns.values())) == len(columns):
            lines = list(_lines(text, header.end(), min(stop, header.end() + LONGEST_TABLE), len(names)))
            found.append(Sheet(title, scales.scale_of([title]), columns, lines))
    return found


def _lines(text: str, start: int, stop: int, width: int) -> Iterator[Line]:
    section = ""
    for words, figures in _runs(text, start, stop):
        while len(figures) > width and FOOTNOTE.fullmatch(figures[0][1]):
            del figures[0]
        printed = " ".join(words)
        if glued := GLUED_HEADING.fullmatch(printed):
            section, printed = glued.groups()
        if len(figures) == width:  # with a blank cell, no figure's column can be told
            yield line(printed, section, {index: amount for index, (amount, _) in enumerate(figures)})


def _runs(text: str, start: int, stop: int) -> Iterator[tuple[list[str], list[tuple[Amount, str]]]]:
    """Each label's words, and the figures that follow it."""
    words: list[str] = []
    figures: list[tuple[Amount, str]] = []
    for token in TOKEN.finditer(text, start, stop):
        if number := number_in(token[0]):
            if not number.percent:
                figures.append((Amount(number.value, number.decimals, f"text {token.start()}"), token[0]))
            continue
        if figures:
            yield words, figures
            words, figures = [], []
        words.append(token[0])
        if len(words) > LONGEST_LABEL:
            return
    yield words, figures
