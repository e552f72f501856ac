from itertools import pairwise

from msgspec.structs import replace

from tests.reports.sample import YEAR, filed
from tieout.core.figure import Gap
from tieout.core.note import Quarter
from tieout.reports import charts
from tieout.reports.note import render_note
from tieout.reports.page import lay_out


def test_a_missing_margin_breaks_its_line(note):
    gross, operating, _ = charts.margin_chart(lay_out(note)).lines
    assert (gross.path.count("M"), len(gross.dots)) == (2, 11)
    assert (operating.path.count("M"), len(operating.dots)) == (1, 12)


def test_missing_revenue_has_no_column(note):
    quarters = (*note.quarters[:-1], replace(note.quarters[-1], revenue=Gap("not reported")))
    assert render_note(replace(note, quarters=quarters)).html.count("<rect") == 11


def test_an_older_margin_never_labels_a_missing_latest_one(note):
    gross = charts.margin_chart(lay_out(replace(note, quarters=note.quarters[:5]))).lines[0]
    assert gross.label is None


def test_a_halt_in_trading_breaks_the_price_line(note):
    own, benchmark = note.performance
    halted = replace(own, days=own.days[:50] + own.days[80:], growth=own.growth[:50] + own.growth[80:])
    chart = charts.price_chart(lay_out(replace(note, performance=(halted, benchmark))))
    assert [line.path.count("M") for line in chart.lines] == [2, 1]


def test_labels_of_lines_that_end_together_are_moved_apart(note):
    chart = charts.price_chart(lay_out(replace(note, performance=note.performance[:1] * 3)))
    heights = sorted(line.label_y for line in chart.lines)
    assert heights[0] >= 0
    assert all(round(low - high) >= charts.LABEL_HEIGHT for high, low in pairwise(heights))


def test_negative_revenue_hangs_below_the_baseline(note):
    quarters = (note.quarters[0], replace(note.quarters[1], revenue=filed("Revenue", -1e9, YEAR)))
    chart = charts.revenue_chart(lay_out(replace(note, quarters=quarters)))
    up, down = chart.bars
    assert up.y < chart.baseline == down.y
    assert down.height > 0


def test_an_annual_filer_with_one_empty_year_is_charted_by_year(note):
    year = Quarter(YEAR.end, filed("Revenue", 0, YEAR), {"Net margin": Gap("its denominator is zero")})
    html = render_note(replace(note, quarters=(year,))).html
    assert "Revenue by year" in html
    assert "Margins by" not in html
