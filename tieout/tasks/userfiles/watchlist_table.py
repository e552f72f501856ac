"""A table of positions under a header: a broker's export, a fund's holdings or the user's own sheet."""

import re
from collections.abc import Container, Iterator
from decimal import Decimal

from tieout.core.tickers import is_crypto
from tieout.core.watchlist import Skipped
from tieout.tasks.userfiles import sheets
from tieout.tasks.userfiles import watchlist_symbols as symbols
from tieout.tasks.userfiles.sheet_numbers import Numbers, is_blank, is_number
from tieout.tasks.userfiles.sheets import Row, Sheet
from tieout.tasks.userfiles.watchlist_columns import CASH_NAME, FUND_NAME, FUND_TICKER, KINDS, NAMES, SIGNS
from tieout.tasks.userfiles.watchlist_lots import Lot, skipped
from tieout.tasks.userfiles.watchlist_plain import A_WORD, COMMENT, is_capitalized
from tieout.tasks.userfiles.watchlist_symbols import Uncovered

REMEMBERED = "# not covered"  # starts a row in which the saved list keeps a skipped row
REMARK = re.compile(r" #|^# ")
SENTENCE = 6  # words


def read(sheet: Sheet, header: Row, listed: Container[str]) -> list[Lot | Skipped]:
    found: list[Lot | Skipped] = [
        skipped(row.line, row.cells[0], "above the header")
        for row in sheet.rows
        if row.line < header.line and re.fullmatch(r"[A-Z]{1,5}([.-][A-C])?", row.cells[0])
    ]
    numbers = Numbers(sheet)
    tables = [Table(sheet, top, rows, numbers) for top, rows in _blocks(header, sheet.body)]
    # A share of one account is not a share of them all.
    accounts = {(table.header.line, account) for table in tables for account in table.accounts()}
    for table in tables:
        keeps_weights = len(accounts) < 2 or not table.weighs_by_account()
        for entry in table.entries(listed):
            found.append(entry if keeps_weights or isinstance(entry, Skipped) else entry._replace(weight=None))
    return found


def _blocks(header: Row, body: list[Row]) -> list[tuple[Row, list[Row]]]:
    """Exports repeat the header for each account, under the account's name."""
    blocks: list[tuple[Row, list[Row]]] = [(header, [])]
    for row in body:
        if not _is_header(row, header):
            blocks[-1][1].append(row)
            continue
        above = blocks[-1][1]
        if above and len(above[-1].cells) == 1 and " " in above[-1].cells[0]:
            above.pop()
        blocks.append((row, []))
    return blocks


def _is_header(row: Row, first: Row) -> bool:
    if not any(sheets.heading(cell) in NAMES["ticker"] for cell in row.cells) or any(map(is_number, row.cells)):
        return False
    return len(sheets.columns(row, NAMES)) >= min(2, len(sheets.columns(first, NAMES))) and len(row.cells) > 1


