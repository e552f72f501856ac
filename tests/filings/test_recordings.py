"""Real filings. Skipped without ../shared."""

import gzip

import pytest

from tieout.tasks.analysis.statements import only_company
from tieout.tasks.filings import filing_text
from tieout.warehouse.documents import form4, passages, red_flags


def recorded(shared, pattern):
    return gzip.decompress(next((shared / "recordings/sec/filings").glob(pattern)).read_bytes())


def test_apples_2025_risk_factors_add_tariffs_and_the_search_ruling(mirror, open_desk):
    work = open_desk("2025-11-01", mirror=mirror(), benchmark="SPY")
    found = filing_text.reading(work, only_company(work, "AAPL"), sections=["risk_factors"])
    first, second, *_ = (figure.receipt.text for figure in found.quotations.values())
    assert "tariffs" in first and "Court" in second
    assert not any("Form 10-K" in figure.receipt.text for quoted in found.changes.values() for figure in quoted)


def test_a_paragraph_repeated_in_the_section_before_does_not_move_the_start(shared):
    sections = passages.read(recorded(shared, "1326801/*/meta-20241231*"), "10-K")
    assert sections["business"][-1].offset < sections["risk_factors"][0].offset < sections["mdna"][0].offset


@pytest.mark.parametrize(
    ("pattern", "count"), [("*/*/nvda-20260302*", 0), ("*/*/meta-20251219*", 1), ("*/*/jpm-2026*", 1)]
)
def test_departures_are_told_from_pay_plans(shared, pattern, count):
    assert len(red_flags.departures(passages.read(recorded(shared, pattern), "8-K")["5.02"])) == count


@pytest.mark.parametrize(("cik", "pattern", "sold"), [(1640147, "*form4*", 200_000), (320193, "*form4*", 0)])
def test_exercises_and_gifts_are_not_trades(shared, cik, pattern, sold):
    trades = form4.read(recorded(shared, f"{cik}/*/{pattern}"), cik, form4.Listed("", "4", None, "", 0))
    assert sum(trade.shares for trade in trades) == sold
