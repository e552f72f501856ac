"""A list with no columns: tickers between line breaks, commas, semicolons or spaces, and comments."""

import re
from collections.abc import Container, Iterator

from tieout.core.errors import BadInput
from tieout.core.watchlist import Skipped
from tieout.tasks.userfiles import watchlist_symbols as symbols
from tieout.tasks.userfiles.sheet_numbers import is_number
from tieout.tasks.userfiles.sheets import Row, Sheet
from tieout.tasks.userfiles.watchlist_lots import Lot, skipped
from tieout.tasks.userfiles.watchlist_symbols import NOT_A_TICKER, Uncovered

MOST_WORDS = 200_000
COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])|//")  # but #N/A and #REF! are a spreadsheet's errors
BULLET = re.compile(r"^([-*\u2022]|\d{1,4}[.)]) ")
LABEL = re.compile(r"^(ticker|symbol)s?( symbols?)?(:? |:?$)", re.IGNORECASE)
SIDE = re.compile(r"\b(long|short|buy|sell)\b", re.IGNORECASE)
PROSE = re.compile(r"[a-z]{7,}|my|the|of|and|to|in|list|names?|inc|corp|ltd|plc|stocks?|watch|ideas", re.IGNORECASE)
# Bloomberg's country codes, less those that are also tickers, such as NA and SM.
COUNTRY = re.compile(r"US|U[NWQ]|LN|J[PT]|G[RY]|FP|C[NT]|HK|IM|SS|KS|FH|SJ|VX", re.IGNORECASE)
BLOOMBERG_KIND = re.compile("|".join(["EQUITY", *symbols.BLOOMBERG_KINDS]), re.IGNORECASE)
A_WORD = "reads as a word; write a ticker in capitals"
ONE_OR_TWO = "may be one name or two; join a share class with a dash, or put a comma between names"


def read(sheet: Sheet, listed: Container[str]) -> Iterator[Lot | Skipped]:
    if sum(cell.count(" ") + 1 for row in sheet.rows for cell in row.cells) > MOST_WORDS:
        raise BadInput(f"{sheet.name} has no header and more than the limit of {MOST_WORDS:,} words for a plain list.")
    lines = [(row, fields) for row in sheet.rows if (fields := _fields(row))]
    if sheet.header:
        lines = [(row, fields) for row, fields in lines if row.line >= sheet.header.line or _is_tickers(fields)]
    _refuse_columns(sheet, lines)
    numbered = [(row.line, field) for row, fields in lines for field in fields]
    in_capitals = _keeps_to_capitals([field for _, field in numbered])
    for line, field in numbered:
        for text, found in _field(field, listed):
            if isinstance(found, str) and is_capitalized(text) and (in_capitals or len(text) > 6 or text != field):
                found = Uncovered(A_WORD)
            yield Lot(line, found) if isinstance(found, str) else skipped(line, text, found.reason)


def is_capitalized(text: str) -> bool:
    return len(text) > 1 and text.isalpha() and text.istitle()


def _fields(row: Row) -> list[str]:
    cells = [cell for cell in row.cells if cell]
    if any(re.fullmatch(r"\w+:\S+", cell) for cell in cells):  # TradingView's sections stand among its symbols
        cells = [cell for cell in cells if not cell.strip('"').startswith("###")]
    kept = COMMENT.split("\n".join(cells), maxsplit=1)[0]
    parts = (part.strip("\"'[] ") for part in re.split(r"[\n,;|]", kept))
    fields = (LABEL.sub("", BULLET.sub("", part)) for part in parts)
    return [field for field in fields if field.strip("-=_* ")]


def _is_tickers(fields: list[str]) -> bool:
    return all(field.isupper() and len(field) < 6 for field in fields)


