"""The backtest's report."""

import math
from collections.abc import Sequence
from datetime import date

import msgspec

from tieout.core.backtest import Backtest
from tieout.core.records import public_receipts
from tieout.reports import charts, wording
from tieout.reports.audit import KINDS
from tieout.reports.charts import Line, LineChart, Tick
from tieout.reports.printed import day_text, printed
from tieout.reports.templating import render_page

EQUITY_HEIGHT, DRAWDOWN_HEIGHT = 280, 130
LEAST_EQUITY = 0.01  # the floor of the logarithmic scale, which has no zero
MOST_TICKS = 4
MONTH_STRIDES = (1, 2, 3, 6, 12, 24, 36, 60, 120)
HOLDINGS_SHOWN = 12


def render_backtest(backtest: Backtest) -> str:
    tracks = backtest.tracks.values()
    logged = [[math.log(max(level, LEAST_EQUITY)) for level in track.equity] for track in tracks]
    return render_page(
        "backtest.html",
        msgspec.json.encode(public_receipts(backtest.figures)),
        backtest=backtest,
        as_of=wording.moment(backtest.as_of),
        kind=KINDS.get(backtest.kind),
        equity=_chart(backtest, logged, "net_return", EQUITY_HEIGHT),
        drawdown=_chart(backtest, [track.drawdowns for track in tracks], "last_drawdown", DRAWDOWN_HEIGHT),
        holdings=backtest.holdings[::-1][:HOLDINGS_SHOWN],
        printed=printed,
        day=day_text,
    )


def _chart(backtest: Backtest, series: Sequence[Sequence[float]], labelled_by: str, height: int) -> LineChart:
    """Each line starts at zero, at the first open."""
    to_y = charts.scale_of([0, *(level for levels in series for level in levels)], 6, height - 6)
    step = 100 / len(backtest.days)
    ends = charts.spread_of([to_y(levels[-1]) for levels in series], height - 6)
    lines = []
    for track, levels, end in zip(backtest.tracks.values(), series, ends, strict=True):
        path = charts.path_of((at * step, to_y(level)) for at, level in enumerate([0, *levels]))
        label = track.figures[labelled_by]
        lines.append(Line(track.name, path, [], printed(label) if label else None, end))
    return LineChart(height, to_y(0), lines, _ticks(backtest.days))


def _ticks(days: Sequence[date]) -> list[Tick]:
    """Few enough for a phone, and clear of the left edge, where a label would be cut."""
    starts = [at for at in range(max(len(days) // 14, 1), len(days)) if days[at].month != days[at - 1].month]
    for stride in MONTH_STRIDES:
        chosen = [at for at in starts if (days[at].year * 12 + days[at].month - 1) % stride == 0]
        if len(chosen) <= MOST_TICKS:
            break
    return [Tick(round(at * 100 / len(days), 2), f"{days[at]:{'%b %Y' if stride < 12 else '%Y'}}") for at in chosen]
