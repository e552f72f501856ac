"""Our figures against a second source, the earnings release and accounting identities. Nothing here picks a winner."""

from collections.abc import Iterable, Iterator

from tieout.core import formats
from tieout.core.dossier import Disagreement
from tieout.core.figure import Figure, Value
from tieout.core.period import Period
from tieout.core.receipt import Reported
from tieout.warehouse.metrics import evidence, lines, release_checks, ties
from tieout.warehouse.metrics.filed import close_to
from tieout.warehouse.metrics.metric import MONEY
from tieout.warehouse.metrics.ties import Mismatch
from tieout.warehouse.metrics.view import View
from tieout.warehouse.sources import prices, registry
from tieout.warehouse.sources.opinions import LONGEST_RUN
from tieout.warehouse.store import series
from tieout.warehouse.store.rows import Opinion

TOLERANCE = 0.002
SAME_PERIOD_DAYS = 7  # vendors round a 52-week year's end to the month's


def disagreements(view: View, opinions: list[Opinion]) -> tuple[dict[str, Value], tuple[Disagreement, ...]]:
    """Each pair that does not agree, and the three dossier figures that show it."""
    figures: dict[str, Value] = {}
    found = []
    mismatches = [*_last_release(view), *_second_sources(view.filed, opinions), *filter(None, _identities(view.filed))]
    mismatches += _second_prices(view)
    for number, (subject, ours, theirs) in enumerate(mismatches, 1):
        names = [f"check.{number}.{part}" for part in ("ours", "theirs", "difference")]
        shown = (ours, theirs, (theirs - ours).named(f"Difference from {formats.in_a_sentence(ours.label)}"))
        figures |= {name: value.named(value.label, metric=name) for name, value in zip(names, shown, strict=True)}
        found.append(Disagreement(subject, *names))
    return figures, tuple(found)


def against_release(view: View, leaves: Iterable[Figure]) -> list[Mismatch]:
    """Each of these cells of a release to which XBRL has since given another value."""
    books, found = view.filed.statements, []
    by_label = {metric.label: metric for metric in release_checks.RELEASED.values()}
    for leaf in filter(evidence.is_released, leaves):
        metric = by_label.get(leaf.label)
        if not metric or not metric.line or not leaf.period or metric is release_checks.non_operating_income:
            continue
        filed, released = metric(books, leaf.period), leaf
        if metric.unit != MONEY:
            if len(books.path(metric.line, leaf.period) or ()) > 1:
                continue  # XBRL gives only an estimate
            released = books.rebased(leaf, leaf.known_at) or leaf
        if filed and filed.known_at > leaf.known_at and release_checks.differ(released.value, filed.value, metric.line):
            theirs = released.named(f"{metric.label}, in the earnings release", metric=metric.name)
            ours = filed.named(metric.label, metric=metric.name)
            found.append(Mismatch(f"{metric.label} against the earnings release", ours, theirs))
    return found


def _last_release(view: View) -> list[Mismatch]:
    release, quarter = view.release(), view.filed.statements.latest("quarter")
    if not release or not release.period or not quarter or not quarter.overlaps(Period(None, release.period.end)):
        return []
    leaves = {leaf.id: leaf for figure in release.figures.values() if figure for leaf in figure.leaves}
    return against_release(view, leaves.values())


def _identities(view: View) -> Iterator[Mismatch | None]:
    books = view.statements
    if isinstance(period := view.latest_period("ttm"), Period):
        yield ties.balance_sheet(books, period)
        yield ties.gross_profit(books, period)
    if isinstance(year := view.latest_period("year"), Period):
        yield ties.quarters_against_year(books, lines.revenue, year)
        yield ties.quarters_against_year(books, lines.net_income, year)


def _second_sources(view: View, opinions: list[Opinion]) -> Iterator[Mismatch]:
    for name in sorted({opinion.source for opinion in opinions}):
        yield from _second_source(view, [opinion for opinion in opinions if opinion.source == name])


def _second_source(view: View, opinions: list[Opinion]) -> Iterator[Mismatch]:
    ticker, years = view.books.ticker, view.statements.periods("year")
    # A vendor's value is undated, so it is evidence only in the run that fetched it and in later ones.
    known = sorted((o for o in opinions if o.known_at <= view.as_of + LONGEST_RUN), key=lambda o: o.known_at)
    latest = {(opinion.metric, opinion.end): opinion for opinion in known}
    for metric in (lines.revenue, lines.net_income):
        # The newest year that both have, since the vendor may be a year behind.
        pairs = [
            (year, opinion)
            for year in years
            for opinion in latest.values()
            if opinion.metric == metric.name and abs((opinion.end - year.end).days) <= SAME_PERIOD_DAYS
        ]
        for year, opinion in pairs[-1:]:
            yield from _compared(ticker, metric(view.statements, year), opinion)
    price = view.value("price")
    if price and price.period and (opinion_on_price := latest.get(("price", price.period.end))):
        yield from _compared(ticker, price, opinion_on_price)


def _second_prices(view: View) -> Iterator[Mismatch]:
    """Each other source's close against ours, on the last session that both have."""
    own, has_file = view.books.prices, False
    for rival in own.rivals:
        if not (own.as_traded and rival.as_traded):
            continue
        if series.is_file(rival.source):
            if has_file or series.is_file(own.source):
                continue  # a later import has replaced it
            has_file = True
        latest = [each.close_on(view.day, view.as_of) for each in (own, rival)]
        day = min((close.period.end for close in latest if close and close.period), default=view.day)
        ours, theirs = (each.close_on(day, view.as_of) for each in (own, rival))
        comparable = all(latest) and ours and theirs and (ours.period, ours.unit) == (theirs.period, theirs.unit)
        if comparable and ours and theirs and not close_to(ours.value, theirs.value, TOLERANCE):
            first, second = prices.name_of(own.source), prices.name_of(rival.source)
            ours, theirs = ours.named(f"Close, from {first}"), theirs.named(f"Close, from {second}")
            yield Mismatch(f"The close from {first} against {second}'s", ours, theirs)


def _compared(ticker: str, ours: Value, opinion: Opinion) -> Iterator[Mismatch]:
    source = registry.sources().get(opinion.source)
    if not source or not source.opinion:
        return
    if ours and ours.unit == opinion.unit and not close_to(ours.value, opinion.value, TOLERANCE):
        receipt = Reported(
            opinion.source, ticker, opinion.metric, source.opinion.page(ticker), opinion.known_at, body=opinion.body
        )
        period = Period(ours.period and ours.period.start, opinion.end)
        theirs = Figure(opinion.value, opinion.unit, period, receipt, f"{ours.label}, from {source.service.name}")
        yield Mismatch(f"{ours.label} against {source.service.name}'s", ours, theirs)
