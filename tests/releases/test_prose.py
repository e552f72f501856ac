"""Guidance, quotations, and releases that hold no statement."""

from datetime import date

import pytest

from tests.releases.writing import END, FILED, OPENING, named, read, rows_of, statement, status, submission
from tieout.warehouse.documents import plain
from tieout.warehouse.documents.release import stored

NEXT, YEAR = (date(2025, 12, 31), 1), (date(2025, 12, 31), 4)


@pytest.mark.parametrize(
    ("sentence", "expected", "period"),
    [
        (
            "For the fourth quarter of 2025, we expect revenue of $1.25 to $1.30 billion.",
            {"revenue:unstated:low": 1.25e9, "revenue:unstated:high": 1.3e9},
            NEXT,
        ),
        (
            "Fourth quarter outlook: Revenue is expected to be $1.3 billion, plus or minus 2%.",
            {"revenue:unstated:mid": 1.3e9, "revenue:unstated:tolerance": 0.02},
            NEXT,
        ),
        (
            "We expect net sales of $950 million to $1.1 billion for the fourth quarter.",
            {"revenue:unstated:low": 950e6, "revenue:unstated:high": 1.1e9},
            NEXT,
        ),
        (
            "For the full year 2025, we expect adjusted diluted EPS between $9.10 and $9.30.",
            {"eps_diluted:non_gaap:low": 9.1, "eps_diluted:non_gaap:high": 9.3},
            YEAR,
        ),
        (
            "In fiscal 2027, we expect GAAP earnings per share of $11.00 +/- $0.50.",
            {"eps_diluted:gaap:mid": 11, "eps_diluted:gaap:tolerance": 0.5},
            (END, 0),
        ),
    ],
)
def test_guidance(sentence, expected, period):
    found = named(read(f"<p>{sentence}</p>", statement()), "guidance:")
    assert {name: row.value for name, row in found.items()} == expected
    assert {(row.end, row.quarters) for row in found.values()} == {period}


@pytest.mark.parametrize(
    "sentence",
    [
        "As we expected, revenue rose from $1.0 billion to $1.2 billion.",
        "We expect Gears revenue of $800 million to $900 million.",
        "Our previous guidance was for revenue of $1.1 billion to $1.2 billion.",
        "Outlook: Revenue $1.1 to $1.2 billion $1.2 to $1.3 billion",
        "We expect revenue growth of $100 million to $200 million.",
        "We expect cost of sales of $700 million to $750 million.",
        "We expect EPS of $2.00 to $2.10. We expect EPS of $2.20 to $2.30.",
    ],
)
def test_what_is_not_plainly_guidance_is_left_alone(sentence):
    assert not named(read(f"<p>{sentence}</p>", statement()), "guidance:")


def test_a_quotation_is_an_exact_span_of_the_exhibits_text():
    special = "Net income includes a pre-tax gain of $95 million on Gizmos’ stake in Levers Inc. and its affiliates."
    adjusted = "Non-GAAP earnings per diluted share were $2.75, up from a year ago."
    body = submission(f"{OPENING}<p>{special} {adjusted} We thank our customers.</p>{statement()}")
    quotes = named(rows_of(body), "quote:")
    assert {name: row.place for name, row in quotes.items()} == {"special:1": special, "non_gaap:1": adjusted}
    for row in quotes.values():
        assert plain.text_of(stored.exhibit(body, row.exhibit)).startswith(row.place, int(row.value))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<p>Gizmos delivered 41,000 gears in the third quarter.</p>", "no income statement"),
        ("<p>Preliminary results: we expect net income of about $240 million.</p>", "no income statement"),
        ("<p>Gizmos reports net income of $240 million.</p>", "unreadable: it speaks of results"),
        ("<img src='page1.jpg'>", "unreadable: the exhibit is not text"),
    ],
)
def test_a_release_without_a_statement_says_why(text, expected):
    rows = read(text, opening="")
    assert status(rows).startswith(expected)
    assert {row.end for row in rows} == {FILED}
