"""A coin's or a protocol's reported figures, found again in the raw bodies."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache

from msgspec.structs import replace

from tieout.core import clock, utc_days
from tieout.core.clock import Instant
from tieout.core.figure import Figure
from tieout.core.period import Period
from tieout.core.receipt import Reported
from tieout.tasks.verify.originals import Load, Original
from tieout.warehouse.metrics.crypto.prices import CryptoPrices
from tieout.warehouse.metrics.crypto.readings import SNAPSHOT_UNITS, figure_of
from tieout.warehouse.metrics.prices import WINDOW_FIELD
from tieout.warehouse.sources import defillama, defillama_prices, helius, yahoo_coins
from tieout.warehouse.store import rows
from tieout.warehouse.store.readings import Reading, readings
from tieout.warehouse.store.rows import Bar
from tieout.warehouse.store.store import Store
from tieout.warehouse.store.tables import BARS, READINGS

SOURCES = (defillama.SOURCE, helius.SOURCE)


class Recorded:
    def __init__(self, store: Store, subject: str, load: Load, wanted: Sequence[Reported]) -> None:
        self._store, self._subject, self._load = store, subject, load
        self._chart, self._parsed = cache(self._read_chart), cache(self._read)

    def find(self, figure: Figure, receipt: Reported, as_of: Instant) -> Iterator[Original]:
        if figure.period:
            is_price = receipt.field in ("open", "close", WINDOW_FIELD)
            yield from self._prices(figure.period, receipt) if is_price else self._readings(figure.period, receipt)

    def _prices(self, period: Period, receipt: Reported) -> Iterator[Original]:
        bars = [
            replace(bar, known_at=max(bar.known_at, row.known_at))
            for row in rows.bars(self._store, self._subject)
            if (period.start or period.end) <= row.day <= period.end
            and (bar := self._chart(row.source, row.body).get(row.day))
        ]
        if receipt.field == WINDOW_FIELD:
            if period.start and (found := CryptoPrices(self._subject, bars, []).window(period, receipt.known_at)):
                yield Original(*found)
            return
        read = CryptoPrices.open_on if receipt.field == "open" else CryptoPrices.close_on
        prices = (read(CryptoPrices(self._subject, [bar], []), bar.day, bar.known_at) for bar in bars)
        yield from map(Original, filter(None, prices))

    def _readings(self, period: Period, receipt: Reported) -> Iterator[Original]:
        field, _, item = receipt.field.partition(" ")
        is_snapshot = field in SNAPSHOT_UNITS
        for row in readings(self._store, self._subject, field, item):
            if utc_days.day_of(row.stamp) == period.end:
                parsed = self._parsed(row.source, row.body, field, row.stamp if is_snapshot else None)
                if found := parsed.get((field, row.stamp, item)):
                    dated = found._replace(known_at=max(found.known_at, row.known_at))
                    yield Original(figure_of(self._subject, dated), undated=is_snapshot or dated != found)

    def _read_chart(self, source: str, name: str) -> dict[date, Bar]:
        body, now = self._load(name), clock.now()
        is_token = source == defillama.SOURCE
        parsed = defillama_prices.parse(body, now) if is_token else yahoo_coins.parse(body, self._subject, now)
        columns = (parsed[BARS.name][column] for column in ("day", "open", "close", "known_at"))
        return {day: Bar(day, opened, close, at, source, name) for day, opened, close, at in zip(*columns, strict=True)}

    def _read(self, source: str, name: str, field: str, taken: Instant | None) -> dict[tuple[str, int, str], Reading]:
        body, at = self._load(name), taken or clock.now()
        is_helius = source == helius.SOURCE
        parsed = helius.parse(body, self._subject, field, at) if is_helius else defillama.parse(body, field, at)
        found = (Reading._make((*cells, name)) for cells in zip(*parsed[READINGS.name].values(), strict=True))
        return {(row.field, row.stamp, row.item): row for row in found}
