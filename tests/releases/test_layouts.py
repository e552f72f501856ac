"""Finding the right column, scale and table."""

from datetime import date

import pytest

from tests.releases.writing import (
    BODY,
    DOWN_TO_TAX,
    END,
    HEADER,
    NET,
    NOTE,
    OPENING,
    PER_SHARE,
    QUARTER,
    TITLE,
    YEAR_BEFORE,
    named,
    read,
    rows_of,
    statement,
    status,
    submission,
    table,
    values,
)


def rearranged(order):
    """The usual body, with 0 for this year's column, 1 for last year's, and any other text as it stands."""
    lines = ([cell.strip() for cell in line.split("|")] for line in BODY.splitlines() if line.strip())
    return "\n".join(" | ".join([label, *(cells[n] if n in (0, 1) else n for n in order)]) for label, *cells in lines)


def test_each_value_is_proven_and_names_its_cell():
    rows = read(statement())
    assert values(rows) == QUARTER
    assert values(rows, YEAR_BEFORE)["net_income"] == 190e6
    found = named(rows, "")
    assert all(found[metric].proven for metric in QUARTER)
    assert (found["revenue"].place, found["revenue"].exhibit) == ('table 1, row 3 "Revenue", column 1', "ex1.htm")
    assert [found[name].unit for name in ("revenue", "eps_diluted", "shares_diluted")] == [
        "USD",
        "USD/shares",
        "shares",
    ]


@pytest.mark.parametrize(
    ("header", "order"),
    [
        ("| Quarter Ended September 30, *2\n| 2024 | 2025", (1, 0)),
        ("Three months ended September 30 | 2025 | 2024", (0, 1)),
        ("| 13 Weeks Ended *2\n| Sept. 30, 2025 | Sept. 30, 2024", (0, 1)),
        ("| Thirteen weeks ended *2\n| 9/30/25 | 9/30/24", (0, 1)),
        ("| Three Months *2\n| Ended *2\n| September 30, | September 30,\n| 2025 (1) | 2024", (0, 1)),
        ("| Three Months Ended |\n| 30 September 2025 | 30 September 2024", (0, 1)),
        ("Quarter ended September 30,\n2025 | 2024", (0, 1)),
        ("| Q3-2024 | Q3-2025", (1, 0)),
        ("| 3Q25 | 2Q25 | 3Q24", (0, "7.00", 1)),
        ("| Q3'24 | Q3'25 | Q4'25 Forecast", (1, 0, "7.00")),
        ("| Q3 FY25 | Q3 FY24", (0, 1)),
        ("| Third Quarter *2\n| 2025 | 2024", (0, 1)),
        ("| Three Months Ended *2\n| 2025 | 2024", (0, 1)),
        ("| Three Months Ended *3\n| June 30, 2025 | September 30, 2025 | September 30, 2024", ("7.00", 0, 1)),
        ("| Three Months Ended September 30, *3\n| 2025 | 2024 | % Change", (0, 1, "20")),
        ("| Quarter Ended September 30, *4\n| 2025 *2 | 2024 *2", (0, "50.0%", 1, "40.0%")),
        ("| Quarter Ended September 30, *3\n| 2025 *2 | 2024\n| GAAP | Non-GAAP | GAAP", (0, "7.00", 1)),
        ("| Nine Months Ended Sep 30, *2 | Three Months Ended Sep 30, *2\n| 2025 | 2024 | 2025 | 2024", ("", "", 0, 1)),
    ],
)
def test_headers(header, order):
    rows = read(statement(rearranged(order), header + "\n"))
    assert values(rows) == QUARTER
    assert values(rows, YEAR_BEFORE)["revenue"] == 1000e6


def test_the_period_may_be_in_the_text_above_the_table():
    note = NOTE + "<p>For the three months ended September 30, 2025 and 2024</p>"
    assert values(read(statement(header="| 2025 | 2024", note=note))) == QUARTER


@pytest.mark.parametrize(
    ("length", "quarters"), [("Nine Months Ended", 3), ("39 weeks ended", 3), ("Year to Date", 3), ("Year Ended", 4)]
)
def test_a_longer_period_is_never_the_quarter(length, quarters):
    rows = read(statement(header=HEADER.replace("Three Months Ended", length)))
    assert (values(rows), values(rows, quarters=quarters)) == ({}, QUARTER)


@pytest.mark.parametrize(
    "header",
    [
        "| This year | Last year",
        "| Two Months Ended September 30, *2\n| 2025 | 2024",
        "| Three Months Ended *2\n| September 2025 | December 2024",
        "| Q2 2025 | Q2 2024",
        "| Three Months Ended September 30, 2025 *2\n| Gears | Levers",
    ],
)
def test_a_column_whose_period_cannot_be_told_is_not_read(header):
    rows = read(statement(header=header))
    assert not [row for row in rows if row.metric == "revenue"]
    assert status(rows).startswith("unreadable")