def _keeps_to_capitals(fields: list[str]) -> bool:
    """Among AAPL and MSFT, Tech is a heading. Among aapl and Msft, it is a ticker."""
    capitals = sum(field.isupper() for field in fields)
    return capitals > sum(map(is_capitalized, fields)) and not any(f.islower() and " " not in f for f in fields)


def _refuse_columns(sheet: Sheet, lines: list[tuple[Row, list[str]]]) -> None:
    """Without a header, 100 may be shares, dollars or a price, and Tesla beside TSLA is no ticker."""

    def is_size(word: str) -> bool:
        return is_number(word) or bool(SIDE.fullmatch(word))

    def is_description(field: str) -> bool:
        return is_capitalized(field) or (" " in field and not _is_run(field.split()) and not _is_symbol(field))

    def is_record(fields: list[str]) -> bool:
        words = fields if len(fields) > 1 else fields[0].split()
        if len(words) > 1 and (len(lines) > 1 or len(words) < 4) and any(map(is_size, words)):
            return len(fields) > 1 or (is_size(words[1]) and not _is_symbol(fields[0]))
        return len(lines) > 1 and not is_capitalized(fields[0]) and any(map(is_description, fields[1:]))

    records = [row for row, fields in lines if is_record(fields)]
    if len(records) * 2 > len(lines):
        cause = "this looks like a table, but no header says what its columns are. Add one, such as ticker,shares."
        raise sheet.fault(records[0], cause)


def _is_symbol(text: str) -> bool:
    return symbols.parse(text) != Uncovered(NOT_A_TICKER)


def _is_run(words: list[str]) -> bool:
    """Whether these are symbols in a row, and not a sentence. A long row may hold a stray word."""
    strays = sum(bool(is_capitalized(word) or PROSE.fullmatch(word) or not _is_symbol(word)) for word in words)
    return strays <= len(words) // 20


def _field(field: str, listed: Container[str]) -> Iterator[tuple[str, str | Uncovered]]:
    whole = symbols.parse(field, listed)
    words = _joined(re.sub(r" ?: ?", ":", field).split())
    is_other_kind = isinstance(whole, Uncovered) and whole.reason not in (NOT_A_TICKER, symbols.FOREIGN)
    is_class = len(words) == 2 and _may_be_class(words[0], words[1], listed)
    if len(words) == 1 or is_class or (isinstance(whole, str) and field.endswith(")")):
        yield field, whole
    elif not _is_run(words):
        yield field, whole if is_other_kind else Uncovered(NOT_A_TICKER)
    elif is_other_kind and len(words) == 2:
        yield field, whole
    else:
        yield from _run(words, listed)


def _joined(words: list[str]) -> list[str]:
    """Keep Bloomberg's AAPL US, BRK B US and ASML NA Equity in one piece."""
    joined: list[str] = []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        is_country = COUNTRY.fullmatch(word) or (len(word) == 2 and following.upper() == "EQUITY")
        is_class = len(word) == 1 and len(words) < 5 and following.upper() == "US"
        if joined and (is_country or is_class or BLOOMBERG_KIND.fullmatch(word)):
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    return joined


def _may_be_class(word: str, letter: str, listed: Container[str]) -> bool:
    """Without the SEC's map, only A and B are suspects: C, F, T and V are far more often names of their own."""
    root = word.upper().rpartition(":")[2]
    if len(letter) > 1 or not root.isalpha():
        return False
    return f"{root}-{letter.upper()}" in listed or (letter in "ABab" and len(root) > 1 and root not in listed)


def _run(words: list[str], listed: Container[str]) -> Iterator[tuple[str, str | Uncovered]]:
    waiting = words[::-1]
    while waiting:
        word = waiting.pop()
        if waiting and _may_be_class(word, waiting[-1], listed):
            pair = f"{word} {waiting.pop()}"
            found = symbols.parse(pair, listed)
            yield pair, found if isinstance(found, str) and found in listed else Uncovered(ONE_OR_TWO)
        else:
            yield word, symbols.parse(word, listed)
