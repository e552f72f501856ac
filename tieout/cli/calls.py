"""Commands on the record of calls. None of them uses the network."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli.app import AsOf, Json, app, load_settings
from tieout.cli.output import complain, print_json, print_table, printable

if TYPE_CHECKING:
    from tieout.tasks.record.call_record import Imported
    from tieout.warehouse.store.state import State

MOST_BAD_SHOWN = 50
MOST_ANALYSTS_SHOWN = 8

commands = typer.Typer(help="Import, list and check the record of calls.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(commands, name="calls")


@commands.command("import")
def import_file(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="CSV or xlsx: ticker, date, stance, confidence, analyst.")
    ],
    analyst: Annotated[str | None, typer.Option(metavar="NAME", help="For rows that name none.")] = None,
    dates: Annotated[str | None, typer.Option(metavar="dmy|mdy|ymd", help="How to read 03/04/2024.")] = None,
    skip_bad: Annotated[bool, typer.Option("--skip-bad", help="Take the good rows even if some are bad.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Read the file and add nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Add past calls to the record, for `audit` and `backtest`. They cannot be taken out again."""
    from tieout.tasks.record import call_record

    settings, order = load_settings(needs_sec=False), dates and dates.lower()
    result = call_record.import_file(settings, file.expanduser(), analyst, order, skip_bad=skip_bad, dry_run=dry_run)
    refused = bool(result.bad) and not skip_bad
    for row in result.bad[:MOST_BAD_SHOWN]:
        complain(f"{file.name}, line {row['line']}: {row['problem']}")
    if len(result.bad) > MOST_BAD_SHOWN:
        complain(f"And {len(result.bad) - MOST_BAD_SHOWN:,} more. --json lists them all.")
    if refused:
        rest = f", or take the {_count(result.new, 'new call')} with --skip-bad" if result.new else ""
        complain(f"Nothing was imported. Fix the {_count(len(result.bad), 'bad row')}{rest}.")
    if as_json:
        print_json(result)
    elif not refused:
        for line in (_summary(result, "Would add" if dry_run else "Added"), *result.remarks):
            print(printable(line))
    raise typer.Exit(2 if refused else 0)


@commands.command("list")
def list_calls(
    ticker: Annotated[str | None, typer.Argument(metavar="[TICKER]", show_default=False)] = None,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """Print the desk's own calls and the imported ones, oldest first."""
    from tieout.core import clock
    from tieout.tasks.record import call_record

    found = call_record.listed(_state(), ticker, None if as_of is None else clock.as_of(as_of))
    if as_json:
        print_json(found)
    elif not found:
        print("No calls. They come from `tieout sweep`, `tieout replay` and `tieout calls import FILE`.")
    else:
        lines = (
            (
                *(call["number"], _when(call["as_of"]), call["ticker"], call["stance"]),
                "" if call["confidence"] is None else f"{call['confidence']:.1%}",
                *(call["analyst"], call["run"] or "imported"),
            )
            for call in found
        )
        print_table(("number", "made", "ticker", "stance", "confidence", "analyst", "from"), lines, {"confidence"})


@commands.command()
def verify(as_json: Json = False) -> None:
    """Check that no call was edited or removed after it was written."""
    from tieout.tasks.record import call_record

    result = call_record.verified(_state())
    if as_json:
        print_json(result)
    elif result["ok"]:
        last = f" The last hash is {result['last_hash']}." if result["calls"] else ""
        print(f"The record of {_count(result['calls'], 'call')} is intact.{last}")
    if call := result["broken"]:
        complain(
            f"Call {call['number']} ({call['ticker']}, {_when(str(call['as_of']))}, by {call['analyst']}) was edited, "
            "or the one before it was removed. Restore state.db from a backup."
        )
    raise typer.Exit(not result["ok"])


def _state() -> "State":
    from tieout.warehouse.store.store import Store

    return Store(load_settings(needs_sec=False).desk).state


def _when(instant: str) -> str:
    """A day's end is just the day."""
    return instant[:10] if "T23:59:59" in instant else instant[:16].replace("T", " ")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _summary(result: "Imported", verb: str) -> str:
    text = f"{verb} {_count(result.new, 'call')}"
    if result.first and result.last:
        few = len(result.analysts) <= MOST_ANALYSTS_SHOWN
        names = ", ".join(result.analysts) if few else _count(len(result.analysts), "analyst")
        text += f" by {names}, from {result.first[:10]} to {result.last[:10]}"
    repeated = f" Already there: {result.repeated:,}." if result.repeated else ""
    return f"{text}.{repeated}" + (f" Skipped {_count(len(result.bad), 'bad row')}." if result.bad else "")
