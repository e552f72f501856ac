"""Commands that fetch and look up. None of them imports Prefect."""

from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli.app import AsOf, History, Json, Offline, SpanOption, Tickers, app, workspace
from tieout.cli.output import complain, print_figures, print_json, print_table, printable

if TYPE_CHECKING:
    from tieout.core.figure import Figure

Metrics = Annotated[list[str], typer.Option("--metric", "-m", metavar="METRIC", help="See `tieout metrics`.")]


@app.command()
def fetch(tickers: Tickers, as_json: Json = False) -> None:
    """Bring the desk's filings and prices up to date."""
    from tieout.tasks import fetching

    with workspace(always_ask=True) as work:
        results = fetching.fetch(work, tickers)
    if as_json:
        print_json([result._asdict() for result in results])
    else:
        print_table(("ticker", "last price", "last report"), (result[:3] for result in results))
    for message, names in fetching.by_error(results).items():
        complain(message if message.startswith(f"{names[0]} ") else f"{', '.join(names)}: {message}")
    raise typer.Exit(any(result.error for result in results))


@app.command()
def figures(
    tickers: Tickers,
    metrics: Metrics,
    span: SpanOption = "ttm",
    history: History = False,
    as_of: AsOf = None,
    offline: Offline = False,
    as_json: Json = False,
) -> None:
    """Print figures, each with its receipt."""
    from tieout.tasks.analysis import lookups

    with workspace(as_of, offline=offline) as work:
        print_figures(lookups.figures(work, tickers, metrics, span, history=history), as_json)


@app.command()
def macro(
    series: Annotated[str, typer.Argument(metavar="SERIES", help="A FRED series id, such as DGS10.")],
    history: History = False,
    as_of: AsOf = None,
    offline: Offline = False,
    as_json: Json = False,
) -> None:
    """Print a FRED series as it stood at the time."""
    from tieout.tasks.analysis import lookups

    with workspace(as_of, offline=offline, needs_sec=False) as work:
        print_figures(lookups.macro(work, series, history=history), as_json)


@app.command()
def receipt(receipt_id: Annotated[str, typer.Argument(metavar="ID")], as_json: Json = False) -> None:
    """Trace a figure through its formula to its sources."""
    from tieout.core import records
    from tieout.tasks.analysis import lookups

    with workspace(needs_sec=False) as work:
        figure = lookups.receipt(work, receipt_id)
    if as_json:
        print_json(records.nested_receipt(figure))
    else:
        _print_receipt(figure)


@app.command("metrics")
def list_metrics(as_json: Json = False) -> None:
    """List the metrics and what each means."""
    from tieout.warehouse.metrics import catalog
    from tieout.warehouse.metrics.crypto import meanings

    table = meanings.added_to(catalog.described())
    if as_json:
        print_json(table)
    else:
        print_table(("metric", "unit", "meaning"), ((row["name"], row["unit"], row["meaning"]) for row in table))


def _print_receipt(figure: "Figure", indent: str = "", letter: str = "") -> None:
    from string import ascii_lowercase

    from tieout.core import clock, formats
    from tieout.core.receipt import Assumed, Derived, Reported

    source, what = figure.receipt, ", ".join(filter(None, (figure.label, formats.period(figure.period))))
    print(printable(f"{indent}{letter}{what}: {formats.exact(figure.value, figure.unit)}  [{figure.id}]"))
    if isinstance(source, Derived):
        details = [f"= {source.formula}"]
    elif isinstance(source, Reported):
        origin = " ".join(filter(None, (source.source, source.form, source.accession, source.field)))
        details = [f"{origin}, known {clock.iso(source.known_at)}", source.url]
    elif isinstance(source, Assumed):
        details = [f"assumed by {source.by}, within {source.low:g} to {source.high:g}"]
    else:
        details = [f'"{source.text}"', source.url]
    for line in (*details, *(figure.notes if not indent else ())):
        print(printable(f"{indent}    {line}"))
    if isinstance(source, Derived):
        for name, term in zip(ascii_lowercase, source.inputs, strict=False):
            _print_receipt(term, f"{indent}    ", f"{name}: ")
