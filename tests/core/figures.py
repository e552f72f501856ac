from datetime import date

from tieout.core.figure import Figure
from tieout.core.period import Period
from tieout.core.receipt import Reported

YEAR = Period(date(2024, 1, 1), date(2024, 12, 31))


def filed(value, unit="USD", field="Revenues", period=YEAR, **receipt):
    details = {"url": "https://filings.example/1", "known_at": 1_740_000_000, "accession": "0000000001-25-000001"}
    return Figure(value, unit, period, Reported("sec", "1", field, **details | receipt), field)
