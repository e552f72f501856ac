"""Headlines, found again in the vendors' replies. The warehouse says only which body, and when a wording changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from tieout.core import clock
from tieout.core.clock import Instant
from tieout.core.errors import TieoutError
from tieout.core.figure import Figure
from tieout.core.receipt import Quoted
from tieout.tasks.sweep.optional_sources import as_quotation
from tieout.tasks.verify.originals import Load
from tieout.warehouse.sources import headlines, registry
from tieout.warehouse.store import rows, views
from tieout.warehouse.store.store import Store, literal
from tieout.warehouse.store.tables import HEADLINES

BODIES_OPEN = 8


class Headlined:
    def __init__(self, store: Store, urls: Iterable[str], load: Load) -> None:
        self._rows: dict[str, list[tuple[str, str, Instant]]] = defaultdict(list)
        self._trouble = "No raw body on this desk holds this headline."
        self._read = lru_cache(BODIES_OPEN)(lambda offer, body: headlines.read(offer, load(body)))
        if not (wanted := ", ".join(literal(url) for url in urls if url.isprintable())):
            return
        # Every ticker's file, since a carried call may quote what was fetched under an earlier symbol.
        query = f"SELECT url, source, body, {rows.KNOWN_AT} FROM ({views.source(store, HEADLINES)})"
        try:
            with store.reading(store.path(HEADLINES, "*")), store.cursor() as sql:
                for url, source, body, known_at in sql.execute(f"{query} WHERE url IN ({wanted})").fetchall():
                    self._rows[url].append((source, body, known_at))
        except TieoutError as error:
            self._trouble = str(error)

    def misquoted(self, figure: Figure, as_of: Instant, own_dates: bool) -> str:
        assert isinstance(figure.receipt, Quoted)
        if figure.receipt.url not in self._rows:
            return self._trouble
        try:
            found = [each for each in self._originals(figure.receipt.url) if each.id == figure.id]
        except TieoutError as error:
            return str(error)
        if not found:
            return "The raw body does not have this headline at this address."
        if (public := min(each.known_at for each in found)) > as_of:
            return f"It was not known until {clock.iso(public)}, after the report's as-of instant."
        if own_dates and (figure.label, figure.known_at) not in {(each.label, each.known_at) for each in found}:
            return f"The source gives it as {found[0].label!r}, known at {clock.iso(found[0].known_at)}."
        return ""

    def _originals(self, url: str) -> Iterator[Figure]:
        for name, body, known_at in self._rows[url]:
            source = registry.sources().get(name)
            if not source or not source.headlines:
                raise TieoutError(f"The source {name[:20]!r} is not installed, so its replies cannot be read.")
            for text, address, publisher, at in self._read(source.headlines, body):
                if address == url and text and at:
                    yield as_quotation(
                        source, headlines.Stored(name, url, text, publisher or "", at, max(at, known_at))
                    )
