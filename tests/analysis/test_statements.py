"""Statements, restatements and segments, against what the fictional companies filed."""

import json
from datetime import date

import pytest

from tests.analysis.sweeping import replying
from tests.documents import writing
from tieout import Desk
from tieout.core import clock
from tieout.core.errors import BadInput
from tieout.demo.market import LAST_DAY
from tieout.demo.reply import Reply, as_json
from tieout.tasks.analysis.restatements import restatements
from tieout.tasks.analysis.statements import only_company

SEGMENT = "us-gaap:StatementBusinessSegmentsAxis"


def test_statements_hold_the_filed_values_and_the_same_receipts_as_figures(desk, market):
    rows = desk.statements("GIZMOS", span="quarter", periods=6, as_of=LAST_DAY)
    company, income = market.companies["GIZMOS"], rows[rows.metric == "net_income"]
    assert list(income.value) == [company.stated(q.end)["NetIncomeLoss"] for q in company.quarters[-6:]]
    assert list(income.receipt) == list(desk.figures("GIZMOS", "net_income", "quarter", LAST_DAY, True).receipt)[-6:]
    assert list(rows.statement.unique()) == ["Income statement", "Balance sheet", "Cash flow statement"]
    assert desk.receipt(income.receipt.iloc[0])["value"] == income.value.iloc[0]


def test_a_bank_has_a_banks_lines(desk):
    metrics = set(desk.statements("VAULTS", as_of=LAST_DAY).metric)
    assert {"net_interest_income", "deposits"} < metrics
    assert not {"gross_profit", "inventory", "free_cash_flow"} & metrics


def test_no_statements_is_one_gap(desk):
    (reason,) = desk.statements("GIZMOS", as_of="2001-01-02").reason
    assert "no financial statements" in reason


@pytest.mark.parametrize("asked", [{"periods": 0}, {"span": "month"}, {"ticker": "GIZMOS,PICKLE"}])
def test_bad_requests_are_refused(desk, asked):
    with pytest.raises(BadInput):
        desk.statements(**{"ticker": "GIZMOS", "as_of": LAST_DAY} | asked)


def test_an_amendment_is_listed_from_the_day_it_is_filed(desk, market):
    company, end = market.companies["PICKLE"], date(2023, 12, 31)
    assert desk.restatements("PICKLE", as_of="2024-04-11").empty
    found = desk.restatements("PICKLE", as_of="2024-04-12")
    (row,) = found[(found.metric == "net_income") & (found.period_start == "2023-01-01")].itertuples()
    old, new = (company.stated(end, 4, on)["NetIncomeLoss"] for on in (date(2024, 3, 1), LAST_DAY))
    assert (row.old, row.new, row.change, row.kind, row.form) == (old, new, new - old, "restated", "10-K/A")
    assert row.old_filed < row.new_filed < "2024-04-13"
    assert [each["id"] for each in desk.receipt(row.change_receipt)["inputs"]] == [row.new_receipt, row.old_receipt]


def test_since_leaves_out_what_was_already_known(open_desk):
    view = only_company(open_desk(), "PICKLE")
    assert restatements(view, clock.as_of("2024-04-11"))
    assert not restatements(view, clock.as_of("2024-04-12"))


def test_a_split_and_a_new_tag_restate_nothing(desk):
    assert desk.restatements("GIZMOS", as_of=LAST_DAY).empty


def first_filed_as(server, tag, change):
    """Alter the first filing of one year's value, which the next annual report repeats."""

    def altered(address, usual):
        facts = json.loads(usual.body)
        entries = facts["facts"]["us-gaap"][tag]["units"]["USD"]
        years = [e for e in entries if e["form"] == "10-K" and e["end"].startswith("2023") and e["start"] < "2022-06"]
        first = min(years, key=lambda entry: entry["filed"])
        for entry in years:
            entry["val"] = change(entry["val"], entry is first)
        return as_json(facts)

    replying(server, "companyfacts", altered)
    return Desk().restatements("GIZMOS", as_of=LAST_DAY)


def test_a_scale_error_is_marked(server, environment):
    found = first_filed_as(
        server, "ResearchAndDevelopmentExpense", lambda value, first: value // 1000 if first else value
    )
    (row,) = found.itertuples()
    assert (row.metric, row.kind, round(row.new / row.old)) == ("research_development", "scale error", 1000)


def test_a_move_from_thousands_to_millions_is_rounding(server, environment):
    assert first_filed_as(server, "IncomeTaxExpenseBenefit", lambda _, first: 26_649_000 if first else 27_000_000).empty


def with_document(server, parts, total):
    facts = [
        writing.number("us-gaap:Revenues", value, dimensions={SEGMENT: f"x:{name}Member"}) for name, value in parts
    ]
    page = writing.document(writing.number("us-gaap:Revenues", total), *facts)
    replying(server, "Archives", lambda *_: Reply(200, "text/html", page))
    return Desk().segments("GIZMOS", as_of=LAST_DAY)


def test_what_the_segments_leave_out_is_derived(server, environment):
    rows = with_document(server, [("Widgets", 600), ("Sprockets", 300)], 1000)
    assert list(zip(rows.role, rows.label, rows.value, strict=True)) == [
        ("part", "Widgets", 600),
        ("part", "Sprockets", 300),
        ("left_out", "Not in these parts", 100),
        ("total", "Revenue", 1000),
    ]
    assert Desk().receipt(rows.receipt[2])["kind"] == "derived"
    assert "x:WidgetsMember" in Desk().receipt(rows.receipt[0])["field"]


def test_more_parts_than_a_formula_has_letters(server, environment):
    rows = with_document(server, [(f"Shop{number}", 1000) for number in range(30)], 30_500)
    assert list(rows[rows.role == "left_out"].value) == [500]


def test_a_missing_document_is_a_gap(desk):
    (reason,) = desk.segments("GIZMOS", as_of=LAST_DAY).reason
    assert "no inline XBRL document" in reason


@pytest.mark.parametrize(
    ("command", "shows"),
    [
        (["statements", "PICKLE"], "Net income"),
        (["restatements", "PICKLE"], "10-K/A"),
        (["segments", "PICKLE"], "no inline XBRL document"),
        (["screen", "--where", "price > 1"], "3 passed"),
        (["sql", "SELECT DISTINCT ticker FROM bars"], "VAULTS"),
        (["export", "PICKLE"], ".xlsx"),
    ],
)
def test_each_command_prints_text_or_json_without_prefect(run, cli, command, shows):
    text, as_data = cli(*command, "--as-of", LAST_DAY), cli(*command, "--as-of", LAST_DAY, "--json", PYTHONVERBOSE=1)
    assert (text.returncode, text.stderr) == (0, "")
    assert shows in text.stdout
    assert json.loads(as_data.stdout)
    assert "import 'tieout.cli'" in as_data.stderr
    assert "import 'prefect'" not in as_data.stderr
