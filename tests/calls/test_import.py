import csv
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tieout.core import clock
from tieout.core.errors import BadInput
from tieout.tasks.record import call_record
from tieout.tasks.userfiles import call_files
from tieout.warehouse.store import calls

CALLS = ("NVDA,2024-03-04,long,0.65,Desk A", "BRK-B,2024-04-25,short,,Desk B")


def held(state):
    return [(call["ticker"], call["stance"], call["confidence"], call["analyst"]) for call in call_record.listed(state)]


def problems(result):
    return {row["line"]: row["problem"] for row in result.bad}


def test_calls_are_stored_as_imported_and_chained(write, bring, state):
    assert bring(write(*CALLS)).added == 2
    assert held(state) == [("NVDA", "long", 0.65, "Desk A"), ("BRK-B", "short", None, "Desk B")]
    assert tuple(state.query("SELECT DISTINCT setup, run, cik, content FROM calls")[0]) == ("", "", None, b"")
    assert calls.first_broken(state) is None


def test_the_same_calls_saved_another_way_add_nothing(write, bring, tmp_path):
    bring(write(*CALLS))
    european = ("DESK B;brk.b;25.04.2024;Underweight;-", "desk a;NVDA US Equity;04.03.2024;Buy;0,65")
    text = write(*european, header="Old calls\n\nAuthor;Symbol;Date;Rating;Conviction", encoding="utf-16")
    book = openpyxl.Workbook()
    book.active.append(["Ticker", "Call date", "Recommendation", "Confidence (%)", "Analyst"])
    book.active.append(["NVDA", date(2024, 3, 4), "Outperform", 0.65, "Desk A"])
    book.active.append(["BRKB", datetime.fromisoformat("2024-04-25 10:30"), "Sell", None, "Desk B"])
    book.active["D2"].number_format = "0%"
    book.save(tmp_path / "calls.xlsx")
    for path in (text, tmp_path / "calls.xlsx"):
        result = bring(path)
        assert (result.added, result.repeated, result.bad) == (0, 2, [])


def test_one_bad_row_stops_the_import_unless_it_is_skipped(write, bring, state):
    path = write(CALLS[0], "AMD,2024-03-04,Maybe,,Desk A", "", "AMD,2999-01-01,Buy,,Desk A", "VOD.L,2024-03-04,Buy,,A")
    found = problems(bring(path))
    assert list(found) == [3, 5, 6]
    assert "not a stance" in found[3] and "future" in found[5] and "not a US listing" in found[6]
    assert held(state) == []
    assert (bring(path, skip_bad=True, dry_run=True).new, held(state)) == (1, [])
    assert bring(path, skip_bad=True).added == 1


@pytest.mark.parametrize("changed", ["short,0.65", "long,0.7", "long,"])
def test_a_changed_call_is_a_conflict_with_the_record(write, bring, state, changed):
    bring(write(CALLS[0]))
    result = bring(write(f"NVDA,2024-03-04,{changed},Desk A"), skip_bad=True)
    assert "conflict: Desk A's call on NVDA of 2024-03-04" in problems(result)[2]
    assert "long at 65% in the record" in problems(result)[2]
    assert held(state) == [("NVDA", "long", 0.65, "Desk A")]


def test_neither_side_of_a_conflict_within_a_file_is_taken(write, bring, state):
    result = bring(write(CALLS[0], CALLS[0], "NVDA,2024-03-04,Sell,,Desk A", CALLS[1], CALLS[1]), skip_bad=True)
    assert list(problems(result)) == [2, 3, 4]
    assert "on line 4" in problems(result)[2]
    assert (result.repeated, held(state)) == (1, [("BRK-B", "short", None, "Desk B")])


def test_an_import_does_not_collide_with_the_desks_own_call(write, bring, state):
    at = clock.end_of(date(2024, 3, 4))
    calls.append(state, [calls.Entry("run", "NVDA", 1, at, at, "rules", "setup", "", "short", 0.6, 63, "SPY", b"x")])
    assert bring(write("NVDA,2024-03-04,Buy,,rules")).added == 1


