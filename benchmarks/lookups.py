"""`Desk.panel` against edgartools' rate of look-ups, and whole commands against importing edgartools."""

import json
from statistics import median

from benchmarks import harness
from benchmarks.harness import LAST_DAY, clones, python, tieout

PANEL = """
import sys, time, pandas, tieout
desk, dates = tieout.Desk(offline=True), pandas.date_range(end="2026-02-28", periods=100, freq="ME")
started = time.perf_counter()
cells = desk.panel(sys.argv[1:], ["revenue", "operating_margin", "free_cash_flow", "market_cap", "pe"], dates)
print((time.perf_counter() - started) / len(cells))
"""


def main() -> None:
    asked = harness.arguments(__doc__, names=200)
    names = clones(asked.names)
    with harness.mirror(asked.mirror, asked.names) as url, harness.desk(url) as environment:
        tieout(environment, "fetch", *names)
        lookup = harness.peer(environment)["lookup"]
        cell = float(python(environment, "-c", PANEL, *names).output)
        print(f"panel: {cell * 1e6:.0f} us a cell against {lookup * 1000:.1f} ms a look-up, {lookup / cell:.0f}x")

        figures = ("figures", names[0], "-m", "revenue", "-m", "pe", "--as-of", LAST_DAY, "--json")
        receipt = json.loads(tieout(environment, *figures).output)[0]["receipt"]
        loading = median(python(environment, "-c", "from edgar import Company").seconds for _ in range(7))
        for command in (figures, ("receipt", receipt)):
            seconds = median(tieout(environment, *command).seconds for _ in range(7))
            print(f"{command[0]}: {seconds:.2f} s against {loading:.2f} s, {loading / seconds:.1f}x")


if __name__ == "__main__":
    main()
