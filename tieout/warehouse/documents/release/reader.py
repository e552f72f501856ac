"""Reading a release: choose its income statement among all its tables, then gather the rest around that."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from tieout.core.errors import CorruptReply
from tieout.warehouse.documents import plain
from tieout.warehouse.documents.release import cash, guidance, labels, periods, quotes, scales, segments, sheets, slides
from tieout.warehouse.documents.release.grid import grids
from tieout.warehouse.documents.release.income import Statement
from tieout.warehouse.documents.release.model import Finding, Sheet, Span, refusal
from tieout.warehouse.documents.release.outline import Outline, outline
from tieout.warehouse.documents.release.periods import Calendar

Found = tuple[str, Finding]  # with its exhibit's name

READ, NO_STATEMENT = "read", "no income statement"
HEADLINES = ("revenue", "net_income", "eps_diluted")
MOST_STATEMENTS = 8
OLDEST_RESULTS = 270  # days before the filing
SHORTEST_TEXT = 300  # characters; an exhibit with pictures and less than this is a scan
RESULTS = re.compile(
    r"(?:net (?:income|loss|earnings)|(?:earnings|loss) per share|\beps\b)[^.$]{0,60}(?:\$ ?\(?\d|\d,\d{3})"
)
ADVANCE_NOTICE = re.compile(
    r"preliminary|pre-?announce|expects to report|(?:updates|raises|lowers|revises) [^.]{0,40}(?:guidance|outlook)"
)


class Candidate(NamedTuple):
    exhibit: str
    sheet: Sheet
    outline: Outline

    @property
    def rank(self) -> tuple[bool, bool, bool]:
        """A segment or a subsidiary has no earnings per share, and a summary no taxes."""
        complete = "income_tax" in self.outline.picks or "pretax_income" in self.outline.picks
        titled = bool(labels.STATEMENT.search(self.sheet.title))
        return (complete or titled) and (titled or bool(self.outline.eps)), bool(self.outline.eps), titled and complete


def read(exhibits: Mapping[str, bytes], filed: date) -> list[Found]:
    """Everything found, and last the status."""
    first = next(iter(exhibits))
    tables = {name: sheets.sheets(grids(document)) for name, document in exhibits.items()}
    candidates = list(_candidates(tables))
    texts = {first: _text(exhibits[first])}
    if not any(candidate.rank[0] for candidate in candidates):
        texts |= {name: _text(document) for name, document in exhibits.items() if name != first}
        tables = {name: tables[name] + slides.sheets(texts[name]) for name in exhibits}
        candidates = list(_candidates(tables))
    best = max((candidate.rank for candidate in candidates), default=None)
    chosen = [candidate for candidate in candidates if candidate.rank == best][:MOST_STATEMENTS]
    text = texts[first]
    everything = [sheet for found in tables.values() for sheet in found]
    calendar = periods.calendar([candidate.sheet for candidate in chosen], everything, text, filed)
    if calendar and (filed - calendar.end).days > OLDEST_RESULTS:
        calendar = None
    currency = scales.declared_currency(text)
    found = list(_values(chosen, tables, calendar, text, currency)) if calendar else []
    end = calendar.end if calendar else filed
    status = _status(found, end, bool(chosen), exhibits, texts)
    shortest = min((finding.span.quarters for _, finding in found if finding.span.end == end), default=0)
    ahead = guidance.findings(text, calendar or Calendar(filed, None, 0, 0)) if currency == "USD" else []
    found += [(first, finding) for finding in (*ahead, *quotes.findings(text, Span(end, shortest)))]
    source = chosen[0].exhibit if chosen else first
    return [*found, (source, Finding("status", Span(end, shortest), 0, "pure", status))]


def _text(document: bytes) -> str:
    with suppress(CorruptReply):
        return plain.text_of(document)
    return ""


def _candidates(tables: Mapping[str, list[Sheet]]) -> Iterator[Candidate]:
    for name, found in tables.items():
        for index, sheet in enumerate(found):
            if not sheet.lines or _is_other_basis(sheet):
                continue
            lines = outline(sheet)
            for following in found[index + 1 : index + 3]:
                if (lines and lines.eps and lines.shares) or not _continues(sheet, following):
                    break
                sheet = sheet._replace(lines=sheet.lines + following.lines)
                lines = outline(sheet)
            if lines and (lines.eps or labels.STATEMENT.search(sheet.title)):
                yield Candidate(name, sheet, lines)


def _is_other_basis(sheet: Sheet) -> bool:
    return bool(labels.NOT_GAAP.search(sheet.title) or labels.NOT_THE_STATEMENT.search(sheet.title))


def _continues(sheet: Sheet, following: Sheet) -> bool:
    """The rest of a statement, under a repeated header."""
    if following.columns != sheet.columns or following.scale.money not in (0, sheet.scale.money):
        return False
    starts_afresh = any(labels.REVENUE.fullmatch(line.label) for line in following.lines)
    another = re.search(r"cash flow|comprehensive|segment", following.title, re.IGNORECASE)
    return not (starts_afresh or (another and following.title != sheet.title) or _is_other_basis(following))


def _values(
    chosen: list[Candidate], tables: Mapping[str, list[Sheet]], calendar: Calendar, text: str, currency: str
) -> Iterator[Found]:
    kept: dict[tuple[str, Span], Found] = {}
    for name, sheet, lines in chosen:
        sheet = _in_currency(sheet, currency)
        if not sheet.scale.currency:
            continue
        statement = Statement(sheet, lines, text)
        for column, span in calendar.spans(sheet).items():
            for finding in statement.findings(column, span):
                _keep(kept, name, finding)
    revenue, net_income = (
        {span: finding for (_, span), (_, finding) in kept.items() if finding.metric == metric}
        for metric in ("revenue", "net_income")
    )
    yield from kept.values()
    if not kept:
        return
    earned = {span: finding.value for span, finding in net_income.items()}
    flows_for: set[Span] = set()
    parts_for: set[Span] = set()
    for name, found in tables.items():  # the first table to give a period is the company's own
        for sheet in found:
            sheet, spans = _in_currency(sheet, currency), calendar.spans(sheet)
            if not spans or not sheet.scale.currency:
                continue
            flows = list(cash.findings(sheet, _without(spans, flows_for), earned)) if cash.is_cash_flows(sheet) else []
            parts = segments.findings(sheet, _without(spans, parts_for), revenue)
            flows_for |= {finding.span for finding in flows}
            parts_for |= {finding.span for finding in parts}
            yield from ((name, finding) for finding in (*flows, *parts))


def _in_currency(sheet: Sheet, declared: str) -> Sheet:
    return sheet._replace(scale=sheet.scale._replace(currency=declared)) if sheet.scale.currency == "USD" else sheet


def _without(spans: dict[int, Span], done: set[Span]) -> dict[int, Span]:
    """A period that two columns claim belongs to neither."""
    claims = list(spans.values())
    return {column: span for column, span in spans.items() if span not in done and claims.count(span) == 1}


def _keep(kept: dict[tuple[str, Span], Found], exhibit: str, finding: Finding) -> None:
    metric = finding.metric.removeprefix("refused:")
    _, earlier = kept.setdefault((metric, finding.span), (exhibit, finding))
    if earlier.metric == finding.metric == metric:
        if abs(earlier.value - finding.value) > 0.002 * abs(earlier.value):
            kept[metric, finding.span] = exhibit, refusal(metric, finding.span, "two statements give different values")
        elif finding.proven and not earlier.proven:
            kept[metric, finding.span] = exhibit, finding


def _status(
    found: list[Found], end: date, has_statement: bool, exhibits: Mapping[str, bytes], texts: Mapping[str, str]
) -> str:
    current = [finding for _, finding in found if finding.span.end == end]
    if any(finding.metric in HEADLINES[:2] for finding in current):
        return READ
    if refusals := [finding.place for finding in current if finding.metric.startswith("refused:")]:
        return f"unreadable: {refusals[0]}"
    if has_statement:
        return "unreadable: the statement's period or currency cannot be told"
    for name, text in texts.items():
        if not exhibits[name] or (len(text) < SHORTEST_TEXT and b"<img" in exhibits[name].lower()):
            return "unreadable: the exhibit is not text"
        text = text.lower()
        announces = ADVANCE_NOTICE.search(text[: periods.OPENING // 3]) and not labels.STATEMENT.search(
            text.replace("results of operations", "")
        )
        if RESULTS.search(text) and not announces:
            return "unreadable: it speaks of results, but has no income statement that could be read"
    return NO_STATEMENT
