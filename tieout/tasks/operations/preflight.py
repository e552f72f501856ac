"""What can be refused before a flow starts, at once and in one message."""

from tieout.core import clock
from tieout.core.errors import BadInput
from tieout.core.settings import Settings
from tieout.core.tickers import is_crypto
from tieout.tasks import subjects
from tieout.warehouse.sources import sec


def check(settings: Settings, tickers: list[str], as_of: str | None) -> None:
    clock.as_of(as_of)
    if not (names := subjects.distinct(tickers)):
        raise BadInput("Name at least one ticker.")
    if not settings.offline and not all(map(is_crypto, names)):
        sec.identity(settings)
