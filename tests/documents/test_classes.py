import pytest

from tests.documents.writing import CLASS, YEAR, YEAR_BEFORE, number, report, symbol
from tieout.warehouse.documents.classes import COVER_COUNT, NET_INCOME, Unsettled, per_share, share_count

A, B = "us-gaap:CommonClassAMember", "us-gaap:CommonClassBMember"


def cover(shares, member=None):
    return number(COVER_COUNT, shares, "2025-02-03", member and {CLASS: member}, "shares")


def eps(value, member=None, when=YEAR):
    return number("us-gaap:EarningsPerShareBasic", value, when, member and {CLASS: member}, "each", 2)


def weighted(shares, member=None):
    tag = "us-gaap:WeightedAverageNumberOfSharesOutstandingBasic"
    return number(tag, shares, YEAR, member and {CLASS: member}, "shares")


def whole(terms):
    return sum(term.shares.value * term.weight for term in terms)


def test_one_class_needs_no_proof():
    assert whole(share_count(report(cover(500)), "XY")) == 500


@pytest.mark.parametrize(
    "covers",
    [
        [cover(800, A), cover(200, B)],
        [cover(800), cover(200, B)],
        [cover(1000), cover(800, A), cover(200, B)],
        [cover(800, A), cover(200, B), cover(0, "us-gaap:CommonClassCMember")],
        [cover(800, A), cover(200, B), cover(70, "us-gaap:SeriesAPreferredStockMember")],
    ],
)
def test_classes_that_share_one_eps_add_up(covers):
    terms = share_count(report(*covers, eps(2), weighted(1010)), "XY")
    assert whole(terms) == 1000
    assert {term.evidence for term in terms} == {"one EPS for all classes"}


def test_one_eps_that_leaves_a_class_out_settles_nothing():
    answer = share_count(report(cover(300, A), cover(700, B), eps(2), weighted(295)), "XY")
    assert "not the sum of its classes" in answer.reason


def test_equivalent_shares_give_the_rate_in_either_direction():
    as_a, as_b = "xy:EquivalentClassAMember", "xy:EquivalentClassBMember"
    read = report(
        *(
            symbol("XY.A", A),
            symbol("XY.B", B),
            cover(1000, A),
            cover(600_000, B),
            number(NET_INCOME, 1_000_000),
        ),
        *(eps("333.22", as_a), eps("1.11", as_b), weighted(3001, as_a), weighted(900_310, as_b)),
    )
    converted, own = share_count(read, "XY-B")
    assert (converted.weight, converted.evidence, own.weight) == (300, "equivalent shares", 1)
    assert [fact.value for fact in converted.proof] == [900_310, 3001]
    assert whole(share_count(read, "XY-A")) == pytest.approx(3000)
    [row] = per_share(read, "XY-B")
    assert (row.eps.value, row.shares.value, row.whole_company) == (1.11, 900_310, True)


def test_the_ratio_of_eps_converts_a_class():
    facts = (cover(1000, A), cover(100, B), eps(10, A), eps(16, B), weighted(1000, A), weighted(100, B))
    read = report(symbol("XY", A), number(NET_INCOME, 11_600), *facts)
    terms = share_count(read, "XY")
    assert whole(terms) == 1160
    assert [fact.value for fact in terms[1].proof] == [16, 10]
    [row] = per_share(read, "XY")
    assert (row.eps.value, row.whole_company) == (10, False)


def test_unequal_classes_need_the_cover_to_name_the_ticker():
    read = report(symbol("XY"), cover(1000, A), cover(100, B), eps(10, A), eps(16, B))
    assert "does not say which is XY" in share_count(read, "XY").reason
    assert isinstance(per_share(read, "XY"), Unsettled)


def test_equal_classes_do_not():
    read = report(symbol("XY"), cover(1000, A), cover(100, B), eps("-0.02", A), eps("-0.02", B))
    assert whole(share_count(read, "XY")) == 1100
    assert per_share(read, "XY")[0].eps.value == -0.02


def test_one_eps_filed_for_two_classes_by_name_covers_both():
    read = report(symbol("XY", A), cover(1000, A), cover(100, B), eps(3, "xy:CommonClassAAndBMember"))
    assert whole(share_count(read, "XY")) == 1100


@pytest.mark.parametrize(
    ("earnings", "reason"),
    [
        ([eps(10, A)], "does not show"),
        ([eps("0.02", A), eps("0.03", B)], "does not show"),
        ([eps(10, A), eps(-4, B)], "no steady rate"),
        ([eps(10, A), eps(16, B), eps(10, A, YEAR_BEFORE), eps(5, B, YEAR_BEFORE)], "no steady rate"),
    ],
)
def test_a_rate_that_the_filing_does_not_prove_is_refused(earnings, reason):
    assert reason in share_count(report(symbol("XY", A), cover(1000, A), cover(100, B), *earnings), "XY").reason


def test_another_class_never_lends_its_eps():
    assert isinstance(per_share(report(symbol("XY", B), eps(10, A)), "XY"), Unsettled)


def test_preferred_stock_has_no_common_count():
    read = report(symbol("XY.PA", "us-gaap:SeriesAPreferredStockMember"), cover(500))
    assert share_count(read, "XY-PA") == Unsettled("XY-PA is not common stock.")
