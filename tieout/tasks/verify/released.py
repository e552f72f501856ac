"""An earnings release's cells, and a filing's time by its header, found again in the raw bodies."""

from collections.abc import Callable, Iterator
from functools import cache

from tieout.core.figure import Figure
from tieout.core.receipt import Reported
from tieout.warehouse.documents.release import stored
from tieout.warehouse.metrics import evidence
from tieout.warehouse.metrics.fiscal import quarters_in
from tieout.warehouse.sources import sec_headers
from tieout.warehouse.store.rows import Filing, Released
from tieout.warehouse.store.store import Store
from tieout.warehouse.store.tables import ACCEPTANCES, RELEASES

Load = Callable[[str], bytes]


class Headers:
    def __init__(self, store: Store, cik: int, load: Load) -> None:
        self._bodies, self._load = dict(store.select(ACCEPTANCES, cik, "accession, body")), cache(load)

    def timed(self, filing: Filing, receipt: Reported) -> Filing:
        """By its header if the receipt claims an earlier time than the index's. A carried figure keeps that time."""
        if receipt.known_at >= filing.known_at or not (name := self._bodies.get(filing.accession)):
            return filing
        (public,) = sec_headers.parse(self._load(name), filing, stored.accepted_at)[ACCEPTANCES.name]["known_at"]
        return filing._replace(known_at=min(public, filing.known_at))


class Cells:
    def __init__(self, store: Store, cik: int, load: Load) -> None:
        self._cik, self._load = cik, load
        self._bodies = dict(store.select(RELEASES, cik, "DISTINCT accession, body"))
        self._rows = cache(self._read)

    def find(self, figure: Figure, receipt: Reported, filing: Filing) -> Iterator[Figure]:
        """A cell gives its period's end and length. The start is the company's calendar's, and has only to fit them."""
        if not (period := figure.period) or filing.accession not in self._bodies:
            return
        for row in self._rows(filing):
            if (row.place, row.end) == (receipt.field, period.end) and quarters_in(period) in (0, row.quarters):
                yield evidence.released_figure(self._cik, filing, row, period)

    def _read(self, filing: Filing) -> list[Released]:
        name = self._bodies[filing.accession]
        columns = stored.parse(self._load(name), filing)[RELEASES.name]
        return [Released._make((*cells, name)) for cells in zip(*columns.values(), strict=True)]
