"""The audit's report."""

from collections.abc import Iterator
from urllib.parse import quote

import msgspec

from tieout.core import clock
from tieout.core.audit import Audit, Figures, Record
from tieout.core.figure import Figure, Value
from tieout.core.records import public_receipts
from tieout.reports import wording
from tieout.reports.printed import Printed, day_text, printed
from tieout.reports.templating import render_page

KINDS = {
    "live": ("Made live", "Written before the market next opened. Only these are a true record."),
    "replayed-after-cutoff": (
        "Replayed, with no memory of the outcome",
        "Argued later from the data known then, by the rules or after the model's knowledge cut-off. "
        "The names were chosen today, so those that failed are missing: survivorship flatters the longs.",
    ),
    "replayed-before-cutoff": (
        "Replayed, and the model may remember",
        "Argued later, at dates before the model's knowledge cut-off or with that unknown. It may know how "
        "they turned out, so this is no evidence of skill. The names were chosen today, which adds survivorship.",
    ),
    "imported": (
        "Imported",
        "From the user's file. The desk cannot tell when they were written, or what was left out.",
    ),
}
# The calibration chart's square, in the SVG's own units.
LEFT, TOP, SIDE = 16, 12, 230


class Dot(msgspec.Struct, frozen=True):
    x: float
    y: float
    low: float | None
    high: float | None
    hit_rate: Printed


def figures_of(audit: Audit) -> list[Figure]:
    values: list[Value] = [value for call in audit.latest for value in (call.own, call.benchmark)]
    for record in audit.records:
        values += (value for figures in _all_figures(record) for value in figures.values())
    return [value for value in values if value]


def render_audit(audit: Audit) -> str:
    kinds = {kind: [record for record in audit.records if record.kind == kind] for kind in KINDS}
    return render_page(
        "audit.html",
        msgspec.json.encode(public_receipts(figures_of(audit))),
        audit=audit,
        as_of=wording.moment(audit.as_of),
        kinds=[(*KINDS[kind], records) for kind, records in kinds.items() if records],
        printed=printed,
        dots=_dots,
        square=(LEFT, TOP, SIDE),
        day=lambda instant: day_text(clock.day_of(instant)),
        href=lambda note: f"../{quote(note)}",
    )


def _all_figures(record: Record) -> Iterator[Figures]:
    yield record.figures
    yield from record.baselines.values()
    for parts in record.by.values():
        yield from parts.values()


def _dots(record: Record) -> list[Dot]:
    """Stated confidence across and hit rate up, both from nothing to certainty."""

    def up(value: Value) -> float | None:
        return round(TOP + SIDE * (1 - value.value), 1) if value else None

    return [
        Dot(
            round(LEFT + SIDE * stated.value, 1),
            up(rate) or 0,
            up(band["hit_rate_low"]),
            up(band["hit_rate_high"]),
            printed(rate),
        )
        for band in record.by.get("confidence", {}).values()
        if (stated := band["mean_confidence"]) and (rate := band["hit_rate"])
    ]
