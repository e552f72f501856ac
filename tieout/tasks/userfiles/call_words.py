"""The headings, ratings and confidences that people use in a record of calls."""

import re
from collections.abc import Iterable

from tieout.core.errors import BadInput
from tieout.tasks.userfiles import sheet_numbers
from tieout.tasks.userfiles.sheets import Names, heading

CONFIDENCES = ("confidence", "probability", "conviction", "confidencelevel", "convictionlevel", "prob", "conf")
NAMES: Names = {
    "ticker": ("ticker", "symbol", "tickersymbol", "stocksymbol", "stockticker", "instrument", "code", "stock"),
    "date": (
        *("date", "calldate", "dateofcall", "ratingdate", "recommendationdate", "asof", "asofdate", "timestamp"),
        *("datetime", "published", "publishdate", "reportdate", "entrydate", "tradedate", "made", "day", "when"),
    ),
    "stance": (
        *("stance", "rating", "recommendation", "newrating", "tograde", "call", "rec", "reco", "view", "opinion"),
        *("side", "direction", "longshort", "buysell", "signal", "action"),
    ),
    "confidence": tuple(f"{name}{unit}" for name in CONFIDENCES for unit in ("", "%", "pct", "percent")),
    "analyst": ("analyst", "analystname", "author", "madeby", "by", "who", "pm", "manager", "firm", "broker"),
}
REQUIRED = ("ticker", "date", "stance")

RATINGS = {
    "long": "long, buy, strong buy, conviction buy, speculative buy, moderate buy, top pick, accumulate, add, "
    "overweight, ow, outperform, outperformer, market outperform, sector outperform, positive, bullish, bull",
    "short": "short, sell, strong sell, conviction sell, moderate sell, sell short, short sell, reduce, underweight, "
    "uw, underperform, underperformer, market underperform, sector underperform, negative, bearish, bear",
    "pass": "pass, hold, neutral, equal weight, ew, market weight, sector weight, perform, market perform, "
    "sector perform, peer perform, in line, flat, no position, no view, abstain",
}
STANCES = {heading(word): stance for stance, words in RATINGS.items() for word in words.split(",")}
HIGHEST_SCORE = 10  # conviction is often kept as 1 to 5, or 1 to 10
LIKE_THIS = "Write it like 65% or 0.65, or rename the column to import without it."


def stance(cell: str) -> str:
    if found := STANCES.get(heading(cell)):
        return found
    problem = f"{cell[:40]!r} is not a stance" if cell else "the stance is missing"
    raise BadInput(f"{problem}. Write Buy, Sell or Hold.")


class Confidences:
    """Reads one file's confidences as fractions. A score out of five or ten is never taken for a percentage."""

    def __init__(self, cells: Iterable[str]) -> None:
        self._has_more_than_one = any((_number(cell) or 0) > 1 for cell in set(cells) if "%" not in cell)

    def read(self, cell: str) -> float | None:
        if sheet_numbers.is_blank(cell):
            return None
        if (number := _number(cell)) is None or number > 100:
            raise BadInput(f"{cell[:40]!r} is not a confidence. {LIKE_THIS}")
        if "%" in cell and 0 < number < 1:
            raise BadInput(f"{cell!r} is under one percent, which is probably a slip. {LIKE_THIS}")
        if "%" not in cell and (1 < number <= HIGHEST_SCORE or (number == 1 and self._has_more_than_one)):
            raise BadInput(f"{cell!r} may be a score and not a probability. {LIKE_THIS}")
        # Rounded, so that 0.65 is the same call after a spreadsheet has made it 0.6500000000000001.
        return round(number / 100 if "%" in cell or number > 1 else number, 6)


def _number(cell: str) -> float | None:
    """No confidence has thousands, so a comma is always the decimal mark."""
    found = re.fullmatch(r"'?\+?%? ?((?:\d{1,3}(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d\d?)?) ?%?", cell[:60].lower(), re.ASCII)
    return float(found[1].replace(",", ".")) if found else None
