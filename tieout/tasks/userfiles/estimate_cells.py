"""The words, scales and period ends in a file of estimates."""

import re
from calendar import monthrange
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal

from tieout.core import clock
from tieout.core.errors import BadInput
from tieout.tasks.earnings.estimates import EPS, EPS_NON_GAAP, REVENUE
from tieout.tasks.userfiles import sheets
from tieout.tasks.userfiles.call_dates import Dates

# Powers of ten.
SCALES = {
    **dict.fromkeys(("k", "000", "000s", "thousand", "thousands"), 3),
    **dict.fromkeys(("m", "mm", "mn", "mln", "mil", "million", "millions"), 6),
    **dict.fromkeys(("b", "bn", "bln", "bil", "billion", "billions"), 9),
}
DOLLARS = ("", "us", "usd", "dollars", "usdollars")
UNITS = {
    spelling: power
    for scale, power in {"": 0, **SCALES}.items()
    for money in DOLLARS
    for spelling in (f"{money}{scale}", f"{scale}{money}", f"in{money}{scale}", f"{money}in{scale}")
} | dict.fromkeys(("pershare", "usdshare", "usdpershare", "share"), 0)
SUFFIX = re.compile(rf"(?<=[\d.]) ?({'|'.join(filter(str.isalpha, SCALES))})\.?(?= ?(\)|\$|usd)?$)", re.IGNORECASE)
OTHER_MONEY = re.compile(r"[€£¥₹₩¢]|\b(?!us)[a-z]{1,2}\$|\b(eur|gbp|jpy|cad|aud|chf|cny|twd|cents)\b", re.IGNORECASE)
TITLE_SCALE = re.compile(r"(?:\bin|\$|usd) ?(thousands?|millions?|billions?|mm|bn|[mb])\b", re.IGNORECASE)
SMALLEST_BARE, LARGEST_REVENUE, LARGEST_EPS = Decimal("1e7"), Decimal("1e12"), Decimal("1e5")

UNSTATED = "eps"  # until a basis says which
BASES = {
    **dict.fromkeys(("gaap", "usgaap", "reported"), EPS),
    **dict.fromkeys(("nongaap", "adjusted", "adj", "proforma"), EPS_NON_GAAP),
}
EPS_WORDS = ("eps", "epsdiluted", "dilutedeps", "earningspershare")
METRICS = {
    **dict.fromkeys(("revenue", "revenues", "totalrevenue", "rev", "sales", "netsales"), REVENUE),
    **dict.fromkeys(EPS_WORDS, UNSTATED),
    **{name: metric for basis, metric in BASES.items() for eps in EPS_WORDS for name in (basis + eps, eps + basis)},
}


def _with_units(words: Iterable[str]) -> dict[str, int]:
    forms = ("{}", "{}estimate", "{}est", "est{}", "estimated{}", "consensus{}")
    return {form.format(word) + unit: power for word in words for form in forms for unit, power in UNITS.items()}


# Each column of values, by its headings, with the scale that each states.
VALUE_COLUMNS = {
    "value": _with_units(("value", "estimate", "consensus", "forecast")),
    **{
        metric: _with_units(word for word in METRICS if METRICS[word] == metric)
        for metric in (REVENUE, UNSTATED, EPS, EPS_NON_GAAP)
    },
}


class PeriodEnds(Dates):
    """As the dates of estimates are read, but a quarter may end in the future, and a month means its last day."""

    def __init__(self, name: str, cells: Iterable[tuple[int, str]], order: str | None) -> None:
        super().__init__(name, cells, order)
        self._today += timedelta(20 * 366)

    def period_end(self, cell: str) -> date:
        for spelling in ("%Y %m", "%m %Y", "%b %Y", "%B %Y"):
            with suppress(ValueError):
                month = datetime.strptime(re.sub(r"[-/]", " ", cell), spelling).replace(tzinfo=clock.NEW_YORK)
                return date(month.year, month.month, monthrange(month.year, month.month)[1])
        if re.search(r"q ?[1-4]|[1-4]q|fy", cell.lower()):
            raise BadInput(f"{cell[:40]!r} depends on the fiscal year. Give the quarter's end, like 2024-06-29.")
        # A period is a day wherever it was written, so an export's midnight must not move it.
        return clock.day_of(self.read(re.sub(r"[T ]00:00\S*$", "", cell)))


def metric_of(word: str, basis: str) -> str:
    named, stated = METRICS.get(sheets.heading(word)), BASES.get(sheets.heading(basis))
    if not named:
        raise BadInput(f"the metric {word[:40]!r} is neither revenue nor eps.")
    if basis and not stated:
        raise BadInput(f"the basis {basis[:40]!r} is neither GAAP nor non-GAAP.")
    if named == REVENUE:
        if stated == EPS_NON_GAAP:
            raise BadInput("revenue is compared with the filed figure, so its basis must be GAAP or blank.")
        return REVENUE
    if named == UNSTATED:
        if not stated:
            raise BadInput("EPS needs a basis, GAAP or non-GAAP: a beat counts only on the same basis.")
        return stated
    if stated and stated != named:
        raise BadInput(f"the metric {word[:40]!r} and the basis {basis[:40]!r} disagree.")
    return named


def unit_scale(cell: str) -> int:
    if OTHER_MONEY.search(cell) or sheets.heading(cell) not in UNITS:
        raise BadInput(f"the unit {cell[:40]!r} is not US dollars, or thousands, millions or billions of them.")
    return UNITS[sheets.heading(cell)]


def own_scale(cell: str) -> int:
    return SCALES[suffix[1].lower()] if (suffix := SUFFIX.search(cell)) else 0


def revenue(cell: str, number: Decimal, scales: set[int]) -> Decimal:
    """`scales` are all that the cell, its row, its heading and the title state."""
    if len(scales) > 1:
        raise BadInput(f"two different scales are stated for {cell[:40]!r}. Keep one.")
    if number <= 0:
        raise BadInput(f"revenue of {cell[:40]!r} is not above zero. Leave the cell empty if there is no estimate.")
    if not scales and number < SMALLEST_BARE:
        raise BadInput(
            f"revenue of {cell[:40]!r} may be in thousands, millions or billions. "
            "Write it like 94.2B, or put the unit in the heading, like Revenue ($M)."
        )
    if (dollars := number.scaleb(max(scales, default=0))) >= LARGEST_REVENUE:
        raise BadInput(f"revenue of {cell[:40]!r} comes to a trillion dollars or more in a quarter. Check its unit.")
    return dollars


def per_share(cell: str, number: Decimal) -> Decimal:
    if own_scale(cell) or abs(number) >= LARGEST_EPS:
        raise BadInput(f"{cell[:40]!r} is not an amount a share. Write EPS in dollars, like 1.57.")
    return number
