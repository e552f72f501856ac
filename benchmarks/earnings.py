"""A night on which every name reports: the release is fetched and read, and a results note is argued and written."""

import json

from benchmarks import harness
from benchmarks.harness import ORIGINALS, clones, tieout

# The first of the mirror's repeated companies gave its results on the second of these days.
EVE, NIGHT = "2025-07-30", "2025-07-31"


def main() -> None:
    asked = harness.arguments(__doc__, names=100)
    listed = asked.names * ORIGINALS
    names = clones(listed)[::ORIGINALS]
    with (
        harness.mirror(asked.mirror, listed, EVE) as before,
        harness.mirror(asked.mirror, listed, NIGHT) as after,
        harness.desk(before) as environment,
    ):
        tieout(environment, "sweep", *names, "--as-of", EVE)
        for run in ("results night", "the same again"):
            timed = tieout(environment | {"TIEOUT_MIRROR": after}, "earnings", *names, "--as-of", NIGHT, "--json")
            written = sum(note["status"] == "covered" for note in json.loads(timed.output)["notes"])
            print(f"{run}: {written} notes in {timed.seconds:.1f} s and {timed.peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
