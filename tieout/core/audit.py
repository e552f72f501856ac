"""What an audit found: all that its report may print."""

from msgspec import Struct

from tieout.core.clock import Instant
from tieout.core.figure import Value

Figures = dict[str, Value]  # by the statistic's name


class Record(Struct, frozen=True):
    """One analyst's calls of one kind. Kinds are never pooled."""

    kind: str
    analyst: str
    verdict: str
    figures: Figures
    baselines: dict[str, Figures]
    by: dict[str, dict[str, Figures]]  # such as "sector" -> "Finance" -> its figures
    is_in_full: bool  # only a few records get breakdowns


class ScoredCall(Struct, frozen=True):
    ticker: str
    as_of: Instant
    analyst: str
    kind: str
    stance: str
    status: str
    own: Value
    benchmark: Value
    hit: bool | None
    restated: bool | None
    note: str  # the note's path, from the reports folder


class Audit(Struct, frozen=True, kw_only=True):
    run: str
    as_of: Instant
    horizon: int
    benchmark: str
    crypto_benchmark: str = ""  # where there are calls on crypto
    records: tuple[Record, ...]
    latest: tuple[ScoredCall, ...]  # newest first
    is_whole: bool  # whether `latest` is every call
    warnings: tuple[str, ...]
