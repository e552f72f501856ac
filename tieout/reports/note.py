"""One note as its three files."""

import msgspec

from tieout.core.figure import Figure
from tieout.core.note import Note
from tieout.reports import charts
from tieout.reports.note_json import as_json
from tieout.reports.note_markdown import as_markdown
from tieout.reports.page import lay_out
from tieout.reports.templating import render_page


class Rendered(msgspec.Struct, frozen=True):
    html: str
    markdown: str
    json: bytes
    figures: list[Figure]  # all that the files show


def render_note(note: Note) -> Rendered:
    page = lay_out(note)
    receipts_json = msgspec.json.encode(page.receipts)
    html = render_page(
        "note.html",
        receipts_json,
        page=page,
        price_chart=charts.price_chart(page),
        revenue_chart=charts.revenue_chart(page),
        margin_chart=charts.margin_chart(page),
    )
    return Rendered(
        html, as_markdown(page), as_json(page, receipts_json), [*note.dossier.figures.values(), *page.unnamed]
    )
