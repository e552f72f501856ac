"""Finding the right line and sign, and refusing what does not add up."""

import pytest

from tests.releases.writing import (
    BODY,
    DOWN_TO_TAX,
    HEADER,
    NET,
    NOTE,
    PER_SHARE,
    QUARTER,
    YEAR_BEFORE,
    named,
    read,
    statement,
    table,
    values,
)

PARENTS_EPS = "Diluted earnings per share | 2.00 | 1.58\nDiluted weighted average shares | 100.0 | 101.0"


@pytest.mark.parametrize(
    "foot",
    [
        NET + "Less: noncontrolling interests | 40 | 30\nNet income attributable to Gizmos | 200 | 160",
        NET + "Net income attributable to non-controlling interests - OP units | (40) | (30)\n"
        "Net income attributable to common shares | 200 | 160",
        "Net income including noncontrolling interests | 240 | 190\n"
        "Minority interest | 40 | 30\nNet income | 200 | 160",
        "Net income before minority interests | 240 | 190\nMinority interests | 40 | 30\n"
        "Gizmos' net income | 200 | 160",
        "Income from continuing operations | 240 | 190\nDiscontinued operations | (40) | (30)\n"
        "Net earnings | 200 | 160",
    ],
)
def test_net_income_is_the_parents(foot):
    found = values(read(statement(f"{DOWN_TO_TAX}{foot}\n{PARENTS_EPS}")))
    assert (found["net_income"], found["eps_diluted"], found["income_tax"]) == (200e6, 2, 60e6)


@pytest.mark.parametrize(
    "foot",
    [
        "Noncontrolling interests | 40 | 30",
        "Noncontrolling interests | 30 | 20\nPreferred dividends | 10 | 10\n"
        "Net income available to common stockholders | 200 | 160",
        "Net income attributable to the predecessor | 40 | 30\nNet income attributable to Gizmos | 200 | 160",
    ],
)
def test_net_income_is_refused_where_the_parents_is_in_doubt(foot):
    assert "net_income" in named(read(statement(f"{DOWN_TO_TAX}{NET}{foot}\n{PARENTS_EPS}")), "refused:")


def test_net_income_is_before_preferred_dividends():
    foot = "Preferred dividends | 40 | 30\nNet income attributable to common stockholders | 200 | 160\n"
    found = values(read(statement(DOWN_TO_TAX + NET + foot + PARENTS_EPS)))
    assert (found["net_income"], found["eps_diluted"]) == (240e6, 2)


def test_earnings_per_share_include_discontinued_operations():
    foot = """
        Income from continuing operations | 240 | 190
        Loss from discontinued operations | (10) | (10)
        Net income | 230 | 180
        Basic earnings per share:
        Continuing operations | 2.45 | 1.92
        Net income | 2.35 | 1.82
        Diluted earnings per share:
        Continuing operations | 2.40 | 1.88
        Discontinued operations | (0.10) | (0.10)
        | 2.30 | 1.78
        Adjusted diluted earnings per share | 2.31 | 1.79
        Dividends per share | 0.50 | 0.40
    """
    assert values(read(statement(DOWN_TO_TAX + foot)))["eps_diluted"] == 2.3


@pytest.mark.parametrize(
    "top", ["Revenue | 100 | 90\nCosts and expenses | 420 | 310", "Research | 300 | 200\nAdministration | 20 | 20"]
)
def test_a_loss_printed_as_a_positive_figure(top):
    body = f"""
        {top}
        Operating loss | 320 | 220
        Interest income | (20) | (15)
        Loss before income taxes | 300 | 205
        Income tax benefit | 60 | 45
        Net loss | 240 | 160
        Net loss per share, basic and diluted | 2.40 | 1.60
        Weighted average shares, basic and diluted | 100.0 | 100.0
    """
    found = values(read(statement(body)))
    metrics = ("operating_income", "non_operating_income", "income_tax", "net_income", "eps_diluted")
    assert [found[metric] for metric in metrics] == [-320e6, 20e6, -60e6, -240e6, -2.4]


def test_costs_printed_in_brackets():
    body = (
        BODY.replace("700 | 610", "(700) | (610)")
        .replace("180 | 170", "(180) | (170)")
        .replace("60 | 45", "(60) | (45)")
    )
    assert values(read(statement(body))) == QUARTER


