"""A stored reading as a figure, saying what kind of evidence it is."""

from datetime import date

from tieout.core import units, utc_days
from tieout.core.clock import DAY, Instant
from tieout.core.figure import Figure
from tieout.core.period import Period
from tieout.core.receipt import Reported
from tieout.warehouse.sources import defillama, helius
from tieout.warehouse.store.readings import Reading

REWRITABLE = "DefiLlama can rewrite this history."
SNAPSHOT = "A snapshot, known from its fetch."
SHELF_SECONDS = 3 * DAY

SNAPSHOT_UNITS = {
    defillama.APY: units.PERCENT,
    defillama.POOL_TVL: "USD",
    helius.TRANSFER_COUNT: units.NUMBER,
    **dict.fromkeys((helius.SUPPLY, helius.ACCOUNT, helius.TRANSFER), units.TOKENS),
}
FLOWS = (defillama.FEES, defillama.REVENUE)


def figure_of(subject: str, row: Reading) -> Figure:
    url = (helius if row.source == helius.SOURCE else defillama).page_url(subject)
    receipt = Reported(row.source, subject, f"{row.field} {row.item}".strip(), url, row.known_at, body=row.body)
    day, note = utc_days.day_of(row.stamp), SNAPSHOT if row.field in SNAPSHOT_UNITS else REWRITABLE
    period = Period(day if row.field in FLOWS else None, day)
    return Figure(
        row.value, SNAPSHOT_UNITS.get(row.field, "USD"), period, receipt, row.item or row.field, notes=(note,)
    )


def is_stale(day: date, as_of: Instant) -> bool:
    return as_of - utc_days.end_of(day) > SHELF_SECONDS
