"""A cold sweep and a quiet night, for each further name, against edgartools' time for one number."""

from benchmarks import harness
from benchmarks.harness import ORIGINALS, clones, tieout

# Consecutive sessions on which none of the mirror's companies filed anything material.
NIGHTS = ("2025-12-29", "2025-12-30")


def main() -> None:
    asked = harness.arguments(__doc__, names=104)
    sizes = (ORIGINALS, asked.names)
    with (
        harness.mirror(asked.mirror, asked.names, NIGHTS[0]) as first,
        harness.mirror(asked.mirror, asked.names, NIGHTS[1]) as second,
    ):
        for url, night in zip((first, second), NIGHTS, strict=True):
            with harness.desk(url) as environment:
                tieout(environment, "sweep", *clones(ORIGINALS), "--as-of", night)  # warms the mirror
                peer = harness.peer(environment)["company"]
        cold, quiet = [], []
        for size in sizes:
            with harness.desk(first) as environment:
                cold.append(tieout(environment, "sweep", *clones(size), "--as-of", NIGHTS[0]))
                harness.requests_seen(second)
                tomorrow = environment | {"TIEOUT_MIRROR": second}
                quiet.append(tieout(tomorrow, "sweep", *clones(size), "--as-of", NIGHTS[1]))
                downloads = harness.requests_seen(second)["companyfacts"]
    print(f"edgartools: {peer * 1000:.0f} ms a company")
    for name, (few, many) in (("cold sweep", cold), ("quiet night", quiet)):
        each = (many.seconds - few.seconds) / (sizes[1] - sizes[0])
        print(
            f"{name}: {each * 1000:.0f} ms a further name, {peer / each:.2f}x; "
            f"{few.seconds:.1f} s for {sizes[0]} names, {many.seconds:.1f} s and {many.peak_mb:.0f} MB for {sizes[1]}"
        )
    print(f"companyfacts downloads on the quiet night: {downloads}")


if __name__ == "__main__":
    main()
