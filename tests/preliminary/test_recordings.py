"""Real releases, against the XBRL that followed them."""

import pytest

from tieout.core import clock
from tieout.tasks import companies, subjects
from tieout.warehouse.metrics.per_share import FLATTERED
from tieout.warehouse.metrics.release_checks import RELEASED, differ


@pytest.fixture
def view(open_desk, mirror):
    def view(ticker, as_of):
        work = open_desk(as_of, mirror=mirror(), benchmark="SPY")
        return companies.open_books(work, subjects.require(work, [ticker])[0]).books.as_of(work.as_of)

    return view


def test_adobe_has_its_quarter_two_weeks_before_the_report(view):
    assert view("ADBE", "2023-03-15").value("revenue", "quarter").value == 4655e6
    assert view("ADBE", "2023-03-15T16:00:00-04:00").value("revenue", "quarter").period.end.year == 2022


def test_a_gain_flattered_amazons_eps(view):
    assert FLATTERED in view("AMZN", "2025-10-30").value("eps_diluted", "quarter").notes


@pytest.mark.parametrize(
    ("ticker", "as_of"),
    [
        ("AAPL", "2025-07-31T16:45:00-04:00"),
        ("NVDA", "2025-08-27T16:30:00-04:00"),
        ("MSFT", "2025-04-30T16:07:00-04:00"),
        ("GOOGL", "2025-10-29"),
        ("JPM", "2025-04-11"),
    ],
)
def test_the_report_bears_the_release_out(view, ticker, as_of):
    then = view(ticker, as_of)
    release, later = then.release(), then.books.as_filed_at(then.as_of + 45 * clock.DAY)
    pairs = {name: (found, RELEASED[name](later.statements, release.period)) for name, found in release.figures.items()}
    assert release.is_current
    assert [name for name, (a, b) in pairs.items() if a and b and differ(a.value, b.value, RELEASED[name].line)] == []
    for name in ("revenue", "net_income", "eps_diluted"):
        assert then.value(name).value == pytest.approx(later.value(name).value)
