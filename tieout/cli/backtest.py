"""`tieout backtest`."""

from typing import Annotated, Any

import typer

from tieout.cli.app import AsOf, Json, Offline, app, load_settings
from tieout.cli.output import complain, print_json, print_table, printable
from tieout.core.errors import BadInput


@app.command()
def backtest(
    tickers: Annotated[
        list[str] | None, typer.Argument(metavar="[TICKER...]", help="For a rule. Default: the watchlist.")
    ] = None,
    analyst: Annotated[str | None, typer.Option(metavar="NAME", help="Whose calls, if there are several.")] = None,
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help="Which kind of call, likewise.")] = None,
    horizon: Annotated[int | None, typer.Option(min=1, max=1260, metavar="SESSIONS", help="Default: 63.")] = None,
    where: Annotated[list[str] | None, typer.Option(metavar="RULE", help='Test a rule, such as "pe < 20".')] = None,
    every: Annotated[str | None, typer.Option(metavar="month|quarter", help="For a rule. Default: month.")] = None,
    span: Annotated[str | None, typer.Option(metavar="quarter|year|ttm", help="For a rule. Default: ttm.")] = None,
    first: Annotated[str | None, typer.Option("--from", metavar="DAY", help="A rule needs it.")] = None,
    last: Annotated[str | None, typer.Option("--to", metavar="DAY", help="Default: the as-of day.")] = None,
    cost_bps: Annotated[float | None, typer.Option(metavar="N", help="On each trade. Default: 10.")] = None,
    borrow_bps: Annotated[float | None, typer.Option(metavar="N", help="On shorts, a year. Default: 50.")] = None,
    as_of: AsOf = None,
    offline: Offline = False,
    as_json: Json = False,
) -> None:
    """Run an analyst's calls, or a screen rule, as a portfolio with costs."""
    if where and (analyst, kind, horizon) != (None, None, None):
        raise BadInput("--analyst, --kind and --horizon are for calls, and do not go with --where.")
    if not where and (tickers or every or span):
        raise BadInput('Tickers, --every and --span are for a rule. Give one, like --where "pe < 20".')
    from tieout.core import clock
    from tieout.tasks.record import backtest, strategies
    from tieout.tasks.workspace import Workspace

    costs, instant = backtest.chosen_costs(cost_bps, borrow_bps), clock.as_of(as_of)
    with Workspace(load_settings(offline=offline, needs_sec=bool(where)), instant) as work:
        start, end = backtest.period(work, first, last)
        if not where:
            strategy = strategies.of_calls(work, analyst, kind, horizon or work.settings.horizon, start, end)
        elif start:
            strategy = strategies.of_rule(work, where, tickers or [], span or "ttm", every or "month", start, end)
        else:
            raise BadInput("Say when the rule starts, like --from 2020-01-01.")
        result = backtest.run(work, strategy, costs)
    (print_json if as_json else _print)(result)
    for warning in result["warnings"]:
        complain(warning)


def _print(result: dict[str, Any]) -> None:
    from tieout.audit.curves import STATISTICS
    from tieout.core import formats

    tracks = result["summary"].values()
    names = [track["name"] for track in tracks]
    lines = (
        [label, *("n/a" if track[name] is None else formats.number(track[name], unit) for track in tracks)]
        for name, (label, unit, _) in STATISTICS.items()
    )
    print(printable(f"{result['title']} ({result['kind']}), {result['from']} to {result['to']}"), end="\n\n")
    print_table(("", *names), lines, names)
    print(f"\nA trade costs {result['cost_bps']:g} basis points, and a short {result['borrow_bps']:g} a year.")
    print(f"Survivorship: {result['survivorship']}\n\nOpen {result['index']}")
