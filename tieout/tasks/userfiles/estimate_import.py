"""Adding a file of estimates to the desk. The file itself is kept as their raw body."""

import gzip
from collections import Counter, defaultdict
from pathlib import Path

from msgspec import Struct

from tieout.core import clock
from tieout.core.settings import Settings
from tieout.tasks.earnings import estimates
from tieout.tasks.userfiles import estimate_files, watchlist_symbols, watchlists
from tieout.tasks.userfiles.estimate_files import Estimate
from tieout.warehouse.store import views
from tieout.warehouse.store.ingest import ingest
from tieout.warehouse.store.store import Store
from tieout.warehouse.store.tables import ESTIMATES


class Imported(Struct):
    new: int
    corrected: int  # another value for a stored estimate. It counts from now, so no past run changes
    repeated: int
    remarks: list[str]


def import_file(settings: Settings, path: Path, order: str | None = None) -> Imported:
    reading, listed = estimate_files.read(path, order), watchlists.listed_tickers(settings.desk)
    body = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
    by_ticker: dict[str, list[Estimate]] = defaultdict(list)
    for estimate in reading.estimates:
        dashed = watchlist_symbols.dashed(estimate.ticker)
        by_ticker[dashed if estimate.ticker not in listed and dashed in listed else estimate.ticker].append(estimate)
    store, counts = Store(settings.desk), Counter[str]()
    for ticker, found in by_ticker.items():
        held = {
            (row.metric, row.period_end, row.made, row.source): row.value for row in estimates.in_force(store, ticker)
        }
        for each in found:
            value = held.get((each.metric, each.period_end, each.made, each.source))
            counts["new" if value is None else "repeated" if value == each.value else "corrected"] += 1
        rows = [(*each[1:], order or "", clock.end_of(each.made)) for each in found]
        ingest(store, ticker, body, {ESTIMATES.name: ESTIMATES.gather(rows)})
    if not views.is_current(store):
        views.publish(store)
    unlisted = [ticker for ticker in by_ticker if listed and ticker not in listed]
    remarks = [f"Not in the SEC's list of tickers: {estimate_files.named(unlisted)}."] if unlisted else []
    return Imported(counts["new"], counts["corrected"], counts["repeated"], [*reading.remarks, *remarks])
