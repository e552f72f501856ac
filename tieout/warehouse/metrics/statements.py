"""A company's statements as they stood at one instant: what the period metrics read."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tieout.core import clock, formats, units
from tieout.core.clock import NEVER, Instant
from tieout.core.dossier import CompanyKind
from tieout.core.figure import Figure, Gap, Value
from tieout.core.period import Period, Span
from tieout.core.receipt import Derived
from tieout.warehouse.metrics import corrections, lines
from tieout.warehouse.metrics.evidence import filed_figure
from tieout.warehouse.metrics.filed import close_to
from tieout.warehouse.metrics.fiscal import quarters_in
from tieout.warehouse.metrics.history import History
from tieout.warehouse.metrics.metric import MONEY, PER_SHARE, Line, PeriodMetric
from tieout.warehouse.metrics.tiling import Path, tile
from tieout.warehouse.metrics.versions import Recast, Version

if TYPE_CHECKING:
    from tieout.warehouse.metrics.edition import Edition

KIND_NAMES = {"general": "an ordinary company", "bank": "a bank", "insurer": "an insurer", "reit": "a REIT"}
RESCALED = "Rescaled: net income over EPS shows that it was filed in the wrong scale."


class Statements:
    """Filings up to `cut`, on the share basis of `as_of`. They differ only when looking behind a recast."""

    def __init__(self, edition: "Edition", as_of: Instant, cut: Instant) -> None:
        self.edition, self.as_of, self.cut = edition, as_of, cut
        self.currency = edition.currency(as_of)
        self._computed: dict[tuple[PeriodMetric, Period], Value] = {}
        self._paths: dict[tuple[Line, Period], Path | None] = {}
        self._latest: dict[Span, Period | None] = {}
        self._periods: dict[Span, list[Period]] = {}
        self._behind: dict[Instant, Statements] = {}
        self.findings: dict[str, bool] = {}  # verdicts of other modules that hold as long as these statements do

    @cached_property
    def kind(self) -> CompanyKind:
        return self.edition.kind(self.as_of)

    @cached_property
    def reports_quarterly(self) -> bool:
        return any(form.startswith("10-Q") for _, _, form in self.edition.calendar.reports_by(self.cut)[-2:])

    def compute(self, metric: PeriodMetric, period: Period) -> Value:
        if (value := self._computed.get((metric, period))) is None:
            if self.kind in metric.kinds:
                value = self._on_one_basis(metric, period)
            else:
                value = Gap(f"it does not apply to {KIND_NAMES[self.kind]}")
            if not value:
                value = Gap(value.reason, period, metric.label)
            else:
                unit = value.unit if metric.unit in (MONEY, PER_SHARE) else metric.unit
                if value.label != metric.label or value.unit != unit:
                    value = value.named(metric.label, unit=unit)
            self._computed[metric, period] = value
        return value

    def read(self, line: Line, period: Period) -> Value:
        """A line for any period that filed ones add up to. A balance is read at the period's end."""
        if line.shape == "balance":
            return self.balance(line, period.end)
        path = self.path(line, period)
        if not path:
            return Gap(f"the desk finds no {formats.in_a_sentence(line.label)} filed for the {formats.period(period)}")
        if len(path) == 1:
            return self.figure(line, path[0][1])
        if _mixes_tags(path) or (line.unsigned and len({version.recipe.note for _, version in path}) > 1):
            return Gap(f"{formats.in_a_sentence(line.label)} was filed under tags that mean different things")
        if line.unsigned and _runs_backwards(path):
            return Gap(f"{formats.in_a_sentence(line.label)} as filed is less for a period than for a part of it")
        terms = [self.figure(line, version) for _, version in path]
        if line.shape == "average":
            terms = [term * v.quarters if v.quarters > 1 else term for term, (_, v) in zip(terms, path, strict=True)]
        total = terms[0]
        for term, (sign, _) in zip(terms[1:], path[1:], strict=True):
            total = total + term if sign > 0 else total - term
        if line.shape == "average":
            total = _average(total, path, quarters_in(period) or 1)
        return total.named(line.label, period=period)

    def path(self, line: Line, period: Period) -> Path | None:
        if (line, period) not in self._paths:
            self._paths[line, period] = tile(self.history(line).steps, period, self.cut)
        return self._paths[line, period]

    def balance(self, line: Line, day: date) -> Value:
        version = self.history(line).at((day, 0), self.cut)
        if not version:
            return Gap(f"the desk finds no {formats.in_a_sentence(line.label)} filed for {formats.day(day)}")
        return self.figure(line, version)

    def dated(self, line: Line, first: date, last: date) -> Version | None:
        """The latest balance dated within these days, for cover-page values, which have dates of their own."""
        history = self.history(line)
        return next((version for key in history.between(first, last) if (version := history.at(key, self.cut))), None)

    def figure(self, line: Line, version: Version, basis_at: Instant | None = None) -> Value:
        if not version.is_sound:
            return Gap(
                f"{formats.in_a_sentence(line.label)} for {formats.period(version.period)} was filed in the wrong scale"
            )
        value = self.edition.as_filed.get(id(version))
        if value is None:
            value = self.edition.as_filed[id(version)] = self._as_filed(line, version)
        if line.unit in (PER_SHARE, units.SHARES):
            value = self.rebased(value, basis_at or version.last_seen(self.cut))
        value = value if value.label else value.named(line.label)
        return value.noting(version.recipe.note) if version.recipe.note else value

    def rebased(self, value: Value, since: Instant) -> Value:
        """A filed per-share value or share count, on the as-of instant's share basis."""
        basis = self.edition.basis
        for recast in self.history(lines.SHARES_DILUTED).recasts:
            if since < recast.known_at <= self.as_of and recast.is_split_sized:
                return Gap("the company has since refiled its share count on another basis, and no split is on record")
            if since == recast.known_at and (day := basis.out_of_step(since, recast.ratio, self.as_of)):
                return Gap(f"it was filed close to the split of {formats.day(day)}, and on the other side's basis")
        return basis.rebased(value, since, self.as_of)

    def history(self, line: Line) -> History:
        return self.edition.history(line, self.currency)

    def latest(self, span: Span) -> Period | None:
        if span not in self._latest:
            ends = self.edition.calendar.ends(span, self.cut)
            self._latest[span] = self.edition.calendar.ending(ends[-1], span, self.cut) if ends else None
        return self._latest[span]

    def periods(self, span: Span) -> list[Period]:
        if span not in self._periods:
            calendar = self.edition.calendar
            found = (calendar.ending(end, span, self.cut) for end in calendar.ends(span, self.cut))
            self._periods[span] = [period for period in found if period]
        return self._periods[span]

    def fiscal_year_of(self, quarter: Period) -> Period | None:
        return next((year for year in self.periods("year") if year.overlaps(Period(None, quarter.end))), None)

    def year_before(self, period: Period, years: int = 1) -> Period:
        """The same span a fiscal year earlier; plain dates if the books do not go back that far."""
        calendar = self.edition.calendar
        end = calendar.boundary_before(period.end, 4, self.cut) or period.end - timedelta(365)
        span: Span = "quarter" if period.is_quarter else "ttm"
        found = period.start and (calendar.ending(end, span, self.cut) or Period(end - timedelta(period.days - 1), end))
        earlier = found or Period(None, end)
        return earlier if years == 1 else self.year_before(earlier, years - 1)

    def opening(self, period: Period) -> Period:
        """The balance sheet date at which a period began."""
        before = self.edition.calendar.boundary_before(period.end, quarters_in(period) or 4, self.cut)
        return Period(None, before or period.end - timedelta(period.days or 365))

    def _as_filed(self, line: Line, version: Version) -> Value:
        edition, recipe, origin = self.edition, version.recipe, (self.history(line), version)
        terms: list[Value] = []
        for fact in (facts := recipe.facts):
            if edition.corrected_at and (corrected_at := edition.corrected_at.get(corrections.identity(fact))):
                fact = replace(fact, known_at=corrected_at)
            leaf = filed_figure(edition.company.cik, fact, line.label if len(facts) == 1 else "")
            edition.origins[id(leaf.receipt)] = origin
            terms.append(leaf if fact.scale == 1 else (leaf * fact.scale).noting(RESCALED))
        value = terms[0]
        for position, term in enumerate(terms[1:], 1):
            value = value + term if position < len(recipe.plus) else value - term
        return value

    def _on_one_basis(self, metric: PeriodMetric, period: Period) -> Value:
        """If the formula would mix values from both sides of a recast, use those from before it, or none."""
        value = metric.formula(self, period)
        if not value or not (recast := self._straddled(value)):
            return value
        cut, day = recast.known_at - 1, formats.day(clock.day_of(recast.known_at))
        if cut not in self._behind:
            self._behind[cut] = Statements(self.edition, self.as_of, cut)
        if earlier := self._behind[cut].compute(metric, period):
            return earlier.noting(f"On the basis in use before the recast of {day}.")
        return Gap(f"the filing of {day} recast some of the periods it needs, and the others have not been refiled")

    def _straddled(self, figure: Figure) -> Recast | None:
        if not isinstance(figure.receipt, Derived):
            return None
        inputs, oldest = [], NEVER
        for leaf in figure.leaves:
            if origin := self.edition.origins.get(id(leaf.receipt)):
                inputs.append(origin)
                if origin[1].seen[0] < oldest:
                    oldest = origin[1].seen[0]
        for history, newer in inputs:
            for recast in history.recasts:
                if not oldest < recast.known_at <= newer.seen[0]:
                    continue
                for other, older in inputs:
                    if (
                        older.seen[0] < recast.known_at
                        and (other is history or older.period == newer.period)
                        and not any(recast.known_at <= seen <= self.cut for seen in older.seen)
                        and recast.reaches(older.period, self.cut)
                    ):
                        return recast
        return None


def _average(total: Value, path: Path, quarters: int) -> Value:
    """An average is no sum: the fourth quarter's is four times the year's less three times nine months'."""
    average = total / quarters if quarters > 1 else total
    filed = path[0][1].value
    if average and len(average.leaves) == len(path) and not filed / 3 < average.value < filed * 4:
        return Gap("the share count moved too much within the year to derive this period's average")
    return average if not average or average.value > 0 else Gap("the filed averages do not fit together")


def _runs_backwards(path: Path) -> bool:
    """Whether a period that is taken away is larger than one that holds it, so that the rest would be negative."""
    return any(
        part.value > whole.value and part.quarters < whole.quarters and part.period.overlaps(whole.period)
        for sign, part in path
        if sign < 0
        for other, whole in path
        if other > 0
    )


def _mixes_tags(path: Sequence[tuple[int, Version]]) -> bool:
    """Whether one period's filing shows that the tag used for another period means something else."""
    used = {version.recipe.plus[0].tag for _, version in path if len(version.recipe.facts) == 1}
    return len(used) > 1 and any(
        fact.tag in used and not close_to(fact.value, version.value)
        for _, version in path
        for fact in version.filed.values()
    )
