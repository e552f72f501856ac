"""Second opinions: another vendor's values. They carry no date, so they are known from when they were fetched."""

from collections.abc import Iterable
from contextlib import suppress

from tieout.core import clock
from tieout.core.errors import NoData, NotInPlan
from tieout.warehouse.sources.feed import Feed, Need, Parsed
from tieout.warehouse.sources.service import day_or_none
from tieout.warehouse.sources.source import Source
from tieout.warehouse.store.tables import OPINIONS

# An undated value is known from its fetch, and a live run fetches after its own as-of instant.
LONGEST_RUN = clock.DAY // 2


def stated(source: str, found: Iterable[tuple[str, str | None, float | None, str]]) -> Parsed:
    """Rows from (metric, period's end, value, unit). Vendors write zero for missing, so it is no opinion."""
    fetched_at = clock.now()
    rows = [(source, metric, day_or_none(day), value, unit, fetched_at) for metric, day, value, unit in found if value]
    return {OPINIONS.name: OPINIONS.gather(rows)}


def update(feed: Feed, source: Source, ticker: str, need: Need) -> None:
    assert source.opinion
    subject = f"{ticker} {source.name}"
    covered = feed.covered(OPINIONS.name, subject)
    if need.met_by(covered) or clock.now() < covered.fetched_at + source.opinion.lasts:
        return
    outside_the_plan = None
    for request in source.opinion.requests(ticker, need.as_of):
        try:
            with suppress(NoData):
                keyed = request._replace(keys=source.keys(feed.settings))
                feed.ingest(ticker, *feed.client.get_soon(keyed, source.opinion.parse))
        except NotInPlan as refusal:  # the next request may be in it
            outside_the_plan = refusal
    if outside_the_plan:
        raise outside_the_plan
    feed.cover(OPINIONS.name, subject, 0)
