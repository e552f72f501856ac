"""What a module declares about its service, so that the rest of the desk need not name it."""

from typing import NamedTuple

from tieout.warehouse.sources.service import Service


class Source(NamedTuple):
    name: str  # as settings, rows and receipts spell it
    service: Service
    gives: str  # in a few words, for `tieout sources`
    key: str = ""  # the variable that holds its keys
