"""100,000 calls scored, whole process, against one cold 50-name sweep."""

import json
import resource
from datetime import date, timedelta
from pathlib import Path
from random import Random

from benchmarks import harness
from benchmarks.harness import LAST_DAY, clones, tieout
from tieout.core import clock
from tieout.warehouse.store import calls
from tieout.warehouse.store.store import Store

CALLS = 100_000
SWEPT = 50
DAY_BEFORE = "2026-03-12"  # a second audit of one day would store nothing new
FIRST_DAY, DAYS = date(2017, 1, 1), 3300


def add_calls(desk: Path, names: list[str], analysts: int) -> None:
    """Imported calls, made at random."""
    random, entries = Random(0), {}
    while len(entries) < CALLS:
        ticker, analyst = random.choice(names), f"analyst {random.randrange(analysts)}"
        as_of = clock.end_of(FIRST_DAY + timedelta(random.randrange(DAYS)))
        stance = random.choice(("long", "long", "short", "pass"))
        confidence = None if stance == "pass" else random.randrange(50, 90) / 100
        entry = calls.Entry(
            "import", ticker, None, as_of, clock.now(), analyst, "", "", stance, confidence, 63, "SPY", b""
        )
        entries[ticker, as_of, analyst] = entry
    state = Store(desk).state
    calls.append(state, list(entries.values()))
    state.query("PRAGMA wal_checkpoint(TRUNCATE)")  # or its log would shrink while the desk's growth is measured


def timed(environment: dict[str, str], *words: str) -> tuple[harness.Timed, float]:
    """With processor seconds, which a busy machine disturbs less."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = tieout(environment, *words, "--json")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return run, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def megabytes(path: Path) -> float:
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file()) / 1e6


def main() -> None:
    asked = harness.arguments(__doc__, names=500)
    with harness.mirror(asked.mirror, max(asked.names, 90)) as url:
        for size in (harness.ORIGINALS, SWEPT):  # the first warms the mirror
            with harness.desk(url) as environment:
                sweep, sweep_cpu = timed(environment, "sweep", *clones(size), "--as-of", LAST_DAY)
        print(f"cold sweep of {SWEPT} names: {sweep.seconds:.1f} s, {sweep_cpu:.1f} s of CPU, {sweep.peak_mb:.0f} MB")
        for analysts, names in ((4, 90), (200, asked.names)):
            with harness.desk(url) as environment:
                desk = Path(environment["TIEOUT_DESK"])
                add_calls(desk, clones(names), analysts)
                for prices, as_of in (("fetched", LAST_DAY), ("stored", DAY_BEFORE)):
                    before = megabytes(desk)
                    audit, cpu = timed(environment, "audit", "--as-of", as_of)
                    result = json.loads(audit.output)
                    assert len(result["calls"]) == CALLS
                    print(
                        f"{analysts} analysts on {names} names, prices {prices}: {audit.seconds:.1f} s, "
                        f"{sweep.seconds / audit.seconds:.2f}x; {cpu:.1f} s of CPU, {sweep_cpu / cpu:.2f}x; "
                        f"{audit.peak_mb:.0f} MB; the desk grew {megabytes(desk) - before:.1f} MB, "
                        f"the page is {Path(result['index']).stat().st_size / 1e6:.1f} MB"
                    )


if __name__ == "__main__":
    main()