class Table:
    def __init__(self, sheet: Sheet, header: Row, rows: list[Row], numbers: Numbers) -> None:
        self.sheet, self.header, self.rows, self.numbers = sheet, header, rows, numbers
        self.columns = sheets.columns(header, NAMES)
        headings = [sheets.heading(cell) for cell in header.cells]
        for field in ("ticker", "side", "shares", "value", "weight"):
            if field in self.columns and headings.count(headings[self.columns[field]]) > 1:
                raise sheet.fault(header, f"two columns are headed {self.cell(header, field)!r}. Rename one.")

    def cell(self, row: Row, field: str) -> str:
        return row.at(self.columns.get(field))

    def word(self, row: Row, field: str) -> str:
        cell = self.cell(row, field)
        return "" if is_blank(cell) else cell.lower()

    def accounts(self) -> set[str]:
        return {self.word(row, "account") for row in self.rows if self.cell(row, "ticker")}

    def weighs_by_account(self) -> bool:
        return "account" in self.columns or "account" in self.word(self.header, "weight")

    def entries(self, listed: Container[str]) -> Iterator[Lot | Skipped]:
        found = list(self._tickers(listed))
        scale = self._weight_scale([row for row, entry in found if isinstance(entry, str)])
        for row, entry in found:
            yield self._lot(row, entry, scale) if isinstance(entry, str) else entry

    def _tickers(self, listed: Container[str]) -> Iterator[tuple[Row, str | Skipped]]:
        previous = self.header
        for row in self.rows:
            after_gap, previous = row.line > previous.line + 1, row
            if row.cells[0] == REMEMBERED and re.fullmatch(r"[0-9]{1,9}", row.at(1)):
                yield row, Skipped(int(row.at(1)), row.at(2).removeprefix("'"), row.at(3).removeprefix("'"))
                continue
            if COMMENT.match(row.cells[0]) and not row.cells[0][1:].isdigit():
                continue
            row = self._without_comment(row)
            filled = [cell for cell in row.cells if cell.strip("-=: ")]
            found = self._ticker(row, listed)
            if isinstance(found, str) and after_gap and len(filled) == 1 and is_capitalized(filled[0]):
                found = Uncovered(A_WORD)
            if isinstance(found, str):
                yield row, found
            elif len(filled) > 1 or (filled and len(filled[0].split()) < SENTENCE):
                text = self.cell(row, "ticker") if self.word(row, "ticker") else self.cell(row, "name") or filled[0]
                yield row, skipped(row.line, text, found.reason)

    def _without_comment(self, row: Row) -> Row:
        """A # in a name or a note is text. In a ticker or a size, or past the last column, it starts a comment."""
        at = next((at for at, cell in enumerate(row.cells) if REMARK.search(cell)), None)
        plain = [self.columns.get(field) for field in ("ticker", "side", "shares", "value", "weight", "position")]
        if at is None or (at not in plain and at < len(self.header.cells)):
            return row
        kept = REMARK.split(row.cells[at])[0]
        return Row(row.line, (*row.cells[:at], kept) if kept else row.cells[:at])

    def _ticker(self, row: Row, listed: Container[str]) -> str | Uncovered:
        name, exchange, currency = (self.word(row, field) for field in ("name", "exchange", "currency"))
        # Fidelity's Type is the kind of account, so Cash there says nothing of the security.
        kind = self.word(row, "kind") or self.word(row, "type").replace("cash", "")
        kinds = [reason for pattern, reason in KINDS if pattern.search(kind)]
        is_stock = kinds[:1] == [None] or symbols.is_us_venue(exchange)
        cell = self.cell(row, "ticker")
        is_named = cell.upper() == "CASH" and bool(name) and "cash" not in name and "dollar" not in name
        found = symbols.parse(cell, listed, is_stock=is_stock or is_named)
        if isinstance(found, str) and is_crypto(found) and kinds[:1] in ([], [symbols.PAIR]):
            return found
        if isinstance(found, Uncovered) and found.reason not in (symbols.NOT_A_TICKER, symbols.FOREIGN):
            return found
        if kinds and kinds[0]:
            return Uncovered(kinds[0])
        if CASH_NAME.search(name):
            return Uncovered(symbols.CASH)
        if FUND_TICKER.fullmatch(cell.upper()) and FUND_NAME.search(name):
            return Uncovered(symbols.FUND)
        if not cell.strip("-"):
            return Uncovered("no ticker")
        if self.word(row, "terms").strip("0."):
            return Uncovered("an option, future or bond")
        if exchange and not symbols.is_us_venue(exchange):
            return Uncovered(f"{symbols.FOREIGN} ({self.cell(row, 'exchange')[:40].strip()})")
        if not exchange and re.fullmatch(r"(?!usd)[a-z]{3}", currency):
            return Uncovered(f"{symbols.FOREIGN} (priced in {currency.upper()})")
        return found

    def _weight_scale(self, rows: list[Row]) -> int:
        """The power of ten that turns a bare weight into a fraction."""
        heading = self.word(self.header, "weight")
        if re.search(r"%|percent|pct", heading) or any("%" in self.cell(row, "weight") for row in rows):
            return -2
        weights = [abs(self.numbers.read(row, self.columns.get("weight")) or Decimal()) for row in rows]
        if "fraction" in heading or sum(weights) <= Decimal("1.05"):
            return 0
        if max(weights) > 1 or sum(weights) > 10:
            return -2
        cause = "the weights may be fractions or percentages. Head the column 'weight (fraction)' or 'weight (%)'."
        raise self.sheet.fault(self.header, cause)

    def _lot(self, row: Row, ticker: str, scale: int) -> Lot:
        if len(row.cells) > len(self.header.cells) and self.sheet.separator:
            self._check_overflow(row)
        sizes = self._sizes(row, scale)
        sign = self._sign(row, [size for size in sizes if size])
        shares, value, weight = (None if size is None else abs(size) * sign for size in sizes)
        return Lot(row.line, ticker, sign, shares, value, weight, self._names_a_class(row, ticker))

    def _check_overflow(self, row: Row) -> None:
        """A last column of free text may run over. Anything else means that the cells have shifted."""
        last = len(self.header.cells) - 1
        is_free_text = last not in self.columns.values() or last == self.columns.get("name")
        if not is_free_text or any(map(is_number, row.cells[last:])):
            cause = f"{len(row.cells)} cells under {last + 1} headings. Quote a cell that holds the separator."
            raise self.sheet.fault(row, cause)

    def _sizes(self, row: Row, scale: int) -> list[Decimal | None]:
        columns = {field: self.columns.get(field) for field in ("shares", "value", "weight")}
        position = self.word(row, "position")
        if is_number(position):
            field = "weight" if "%" in position else "value" if re.search(r"\$|usd", position) else "shares"
            columns[field] = self.columns.get(field, self.columns["position"])
        shares, value, weight = (self.numbers.read(row, column) for column in columns.values())
        if "%" in row.at(columns["shares"]) + row.at(columns["value"]):
            raise self.sheet.fault(row, "a percentage is in the column of shares or value. Head it 'weight'.")
        return [shares, value, weight.scaleb(scale) if weight and "%" not in row.at(columns["weight"]) else weight]

    def _sign(self, row: Row, sizes: list[Decimal]) -> int:
        position, kind = self.word(row, "position"), self.word(row, "type")
        said = self.word(row, "side") or ("" if is_number(position) else position)
        said = said or (kind if kind in ("long", "short", "buy", "sell") else "")
        is_negative = any(size < 0 for size in sizes)
        if said and said not in SIGNS:
            raise self.sheet.fault(row, f"{said[:40]!r} is not a side. Write long or short, or leave it empty.")
        if said and SIGNS[said] > 0 and is_negative:
            raise self.sheet.fault(row, f"the side is {said}, but the size is negative. Change one of them.")
        return SIGNS[said] if said else -1 if is_negative else 1 if sizes else 0

    def _names_a_class(self, row: Row, ticker: str) -> bool:
        """Only B: many class A tickers end in A by chance, and Nasdaq's classes (RUSHB) have no dash."""
        if not ticker.endswith("B") or not re.search(r"\b(class|cl)[ .-]*b\b|\sb$", self.word(row, "name")):
            return False
        exchange = self.word(row, "exchange")
        return bool(re.search(r"nys|new york", exchange)) if exchange else len(ticker) < 5
