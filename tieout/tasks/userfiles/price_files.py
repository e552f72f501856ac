"""A downloaded price history, as its rows have it: Yahoo's, yfinance's, Nasdaq's, Stooq's or Investing.com's."""

from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from tieout.core import clock, tickers
from tieout.core.errors import BadInput
from tieout.tasks.userfiles import sheets
from tieout.tasks.userfiles.call_dates import Dates
from tieout.tasks.userfiles.sheet_numbers import Numbers, is_blank
from tieout.tasks.userfiles.sheets import Row, Sheet, heading
from tieout.warehouse.sources import sessions

DAY_HEADINGS = ("date", "datetime", "day", "tradedate", "timestamp", "time")
NAMES = {
    "day": DAY_HEADINGS,
    "close": ("closelast", "close", "closeprice", "closingprice", "last", "price"),
    "open": ("open",),
    "adjusted": ("adjclose", "adjustedclose"),
    "dividend": ("dividends", "dividend", "divcash"),
    "split": ("stocksplits", "splitfactor"),
    "ticker": ("ticker", "symbol"),
    "high": ("high",),  # never read, but it tells the header from a title
}
DIVIDEND_NAMES = {
    "day": ("exdate", "exdividenddate", "exeffdate", *DAY_HEADINGS),
    "amount": ("cashamount", "dividends", "dividend", "amount"),
}
# The headings by which a download shows what its closes are adjusted for. The first that fits counts.
TELLTALES = (
    ({"splitfactor"}, "none"),
    ({"adjclose"}, "splits"),
    ({"closelast"}, "splits"),
    ({"vol", "change%"}, "splits"),
)


class Line(NamedTuple):
    day: date
    close: float
    open: float | None
    adjusted: float | None
    dividend: float | None
    split: float | None


class Download(NamedTuple):
    name: str
    lines: list[Line]  # oldest first, from the first day that the desk keeps
    fields: frozenset[str]
    ticker: str | None
    adjusted: str | None  # as --adjusted would say it, where the layout shows it
    last_digit: float  # what one in the closes' last decimal place is worth


def read(path: Path, order: str | None) -> Download:
    sheet = sheets.read(path, NAMES, "close")
    if not sheet.header:
        raise BadInput(f"{sheet.name} has no header with a Close or Price column, such as Date,Open,Close.")
    at, headings = sheets.columns(sheet.header, NAMES), set(map(heading, sheet.header.cells))
    # yfinance puts the tickers and the word Date on rows of their own.
    if "day" not in at and "price" in headings and heading(sheet.header.at(at["close"])) != "price":
        at["day"] = sheets.columns(sheet.header, {"day": ("price",)})["day"]
    if "day" not in at:
        raise sheet.fault(sheet.header, "there is no Date column, or no Close column beside it.")
    labels = [row for row in sheet.rows if heading(row.at(at["day"])) == "ticker"]
    closes = [column for column, cell in enumerate(sheet.header.cells) if cell == sheet.header.at(at["close"])]
    body = [row for row in sheet.body if row not in labels and row.cells != sheet.header.cells]
    body = [row for row in body if not is_blank(row.at(at["close"]))]
    named = [row.at(column) for row in labels for column in closes] + [row.at(at.get("ticker")) for row in body]
    symbols = {cell.upper() for cell in named if cell}
    if len(symbols) > 1:
        raise BadInput(f"{sheet.name} holds several tickers ({', '.join(sorted(symbols)[:5])}). Save a file for each.")
    lines, last_digit = _lines(sheet, body, at, order)
    adjusted = next((kind for telltale, kind in TELLTALES if telltale <= headings), None)
    ticker = tickers.normalize(symbols.pop().removesuffix(".US")) if symbols else None
    return Download(sheet.name, lines, frozenset(at), ticker, adjusted, last_digit)


def dividends(path: Path, order: str | None) -> dict[date, float]:
    sheet = sheets.read(path, DIVIDEND_NAMES, "amount")
    if not sheet.header or "day" not in (at := sheets.columns(sheet.header, DIVIDEND_NAMES)):
        raise BadInput(f"{sheet.name} needs a header with the ex-date and the amount paid, such as Date,Dividend.")
    dates, numbers = Dates(sheet.name, ((row.line, row.at(at["day"])) for row in sheet.body), order), Numbers(sheet)
    paid: dict[date, set[float]] = {}
    for row in sheet.body:
        if amount := _number(sheet, numbers, row, at["amount"]):
            paid.setdefault(_day(sheet, dates, row, at["day"]), set()).add(float(amount))
    return {day: sum(amounts) for day, amounts in paid.items()}


def _lines(sheet: Sheet, body: list[Row], at: dict[str, int], order: str | None) -> tuple[list[Line], float]:
    dates, numbers = Dates(sheet.name, ((row.line, row.at(at["day"])) for row in body), order), Numbers(sheet)
    by_day: dict[date, Line] = {}
    today, places = clock.day_of(clock.now()), 2
    for row in body:
        if (day := _day(sheet, dates, row, at["day"])) < sessions.FIRST_DAY:
            continue
        if day > today:
            raise sheet.fault(row, f"{day} is in the future.")
        if sheet.header and len(row.cells) > len(sheet.header.cells):
            raise sheet.fault(row, "it has more cells than the header. Put numbers that hold a separator in quotes.")
        close, *rest = (_number(sheet, numbers, row, at.get(field)) for field in Line._fields[1:])
        if not close:
            raise sheet.fault(row, "the close is zero. Correct it, or delete the row.")
        places = max(places, -int(close.normalize().as_tuple().exponent))
        line = Line(day, float(close), *(float(value) if value else None for value in rest))
        if by_day.setdefault(day, line) != line:
            raise sheet.fault(row, f"{day} has a second, different bar. Only daily bars of one security can be used.")
    if not by_day:
        raise BadInput(f"{sheet.name} has no prices from {sessions.FIRST_DAY.year} on.")
    return sorted(by_day.values()), 10.0**-places


def _day(sheet: Sheet, dates: Dates, row: Row, column: int) -> date:
    try:
        return dates.day(row.at(column))
    except BadInput as error:
        raise sheet.fault(row, str(error)) from None


def _number(sheet: Sheet, numbers: Numbers, row: Row, column: int | None) -> Decimal | None:
    if (value := numbers.read(row, column)) and (not 0 < value < 10**8 or "%" in row.at(column)):
        raise sheet.fault(row, f"{row.at(column)[:40]!r} cannot be a price, a dividend or a split.")
    return value
