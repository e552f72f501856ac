"""`tieout sources`."""

import typer

from tieout.cli.app import Json, app, load_settings
from tieout.cli.output import complain, print_json, print_table

HEADINGS = ("source", "status", "keys", "last good reply", "today", "left", "gives")


@app.command()
def sources(as_json: Json = False) -> None:
    """Show each data source: whether it is set up, when it last answered, and what quota is left."""
    from tieout.tasks.operations.source_status import statuses
    from tieout.warehouse.sources import registry

    settings = load_settings(needs_sec=False)
    found, problems = statuses(settings), registry.problems(settings)
    if as_json:
        listed = [each._asdict() | {"keys": [key._asdict() for key in each.keys]} for each in found]
        print_json({"sources": listed, "problems": problems})
    else:
        rows = (
            (name, status, variable and f"{len(keys)} in {variable}", last_reply or "never", today, left, gives)
            for name, gives, status, variable, last_reply, today, left, keys in found
        )
        print_table(HEADINGS, rows, {"today", "left"})
        for problem in problems:
            complain(problem)
    if problems:
        raise typer.Exit(1)
