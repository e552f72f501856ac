"""`tieout earnings calendar` and `tieout earnings estimates`. The `earnings` command hands these words on."""

from pathlib import Path
from typing import Annotated

import typer

from tieout.cli.app import AsOf, Json, Offline, load_settings, workspace
from tieout.cli.output import complain, print_json, print_table, printable

AnyTickers = Annotated[list[str] | None, typer.Argument(metavar="[TICKER...]", show_default=False)]

earnings_tools = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
estimate_commands = typer.Typer(help="Import and list your estimates.", no_args_is_help=True, rich_markup_mode=None)
earnings_tools.add_typer(estimate_commands, name="estimates")


@earnings_tools.command("calendar")
def show_calendar(
    tickers: AnyTickers = None,
    days: Annotated[int | None, typer.Option(metavar="N", min=0, help="Only dates within this many days.")] = None,
    as_of: AsOf = None,
    offline: Offline = False,
    ics: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the dates for a calendar app.")] = None,
    as_json: Json = False,
) -> None:
    """Print when each name reports next. Default: the watchlist."""
    from tieout.core import clock
    from tieout.core.errors import NotCovered, UnknownTicker
    from tieout.tasks import companies
    from tieout.tasks.earnings import calendar
    from tieout.tasks.sweep import selection

    with workspace(as_of, offline=offline) as work:
        chosen = selection.select(work, tickers or [], None)
        unknown = [error for error in chosen.found.values() if isinstance(error, UnknownTicker)]
        if unknown and not chosen.known:
            raise unknown[0]
        calendar.fetch_indexes(work, chosen.known)
        failed = bool(work.troubles) or any(tickers or not isinstance(error, NotCovered) for error in unknown)
        calendar.refresh(work, chosen.known)
        found, today = calendar.upcoming(work, chosen.known), clock.day_of(work.as_of)
        work.warnings += [line for subject in chosen.known for line in companies.offline_warnings(work, subject)]
    names = {subject.ticker: subject.name for subject in chosen.known}
    dates = [due for due in found.values() if days is None or (due.day - today).days <= days]
    if ics:
        from tieout.reports.ics import calendar_file

        ics.expanduser().write_bytes(calendar_file(dates, names, calendar.last_results(work, chosen.known), work.as_of))
    for error in unknown:
        complain(str(error))
    if undated := [ticker for ticker in names if ticker not in found]:
        complain(f"No date for {', '.join(undated)}: no vendor lists one, and the desk has no recent results to go by.")
    if as_json:
        print_json(dates)
    elif dates:
        lines = ((due.day, f"{due.day:%a}", due.ticker, due.hour, due.source, names[due.ticker]) for due in dates)
        print_table(("date", "day", "ticker", "hour", "source", "company"), lines)
    elif found:
        print(f"No name reports within {days} day{'s' * (days != 1)}.")
    raise typer.Exit(failed)


@estimate_commands.command("import")
def import_estimates(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="CSV or xlsx: ticker, period, metric, value, basis, date, source.")
    ],
    dates: Annotated[str | None, typer.Option(metavar="dmy|mdy|ymd", help="How to read 03/04/2024.")] = None,
    as_json: Json = False,
) -> None:
    """Add dated estimates of revenue and EPS, for results notes to compare with."""
    from tieout.tasks.userfiles import estimate_import

    result = estimate_import.import_file(load_settings(needs_sec=False), file.expanduser(), dates and dates.lower())
    if as_json:
        return print_json(result)
    counts = (("Corrected", result.corrected), ("Already there", result.repeated))
    others = "".join(f" {what}: {count:,}." for what, count in counts if count)
    for line in (f"Added {result.new:,} estimate{'s' * (result.new != 1)}.{others}", *result.remarks):
        print(printable(line))
    return None


@estimate_commands.command("show")
def show_estimates(tickers: AnyTickers = None, as_of: AsOf = None, as_json: Json = False) -> None:
    """Print the imported estimates."""
    from tieout.core import clock, formats
    from tieout.tasks import subjects
    from tieout.tasks.earnings import estimates
    from tieout.warehouse.store.store import Store

    store, instant = Store(load_settings(needs_sec=False).desk), None if as_of is None else clock.as_of(as_of)
    found = estimates.listed(store, subjects.distinct(tickers or []), instant)
    if as_json:
        print_json(found)
    elif not found:
        print("No estimates. Add some with `tieout earnings estimates import FILE`.")
    else:
        lines = (
            (row.ticker, row.period_end, row.metric, formats.number(row.value, row.unit), row.date, row.source)
            for row in found
        )
        print_table(("ticker", "period", "metric", "value", "date", "source"), lines, {"value"})
