"""Adding to a drafted note: figures for the debate, and what the filings' text says."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from tieout.core.alerts import Alert, remark
from tieout.core.figure import Figure, Value
from tieout.core.note import Edition, Note
from tieout.tasks.filings.filing_text import Reading


def extended(
    note: Note,
    edition: Edition,
    skill: str,
    sections: Mapping[str, Mapping[str, Value]],
    *,
    argue: bool,
    reading: Reading | None = None,
) -> Note:
    """With `argue`, an earlier debate is not carried, since it never saw these figures."""
    reading = reading or Reading()
    added = {
        heading: {name: value for name, value in values.items() if value}
        for heading, values in {
            **sections,
            "Insiders": reading.insiders,
            "From the filings": reading.quotations,
        }.items()
    }
    dossier = replace(
        note.dossier,
        figures=note.dossier.figures | {name: figure for values in added.values() for name, figure in values.items()},
        sections=note.dossier.sections | {heading: tuple(values) for heading, values in added.items() if values},
        skill=skill,
    )
    alerts = (*reading.alerts, *note.alerts)
    if argue and note.debate:
        note, alerts = replace(note, debate=None), (*alerts, remark(f"Argued again for this {edition.title.lower()}."))
    edition = replace(edition, back_remarks=edition.back_remarks | _changes(reading))
    return replace(note, dossier=dossier, edition=edition, alerts=alerts, warnings=(*note.warnings, *reading.problems))


def quoted(passages: Sequence[Figure]) -> list[Alert]:
    return [remark("{{passage}}", passage=passage) for passage in passages]


def _changes(reading: Reading) -> dict[str, list[Alert]]:
    return {heading: quoted(passages) for heading, passages in reading.changes.items()}