def test_named_quarters_of_a_calendar_in_weeks_get_no_guessed_date():
    opening = "<p>Results of the third quarter ended September 27, 2025</p>"
    rows = read(statement(header="| Q3 2025 | Q3 2024"), opening=opening)
    assert [row.end for row in rows if row.metric == "revenue"] == [date(2025, 9, 27)]


def test_rowspans_footnotes_and_split_cells():
    page = statement().replace('<td colspan="1"></td>', '<td rowspan="2"></td>', 1)
    page = page.replace('<tr><td colspan="1"></td>', "<tr>").replace("$2.40", "$2.40<sup>3</sup>")
    assert values(read(page)) == QUARTER
    split = rearranged(("$", 0, "(1)", "$", 1)).replace("$ | $", "$ | ").replace("(20) | (1)", "(20 | )")
    split = "\n".join(line if "Gross" in line else line.replace("(1)", "") for line in split.splitlines())
    assert values(read(statement(split, "| Quarter ended September 30, *5\n| 2025 *2 | | 2024 *2\n"))) == QUARTER


@pytest.mark.parametrize("header", ["", HEADER])
def test_a_statement_split_over_two_tables(header):
    assert values(read(statement(DOWN_TO_TAX), "<p>7</p>", table(header + NET + PER_SHARE))) == QUARTER


def test_the_quarter_and_the_year_to_date_stacked_in_one_table():
    longer = HEADER.replace("Three", "Nine") + BODY.replace("1,200", "1,300").replace("700", "800")
    rows = read(statement(BODY + longer))
    assert (values(rows)["revenue"], values(rows, quarters=3)["revenue"]) == (1200e6, 1300e6)


@pytest.mark.parametrize(
    ("note", "count", "money", "shares"),
    [
        ("(in thousands, except share and per share data)", "100,000 | 101,000", 1e3, 1e5),
        ("(In millions, except shares, which are in thousands)", "100,000 | 101,000", 1e6, 1e8),
        ("(Shares in thousands, dollars in millions)", "100,000 | 101,000", 1e6, 1e8),
        ("(in millions, except share data)", "100.0 | 101.0", 1e6, 1e8),
        ("($ millions)", "100,000,000 | 101,000,000", 1e6, 1e8),
        ("(Unaudited)", "100,000,000 | 101,000,000", 1e6, 1e8),
        ("($000s)", "100,000 | 101,000", 1e3, 1e5),
    ],
)
def test_scales(note, count, money, shares):
    found = values(read(statement(BODY.replace("100.0 | 101.0", count), note=f"<p>{note}</p>")))
    assert (found["revenue"], found["shares_diluted"], found["eps_diluted"]) == (1200 * money, shares, 2.4)


def test_a_missing_scale_comes_from_the_prose_or_is_refused():
    assert values(read("<p>Revenue rose to $1.20 billion.</p>", statement(note=""))) == QUARTER
    rows = read(statement(note=""))
    assert values(rows) == {"eps_diluted": 2.4}
    assert status(rows) == "unreadable: the table's scale cannot be told"


@pytest.mark.parametrize(
    ("parts", "unit"),
    [
        ([statement(note="<p>(In millions of euros)</p>")], "EUR"),
        ([statement(BODY.replace("$", "£"))], "GBP"),
        (["<p>All amounts are in Canadian dollars.</p>", statement()], "CAD"),
    ],
)
def test_another_currency_is_not_taken_for_dollars(parts, unit):
    found = named(read(*parts), "")
    assert (found["revenue"].unit, found["eps_diluted"].unit) == (unit, f"{unit}/shares")


@pytest.mark.parametrize(
    "title",
    [
        "<p>Non-GAAP Statements of Operations</p>",
        "<p>Pro Forma</p>" + TITLE,
        "<p>Adjusted Results</p>",
        "<p>Outlook</p>",
        "<p>Financial Highlights</p>",
    ],
)
def test_the_gaap_statement_is_chosen_over_a_lookalike(title):
    assert (
        values(read(statement(BODY.replace("1,200", "1,300").replace("700", "800"), title=title), statement()))
        == QUARTER
    )


def test_a_footnote_from_the_page_before_does_not_hide_the_statement():
    assert values(read("<p>* See the reconciliation of non-GAAP measures.</p>", statement())) == QUARTER


def test_two_statements_that_differ_are_refused():
    rows = read(statement(), statement(BODY.replace("1,200", "1,300").replace("700", "800")))
    assert set(named(rows, "refused:")) == {"revenue", "cost_of_revenue"}


def test_the_statement_may_be_in_the_second_exhibit():
    rows = rows_of(submission(OPENING, statement()))
    assert (values(rows), named(rows, "")["revenue"].exhibit) == (QUARTER, "ex2.htm")


def test_a_table_that_survives_only_as_text():
    text = BODY.replace("|", "").replace("taxes", "taxes (1)")
    rows = read(f"<img src='7.jpg'><p>In millions of USD Q3-2025 Q3-2024 {text}</p>")
    assert values(rows) == QUARTER
    assert named(rows, "")["revenue"].place.startswith("text ")
    assert {row.end for row in rows} == {END, YEAR_BEFORE}
