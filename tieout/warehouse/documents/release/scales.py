"""The scale and currency of a table, from its note: "in millions, except shares in thousands"."""

import re

from tieout.warehouse.documents.release.model import Amount, Scale

FACTORS = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "000": 1e3, "mm": 1e6, "m": 1e6, "b": 1e9, "bn": 1e9}
SCALES = (1.0, 1e3, 1e6, 1e9)
WORD = re.compile(
    r"(?:\bin |\(|\$ ?|dollars,? |usd,? |^|, )(thousand|million|billion)s?\b|\b(thousand|million|billion)s\b"
    r"|(?<![\d,.])(000)(?:['\u2019]?s\b|\)| omitted)|(?:\$ ?|\bin \$?)(000|mm|m|bn|b)\b"
)
PER_SHARE = re.compile(r"per[- ](?:common |diluted |ordinary )?(?:share|unit)s?")
SHARES = re.compile(r"\bshares?\b")
MONEY = re.compile(r"dollar|\$|usd|amounts")
CURRENCIES = {
    "EUR": r"€|\beuros?\b|\beur\b",
    "GBP": r"£|\bsterling\)|pounds sterling|\bgbp\b",
    "JPY": r"\byen\b|\bjpy\b",
    "CNY": r"\brmb|renminbi|\bcny\b",
    "CAD": r"canadian dollars|\bc\$|\bcad\b|\bcdn",
    "AUD": r"australian dollars|\ba\$|\baud\b",
    "CHF": r"swiss francs|\bchf\b",
    "BRL": r"\breais\b|\br\$",
    "": r"¥|\bpesos\b|\brupees\b|\bhk\$|\bnt\$|\bkron(?:er|or)\b",
}
CURRENCY = re.compile("|".join(f"({pattern})" for pattern in CURRENCIES.values()))
DOLLARS = re.compile(r"u\.?s\.? ?(?:dollars|\$)|\busd\b")
DECLARED = re.compile(r"all (?:\w+ ){0,3}(?:amounts|figures|results)\b[^.]{0,60}? in ([^.;,)]{1,30})", re.IGNORECASE)
IN_PROSE = re.compile(r"\$ ?\(?(\d{1,3}(?:,\d{3}){0,4}(?:\.\d{1,4})?)\)?(?: ?(thousand|million|billion))?")


def factor_in(text: str) -> float:
    found = WORD.search(text.lower())
    return _factor(found) if found else 0


def _factor(found: re.Match[str]) -> float:
    return FACTORS[found[found.lastindex or 0]]


def scale_of(notes: list[str], symbols: str = "") -> Scale:
    """The note nearest the figures, which is the last, decides."""
    currency = currency_in(" ".join([*notes, symbols]))
    money = shares = 0.0
    for note in reversed(notes):
        note, start = PER_SHARE.sub("", note.lower()), 0
        said_money = 0.0
        for found in WORD.finditer(note):
            subject = note[start : found.start()].rpartition("(")[2].rpartition("except")[2]
            of_shares = SHARES.search(subject) or note.startswith(" of shares", found.end())
            if of_shares:
                shares = shares or _factor(found)
            if not said_money and (not of_shares or MONEY.search(subject)):
                said_money = _factor(found)
            start = found.end()
        if money := said_money:
            excepted = SHARES.search(note[start:].partition("except")[2])
            return Scale(money, shares or (1 if excepted else 0), currency)
    return Scale(money, shares, currency)


def currency_in(text: str) -> str:
    text = text.lower()
    codes = {list(CURRENCIES)[(found.lastindex or 0) - 1] for found in CURRENCY.finditer(text)}
    if not codes:
        return "USD"
    return codes.pop() if len(codes) == 1 and not DOLLARS.search(text) else ""


def declared_currency(text: str) -> str:
    """A release in Canadian dollars says so once, and then prints "$"."""
    found = DECLARED.search(text)
    return currency_in(found[1]) if found else "USD"


def scales_in_prose(amount: Amount, text: str) -> set[float]:
    """The scales at which the prose repeats a table's figure to three digits or more."""
    scales = set()
    for digits, word in IN_PROSE.findall(text):
        plain = digits.replace(",", "")
        if word and len(plain.replace(".", "").lstrip("0")) >= 3:
            said, rounding = float(plain) * FACTORS[word], FACTORS[word] / 2 / 10 ** len(plain.partition(".")[2])
            scales |= {scale for scale in SCALES if abs(abs(amount.value) * scale - said) <= rounding}
    return scales
