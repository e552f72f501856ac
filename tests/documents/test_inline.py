from datetime import date

import pytest

from tests.documents.writing import TAGS, document, number, report, symbol
from tieout.core.errors import CorruptReply
from tieout.warehouse.documents.inline import DimensionalFact, read_inline

REVENUE = "us-gaap:Revenues"


def test_a_fact_has_its_unit_period_and_sorted_dimensions():
    dimensions = {"z:LastAxis": "z:OneMember", "a:FirstAxis": "a:TwoMember"}
    eps = number("us-gaap:EarningsPerShareBasic", "1.25", dimensions=dimensions, unit="each", decimals=2)
    cover = number("dei:EntityCommonStockSharesOutstanding", 90, "2025-02-03", unit="shares", decimals="INF")
    assert report(eps, cover, number("us-gaap:Goodwill", 5)).facts == [
        DimensionalFact(
            "us-gaap:EarningsPerShareBasic",
            "USD/shares",
            date(2024, 1, 1),
            date(2024, 12, 31),
            1.25,
            (("a:FirstAxis", "a:TwoMember"), ("z:LastAxis", "z:OneMember")),
            2,
        ),
        DimensionalFact("dei:EntityCommonStockSharesOutstanding", "shares", None, date(2025, 2, 3), 90),
    ]


@pytest.mark.parametrize(
    ("text", "attributes", "value"),
    [
        ("1,234.5", 'format="ixt:num-dot-decimal" scale="6"', 1_234_500_000),
        ("1,234", 'format="ixt:numdotdecimal" sign="-"', -1234),
        ("1.234,5", 'format="ixt:num-comma-decimal"', 1234.5),
        ("0.7", 'scale="-2"', 0.007),
        ("—", 'format="ixt:fixed-zero"', 0),
        ("None", 'format="ixt-sec:numwordsen"', 0),
        ("<b>12</b>", "", 12),
    ],
)
def test_format_scale_and_sign_are_applied(text, attributes, value):
    assert [fact.value for fact in report(number(REVENUE, text, more=attributes)).facts] == [value]


def test_nil_is_not_zero():
    read = report(number(REVENUE, "", more='xsi:nil="true"'))
    assert (read.facts, read.unreadable) == ([], [])


@pytest.mark.parametrize(("text", "attributes"), [("lots", ""), ("NaN", ""), ("12", 'format="ixt:unheard-of"')])
def test_a_number_that_makes_no_sense_is_named_and_the_rest_are_kept(text, attributes):
    read = report(number(REVENUE, text, more=attributes), number("us-gaap:NetIncomeLoss", 3))
    assert ([fact.value for fact in read.facts], read.unreadable) == ([3], [REVENUE])


@pytest.mark.parametrize("order", [1, -1])
def test_the_most_precise_duplicate_wins(order):
    duplicates = [number(REVENUE, 1200, decimals=-2), number(REVENUE, 1234)][::order]
    assert [fact.value for fact in report(*duplicates).facts] == [1234]


def test_only_share_classes_that_the_cover_names_get_a_symbol():
    read = report(
        symbol("XY.B", "xy:NotesDue2031Member"),
        symbol("XY.B", "us-gaap:CommonClassBMember"),
        symbol("XY A", "us-gaap:CommonClassAMember"),
        symbol("—", "us-gaap:CommonClassCMember"),
        symbol("XYZ"),
    )
    assert read.class_symbols == {"XY-B": "us-gaap:CommonClassBMember", "XY-A": "us-gaap:CommonClassAMember"}


@pytest.mark.parametrize(
    "body", [b"", b"{}", b"<html><body>Annual report</body></html>", document(number(REVENUE, 1))[:-30]]
)
def test_anything_else_is_a_corrupt_reply(body):
    with pytest.raises(CorruptReply, match="not inline XBRL"):
        read_inline(body, TAGS)


def test_a_document_inside_its_submission_wrapper_is_read():
    wrapped = b"<DOCUMENT>\n<TYPE>10-K\n<TEXT>\n<XBRL>\n%s\n</XBRL>\n</TEXT>" % document(number(REVENUE, 8))
    assert read_inline(wrapped, TAGS).facts[0].value == 8


def test_an_external_entity_is_not_loaded(tmp_path):
    (tmp_path / "number.txt").write_text("42")
    doctype = f'<!DOCTYPE html [<!ENTITY outside SYSTEM "{(tmp_path / "number.txt").as_uri()}">]>'
    read = read_inline(document(number(REVENUE, "&outside;"), doctype=doctype), TAGS)
    assert (read.facts, read.unreadable) == ([], [REVENUE])
