"""A finished note on one name, and the outcome of a run: all that a report may print."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from msgspec import Struct

from tieout.core.alerts import Alert
from tieout.core.clock import Instant
from tieout.core.debate import Debate, Stance
from tieout.core.dossier import Dossier
from tieout.core.figure import Figure, Value
from tieout.core.schedule import Due
from tieout.core.valuation import Grid
from tieout.core.watchlist import Side, Skipped

Status = Literal["covered", "carried", "failed"]
NEWS = "news."  # how the name of a headline begins, in a dossier


class Performance(Struct, frozen=True):
    """One line of the price chart: growth of 1 with dividends reinvested, and its total return."""

    ticker: str
    days: tuple[date, ...]
    growth: tuple[float, ...]
    total_return: Figure


class Quarter(Struct, frozen=True):
    """One column of the results chart. Filers with annual reports only have years here."""

    end: date
    revenue: Value
    margins: dict[str, Value]  # by label; the same labels in every quarter


class Sheet(Struct, frozen=True):
    """A table. Any number in it is a figure."""

    title: str
    remark: str
    head: Sequence[Value | str]
    rows: Sequence[Sequence[Value | str]]


class Edition(Struct, frozen=True):
    """What makes a note a preview, a results note, a follow-up or an initiation."""

    title: str
    remarks: dict[str, list[Alert]] = {}  # by heading; written by code, and printed as claims are
    sheets: Sequence[Sheet] = ()
    back_sheets: Sequence[Sheet] = ()  # these two follow the argument
    back_remarks: dict[str, list[Alert]] = {}


class Note(Struct, frozen=True, kw_only=True):
    dossier: Dossier
    debate: Debate | None
    no_call: str = ""  # why there is no debate, and the fix
    performance: tuple[Performance, ...] = ()  # the name, then the benchmark
    quarters: tuple[Quarter, ...] = ()  # oldest first
    grid: Grid | None = None  # the DCF at other growth and discount rates
    calibrated: Figure | None = None  # the call's confidence, by the analyst's live record
    edition: Edition | None = None
    alerts: tuple[Alert, ...] = ()  # what changed since the last call
    warnings: tuple[str, ...] = ()  # such as a source that could not be reached


class Outcome(Struct, frozen=True, kw_only=True):
    """One name's line in a run. It is small, so that a sweep need not keep whole notes in memory."""

    ticker: str
    status: Status
    company: str = ""
    stance: Stance | None = None
    error: str | None = None
    not_covered: bool = False  # a fund, say: no fault of the run
    has_note: bool = False
    pass_reason: str = ""
    edition: str = ""  # the note's title, if it is a special one
    alerts: tuple[Alert, ...] = ()
    held: Side | None = None
    exposure: float = 0  # the position's size, on any scale that the whole watchlist shares
    figures: dict[str, Figure] = {}  # what the index shows: "confidence", and some dossier names
    dropped: int = 0


class Reporter(Struct, frozen=True):
    """A name that has given this season's results."""

    ticker: str
    day: date
    stance: Stance | None
    note: str  # its latest earnings note, from the reports folder; empty if it has none


class Run(Struct, frozen=True, kw_only=True):
    id: str
    as_of: Instant
    analyst: str
    outcomes: tuple[Outcome, ...]
    health: tuple[str, ...] = ()
    upcoming: tuple[Due, ...] = ()  # soonest first
    reported: tuple[Reporter, ...] | None = None  # newest first; set on a season page alone
    spent: str = ""  # on models, in words
    skipped: tuple[Skipped, ...] = ()  # rows of the watchlist that are not covered
