"""`tieout audit`."""

from typing import Annotated, Any

import typer

from tieout.cli.app import AsOf, Json, Offline, app, load_settings
from tieout.cli.output import complain, print_json, print_table


@app.command()
def audit(
    horizon: Annotated[
        int | None, typer.Option(min=1, max=1260, metavar="SESSIONS", help="Default: the desk's, 63.")
    ] = None,
    as_of: AsOf = None,
    offline: Offline = False,
    as_json: Json = False,
) -> None:
    """Score every call against what happened."""
    from tieout.core import clock
    from tieout.flows.launch import prefect_server

    clock.as_of(as_of)
    settings = load_settings(offline=offline, needs_sec=False)
    with prefect_server("tieout.flows.audit"):
        from tieout.flows.audit import audit

        result = audit(horizon, as_of, {"desk": str(settings.desk), "offline": settings.offline}).items[0]
    if as_json:
        print_json(result)
    else:
        print_audit(result)
    for warning in result["summary"]["warnings"]:
        complain(warning)
    raise typer.Exit(not result["summary"]["record_intact"])


def print_audit(result: dict[str, Any]) -> None:
    from tieout.core import formats, units

    shown = {"judged": units.NUMBER, "hit_rate": units.RATIO, "excess_return": units.POINTS, "skill": units.POINTS}

    def cells(record: dict[str, Any]) -> list[object]:
        numbers = (
            "n/a" if record[name] is None else formats.number(record[name], unit) for name, unit in shown.items()
        )
        return [record["kind"], record["analyst"], *numbers, record["verdict"]]

    if not result["calls"]:
        print("The desk has no calls yet. Run `tieout sweep`, `tieout replay` or `tieout calls import`.")
        return
    headings = [name.replace("_", " ") for name in shown]
    print_table(("kind", "analyst", *headings, "verdict"), map(cells, result["summary"]["records"]), headings)
    print(f"\nOpen {result['index']}")
