"""What a row must satisfy to be stored. Ingest applies this table, and flows build their suite from it."""

from typing import NamedTuple

from tieout.warehouse.store.tables import (
    ACTIONS,
    BARS,
    CALENDARS,
    DETAILS,
    ESTIMATES,
    FACTS,
    FILINGS,
    HEADLINES,
    MACRO,
    OPINIONS,
    READINGS,
    TICKERS,
    Table,
)


class Required(NamedTuple):
    column: str

    def __str__(self) -> str:
        return f"{self.column} is missing or unreadable"


class Between(NamedTuple):
    """Strictly between. Like every rule but Required, it lets a missing value by."""

    column: str
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.column} is not between {self.low:g} and {self.high:g}"


class Matches(NamedTuple):
    column: str
    pattern: str

    def __str__(self) -> str:
        return f"{self.column} is malformed"


class AtLeast(NamedTuple):
    column: str
    other: str

    def __str__(self) -> str:
        return f"{self.column} is below {self.other}"


Rule = Required | Between | Matches | AtLeast

ACCESSION = Matches("accession", r"^\d{10}-\d{2}-\d{6}$")
FINITE = Between("value", -1e19, 1e19)
FACT_RULES: tuple[Rule, ...] = (
    *map(Required, ("value", "period_end", "filed", "accession")),
    FINITE,
    ACCESSION,
    AtLeast("period_end", "period_start"),
    AtLeast("filed", "period_end"),  # a period that had not ended is a forecast or a typing error
)

RULES: dict[str, tuple[Rule, ...]] = {
    TICKERS.name: (Required("ticker"), Between("cik", 0, 1e10)),
    FILINGS.name: (Required("filed"), ACCESSION),
    FACTS.name: FACT_RULES,
    DETAILS.name: FACT_RULES,
    BARS.name: (
        Required("close"),
        Between("close", 0, 1e8),
        Between("open", 0, 1e8),
        Between("volume", -1, 1e15),
        AtLeast("high", "low"),
    ),
    ACTIONS.name: (Required("value"), Between("value", 0, 1e6)),
    READINGS.name: (Required("value"), FINITE),
    MACRO.name: (Required("day"), Required("value"), FINITE),
    HEADLINES.name: (*map(Required, ("text", "url", "published")), Matches("url", r"^https?://\S+$")),
    CALENDARS.name: (Required("day"), Required("ticker")),
    ESTIMATES.name: (*map(Required, ("period_end", "made", "value")), FINITE),
    OPINIONS.name: (Required("period_end"), Required("value"), FINITE),
}


def rules_for(table: Table) -> tuple[Rule, ...]:
    return (*RULES.get(table.name, ()), Required("known_at"))
