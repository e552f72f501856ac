"""What one note shows, decided once so that its HTML, Markdown and JSON cannot differ."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from tieout.core.alerts import Alert
from tieout.core.dossier import Dossier
from tieout.core.figure import Figure, Gap, Value
from tieout.core.note import NEWS, Edition, Note, Quarter, Sheet
from tieout.core.records import Record, public_receipts
from tieout.reports import dcf_tables, sources, wording
from tieout.reports.argument import Argument, argument
from tieout.reports.printed import Link, Passage, Printed, day_text, event_link, headline, passage, printed
from tieout.reports.sheets import PrintedSheet, printed_sheet

# In order of preference: a bank, or a name with no prices, fills its places from further down.
KEY_FIGURES = (
    *("price", "market_cap", "revenue", "revenue_growth", "operating_margin", "efficiency_ratio"),
    *("return_on_equity", "pe", "fcf_yield", "pb", "eps_diluted", "net_margin", "free_cash_flow"),
    *("gross_margin", "net_cash", "net_income", "equity"),
)
CRYPTO_KEY_FIGURES = (
    *("price", "tvl", "tvl_change_3m", "fees_4w", "revenue_4w", "return_3m", "excess_return_3m", "volatility"),
    *("drawdown", "return_1m", "return_12m", "beta", "momentum", "tvl_change_1m"),
)
KEY_FIGURE_COUNT = 8


class Mismatch(Struct, frozen=True):
    subject: str
    figures: tuple[Printed, ...]  # ours, theirs and the difference


class Results(Struct, frozen=True):
    """One period of the results table: revenue, then each margin."""

    end: str
    cells: list[Printed | Gap]
    remarks: str


class Insert(Struct, frozen=True):
    remarks: dict[str, list[Passage]]  # by heading
    sheets: list[PrintedSheet]


class Page(Struct, frozen=True, kw_only=True):
    note: Note
    as_of: str
    argument: Argument | None
    changes: list[Passage]  # since the last call
    calibrated: Printed | None
    key_figures: list[Printed]
    returns: list[tuple[str, Printed]]  # by ticker
    results_span: str  # "quarter" or "year"
    results_columns: list[str]
    results: list[Results]  # oldest first
    title: str
    front: Insert  # what a special edition puts before the figures
    back: Insert  # and after the argument
    news: list[Passage]
    valuation: list[PrintedSheet]
    sections: dict[str, list[Printed]]
    mismatches: list[Mismatch]
    gaps: dict[str, list[str]]  # reason -> labels
    filings: list[sources.Filing]
    events: list[Link]
    vendors: list[sources.Vendor]
    unnamed: list[Figure]  # shown, but not in the dossier
    receipts: dict[str, Record]


def lay_out(note: Note) -> Page:
    dossier = note.dossier
    named = {name: printed(figure, name) for name, figure in dossier.figures.items()}
    argued = argument(note.debate, dossier) if note.debate else None
    returns = [(line.ticker, printed(line.total_return, "Total return")) for line in note.performance]
    columns = ["Revenue", *note.quarters[0].margins] if note.quarters else []
    results = [_results(quarter, columns) for quarter in note.quarters]
    valuation = [*map(printed_sheet, dcf_tables.sheets(note.debate, note.grid))]
    edition = note.edition or Edition("Research note")
    front, back = _insert(edition.remarks, edition.sheets), _insert(edition.back_remarks, edition.back_sheets)
    changes = [passage(alert.claim, alert) for alert in note.alerts if alert.kind != "first"]
    calibrated = printed(note.calibrated) if note.calibrated else None
    unnamed = _not_in(
        dossier,
        [
            *(argued.figures() if argued else ()),
            *(
                item
                for said in (changes, *front.remarks.values(), *back.remarks.values())
                for each in said
                for item in each.figures
            ),
            *filter(None, [calibrated]),
            *(total for _, total in returns),
            *(cell for sheet in (*front.sheets, *back.sheets, *valuation) for cell in sheet.figures()),
            *(cell for row in results for cell in row.cells if isinstance(cell, Printed)),
        ],
    )
    receipts = public_receipts([*dossier.figures.values(), *unnamed])
    newest_events = sorted(dossier.events.values(), key=lambda event: event.day, reverse=True)
    preferred = CRYPTO_KEY_FIGURES if dossier.is_crypto else KEY_FIGURES
    return Page(
        note=note,
        as_of=wording.moment(dossier.as_of),
        argument=argued,
        changes=changes,
        calibrated=calibrated,
        key_figures=[named[name] for name in preferred if name in named][:KEY_FIGURE_COUNT],
        returns=returns,
        results_span="year" if any(_is_year(quarter.revenue) for quarter in note.quarters) else "quarter",
        results_columns=columns,
        results=results,
        title=edition.title,
        front=front,
        back=back,
        news=[headline(item) for name, item in named.items() if name.startswith(NEWS)],
        valuation=valuation,
        sections=_sections(dossier, named),
        mismatches=[
            Mismatch(item.subject, (named[item.ours], named[item.theirs], named[item.difference]))
            for item in dossier.disagreements
        ],
        gaps=_gaps(dossier),
        filings=sources.filings(receipts.values()),
        events=[event_link(event) for event in newest_events],
        vendors=sources.vendors(receipts.values()),
        unnamed=unnamed,
        receipts=receipts,
    )


def _insert(remarks: Mapping[str, list[Alert]], sheets: Iterable[Sheet]) -> Insert:
    said = {heading: [passage(each.claim, each) for each in alerts] for heading, alerts in remarks.items() if alerts}
    return Insert(said, [*map(printed_sheet, sheets)])


def _not_in(dossier: Dossier, shown: Iterable[Printed]) -> list[Figure]:
    in_dossier = {figure.id for figure in dossier.figures.values()}
    return list({item.figure.id: item.figure for item in shown if item.figure.id not in in_dossier}.values())


def _is_year(value: Value) -> bool:
    return value.period is not None and value.period.is_year


def _results(quarter: Quarter, columns: list[str]) -> Results:
    values = (quarter.revenue, *(quarter.margins[label] for label in columns[1:]))
    cells = [
        value if isinstance(value, Gap) else printed(value, label) for label, value in zip(columns, values, strict=True)
    ]
    remarks = _grouped(
        (cell.reason if isinstance(cell, Gap) else cell.caveats, label)
        for label, cell in zip(columns, cells, strict=True)
    )
    sentences = (f"{', '.join(labels)}: {text.rstrip('.')}." for text, labels in remarks.items() if text)
    return Results(day_text(quarter.end), cells, " ".join(sentences))


def _sections(dossier: Dossier, named: dict[str, Printed]) -> dict[str, list[Printed]]:
    """Every figure of the dossier gets a place, even one that no section lists."""
    sections = {
        heading: [named[name] for name in names if name in named] for heading, names in dossier.sections.items()
    }
    placed = {name for names in dossier.sections.values() for name in names}
    placed |= {name for item in dossier.disagreements for name in (item.ours, item.theirs, item.difference)}
    placed |= {name for name in named if name.startswith(NEWS)}
    sections.setdefault("Other", []).extend(item for name, item in named.items() if name not in placed)
    return {heading: items for heading, items in sections.items() if items}


def _gaps(dossier: Dossier) -> dict[str, list[str]]:
    return _grouped((gap.reason, gap.label or name) for name, gap in dossier.gaps.items())


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """One cause often explains many lines, and is then stated once."""
    groups: dict[str, list[str]] = {}
    for cause, label in pairs:
        labels = groups.setdefault(cause, [])
        if label not in labels:
            labels.append(label)
    return groups
