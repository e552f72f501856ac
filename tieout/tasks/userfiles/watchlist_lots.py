"""Rows of one name, from any number of lots and accounts, netted into one holding."""

from collections import defaultdict
from collections.abc import Container, Iterable
from decimal import Decimal
from typing import NamedTuple

from tieout.core.errors import BadInput
from tieout.core.watchlist import Holding, Skipped
from tieout.tasks.userfiles.watchlist_symbols import dashed

LONGEST_TEXT = 80


class Lot(NamedTuple):
    line: int
    ticker: str
    sign: int = 0  # 1 long, -1 short, 0 watched only
    shares: Decimal | None = None  # sizes are signed
    value: Decimal | None = None
    weight: Decimal | None = None
    names_a_class: bool = False  # the row says that the ticker's last letter is a share class

    @property
    def sizes(self) -> tuple[Decimal | None, ...]:
        return self.shares, self.value, self.weight


def skipped(line: int, text: str, reason: str) -> Skipped:
    shown = "".join(character if character.isprintable() else " " for character in text[:LONGEST_TEXT])
    return Skipped(line, " ".join(shown.split()), reason)


def net(name: str, lots: Iterable[Lot], listed: Container[str]) -> tuple[Holding, ...]:
    lots = list(lots)
    classes = {lot.ticker for lot in lots} | {dashed(lot.ticker) for lot in lots if lot.names_a_class}
    by_ticker = defaultdict(list)
    for lot in lots:
        by_ticker[spelling(lot.ticker, listed, classes)].append(lot)
    return tuple(_holding(name, ticker, same) for ticker, same in by_ticker.items())


def spelling(ticker: str, listed: Container[str], beside: Container[str]) -> str:
    """BRKB is BRK-B if the SEC's map or a neighbour says so. CMCSA and META stay as they are."""
    twin = dashed(ticker)
    return twin if ticker not in listed and (twin in listed or twin in beside) else ticker


def _holding(name: str, ticker: str, lots: list[Lot]) -> Holding:
    held = [lot for lot in lots if lot.sign]
    if not held:
        return Holding(ticker)
    totals = [_total(sizes) for sizes in zip(*(lot.sizes for lot in held), strict=True)]
    deciding = next((total for total in totals if total is not None and (total or _is_mixed(held))), None)
    if deciding is None and _is_mixed(held):
        other = next(lot for lot in held if lot.sign != held[0].sign)
        cause = f"{ticker} is both long and short, with no sizes to net. Keep one row, or give both a size."
        raise BadInput(f"{name}, lines {held[0].line} and {other.line}: {cause}")
    if deciding == 0:
        return Holding(ticker)
    sign = held[0].sign if deciding is None else 1 if deciding > 0 else -1
    shares, value, weight = (None if total is None or total * sign < 0 else float(abs(total)) for total in totals)
    return Holding(ticker, "long" if sign > 0 else "short", shares, value, weight)


def _is_mixed(lots: list[Lot]) -> bool:
    return len({lot.sign for lot in lots}) > 1


def _total(sizes: tuple[Decimal | None, ...]) -> Decimal | None:
    """The sum of some lots is not the size of the position."""
    return None if None in sizes else sum(filter(None, sizes), Decimal())
