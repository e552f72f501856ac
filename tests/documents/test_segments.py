import pytest

from tests.documents.writing import YEAR, YEAR_BEFORE, number, report
from tieout.warehouse.documents.members import label
from tieout.warehouse.documents.segments import revenue_breakdowns

SEGMENT = "us-gaap:StatementBusinessSegmentsAxis"
PRODUCT = "srt:ProductOrServiceAxis"
REGION = "srt:StatementGeographicalAxis"
ITEMS = "srt:ConsolidationItemsAxis"
OPERATING = {ITEMS: "us-gaap:OperatingSegmentsMember"}


def total(value, when=YEAR):
    return number("us-gaap:Revenues", value, when)


def table(axis, within=None, when=YEAR, **values):
    return [
        number("us-gaap:Revenues", value, when, {axis: f"xy:{name}Member", **(within or {})})
        for name, value in values.items()
    ]


def latest(view, *facts):
    return next((each for each in revenue_breakdowns(report(*facts).facts) if each.view == view), None)


def parts(breakdown):
    return {part.label: part.fact.value for part in breakdown.parts}


def test_subtotals_are_dropped():
    found = latest("product", total(1000), *table(PRODUCT, Goods=700, Kites=450, Yoyos=250, Repairs=300))
    assert (parts(found), found.adds_up) == ({"Kites": 450, "Yoyos": 250, "Repairs": 300}, True)


def test_a_country_inside_a_region_is_dropped():
    found = latest("geography", total(1000), *table(REGION, Americas=620, Europe=380, France=90))
    assert parts(found) == {"Americas": 620, "Europe": 380}


def test_a_sum_that_holds_in_one_year_only_is_luck():
    now = table(REGION, North=600, South=400, Coast=250, Hills=150)
    before = table(REGION, when=YEAR_BEFORE, North=500, South=400, Coast=220, Hills=110)
    found = latest("geography", total(1000), total(900, YEAR_BEFORE), *now, *before)
    assert parts(found) == {"North": 600, "South": 400}


def test_eliminations_reconcile_operating_segments():
    eliminated = number("us-gaap:Revenues", -80, YEAR, {ITEMS: "us-gaap:IntersegmentEliminationMember"})
    subtotal = number("us-gaap:Revenues", 1080, YEAR, OPERATING)
    found = latest("segment", total(1000), subtotal, eliminated, *table(SEGMENT, OPERATING, Toys=700, Games=380))
    assert (parts(found), found.miss) == ({"Toys": 700, "Games": 380, "Eliminations": -80}, 0)


def test_a_miss_is_stated_and_subtotals_still_go():
    found = latest("product", total(1000), *table(PRODUCT, Kites=450, Yoyos=250, Goods=700, Repairs=280))
    assert (list(parts(found)), found.adds_up, found.miss) == (["Kites", "Yoyos", "Repairs"], False, 20)


def test_overlaps_that_cannot_be_untangled_give_nothing():
    assert latest("geography", total(1000), *table(REGION, Americas=620, Europe=360, France=190)) is None


def test_products_filed_within_a_segment_stand_beside_the_other_segments():
    products = table(PRODUCT, {SEGMENT: "xy:ToysMember"}, Kites=450, Yoyos=250)
    found = latest("product", total(1000), *table(SEGMENT, Toys=700, Games=300), *products)
    assert parts(found) == {"Kites": 450, "Yoyos": 250, "Games": 300}


def test_regions_of_a_product_count_only_if_it_is_nearly_everything():
    regions = table(REGION, {PRODUCT: "xy:KitesMember"}, North=600, South=390)
    assert latest("geography", total(1000), *regions).miss == 10
    assert latest("geography", total(2000), *regions) is None


def test_no_total_no_breakdown():
    assert revenue_breakdowns(report(*table(PRODUCT, Kites=450, Yoyos=250)).facts) == []


@pytest.mark.parametrize(
    ("member", "text"),
    [
        ("xy:HomeandGardenSegmentMember", "Home and Garden"),
        ("xy:BroadbandServicesMember", "Broadband Services"),
        ("xy:OEMAndOtherMember", "OEM and Other"),
        ("xy:IKiteMember", "iKite"),
        ("country:JP", "Japan"),
        ("us-gaap:NonUsMember", "Other countries"),
    ],
)
def test_labels_come_from_member_names(member, text):
    assert label(member) == text
