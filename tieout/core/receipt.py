"""The four kinds of evidence that can stand behind a figure."""

from functools import lru_cache
from string import ascii_lowercase
from typing import TYPE_CHECKING, ClassVar

from msgspec import Struct

from tieout.core.clock import Instant

if TYPE_CHECKING:
    from tieout.core.figure import Figure


class Reported(Struct, frozen=True, gc=False):
    """A value as a source published it."""

    kind: ClassVar[str] = "reported"
    source: str
    subject: str
    field: str  # an XBRL tag, or a vendor's name for the value
    url: str
    known_at: Instant
    accession: str = ""
    form: str = ""
    digest: str = ""  # of every value, where the receipt covers a run of prices
    body: str = ""  # SHA-256 of the raw reply on this desk


class Derived(Struct, frozen=True, gc=False):
    """Arithmetic on other figures. Each `{}` in the template takes the next input."""

    kind: ClassVar[str] = "derived"
    template: str
    inputs: "tuple[Figure, ...]"
    known_at: Instant

    @property
    def formula(self) -> str:
        """The template with its inputs lettered a, b, c in order."""
        return _lettered(self.template)


class Quoted(Struct, frozen=True):
    """An exact span of a document's text."""

    kind: ClassVar[str] = "quoted"
    url: str
    accession: str
    offset: int
    text: str
    known_at: Instant


class Assumed(Struct, frozen=True):
    """A choice, by the user, a documented default or a named analyst, within an allowed range."""

    kind: ClassVar[str] = "assumed"
    by: str
    what: str
    low: float
    high: float
    known_at: Instant = 0  # a default has no date


Receipt = Reported | Derived | Quoted | Assumed


@lru_cache(maxsize=4096)
def _lettered(template: str) -> str:
    return template.format(*ascii_lowercase)
