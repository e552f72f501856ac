"""Which of a release's tables is its income statement."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tieout.warehouse.documents.release import labels, pershare
from tieout.warehouse.documents.release.model import Sheet
from tieout.warehouse.documents.release.outline import Outline, outline, with_share_count

MOST_STATEMENTS = 8
MOST_PARTS = 3  # tables over which one statement may run, each under its own header
ANOTHER_STATEMENT = re.compile(r"cash flow|comprehensive|segment", re.IGNORECASE)


class Candidate(NamedTuple):
    exhibit: str
    sheet: Sheet
    outline: Outline

    @property
    def is_full(self) -> bool:
        """A segment has no earnings per share, and a summary neither taxes nor the title."""
        return sum((self._has_taxes, self._is_titled, bool(self.outline.eps))) >= 2

    @property
    def rank(self) -> tuple[bool, bool, bool]:
        """A subsidiary's statement is titled too, but has no earnings per share."""
        return self.is_full, bool(self.outline.eps), self._is_titled and self._has_taxes

    @property
    def _has_taxes(self) -> bool:
        return "income_tax" in self.outline.picks or "pretax_income" in self.outline.picks

    @property
    def _is_titled(self) -> bool:
        return bool(labels.STATEMENT.search(self.sheet.title))


def statements(tables: Mapping[str, list[Sheet]]) -> list[Candidate]:
    """The best, and any as good: the quarter and the year may each have a table."""
    candidates = [candidate for name, sheets in tables.items() for candidate in _candidates(name, sheets)]
    best = max((candidate.rank for candidate in candidates), default=None)
    chosen = [candidate for candidate in candidates if candidate.rank == best][:MOST_STATEMENTS]
    return [_completed(candidate, tables[candidate.exhibit]) for candidate in chosen]


def _candidates(exhibit: str, sheets: list[Sheet]) -> Iterator[Candidate]:
    for index, sheet in enumerate(sheets):
        if not sheet.lines or _is_other_basis(sheet):
            continue
        found = outline(sheet)
        for following in sheets[index + 1 : index + MOST_PARTS]:
            if (found and found.eps and found.shares) or not _continues(sheet, following):
                break
            sheet = sheet._replace(lines=sheet.lines + following.lines)
            found = outline(sheet)
        if found and (found.eps or labels.STATEMENT.search(sheet.title)):
            yield Candidate(exhibit, sheet, found)


def _is_other_basis(sheet: Sheet) -> bool:
    return bool(labels.NOT_GAAP.search(sheet.title) or labels.NOT_THE_STATEMENT.search(sheet.title))


def _continues(sheet: Sheet, following: Sheet) -> bool:
    if following.columns != sheet.columns or following.scale.money not in (0, sheet.scale.money):
        return False
    starts_afresh = any(labels.REVENUE.fullmatch(line.label) for line in following.lines)
    another = ANOTHER_STATEMENT.search(following.title) and following.title != sheet.title
    return not (starts_afresh or another or _is_other_basis(following))


def _completed(candidate: Candidate, sheets: list[Sheet]) -> Candidate:
    """A share count from another table is taken only if it bears out every column."""
    if candidate.outline.shares or not candidate.outline.eps:
        return candidate
    for sheet in sheets:
        alike = sheet.columns == candidate.sheet.columns and not _is_other_basis(sheet)
        if alike and (found := with_share_count(candidate.outline, sheet.lines)):
            tie = pershare.tie(found, dict(enumerate(map(pershare.sign_of, found.lines))))
            if tie and tie.verdicts and all(tie.verdicts.values()):
                return candidate._replace(outline=found)
    return candidate