def test_a_blank_among_analysts_is_not_guessed(write, bring, state):
    path = write(CALLS[0], "AMD,2024-03-05,Buy,,")
    assert "--analyst" in problems(bring(path))[3]
    bring(path, analyst="Desk C")
    bring(write("NA,2024-03-06,Hold", header="ticker,date,stance"))
    assert [(call[0], call[3]) for call in held(state)] == [("NVDA", "Desk A"), ("AMD", "Desk C"), ("NA", "me")]


@pytest.mark.parametrize("row", ["AMD,2024-03-05,Buy,0,65,Desk A", "AMD,2024-03-05,Buy,0,65,"])
def test_an_unquoted_decimal_comma_does_not_shift_the_columns(write, bring, row):
    assert "quotation marks" in problems(bring(write(row)))[2]


def test_what_is_left_unread_is_said(write, bring):
    lines = ("# a comment", "NVDA,2024-03-04 10:00,Buy,70%", "Total,,,1", "Past results are no guide.")
    result = bring(write(*lines, header="ticker,date,stance,Sureness"))
    assert result.added == 1
    assert result.remarks[:2] == ["Columns not read: Sureness.", "Lines that hold no call: 2, 4, 5."]
    assert "no offset" in result.remarks[2]


@pytest.mark.parametrize("row", ["AMD", "AMD;2024-03-05;Buy;;Desk A", "AMD 2024-03-05 Buy", ",2024-03-05,Buy,,A"])
def test_a_broken_call_does_not_pass_for_a_note(write, bring, row):
    assert list(problems(bring(write(CALLS[0], row)))) == [3]


def test_a_second_header_may_change_the_order(write, bring, state):
    bring(write(CALLS[0], "", "Author,Rating,Symbol,Date", "Desk B,Sell,AMD,2024-03-05"))
    assert held(state) == [("NVDA", "long", 0.65, "Desk A"), ("AMD", "short", None, "Desk B")]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["ticker,stance", "NVDA,Buy"], "has no date column"),
        (["NVDA,2024-03-04,Buy"], "has no ticker or date or stance column"),
        (["ticker,date,stance"], "a header and no calls"),
        (["ticker,date,stance,Date", "NVDA,2024-03-04,Buy,2024-06-04"], "line 1: two columns are headed 'date'"),
        (["ticker,date,stance", *["NVDA,2024-03-04,Buy"] * 5], "limit of 5 rows"),
    ],
)
def test_an_unusable_file_gets_one_message(write, bring, monkeypatch, lines, message):
    monkeypatch.setattr(call_files, "MOST_ROWS", 5)
    with pytest.raises(BadInput, match=message):
        bring(write(*lines[1:], header=lines[0]))


WORDS = {"long": "Strong Buy", "short": "underweight", "pass": "Equal-Weight"}


@settings(derandomize=True, max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    made=st.lists(
        st.tuples(
            st.sampled_from(["NVDA", "NA", "BRK-B"]),
            st.dates(date(2006, 1, 1), date(2025, 12, 31)),
            st.sampled_from(list(WORDS)),
            st.none() | st.integers(11, 99),
        ),
        min_size=1,
        max_size=4,
    ),
    spelling=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%m-%y", "%y-%m-%d", "%b %d, %Y"]),
    percent=st.sampled_from(["{}%", "{}", "0.{}", "0,{}"]),
    separator=st.sampled_from(",;\t"),
    order=st.permutations(range(4)),
)
def test_a_file_is_read_rightly_or_refused_as_ambiguous(tmp_path, made, spelling, percent, separator, order):
    rows = [(name, f"{day:{spelling}}", WORDS[side], percent.format(p) if p else "") for name, day, side, p in made]
    with (tmp_path / "calls.csv").open("w", newline="") as file:
        table = [("Symbol", "Date", "Rating", "Conviction"), *rows]
        csv.writer(file, delimiter=separator).writerows([row[at] for at in order] for row in table)
    try:
        reading = call_files.read(tmp_path / "calls.csv")
    except BadInput as error:
        assert "may mean" in str(error)
        reading = call_files.read(tmp_path / "calls.csv", order="".join(filter(str.isalpha, spelling)).lower())
    assert [call[1:5] for call in reading.calls] == [
        (name, clock.end_of(day), side, p and p / 100) for name, day, side, p in made
    ]
