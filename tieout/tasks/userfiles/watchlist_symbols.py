"""From a symbol in any vendor's spelling to a US ticker, or to the reason why it is not covered."""

import re
from collections.abc import Container
from typing import NamedTuple

from tieout.core import tickers

CASH = "cash or a money-market fund"
TOTAL = "a total"
OPTION = "an option"
FUTURE = "a future"
BOND = "a bond, or a CUSIP or ISIN in place of a ticker"
INDEX = "an index"
FUND = "a mutual fund"
PAIR = "a currency pair, or a coin that is not written like BTC-USD"
FOREIGN = "not a US listing"
NOT_COMMON = "a warrant, right, unit or preferred share"
NOT_A_TICKER = "not a ticker"

US_VENUE = re.compile(
    r"US|U[ANPQRVW]|NYSE|NASDAQ|NASDAQ(GS|GM|CM)|AMEX|ARCA|BATS|BZX|CBOE|IEX|NEWYORK|NYSE(ARCA|AMERICAN|MKT)"
    r"|OTC(MKTS|QX|QB|BB)?|PINK|XNYS|XNAS|XNGS|XNMS|XNCM|XASE|ARCX|NYQ|NYS|NAS|NSDQ|NMS|NGS|NGM|NCM|ASE|PCX|PNK"
)
VENUE_FILLER = re.compile(
    r"\b(THE|STOCK|EXCHANGE|INC|LLC|GLOBAL|SELECT|CAPITAL|MARKETS?|MKT|AMERICAN|COMPOSITE|USA|UNITED|STATES"
    r"|GS|GM|CM|FORMERLY|KNOWN|AS)\b"
)
US_SUFFIXES = {"US", "N", "O", "OQ", "K"}  # Stooq's, FactSet's and Reuters'
CLASS_OR_SERIES = re.compile(r"[ABCV]|P[A-Z]?|WT[A-Z]?|UN|RI")  # what follows a dash in the SEC's map
CURRENCY = r"(USD[TC]?|EUR|GBP|JPY|CAD|CHF|AUD|CNY)"
NOT_A_COIN = re.compile(r"USD|EUR|GBP|JPY|CAD|CHF|AUD|NZD|CN[YH]|HKD|SGD|NOK|SEK|DKK|MXN|BRL|INR|KRW|ZAR|XA[UG]|CASH")
BLOOMBERG_KINDS = {"INDEX": INDEX, "CURNCY": PAIR, "COMDTY": FUTURE, "CORP": BOND, "GOVT": BOND, "PFD": NOT_COMMON}

# Words that mean something else in a list, unless an exchange beside them says that they are stocks.
WORDS = (
    (re.compile(rf"\$*(CASH\b.*|CASH_\w+|{CURRENCY}( CASH)?|US DOLLARS?|PENDING ACTIVITY|.*MONEY MARKET.*)"), CASH),
    (re.compile(r"(\w+ )?(SUB-?)?TOTALS?\b.*|SUM"), TOTAL),
    (re.compile(r"(TICKER|SYMBOL|LONG|SHORT|STOCK)S?|NOTES|WATCHLIST|PORTFOLIO|HOLDINGS|N/A|NULL|NONE"), NOT_A_TICKER),
)
SHAPES = (
    (re.compile(r"[-+.]?[A-Z./]{1,6}\d? ?\d{6}[CP][\d.]+"), OPTION),
    (re.compile(r"(?=.*\d)\S+ .*(\b(CALL|PUT)S?\b.*|[\d ][CP]|\b[CP][\d.]+( EQUITY)?)"), OPTION),
    (re.compile(r".*\d!|.*=F|/\w+|[A-Z]{1,3}[FGHJKMNQUVXZ]\d{1,2}"), FUTURE),
    (re.compile(r"[\^.][A-Z\d]+|(TVC|SP|DJ|INDEX\w*):.*|(\w+:|\$)?(SPX|NDX|DJI|DJIA|RUT|VIX|DXY|IXIC)"), INDEX),
    (re.compile(rf"(\w+:)?(\w{{3,}}|\w+[-/]){CURRENCY}|\w+[-/](BTC|ETH)|.*=X|(CRYPTO\w*|FX\w*):.*"), PAIR),
    (re.compile(r"\w+\*\*|[A-Z]{3}XX"), CASH),
    (re.compile(r"MUTF:.*"), FUND),
    (re.compile(r"[A-Z\d]\d\d[A-Z\d]{5}\d|[A-Z]{2}[A-Z\d]{9}\d|\S+ [\d. /]+%? \d+/\d+/\d+.*"), BOND),
    (re.compile(r"\d{4,6}"), FOREIGN),
    (re.compile(r"(\w+:)?[A-Z]+[./ ](WS|WT|RT|U|PR[. ]?[A-Z]?)"), NOT_COMMON),
)


