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


class CorruptReply(SourceError):
    """The reply was not in the service's format. Often passing, so it is retried."""


class ModelError(TieoutError):
    """The model gave no usable reply. That is a failure, never a pass."""


class DamagedDesk(TieoutError):
    pass
