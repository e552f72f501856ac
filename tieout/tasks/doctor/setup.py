"""What the user has set: the identity, the watchlist and the addresses. Nothing is sent."""

from collections.abc import Iterator

from tieout.core.settings import Settings
from tieout.tasks.doctor.finding import Finding, attempt
from tieout.tasks.userfiles import watchlists
from tieout.warehouse.sources import sec


def check(settings: Settings) -> list[Finding]:
    return [
        *attempt("identity", lambda: [Finding("identity", "ok", sec.identity(settings))]),
        *attempt("watchlist", lambda: _watchlist(settings), "Correct it, or run `tieout watchlist import FILE`."),
        *attempt("delivery", lambda: _addresses(settings)),
    ]


def _watchlist(settings: Settings) -> Iterator[Finding]:
    if count := len(watchlists.saved(settings.desk).holdings):
        yield Finding("watchlist", "ok", "1 name" if count == 1 else f"{count:,} names")
    else:
        fix = "Run `tieout watchlist import FILE`."
        yield Finding("watchlist", "warning", "It is empty, so a nightly run has nothing to sweep.", fix)


def _addresses(settings: Settings) -> Iterator[Finding]:
    if not settings.notify:
        yield Finding("delivery", "skipped", "TIEOUT_NOTIFY is not set.")
        return
    from tieout.tasks.operations import delivery

    for address in delivery.addresses(settings):
        if address.service is None:
            fix = "Correct it in TIEOUT_NOTIFY."
            yield Finding("delivery", "failed", f"{address.label}: {delivery.UNREADABLE}.", fix)
        else:
            yield Finding("delivery", "ok", f"{address.label} is well formed; nothing was sent")
