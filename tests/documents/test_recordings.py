"""Real reports, where the recordings are at hand. Each check is against the filing's own other figures."""

import gzip
from functools import cache
from pathlib import Path

import pytest

from tests.documents.writing import TAGS
from tieout.core.errors import CorruptReply
from tieout.warehouse.documents.classes import NET_INCOME, per_share, share_count
from tieout.warehouse.documents.inline import read_inline
from tieout.warehouse.documents.segments import revenue_breakdowns

FILINGS = Path(__file__).parents[3] / "shared" / "recordings" / "sec" / "filings"
pytestmark = pytest.mark.skipif(not FILINGS.is_dir(), reason="the recordings are not here")


@cache
def recorded(name):
    return read_inline(gzip.decompress(next(FILINGS.glob(f"*/*/{name}.htm.gz")).read_bytes()), TAGS)


@pytest.mark.parametrize(
    ("name", "ticker", "weights"),
    [
        ("brka-20221231", "BRK-B", [1500, 1]),
        ("brka-20221231", "BRK-A", [1, 1 / 1500]),
        ("v-20240930", "V", [1, 1.59, 1.59, 4]),
        ("meta-20241231", "META", [1, 1]),
        ("goog-20241231", "GOOG", [1, 1, 1]),
        ("nke-20250531", "NKE", [1, 1]),
        ("aapl-20250628", "AAPL", [1]),
    ],
)
def test_the_whole_count_times_eps_is_about_net_income(name, ticker, weights):
    report = recorded(name)
    terms, latest = share_count(report, ticker), per_share(report, ticker)[0]
    income = next(f for f in report.facts if (f.tag, f.period, f.dimensions) == (NET_INCOME, latest.period, ()))
    assert [term.weight for term in terms] == pytest.approx(weights, rel=0.005)
    shares = sum(term.shares.value * term.weight for term in terms)
    assert shares * latest.eps.value == pytest.approx(income.value, rel=0.04)


def test_only_the_diluted_count_of_a_converting_class_is_the_whole_company():
    rows = per_share(recorded("v-20240930"), "V")
    assert {(row.basis, row.whole_company) for row in rows} == {("basic", False), ("diluted", True)}


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("aapl-20250927", {"segment": 5, "product": 5, "geography": 3}),
        ("amzn-20241231", {"segment": 3, "product": 7, "geography": 5}),
        ("brka-20221231", {"segment": 7, "product": 2}),
        ("cost-20240901", {"product": 5, "geography": 3}),
        ("ko-20250627", {"segment": 7, "product": 2, "geography": 2}),
        ("meta-20241231", {"segment": 2, "product": 3, "geography": 4}),
        ("nke-20250531", {"segment": 7, "product": 4}),
        ("nvda-20250727", {"segment": 2, "product": 6, "geography": 5}),
        ("pg-20250630", {"segment": 6, "geography": 2}),
        ("tsla-20241231", {"segment": 2, "product": 6, "geography": 3}),
        ("v-20240930", {"product": 5, "geography": 2}),
    ],
)
def test_every_period_is_partitioned(name, sizes):
    found = revenue_breakdowns(recorded(name).facts)
    assert {(each.view, len(each.parts)) for each in found} == set(sizes.items())
    assert all(each.adds_up for each in found)


def test_untagged_hedging_shows_as_the_same_miss_in_every_view():
    found = revenue_breakdowns(recorded("goog-20241231").facts)[:3]
    assert [each.view for each in found] == ["segment", "product", "geography"]
    assert len({each.miss for each in found}) == 1
    assert 0 < found[0].miss < found[0].total.value / 1000


def test_a_report_from_before_inline_xbrl_is_refused():
    with pytest.raises(CorruptReply):
        recorded("nvda-2017x10k")
