"""`Desk.panel` against edgartools' rate of look-ups, and whole commands against importing edgartools."""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import harness
from benchmarks.harness import LAST_DAY, Row, clones, python, tieout

PANEL_NAMES = 200  # the size for which the goal is set
ROUNDS = 5
REPEATS = 7
PANEL = """
import sys, time, pandas, tieout
desk, dates = tieout.Desk(offline=True), pandas.date_range(end="2026-02-28", periods=100, freq="ME")
started = time.perf_counter()
cells = desk.panel(sys.argv[1:], ["revenue", "operating_margin", "free_cash_flow", "market_cap", "pe"], dates)
print((time.perf_counter() - started) / len(cells))
"""


def rows(script: Path, names: int) -> Iterator[Row]:
    tickers = clones(PANEL_NAMES)
    with harness.mirror(script, len(tickers)) as url, harness.desk(url) as environment:
        tieout(environment, "fetch", *tickers)
        for count in sorted({min(names, PANEL_NAMES), PANEL_NAMES}):
            rounds = [_panel_beside_peer(environment, tickers[:count]) for _ in range(ROUNDS)]
            cell, lookup = sorted(rounds, key=lambda times: times[1] / times[0])[ROUNDS // 2]
            work = f"`Desk.panel`, {count} names by 100 dates by 5 metrics, a cell"
            yield harness.faster(work, cell, lookup, "a `filed_by` look-up", 1000 if count == PANEL_NAMES else None)

        figures = ("figures", tickers[0], "-m", "revenue", "-m", "pe", "--as-of", LAST_DAY, "--json")
        receipt = json.loads(tieout(environment, *figures).output)[0]["receipt"]
        loading = median(python(environment, "-c", "from edgar import Company").seconds for _ in range(REPEATS))
        for command in (figures, ("receipt", receipt)):
            seconds = median(tieout(environment, *command).seconds for _ in range(REPEATS))
            yield harness.faster(f"`tieout {command[0]}`, whole process", seconds, loading, "importing edgartools", 2)


def _panel_beside_peer(environment: dict[str, str], tickers: list[str]) -> tuple[float, float]:
    """Seconds for a cell and for a look-up. The receipts are taken back, so that each panel is the desk's first."""
    state = Path(environment["TIEOUT_DESK"], "state.db")
    before, lookup = state.read_bytes(), harness.peer(environment)["lookup"]
    cell = float(python(environment, "-c", PANEL, *tickers).output)
    for journal in state.parent.glob("state.db-*"):
        journal.unlink()
    state.write_bytes(before)
    return cell, lookup
