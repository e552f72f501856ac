"""A cold sweep and a quiet night against edgartools' time for one number, and what ten times the names cost."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, median_low
from typing import NamedTuple

from benchmarks import harness
from benchmarks.harness import ORIGINALS, QUIET_NIGHTS, Row, Timed, clones, duration, tieout

ONE_PROCESS = {"LOKY_MAX_CPU_COUNT": "1"}
MOST_IN_ONE_PROCESS = 104
ENOUGH_NAMES, ROUNDS = 500, 5  # with fewer names, a flow's start varies by as much as they all take
PEER = "a company in edgartools"


class Nights(NamedTuple):
    names: int
    cold: Timed
    quiet: Timed
    downloads: int  # of companyfacts, on the quiet night
    peer: float  # seconds a company, timed after each night, since a shared machine's pace drifts


def rows(script: Path, names: int) -> Iterator[Row]:
    with (
        harness.mirror(script, names, QUIET_NIGHTS[0]) as first,
        harness.mirror(script, names, QUIET_NIGHTS[1]) as second,
    ):
        for url, night in zip((first, second), QUIET_NIGHTS, strict=True):
            with harness.desk(url) as environment:
                tieout(environment, "sweep", *clones(ORIGINALS), "--as-of", night)  # warms the mirror
        sizes = [names // 10, names] * (ROUNDS if names < ENOUGH_NAMES else 1)
        runs = [two_nights(first, second, size, {}) for size in sizes]
        few, many = typical(runs[::2]), typical(runs[1::2])
        alone = [two_nights(first, second, size, ONE_PROCESS) for size in (ORIGINALS, min(names, MOST_IN_ONE_PROCESS))]
    peer, peer_alone = (mean(nights.peer for nights in pair) for pair in ((few, many), alone))
    (cold, quiet), (cold_alone, quiet_alone) = each_further(few, many), each_further(*alone)
    yield harness.faster("Cold sweep with the rules, each further name", cold, peer, PEER, 2)
    yield harness.faster("The same, in one process", cold_alone, peer_alone, PEER)
    yield harness.faster("A night with no news, each further name", quiet, peer, PEER, 4)
    yield harness.faster("The same, in one process", quiet_alone, peer_alone, PEER)
    yield Row("Companyfacts downloads on that night", str(many.downloads), goal="none", is_met=not many.downloads)
    yield Row(f"Cold sweep of {ORIGINALS} names", duration(alone[0].cold.seconds))
    yield from scaling(few, many)


def two_nights(first: str, second: str, names: int, variables: dict[str, str]) -> Nights:
    with harness.desk(first) as environment:
        cold = tieout(environment | variables, "sweep", *clones(names), "--as-of", QUIET_NIGHTS[0])
        between = harness.peer(environment)["company"]
        harness.requests_seen(second)
        tomorrow = environment | variables | {"TIEOUT_MIRROR": second}
        quiet = tieout(tomorrow, "sweep", *clones(names), "--as-of", QUIET_NIGHTS[1])
        downloads = harness.requests_seen(second)["companyfacts"]
        return Nights(names, cold, quiet, downloads, mean((between, harness.peer(environment)["company"])))


def typical(runs: Sequence[Nights]) -> Nights:
    names, cold, quiet, downloads, peer = zip(*runs, strict=True)
    return Nights(names[0], median_low(cold), median_low(quiet), max(downloads), mean(peer))


def each_further(few: Nights, many: Nights) -> tuple[float, float]:
    """Seconds for a further name, cold and on the quiet night."""
    more = many.names - few.names
    return (many.cold.seconds - few.cold.seconds) / more, (many.quiet.seconds - few.quiet.seconds) / more


def scaling(few: Nights, many: Nights) -> Iterator[Row]:
    work, small, large = f"Cold sweep of {many.names:,} names", few.cold, many.cold
    longer, larger, size = large.seconds / small.seconds, large.peak_mb / small.peak_mb, f"{large.peak_mb:,.0f} MB"
    against = f"{duration(small.seconds)}, {few.names} names"
    yield Row(work, duration(large.seconds), against, f"{longer:.2f}", "at most 11", longer <= 11)
    against = f"{small.peak_mb:,.0f} MB, {few.names} names"
    yield Row("Its memory, all processes together", size, against, f"{larger:.2f}", "at most 2", larger <= 2)
    for run in (run for run in (few, many) if run.names == 500):
        peak = run.cold.peak_mb
        yield Row("Memory at 500 names", f"{peak:,.0f} MB", goal="under 2,000 MB", is_met=peak < 2000)
