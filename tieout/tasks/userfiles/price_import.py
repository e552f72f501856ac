"""Adding a downloaded price history to the desk. The file itself is kept as its raw body."""

import gzip
import re
import tempfile
from collections.abc import Iterator, Mapping
from datetime import date
from fractions import Fraction
from hashlib import sha256
from pathlib import Path

import msgspec

from tieout.core import clock, tickers
from tieout.core.errors import BadInput, DamagedDesk
from tieout.tasks.userfiles import price_basis, price_files
from tieout.tasks.userfiles.price_basis import Options, Restored, Untold
from tieout.tasks.workspace import Workspace
from tieout.warehouse.sources import bars, price_updates, prices
from tieout.warehouse.sources.feed import Parsed
from tieout.warehouse.store import rows, series
from tieout.warehouse.store.store import Store
from tieout.warehouse.store.tables import BARS, PRICE_FILES

SAME_CLOSE = 0.02


class Imported(msgspec.Struct):
    ticker: str
    source: str
    new: int  # bars
    first: date
    last: date
    splits: int
    dividends: int
    remarks: list[str]


def import_file(work: Workspace, path: Path, typed: Mapping[str, str | None]) -> Imported:
    """`typed` holds the command's options by name. Each import is a series of its own, so two are never spliced."""
    options = _options(typed)
    file = price_files.read(path, options.dates)
    ticker = tickers.normalize(given) if (given := typed.get("ticker")) else file.ticker
    if ticker and tickers.is_crypto(ticker):  # a file's bars are dated by New York's sessions
        raise BadInput(f"{ticker} trades on every UTC day, and only a US listing's prices can be imported.")
    restored = price_basis.restore(file, options)
    if not ticker:
        raise Untold("ticker", f"{file.name} does not name its security. Give --ticker.")
    if file.ticker and file.ticker != ticker:
        raise BadInput(f"{file.name} holds {file.ticker}'s prices, and not {ticker}'s.")
    # A file saved during its last session ends in an unfinished bar.
    saved = int(path.stat().st_mtime)
    fetched_at = min(saved, clock.now()) if clock.day_of(saved) == restored.bars[-1].day else clock.now()
    if not (days := (unnamed := _rows("", restored, fetched_at))[BARS.name]["day"]):
        raise BadInput(f"{file.name} has no finished bar.")
    source = restored.kind + sha256(msgspec.json.encode(unnamed)).hexdigest()[:8]
    held = rows.bars(work.store, ticker)
    _check_against_vendors(file.name, ticker, restored, held)
    body = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
    how = PRICE_FILES.gather([(source, file.name, msgspec.json.encode(options).decode(), clock.now())])
    price_updates.forget_lost(work.feed, ticker)
    work.feed.ingest(ticker, body, {PRICE_FILES.name: how, **_rows(source, restored, fetched_at)})
    new = len(set(days) - {bar.day for bar in held if bar.source == source})
    kinds = [kind for _, kind, _ in restored.events]
    serving = series.ranked(rows.bars(work.store, ticker), work.settings.price_order, clock.end_of(days[-1]))[0][0]
    if serving.source != source:
        other = "another import" if series.is_file(serving.source) else prices.name_of(serving.source)
        restored.remarks.append(f"The desk has {ticker}'s prices from {other} too, and those come first.")
    counts = (kinds.count("split"), kinds.count("dividend"))
    return Imported(ticker, source, new, days[0], days[-1], *counts, restored.remarks)


def read_again(store: Store, ticker: str, source: str, body: bytes) -> Parsed:
    """A stored file's rows, by the options that it was imported with."""
    if not (kept := dict(store.select(PRICE_FILES, ticker, "source, options")).get(source)):
        raise DamagedDesk(f"The desk has no record of how {ticker}'s prices from {source} were read.")
    options = msgspec.json.decode(kept, type=Options)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "prices")
        path.write_bytes(body)
        return _rows(source, price_basis.restore(price_files.read(path, options.dates), options), clock.now())


def _rows(source: str, restored: Restored, fetched_at: clock.Instant) -> Parsed:
    return bars.parsed(source, restored.bars, restored.events, fetched_at)


def _check_against_vendors(name: str, ticker: str, restored: Restored, held: rows.Bars) -> None:
    if restored.kind == series.RETURNS_ONLY:
        return
    closes = {bar.day: bar.close for bar in restored.bars if bar.close}
    shared = [bar for bar in held if bar.day in closes and not series.is_file(bar.source)]
    apart = [bar for bar in shared if abs(closes[bar.day] / bar.close - 1) > SAME_CLOSE]
    if len(apart) > min(len(shared) / 2, series.COMPARED_SESSIONS):
        bar = apart[-1]
        raise BadInput(
            f"{name} gives {ticker} a close of {closes[bar.day]:g} on {bar.day}, and {prices.name_of(bar.source)} "
            f"gives {bar.close:g}. They differ on {len(apart):,} days. Check --ticker, --adjusted and --splits."
        )


def _options(typed: Mapping[str, str | None]) -> Options:
    adjusted, length, order = (
        (typed.get(name) or "").strip().lower() or None for name in ("adjusted", "bars", "dates")
    )
    if adjusted not in (None, *price_basis.ADJUSTMENTS):
        raise BadInput("--adjusted must be none, splits or all.")
    if length not in (None, "daily"):
        raise BadInput("--bars must be daily. Longer bars cannot be used, so download daily ones.")
    listed, paid = typed.get("splits"), typed.get("dividends")
    splits = dict(_dated("--splits", listed, "2020-08-31=4,2023-05-01=1:10")) if listed else None
    dividends: dict[date, float] | None
    if paid and "=" not in paid and paid.strip().lower() != "none":
        dividends = price_files.dividends(Path(paid).expanduser(), order)
    else:
        dividends = dict(_dated("--dividends", paid, "2024-02-09=0.24")) if paid else None
    return Options(adjusted, splits, dividends, bool(length), order)


def _dated(option: str, text: str, example: str) -> Iterator[tuple[date, float]]:
    for part in () if text.strip().lower() == "none" else text.split(","):
        try:
            day, _, size = part.partition("=")
            new, old, *rest = (*re.split(r"[:/]|-?for-?", size), "1")
            found = date.fromisoformat(day.strip()), float(Fraction(new) / Fraction(old))
            if len(rest) > 1 or not 0 < found[1] < 1e6 or found[0] > clock.day_of(clock.now()):
                raise ValueError(part)
        except (ValueError, ArithmeticError):
            raise BadInput(f"{option} cannot use {part[:40]!r}. Give past ex-dates like {example}, or none.") from None
        yield found
