"""`tieout earnings` and `tieout initiate`."""

from typing import Annotated

import typer

from tieout.cli.app import AsOf, Json, Offline, Ticker, app, load_settings, workspace
from tieout.cli.output import complain
from tieout.cli.progress import progress_bar
from tieout.cli.research import report


@app.command()
def earnings(
    tickers: Annotated[list[str] | None, typer.Argument(metavar="[TICKER...]", help="Default: the watchlist.")] = None,
    as_of: AsOf = None,
    offline: Offline = False,
    as_json: Json = False,
) -> None:
    """Write each preview, results note and follow-up that is due. Also: `earnings calendar`, `earnings estimates`."""
    from tieout.flows.launch import prefect_server
    from tieout.tasks.operations import preflight
    from tieout.tasks.sweep import selection

    settings = load_settings(offline=offline)
    preflight.check(settings, selection.wanted(settings.desk, tickers or [], None)[0], as_of)
    with progress_bar(), prefect_server():
        from tieout.flows.earnings import earnings

        summary = earnings(tickers, as_of, {"desk": str(settings.desk), "offline": settings.offline}, deliver=True)
    report(summary, as_json, named=bool(tickers))


@app.command()
def initiate(ticker: Ticker, as_of: AsOf = None, offline: Offline = False, as_json: Json = False) -> None:
    """Write the long first note: the business, five years of statements, segments, peers, valuation and risks."""
    from tieout.tasks.earnings import initiation
    from tieout.tasks.sweep import single

    with workspace(as_of, offline=offline, quiet=True) as work:
        summary = single.note(work, ticker, complain, flow="initiate", extend=initiation.extend)
    report(summary, as_json)
