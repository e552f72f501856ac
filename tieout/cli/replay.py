"""`tieout replay`."""

from typing import Annotated

import typer

from tieout.cli.app import Json, Offline, app, load_settings
from tieout.cli.output import complain, print_json, printable
from tieout.cli.progress import progress_bar


@app.command()
def replay(
    first: Annotated[str, typer.Option("--from", metavar="DAY", show_default=False)],
    last: Annotated[str, typer.Option("--to", metavar="DAY", show_default=False)],
    tickers: Annotated[list[str] | None, typer.Argument(metavar="[TICKER...]", help="Default: the watchlist.")] = None,
    every: Annotated[str, typer.Option(metavar="month|quarter|filing", help="When to argue.")] = "month",
    blind: Annotated[
        bool, typer.Option("--blind", help="Hide the name, the dates and the scale from the model.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only estimate the calls and their cost.")] = False,
    offline: Offline = False,
    as_json: Json = False,
) -> None:
    """Argue past dates from the data known then. Run it again to resume."""
    from tieout.flows.launch import prefect_server
    from tieout.tasks.operations import preflight
    from tieout.tasks.record.replay import window
    from tieout.tasks.sweep import selection

    settings = load_settings(offline=offline)
    window(first, last, every)
    preflight.check(settings, selection.wanted(settings.desk, tickers or [], None)[0], last)
    options = {"desk": str(settings.desk), "offline": settings.offline, "blind": blind or None}
    with progress_bar(), prefect_server():
        from tieout.flows.replay import replay

        summary = replay(first, last, tickers, every, options, dry_run)
    if as_json:
        print_json(summary)
    else:
        done = f"{summary['planned']:,} calls to make" if dry_run else f"{summary['made']:,} calls made"
        print(
            f"{done}; {summary['already_made']:,} made before; {summary['unlisted']:,} dates without prices or filings."
        )
        for name, cost in summary.get("estimate", {}).items():
            dollars = "no known price" if cost["dollars"] is None else f"${cost['dollars']:,.2f}"
            print(f"{name.capitalize()}: {cost['calls']:,} model calls, {cost['tokens']:,} tokens, {dollars}.")
        print(*map(printable, summary.get("health", ())), "" if dry_run else "`tieout audit` scores them.", sep="\n")
    for failure in summary["failures"]:
        complain(f"{failure['ticker']}: {failure['error']}")
    raise typer.Exit(bool(summary["failures"]))
