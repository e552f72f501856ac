from datetime import date

import pytest

from tieout.core import clock
from tieout.core.errors import BadInput
from tieout.tasks.userfiles import call_words
from tieout.tasks.userfiles.call_dates import Dates
from tieout.tasks.userfiles.call_words import Confidences


def instants(*cells, order=None):
    dates = Dates("calls.csv", enumerate(cells, 2), order)
    return [clock.iso(dates.read(cell)) for cell in cells]


def days(*cells, order=None):
    return [instant[:10] for instant in instants(*cells, order=order)]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-04", "2024/3/4", "2024.03.04", "20240304", "45355", "45355.75", "4 Mar 2024", "04-Mar-24"),
        *("Mar 4, 2024", "March 4th, 2024", "Monday, March 4, 2024", "04MAR2024", "2024-Mar-04", "4th of March 2024"),
        *("2024-03-04 00:00:00", "2024-03-04T08:15", "Mar 4, 2024 at 9:05 PM"),
    ],
)
def test_a_day_in_any_spelling_means_its_end_in_new_york(cell):
    assert instants(cell) == ["2024-03-04T23:59:59-05:00"]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-06-07T16:30:00-04:00", "2024-06-07T20:30:00.123Z", "2024-06-08 05:30+0900", "2024-06-07 20:30 UTC"),
        *("7 Jun 2024 4:30 pm ET", "2024-06-07 22:30 GMT+02:00"),
    ],
)
def test_a_timestamp_with_a_zone_is_exact(cell):
    assert instants(cell) == ["2024-06-07T16:30:00-04:00"]


@pytest.mark.parametrize(
    "cell",
    ["March 2024", "Mar 4", "2024", "2024-02-30", "31/31/2024", "2024-03-04 25:00Z", "2024-03-04 9:00 CET", "Q1"],
)
def test_part_of_a_date_is_never_filled_in(cell):
    with pytest.raises(BadInput, match="Write it like 2024-06-07"):
        instants(cell)


def test_one_date_settles_the_order_for_the_file():
    assert days("03/04/2024", "25/04/2024") == ["2024-04-03", "2024-04-25"]
    assert days("3/4/24", "4/25/24") == ["2024-03-04", "2024-04-25"]
    assert days("04.04.2024") == ["2024-04-04"]


def test_an_ambiguous_date_is_refused_with_its_line_and_the_fix():
    with pytest.raises(BadInput, match=r"line 3: '03/04/2024' may mean 3 Apr 2024 or 4 Mar 2024.*--dates dmy"):
        days("2024-04-25", "03/04/2024")
    assert days("03/04/2024", order="dmy") == ["2024-04-03"]
    assert days("03/04/2024", order="mdy") == ["2024-03-04"]


def test_a_short_iso_date_is_not_taken_for_day_first():
    with pytest.raises(BadInput, match="24 Jun 2007 or 7 Jun 2024"):
        days("24-06-07")
    assert days("24-06-07", order="ymd") == ["2024-06-07"]


def test_a_file_that_mixes_orders_names_both_lines():
    with pytest.raises(BadInput, match="line 4: '04/26/2024' has the month first, but '25/04/2024' on line 3"):
        days("01/02/2024", "25/04/2024", "04/26/2024")


def test_a_date_against_the_given_order_is_not_turned_round():
    with pytest.raises(BadInput, match="not a date with the month first"):
        days("25/04/2024", order="mdy")


def test_today_is_its_end_and_tomorrow_is_refused(monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: clock.at(date(2024, 6, 7), 12))
    assert instants("2024-06-07") == ["2024-06-07T23:59:59-04:00"]
    for cell in ("2024-06-08", "2024-06-07T12:01:00-04:00"):
        with pytest.raises(BadInput, match="in the future"):
            instants(cell)


@pytest.mark.parametrize(
    ("stance", "words"),
    [
        ("long", ["Buy", "STRONG BUY", "strong_buy", "Overweight", "Out-perform", "Long"]),
        ("short", ["Sell", "Strong Sell", "Underweight", "Underperform", "short"]),
        ("pass", ["Hold", "Neutral", "Equal-weight", "Market Perform", "In-Line", "Pass"]),
    ],
)
def test_ratings_become_stances(stance, words):
    assert set(map(call_words.stance, words)) == {stance}


@pytest.mark.parametrize("cell", ["", "Upgrade", "Buy to cover", "Don't buy", "1"])
def test_a_word_that_is_no_rating_is_refused(cell):
    with pytest.raises(BadInput, match="Write Buy, Sell or Hold"):
        call_words.stance(cell)


@pytest.mark.parametrize("cell", ["65%", "65 %", "0.65", ".65", "65", "0,65", "0,650", "65,0%", "0.6500000000000001"])
def test_a_confidence_in_any_spelling(cell):
    assert Confidences([cell]).read(cell) == 0.65


@pytest.mark.parametrize("cell", ["4", "7.5", "High", "120", "-0.6", "0.65%", "6500%", "60-70%"])
def test_a_score_or_a_slip_is_not_a_confidence(cell):
    with pytest.raises(BadInput, match="rename the column"):
        Confidences([cell]).read(cell)


def test_one_is_certainty_only_among_fractions():
    assert Confidences(["0.6", "1"]).read("1") == 1
    with pytest.raises(BadInput, match="may be a score"):
        Confidences(["3", "1"]).read("1")
