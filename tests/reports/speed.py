"""Times `render_note` on a note of typical size: python -m tests.reports.speed"""

import json
import time
from statistics import median

from msgspec.structs import replace

from tests.reports.sample import QUARTERS, YEAR, filed, sample_note
from tieout.core.figure import derive
from tieout.reports.note import render_note


def typical_note():
    """The sample, padded to the number of receipts that a real filer's note has."""
    note = sample_note()
    figures = dict(note.dossier.figures)
    for line in range(8):
        parts = [filed(f"Line {line}", value, period) for period in QUARTERS[1:] for value in (1e6, 2e6)]
        figures[f"line.{line}"] = derive(33e6, "USD", YEAR, " + ".join(["{}"] * len(parts)), *parts)
    return replace(note, dossier=replace(note.dossier, figures=figures))


def milliseconds(note):
    start = time.process_time()
    render_note(note)
    return (time.process_time() - start) * 1000


if __name__ == "__main__":
    note = typical_note()
    receipts = json.loads(render_note(note).json)["receipts"]
    print(f"{len(note.dossier.figures)} dossier figures, {len(receipts)} receipts; median CPU time of 50")
    print(f"receipt ids already hashed: {median(milliseconds(note) for _ in range(50)):.1f} ms")
    print(f"new figures: {median(milliseconds(typical_note()) for _ in range(50)):.1f} ms")
