"""One security's bars, splits and dividends, as of any instant."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from datetime import date
from hashlib import sha256
from operator import attrgetter, lt

from tieout.core import clock, formats, units
from tieout.core.clock import Instant
from tieout.core.figure import Figure, Gap, Value, derive
from tieout.core.period import Period
from tieout.core.receipt import Reported
from tieout.warehouse.metrics import breaks
from tieout.warehouse.metrics.breaks import Break
from tieout.warehouse.metrics.maths import FUNCTIONS, Window
from tieout.warehouse.sources.prices import page_url
from tieout.warehouse.store import series
from tieout.warehouse.store.rows import Action, Bar, Bars, Fact, Filing, Quote

STALE_DAYS = 6  # longer than any market closure since 2001
SESSIONS = "sessions"
WINDOW_FIELD = "close, split and dividend"
KNOWN_AT = attrgetter("known_at")


class Prices:
    def __init__(self, ticker: str, bars: Sequence[Bar], actions: list[Action], quote: Quote | None = None) -> None:
        self.ticker = ticker
        self.currency, self.instrument = quote or Quote()
        self.source = bars[0].source if bars else ""
        self.rivals: list[Prices] = []  # other sources' closes, for the cross-check
        self.as_traded = not self.source.startswith(series.RETURNS_ONLY)
        self._bars, self._corrections = Bars.of(bars), []
        if not all(map(lt, self._bars.days, self._bars.days[1:])):  # some came late, or again
            first: dict[date, Bar] = {}
            self._corrections = [bar for bar in bars if first.setdefault(bar.day, bar) is not bar]
            self._bars = Bars.of([first[day] for day in sorted(first)])
        self._days: Sequence[date] = self._bars.days
        self._actions = sorted(actions, key=lambda action: (action.day, action.known_at))
        self.splits = list({a.day: a for a in reversed(self._actions) if a.kind == "split"}.values())[::-1]
        self.split_corrections = [a for a in self._actions if a.kind == "split" and a not in self.splits]
        self._windows: dict[tuple[int, int, int], tuple[Figure, Window]] = {}
        self._breaks: list[Break] = []

    def check_against(self, filings: Sequence[Filing], counts: Callable[[], Sequence[Fact]]) -> None:
        """Look in the company's filings for splits and spin-offs that the vendor left out."""
        self._breaks = breaks.find(self._bars, self._actions, filings, counts)

    def breaks_after(self, day: date, as_of: Instant) -> list[Break]:
        return [each for each in self._breaks if each.day > day and each.since <= as_of < each.until]

    def count(self, as_of: Instant) -> int:
        """How many bars had closed."""
        return bisect_right(self._bars.known_at, as_of)

    def first_day(self, as_of: Instant) -> date | None:
        return self._days[0] if self._days and self.as_traded and self._bars.known_at[0] <= as_of else None

    def last_close(self, as_of: Instant) -> Value:
        """The latest close, on the share basis in force at the as-of instant."""
        if not self.as_traded:
            return Gap(f"the prices imported for {self.ticker} are adjusted for dividends, so they give only returns")
        return self._latest(as_of)

    def _latest(self, as_of: Instant) -> Value:
        count = self.count(as_of)
        if not count:
            return Gap(f"the desk has no prices for {self.ticker} by {formats.day(clock.day_of(as_of))}")
        bar = self._bar(count - 1, as_of)
        if (clock.day_of(as_of) - bar.day).days > STALE_DAYS:
            return Gap(f"the last price for {self.ticker} is from {formats.day(bar.day)}, which is too old")
        close: Value = self._close_figure(bar)
        for split in self.splits:
            if split.day > bar.day and split.known_at <= as_of:
                close = close / self.action_figure(self.corrected(split, as_of))
        return close

    def corrected(self, split: Action, as_of: Instant) -> Action:
        """A split as the vendor last gave it. `splits` has each as first given, which says when it took effect."""
        later = (a for a in reversed(self.split_corrections) if a.day == split.day and a.known_at <= as_of)
        return next(later, split)

    def close_on(self, day: date, as_of: Instant) -> Figure | None:
        """As traded, at the last session on or shortly before a day."""
        count = min(bisect_right(self._days, day), self.count(as_of))
        if not count or (day - self._days[count - 1]).days > STALE_DAYS:
            return None
        return self._close_figure(self._bar(count - 1, as_of))

    def bars(self, as_of: Instant) -> list[Bar]:
        return self._known(0, self.count(as_of), as_of)

    def closes(self, as_of: Instant) -> list[Figure]:
        """Every close, as traded."""
        return [self._close_figure(bar) for bar in self.bars(as_of)]

    def open_on(self, day: date, as_of: Instant) -> Figure | None:
        at = bisect_left(self._days, day)
        if at >= self.count(as_of) or (bar := self._bar(at, as_of)).day != day or not bar.open:
            return None
        unit, label = self.currency + units.PER_SHARE, "Open" if self.as_traded else "Adjusted open"
        return Figure(bar.open, unit, Period(None, day), self._receipt("open", bar), label)

    def last_sessions(self, sessions: int, as_of: Instant, skip: int = 0) -> Period | Gap:
        """From the close that many sessions back to the latest close, or to `skip` sessions before it."""
        if isinstance(latest := self._latest(as_of), Gap):
            return latest
        last = self.count(as_of) - 1
        if last < sessions:
            return Gap(f"{self.ticker} has too short a price history")
        if (self._days[last] - self._days[last - sessions]).days > sessions * 1.5 + STALE_DAYS:
            return Gap(f"{self.ticker}'s price history has a hole in it")
        return Period(self._days[last - sessions], self._days[last - skip])

    def window(self, period: Period | Gap, as_of: Instant) -> tuple[Figure, Window] | Gap:
        """The run of prices between two closes, and one receipt for all of it."""
        if isinstance(period, Gap):
            return period
        assert period.start
        for each in self.breaks_after(period.start, as_of):
            if each.day <= period.end:
                return Gap(each.reason(self.ticker))
        return self.unchecked_window(period, as_of)

    def unchecked_window(self, period: Period, as_of: Instant) -> tuple[Figure, Window] | Gap:
        if self.source.startswith(series.CLOSES_ONLY):
            return Gap(f"the prices of {self.ticker} were imported without its dividends, which a return needs")
        assert period.start
        first, stop = bisect_left(self._days, period.start), bisect_right(self._days, period.end)
        if stop > self.count(as_of) or stop <= first or Period(self._days[first], self._days[stop - 1]) != period:
            return Gap(f"the desk lacks {self.ticker}'s prices for {formats.period(period)}")
        revisions = sum(row.known_at <= as_of for row in self._corrections) + len(self.actions(period, as_of))
        # Threads share the benchmark, so the cache is replaced whole and never read twice.
        if not (found := self._windows.get(key := (first, stop, revisions))):
            found = self._window(first, stop, period, as_of)
            self._windows = dict(list(self._windows.items())[-8:]) | {key: found}
        return found

    def measure(self, function: str, unit: str, period: Period | Gap, as_of: Instant, *others: "Prices") -> Value:
        """A function from `maths` of this security's prices over a period, and of any others'."""
        figures, windows = [], []
        for prices in (self, *others):
            if isinstance(found := prices.window(period, as_of), Gap):
                return found
            figures.append(found[0])
            windows.append(found[1])
        template = f"{function}({', '.join('{}' for _ in figures)})"
        try:
            return derive(FUNCTIONS[function](*windows), unit, figures[0].period, template, *figures)
        except (ValueError, ArithmeticError):
            return Gap("its prices do not move")

    def actions(self, period: Period, as_of: Instant) -> list[Action]:
        """Splits and dividends after the period's first close, each as last corrected."""
        assert period.start
        inside = (a for a in self._actions if period.start < a.day <= period.end and a.known_at <= as_of)
        return list({(action.day, action.kind): action for action in inside}.values())

    def action_figure(self, action: Action) -> Figure:
        unit = units.NUMBER if action.kind == "split" else self.currency + units.PER_SHARE
        receipt = self._receipt(action.kind, action)
        return Figure(action.value, unit, Period(None, action.day), receipt, action.kind.capitalize())

    def _bar(self, at: int, as_of: Instant) -> Bar:
        return self._known(at, at + 1, as_of)[0] if self._corrections else self._bars[at]

    def _known(self, first: int, stop: int, as_of: Instant) -> list[Bar]:
        bars = self._bars[first:stop]
        if self._corrections:
            corrected = {bar.day: bar for bar in self._corrections if bar.known_at <= as_of}
            return [corrected.get(bar.day, bar) for bar in bars]
        return bars

    def _window(self, first: int, stop: int, period: Period, as_of: Instant) -> tuple[Figure, Window]:
        bars, days = self._known(first, stop, as_of), self._days[first:stop]
        closes, splits, dividends = [bar.close for bar in bars], [1.0] * len(bars), [0.0] * len(bars)
        for action in self.actions(period, as_of):
            (splits if action.kind == "split" else dividends)[bisect_left(days, action.day)] = action.value
        digest = sha256(array("d", closes + splits + dividends)).hexdigest()[:16]
        receipt = self._receipt(WINDOW_FIELD, max(bars, key=KNOWN_AT), digest)
        figure = Figure(len(bars), SESSIONS, period, receipt, f"{self.ticker} daily prices")
        return figure, Window.of(list(days), closes, splits, dividends)

    def _close_figure(self, bar: Bar) -> Figure:
        unit, label = self.currency + units.PER_SHARE, "Close" if self.as_traded else "Adjusted close"
        return Figure(bar.close, unit, Period(None, bar.day), self._receipt("close", bar), label)

    def _receipt(self, field: str, row: Bar | Action, digest: str = "") -> Reported:
        url = page_url(row.source, self.ticker)
        return Reported(row.source, self.ticker, field, url, row.known_at, digest=digest, body=row.body)