class Uncovered(NamedTuple):
    reason: str


def parse(text: str, listed: Container[str] = (), *, is_stock: bool = False) -> str | Uncovered:
    """`listed` is the SEC's ticker map, where the desk has one. `is_stock` says that the row vouches for a stock."""
    symbol = re.sub(r" ?: ?", ":", text.strip("\"' ").upper())
    if len(symbol) > 100:
        return Uncovered(NOT_A_TICKER)
    if crypto := _crypto(symbol):
        return crypto
    if named := re.fullmatch(r".+\((\w+:[\w.-]+)\)", symbol):  # Excel's stock type: APPLE INC. (XNAS:AAPL)
        symbol = named[1]
    for pattern, reason in SHAPES if is_stock else (*WORDS, *SHAPES):
        if pattern.fullmatch(symbol):
            return Uncovered(f"{reason}; write US:CASH for the stock" if symbol == "CASH" else reason)
    if ":" in symbol:
        first, _, second = symbol.partition(":")
        if not is_us_venue(first) and not is_us_venue(second):
            is_listing = second and " " not in symbol and not text[: len(first)].istitle()  # and not a label
            return Uncovered(FOREIGN if is_listing else NOT_A_TICKER)
        symbol = second if is_us_venue(first) else first
    return _spelled(symbol.removeprefix("$"), listed)


def is_us_venue(name: str) -> bool:
    """Every word must be American, since Nasdaq Stockholm and NYSE Euronext are not."""
    words = re.sub(r"\W+", " ", name.upper().replace("NEW YORK", "NYSE").replace("UNITED STATES", "US"))
    telling = VENUE_FILLER.sub("", words).split()
    return bool(telling) and all(map(US_VENUE.fullmatch, telling))


def dashed(ticker: str) -> str:
    """The share class that BRKB would be."""
    return f"{ticker[:-1]}-{ticker[-1]}" if len(ticker) > 2 and ticker.isalpha() and ticker[-1] in "ABCV" else ticker


def _crypto(symbol: str) -> str | None:
    """Only spellings that name one asset in dollars: BTC alone is a fund, and BTCUSDT is priced in a stablecoin."""
    if tickers.is_protocol(name := symbol.lower()):
        return name if tickers.SLUG.fullmatch(tickers.slug(name)) else None
    coin = re.fullmatch(r"([A-Z0-9]{1,10})[-/]USD", symbol)
    return coin[1] + tickers.COIN if coin and not NOT_A_COIN.fullmatch(coin[1]) else None


def _spelled(symbol: str, listed: Container[str]) -> str | Uncovered:
    words = symbol.split()
    if len(words) > 1 and words[-1] in BLOOMBERG_KINDS and (words[-1] != "CORP" or re.search(r"\d", symbol)):
        return Uncovered(BLOOMBERG_KINDS[words[-1]])
    if len(words) > 1 and words[-1] == "EQUITY":
        words.pop()
    if len(words) > 1 and len(words[-1]) == 2 and words[-1].isalpha() and not US_VENUE.fullmatch(words.pop()):
        return Uncovered(FOREIGN if len(words) == 1 else NOT_A_TICKER)
    if len(words) > 2 or (len(words) == 2 and len(words[1]) > 1):
        return Uncovered(NOT_A_TICKER)
    spelling = ".".join(words)
    root, *suffixes = re.split(r"[./-]", spelling)
    if not root or not all(suffix.isalpha() and len(suffix) < 5 for suffix in suffixes):
        return Uncovered(NOT_A_TICKER)
    if suffixes and suffixes[-1] in US_SUFFIXES and not root[0].isdigit():
        suffixes.pop()
    ticker = "-".join([root, *suffixes])
    if not tickers.TICKER.fullmatch(ticker) or (root[0].isdigit() and not suffixes):
        return Uncovered(NOT_A_TICKER)
    if suffixes and (root[0].isdigit() or not _is_class(spelling, ticker, listed)):
        return Uncovered(FOREIGN)
    return ticker


def _is_class(spelling: str, ticker: str, listed: Container[str]) -> bool:
    suffix = ticker.partition("-")[2]
    if spelling.startswith(ticker):
        return bool(CLASS_OR_SERIES.fullmatch(suffix)) or ticker in listed
    # After a dot, .L is London, .PA Paris and .V Toronto's venture exchange, unless the SEC lists that class.
    return suffix in ("A", "B", "C") or (len(suffix) == 1 and ticker in listed)
