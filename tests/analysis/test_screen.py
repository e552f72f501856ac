"""Rules, and the three results that a name can have."""

import pytest

from tests.analysis.sweeping import replying
from tieout import Desk
from tieout.core.errors import BadInput
from tieout.demo.market import LAST_DAY
from tieout.demo.reply import as_page
from tieout.tasks.analysis import screen_rules
from tieout.tasks.analysis.screen_rules import Term
from tieout.tasks.analysis.statements import only_company


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("pe<20x", 20),
        ("revenue_growth > 7%", 0.07),
        ("revenue_growth >= -.5%", -0.005),
        ("gross_margin > 0.4", 0.4),
        ("Market_Cap > $1.5B", 1.5e9),
        ("revenue > 2,000,000", 2e6),
        ("pe < pe_median", Term("pe_median", "ttm")),
        ("revenue_growth > revenue_growth.quarter", Term("revenue_growth", "quarter")),
    ],
)
def test_reading_a_rule(text, right):
    assert [rule.right for rule in screen_rules.parse([text])] == [right]


@pytest.mark.parametrize(
    "text",
    ["", "pe", "pe < 20 or pb < 1", "pe < 20 and", "ep < 20", "pe < 20%", "pe < $2", "pe < price", "net_margin > 10"],
)
def test_a_rule_that_cannot_be_meant_is_refused(text):
    with pytest.raises(BadInput):
        screen_rules.parse([text])


def test_every_fetched_name_gets_one_result(desk):
    found = desk.screen(where="gross_margin > 50% AND price > 1", as_of=LAST_DAY).set_index("ticker")
    assert found.result.to_dict() == {"GIZMOS": "passed", "PICKLE": "failed", "VAULTS": "not judged"}
    assert found.reasons["PICKLE"] == ["gross_margin > 50%"]
    assert found.reasons["VAULTS"] == ["gross_margin: it does not apply to a bank"]
    assert found.gross_margin_receipt["GIZMOS"] == desk.figures("GIZMOS", "gross_margin", as_of=LAST_DAY).receipt[0]


@pytest.mark.parametrize("sort", ["revenue", "-revenue"])
def test_sorting(desk, sort):
    values = list(desk.screen(where="price > 0", sort=sort, as_of=LAST_DAY).revenue)
    assert values == sorted(set(values), reverse=sort.startswith("-"))


def test_a_name_that_cannot_be_fetched_is_not_judged(server, environment, no_pauses):
    replying(server, "companyfacts/CIK0009900002", lambda *_: as_page(500, "Down"))
    found = Desk().screen(["PICKLE", "GIZMOS"], "revenue > 0", as_of=LAST_DAY)
    assert list(zip(found.ticker, found.result, strict=True)) == [("GIZMOS", "passed"), ("PICKLE", "not judged")]


def test_one_set_of_books_is_judged_at_any_earlier_instant(open_desk):
    view = only_company(open_desk(), "GIZMOS")
    rules = screen_rules.parse([f"revenue >= {view.value('revenue').value}"])
    earlier = view.books.as_of(view.as_of - 400 * 86_400)
    assert [screen_rules.judge(each, rules).result for each in (view, earlier)] == ["passed", "failed"]


def test_an_empty_desk_says_what_to_do(environment):
    with pytest.raises(BadInput, match="tieout fetch"):
        Desk().screen(where="pe < 20", as_of=LAST_DAY)
