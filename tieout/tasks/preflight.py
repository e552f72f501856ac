"""What can be refused before a flow starts, at once and in one message."""

from tieout.core import clock
from tieout.core.errors import BadInput
from tieout.core.settings import Settings
from tieout.tasks import subjects
from tieout.warehouse.sources import sec


def check(settings: Settings, tickers: list[str], as_of: str | None) -> None:
    clock.as_of(as_of)
    if not subjects.distinct(tickers):
        raise BadInput("Name at least one ticker.")
    if not settings.offline:
        sec.identity(settings)