def test_a_banks_revenue_is_net_of_interest_expense():
    body = """
        Interest income | 900 | 800
        Fees | 700 | 500
        Total revenues | 1,600 | 1,300
        Interest expense | 400 | 300
        Revenues, net of interest expense | 1,200 | 1,000
        Noninterest expense | 900 | 765
        Income before income taxes | 300 | 235
        Income tax expense | 60 | 45
    """
    assert values(read(statement(body + NET + PER_SHARE)))["revenue"] == 1200e6


@pytest.mark.parametrize(
    ("top", "revenue"),
    [
        ("Revenues:\nNet sales | 1,150 | 960\nMembership fees | 50 | 40\n| 1,200 | 1,000", 1200e6),
        ("Collaboration revenue | 1,200 | 1,000", 1200e6),
        ("Net sales | 1,150 | 960\nOther revenue | 50 | 40", None),
        ("Net sales | 1,150 | 960\nRoyalties | 50 | 40\nAll sources | 1,200 | 1,000", None),
        ("Net sales | 1,150 | 960\nRoyalties | 50 | 40", None),
    ],
)
def test_revenue_is_the_total_or_nothing(top, revenue):
    assert values(read(statement(BODY.replace("Revenue | $1,200 | $1,000", top)))).get("revenue") == revenue


@pytest.mark.parametrize(
    ("old", "new", "refused"),
    [
        ("$1,200", "$1,290", {"revenue", "cost_of_revenue"}),
        ("| 320", "| 390", {"operating_income", "non_operating_income"}),
        ("$2.40", "$4.20", {"eps_diluted", "shares_diluted"}),
        ("$2.40", "$(2.40)", {"eps_diluted", "shares_diluted"}),
        ("| 240", "| 420", {"net_income", "income_tax", "eps_diluted", "shares_diluted"}),
    ],
)
def test_a_figure_that_fails_a_check_is_refused_in_its_column_only(old, new, refused):
    rows = read(statement(BODY.replace(old, new)))
    assert refused - {"non_operating_income"} <= set(named(rows, "refused:")) <= refused
    assert values(rows).items() <= QUARTER.items()
    assert values(rows, YEAR_BEFORE).keys() == QUARTER.keys()


def test_a_summary_that_no_check_reaches_is_kept_unproven():
    rows = read(statement("Revenue | 1,200 | 1,000\nNet income | 240 | 190\nDiluted EPS | 2.40 | 1.88", title=""))
    assert values(rows) == {"revenue": 1200e6, "net_income": 240e6, "eps_diluted": 2.4}
    assert not any(row.proven for row in rows)


CASH_FLOWS = """
    Net income | 240 | 190
    Depreciation | 55 | 50
    Working capital | (15) | 20
    Net cash provided by operating activities | 280 | 260
    Purchases of property and equipment | (90) | (70)
    Acquisitions | (35) | (5)
    Net cash used in investing activities | (125) | (75)
"""


@pytest.mark.parametrize("note", [NOTE, ""])
def test_cash_flows(note):
    found = named(read(statement(), statement(CASH_FLOWS, title="<p>Statements of Cash Flows</p>", note=note)), "")
    assert [(found[name].value, found[name].proven) for name in ("operating_cash_flow", "capex")] == [
        (280e6, True),
        (90e6, True),
    ]


def test_trailing_twelve_months_are_not_a_fiscal_year():
    rows = read(statement(), statement(CASH_FLOWS, HEADER.replace("Three", "Twelve"), title=""))
    assert {row.quarters for row in rows} == {1}


@pytest.mark.parametrize(
    "body",
    [
        "Gears (1) | 800 | 700\nLevers segment | 400 | 300\nTotal | 1,200 | 1,000",
        "Gears:\nNet sales | 800 | 700\nOperating income | 9 | 8\n"
        "Levers:\nNet sales | 400 | 300\nOperating income | 7 | 6",
    ],
)
def test_segments_are_kept_only_if_they_sum(body):
    def segments(body):
        rows = read(statement(), "<p>Segment Results</p>", table(HEADER + body))
        return {name: row.value for name, row in named(rows, "segment:").items()}

    assert segments(body) == {"Gears": 800e6, "Levers": 400e6}
    assert segments(body.replace("400", "450")) == {}
