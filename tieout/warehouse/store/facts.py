"""A company's facts by tag. Most commands read under half of them, so a tag's rows become objects on first use."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby

from tieout.core.clock import Instant
from tieout.warehouse.store import tables
from tieout.warehouse.store.rows import FACT_COLUMNS, Fact
from tieout.warehouse.store.store import Store


class Facts:
    def __init__(
        self,
        runs: Iterable[tuple[str, slice]],
        filings: set[tuple[str, Instant]],
        rows: Callable[[slice], Iterable[Fact]],
    ) -> None:
        self.filings = filings  # each accession, with each instant at which some of its facts became known
        self._rows, self._runs = rows, defaultdict[str, list[slice]](list)
        for tag, run in runs:  # they are stored tag by tag
            self._runs[tag].append(run)
        self._made: dict[str, list[Fact]] = {}

    @classmethod
    def stored(cls, store: Store, cik: int) -> "Facts":
        if not (rows := store.rows(tables.FACTS, cik, FACT_COLUMNS)):
            return cls.of([])
        return cls(rows.runs("tag"), rows.timed("accession", "known_at"), lambda run: map(Fact, *rows.cells(run)))

    @classmethod
    def of(cls, facts: Sequence[Fact]) -> "Facts":
        stop = 0
        runs = [(tag, slice(stop, stop := stop + len(list(run)))) for tag, run in groupby(f.tag for f in facts)]
        return cls(runs, {(fact.accession, fact.known_at) for fact in facts}, list(facts).__getitem__)

    def tagged(self, tag: str) -> list[Fact]:
        if tag not in self._made:
            self._made[tag] = [*chain.from_iterable(map(self._rows, self._runs.get(tag, ())))]
        return self._made[tag]

    def __iter__(self) -> Iterator[Fact]:
        return chain.from_iterable(map(self.tagged, self._runs))
