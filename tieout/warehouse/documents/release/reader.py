"""Reading a release: find its income statement and its period, then gather the rest around those."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date

from tieout.core.errors import CorruptReply
from tieout.warehouse.documents import plain
from tieout.warehouse.documents.release import cash, choice, guidance, quotes, scales, segments, sheets, slides
from tieout.warehouse.documents.release.calendar import Calendar, calendar_of
from tieout.warehouse.documents.release.grid import grids
from tieout.warehouse.documents.release.income import Statement
from tieout.warehouse.documents.release.model import Finding, Sheet, Span, refusal

Found = tuple[str, Finding]  # with its exhibit's name
Tables = Mapping[str, list[Sheet]]  # by exhibit

READ, NO_STATEMENT = "read", "no income statement"
SHORTEST_TEXT = 300  # characters; an exhibit with pictures and less than this is a scan
HEADLINE = 1_000  # characters
ROUNDED_ALIKE = 0.002  # one table may give in millions what another gives in thousands
RESULTS = re.compile(
    r"(?:net (?:income|loss|earnings)|(?:earnings|loss) per share|\beps\b)[^.$]{0,60}(?:\$ ?\(?\d|\d,\d{3})"
)
ADVANCE_NOTICE = re.compile(
    r"preliminary|pre-?announce|expects to report|(?:updates|raises|lowers|revises) [^.]{0,40}(?:guidance|outlook)"
)
NAMES_A_STATEMENT = re.compile(r"statements? of (?:income|operations|earnings)")


def read(exhibits: Mapping[str, bytes], filed: date) -> list[Found]:
    """Everything found, and last the status. The first exhibit is the release, and any other a supplement."""
    first = next(iter(exhibits))
    text = _text(exhibits[first])
    currency = scales.declared_currency(text)
    texts = {first: text}
    tables = {name: _in_currency(sheets.sheets(grids(document)), currency) for name, document in exhibits.items()}
    chosen = choice.statements(tables)
    if not any(candidate.is_full for candidate in chosen):
        texts |= {name: _text(document) for name, document in exhibits.items() if name != first}
        tables = {name: tables[name] + _in_currency(slides.sheets(texts[name]), currency) for name in exhibits}
        chosen = choice.statements(tables)
    everything = [sheet for found in tables.values() for sheet in found]
    calendar = calendar_of([candidate.sheet for candidate in chosen], everything, text, filed)
    found = _income(chosen, calendar, text) if calendar else []
    if calendar and found:
        found += [*_cash_flows(tables, calendar, found), *_segments(tables, calendar, found)]
    calendar = calendar or Calendar(filed)
    current = [finding for _, finding in found if finding.span.end == calendar.end]
    span = Span(calendar.end, min((finding.span.quarters for finding in current), default=0))
    status = _status(current) if chosen else _status_without_statement(exhibits, texts)
    ahead = guidance.findings(text, calendar) if currency == "USD" else []
    found += [(first, finding) for finding in (*ahead, *quotes.findings(text, span))]
    return [*found, (chosen[0].exhibit if chosen else first, Finding("status", span, 0, "pure", status))]


def _text(document: bytes) -> str:
    with suppress(CorruptReply):
        return plain.text_of(document)
    return ""


def _in_currency(found: list[Sheet], declared: str) -> list[Sheet]:
    return [
        sheet._replace(scale=sheet.scale._replace(currency=declared)) if sheet.scale.currency == "USD" else sheet
        for sheet in found
    ]


def _income(chosen: list[choice.Candidate], calendar: Calendar, text: str) -> list[Found]:
    kept: dict[tuple[str, Span], Found] = {}
    for exhibit, sheet, outline in chosen:
        if sheet.scale.currency:
            statement = Statement(sheet, outline, text)
            for column, span in calendar.spans(sheet).items():
                for finding in statement.findings(column, span):
                    _keep(kept, exhibit, finding)
    return list(kept.values())


def _keep(kept: dict[tuple[str, Span], Found], exhibit: str, finding: Finding) -> None:
    metric = finding.metric.removeprefix("refused:")
    _, earlier = kept.setdefault((metric, finding.span), (exhibit, finding))
    if earlier.metric == finding.metric == metric:
        if abs(earlier.value - finding.value) > ROUNDED_ALIKE * abs(earlier.value):
            kept[metric, finding.span] = exhibit, refusal(metric, finding.span, "two statements give different values")
        elif finding.proven and not earlier.proven:
            kept[metric, finding.span] = exhibit, finding


def _cash_flows(tables: Tables, calendar: Calendar, income: list[Found]) -> Iterator[Found]:
    """Full statements come before summaries, and the company's own before its subsidiaries'."""
    earned = {finding.span: finding.value for _, finding in income if finding.metric == "net_income"}
    flows = [(name, sheet) for name, found in tables.items() for sheet in found if cash.is_cash_flows(sheet)]
    done: set[Span] = set()
    for name, sheet in sorted(flows, key=lambda pair: cash.is_summary(pair[1])):
        found = [finding for finding in cash.findings(sheet, calendar.spans(sheet), earned) if finding.span not in done]
        done |= {finding.span for finding in found}
        yield from ((name, finding) for finding in found)


def _segments(tables: Tables, calendar: Calendar, income: list[Found]) -> Iterator[Found]:
    unsplit = {finding.span: finding for _, finding in income if finding.metric == "revenue"}
    for name, found in tables.items():
        for sheet in found:
            for finding in segments.findings(sheet, calendar.spans(sheet), unsplit):
                unsplit.pop(finding.span, None)
                yield name, finding


def _status(current: list[Finding]) -> str:
    if any(finding.metric in ("revenue", "net_income") for finding in current):
        return READ
    reasons = (finding.place for finding in current if finding.metric.startswith("refused:"))
    return "unreadable: " + next(reasons, "the statement's period or currency cannot be told")


def _status_without_statement(exhibits: Mapping[str, bytes], texts: Mapping[str, str]) -> str:
    for name, text in texts.items():
        if not exhibits[name] or (len(text) < SHORTEST_TEXT and b"<img" in exhibits[name].lower()):
            return "unreadable: the exhibit is not text"
        text = text.lower()
        if RESULTS.search(text) and (NAMES_A_STATEMENT.search(text) or not ADVANCE_NOTICE.search(text[:HEADLINE])):
            return "unreadable: it speaks of results, but has no income statement that could be read"
    return NO_STATEMENT
