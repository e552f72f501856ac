"""Commands for whoever keeps the desk running. Only `schedule` needs Prefect."""

import os
import signal
import sys
from collections import Counter
from contextlib import suppress
from datetime import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli.app import Json, app, load_settings
from tieout.cli.output import print_json, print_table, printable
from tieout.core.errors import BadInput

if TYPE_CHECKING:
    from tieout.core.records import Record
    from tieout.tasks.doctor.finding import Finding

PREFECT_PATIENCE = 10  # seconds


@app.command()
def init(
    identity: Annotated[str | None, typer.Option(metavar="TEXT", help="Your name and e-mail, for the SEC.")] = None,
    watchlist: Annotated[Path | None, typer.Option(metavar="FILE", help="The names to follow.")] = None,
    soul: Annotated[bool, typer.Option("--soul", help="Copy SOUL.md to edit. Upgrades then leave it alone.")] = False,
) -> None:
    """Create the desk. Nothing that exists is overwritten."""
    from tieout.tasks.operations import new_desk
    from tieout.tasks.userfiles import watchlists

    settings = load_settings(needs_sec=False)
    if identity is None and not settings.edgar_identity and sys.stdin and sys.stdin.isatty():
        identity = typer.prompt("The SEC asks who is calling. Your name and e-mail", err=True)
    for line in new_desk.create(settings, identity, watchlist and watchlist.expanduser(), soul=soul):
        print(printable(line))
    steps = [] if identity or settings.edgar_identity else ['tieout init --identity "Your Name you@example.com"']
    steps += [] if (settings.desk / watchlists.FILE).exists() else ["tieout watchlist import FILE"]
    print("\nNext:", *steps, "tieout doctor", "tieout schedule", sep="\n  ")


@app.command()
def doctor(
    offline: Annotated[bool, typer.Option("--offline", help="Skip the checks that use the network.")] = False,
    as_json: Json = False,
) -> None:
    """Check the settings, the keys, the sources, the model and the desk's files."""
    from tieout.tasks.doctor.examine import examine
    from tieout.tasks.doctor.finding import Finding, attempt

    try:
        settings = load_settings(offline=offline, needs_sec=False)
    except BadInput as error:
        found = [Finding("settings", "failed", str(error), "Correct it. The other checks need the settings.")]
    else:
        found = [*examine(settings), *attempt("Prefect", lambda: [_prefect(settings.offline)])]
    failed = sum(finding.status == "failed" for finding in found)
    if as_json:
        print_json({"ok": not failed, "checks": found})
    else:
        lines = [[(f.status, f.check, f.detail), *([("", "", f"Fix: {f.fix}")] if f.fix else [])] for f in found]
        print_table(("status", "check", ""), (line for pair in lines for line in pair))
        print(f"\n{failed or 'No'} check{'s' if failed > 1 else ''} failed.")
    raise typer.Exit(bool(failed))


@app.command()
def runs(
    last: Annotated[int, typer.Option(metavar="N", min=1, max=10**6, help="How many of the latest runs.")] = 20,
    as_json: Json = False,
) -> None:
    """List recent runs, newest first."""
    from tieout.tasks.operations import run_records

    found = run_records.recent(load_settings(needs_sec=False).desk, last)
    if as_json:
        print_json(found)
    elif found:
        tallies = ("covered", "carried", "failed")
        headings = ("started", "flow", "as of", "analyst", "status", *tallies, "delivery", "report")
        print_table(headings, map(_run_cells, found), tallies)
        _print_latest(found)
    else:
        print("The desk has no runs yet. `tieout sweep` makes one.")


@app.command()
def schedule(
    at: Annotated[str | None, typer.Option(metavar="HH:MM", help="In New York. Default: sweep_at, or 22:30.")] = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="For Prefect's server and UI.")] = 4200,
    as_of: Annotated[
        str | None, typer.Option("--as-of", metavar="DAY", help="Catch up on this session instead of the latest.")
    ] = None,
) -> None:
    """Sweep the watchlist after each session, on a Prefect server with its UI, until stopped."""
    from tieout.tasks.operations import preflight
    from tieout.tasks.sweep import selection

    settings = load_settings(sweep_at=at and _time_of_day(at))
    if settings.sweep_at.tzinfo:
        raise BadInput("Write sweep_at with no offset, like 22:30. It is New York's time.")
    preflight.check(settings, selection.wanted(settings.desk, [], None)[0], as_of)
    # Until the runner takes over both signals, either one unwinds the start-up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ["TIEOUT_DESK"] = str(settings.desk)  # for the runs, which each load the settings afresh
    with suppress(KeyboardInterrupt):
        from tieout.flows.schedule import serve

        serve(settings, port, as_of, lambda line: print(printable(line), flush=True))
    print("Stopped.")


def _time_of_day(text: str) -> time:
    hour, _, minute = text.partition(":")
    try:
        return time(int(hour), int(minute))
    except (ValueError, OverflowError):
        raise BadInput(f"Cannot read {text[:40]!r} as a time. Write it like 22:30, in New York's time.") from None


def _prefect(offline: bool) -> "Finding":
    from tieout.flows import launch
    from tieout.tasks.doctor.finding import Finding

    if offline:
        return Finding("Prefect", "skipped", "Not tried offline.")
    if not launch.configured_server():
        return Finding("Prefect", "skipped", "No server is configured, so commands start their own.")
    launch.check_reachable(PREFECT_PATIENCE)
    return Finding("Prefect", "ok", "the configured server answers")


def _run_cells(run: "Record") -> list[object]:
    started, as_of = (run[name][:16].replace("T", " ").removesuffix(" 23:59") for name in ("started_at", "as_of"))
    delivery = ", ".join(f"{count} {status}" for status, count in Counter(d["status"] for d in run["delivery"]).items())
    tallies = (run["covered"], run["carried"], run["failed"])
    return [started, run["flow"], as_of, run["analyst"], run["status"], *tallies, delivery, run["index"]]


def _print_latest(found: list["Record"]) -> None:
    if latest := next((run for run in found if run["finished_at"]), None):
        unsent = (f"Delivery to {d['to']}: {d['error']}." for d in latest["delivery"] if d["error"])
        print(f"\nHealth of {latest['run']}:", *map(printable, (*latest["health"], *unsent)), sep="\n  ")
