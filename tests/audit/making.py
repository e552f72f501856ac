"""Calls put straight into a desk's record."""

from datetime import date

from tieout.core import clock
from tieout.warehouse.store import calls

IMPORTED = {"setup": "", "run": "import"}


def instant(when):
    return clock.as_of(when) if isinstance(when, date) or len(when) == 10 else clock.from_iso(when)


def call(ticker, when, stance="long", **fields):
    """The desk's own call, written at its instant and so live."""
    as_of = instant(when)
    confidence = None if stance == "pass" else 0.6
    entry = calls.Entry("run", ticker, None, as_of, as_of, "model", "setup", "", stance, confidence, 63, "", b"")
    return entry._replace(**fields)


def add(work, *entries):
    assert calls.append(work.store.state, list(entries)) == len(entries)
