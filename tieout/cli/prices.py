"""Commands on prices."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tieout.cli.app import Json, app, workspace
from tieout.cli.output import complain, print_json, printable

commands = typer.Typer(help="Import prices that you downloaded.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(commands, name="prices")


@commands.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV or xlsx of daily prices in US dollars.")],
    ticker: Annotated[str | None, typer.Option("--ticker", metavar="TICKER", help="If the file names none.")] = None,
    adjusted: Annotated[
        str | None, typer.Option(metavar="none|splits|all", help="What the closes are adjusted for.")
    ] = None,
    splits: Annotated[
        str | None, typer.Option(metavar="DAY=RATIO,...|none", help="Every split up to the day of the download.")
    ] = None,
    dividends: Annotated[
        str | None, typer.Option(metavar="FILE|DAY=AMOUNT,...|none", help="By ex-date, as paid.")
    ] = None,
    bars: Annotated[str | None, typer.Option(metavar="daily", help="If the dates do not show it.")] = None,
    dates: Annotated[str | None, typer.Option(metavar="dmy|mdy|ymd", help="How to read 03/04/2024.")] = None,
    as_json: Json = False,
) -> None:
    """Add a price history from Yahoo, yfinance, Nasdaq, Stooq or Investing.com. The file is its receipt."""
    from tieout.tasks.userfiles import price_import
    from tieout.tasks.userfiles.price_basis import Untold

    typed = {"ticker": ticker, "adjusted": adjusted, "splits": splits, "dividends": dividends}
    typed |= {"bars": bars, "dates": dates}
    with workspace(offline=True, needs_sec=False) as work:
        while True:
            try:
                result = price_import.import_file(work, file.expanduser(), typed)
                break
            except Untold as untold:
                if as_json or not (sys.stdin and sys.stdin.isatty()):
                    raise
                complain(str(untold))
                typed[untold.option] = typer.prompt(f"--{untold.option}", err=True)
    if as_json:
        print_json(result)
        return
    what = f"{result.ticker}'s prices from {result.first} to {result.last}"
    counts = f"Bars: {result.new:,}. Splits: {result.splits}. Dividends: {result.dividends}."
    for line in (f"Added {what}. {counts}" if result.new else f"The desk has {what} already.", *result.remarks):
        print(printable(line))
