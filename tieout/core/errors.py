"""Failures that a user can act on. Each carries one plain message and the exit code it earns."""


class TieoutError(Exception):
    exit_code = 1


class BadInput(TieoutError, ValueError):
    """Something the user typed, set or supplied cannot be used."""

    exit_code = 2


class UnknownTicker(BadInput):
    pass


class NotCovered(TieoutError):
    """A real security that the desk does not research, such as a fund."""


class NotACompany(UnknownTicker, NotCovered):
    """A coin or a protocol, given to a command that reads filings."""


class SourceError(TieoutError):
    """A data service gave nothing usable."""


class NoData(SourceError):
    """The service answered, and has nothing on this subject."""


class Refused(SourceError):
    """The service turned the desk away, so asking again will not help."""


class BadKey(Refused):
    """The key is not sent again in this command."""


class NotInPlan(Refused):
    """The key is good, but its plan lacks this symbol or this kind of data."""


class Limited(Refused):
    """The key has met a limit. It rests for `seconds`, in every run on this desk."""

    def __init__(self, message: str, seconds: float = 60) -> None:
        super().__init__(message)
        self.seconds = seconds


class Down(SourceError):
    """An optional source is broken or hanging. The message names it, and is the same for every name."""


class CorruptReply(SourceError):
    """The reply was not in the service's format. Often passing, so it is retried."""


class ModelError(TieoutError):
    """The model gave no usable reply. That is a failure, never a pass."""


class DamagedDesk(TieoutError):
    pass
