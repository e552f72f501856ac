import json
from datetime import date
from pathlib import Path

import pytest

from tieout.audit import curves
from tieout.core import clock, formats
from tieout.core.errors import BadInput
from tieout.reports import shown
from tieout.tasks.analysis import screen
from tieout.tasks.record import backtest, call_record, scorecard, strategies
from tieout.warehouse.metrics.prices import Prices
from tieout.warehouse.store import calls, receipts

FREE = backtest.chosen_costs(0, 0)
NAMES = ["GIZMOS", "PICKLE"]


def bring(work, *lines):
    path = Path("calls.csv")
    path.write_text("\n".join(["ticker,date,stance,analyst", *lines]))
    assert call_record.import_file(work.settings, path).added == len(lines)


def of_calls(work, analyst=None, kind=None, costs=FREE):
    return backtest.run(work, strategies.of_calls(work, analyst, kind, 63, None, clock.day_of(work.as_of)), costs)


def of_rule(work, rule, first=date(2023, 1, 15), last=date(2024, 6, 28)):
    return backtest.run(work, strategies.of_rule(work, [rule], NAMES, "ttm", "quarter", first, last), FREE)


@pytest.mark.parametrize("ticker", NAMES)  # through a split, and through a dividend
def test_one_free_long_earns_what_the_audit_scores(open_desk, ticker):
    work = open_desk()
    bring(work, f"{ticker},2025-05-15,Buy,Desk A")
    result = of_calls(work)
    score = scorecard.Scorecard(work, scorecard.calls_until(work, work.as_of)).scores(63).iloc[0]
    assert (result["from"], len(result["daily"])) == (date(2025, 5, 16), 63)
    assert result["summary"]["portfolio"]["net_return"] == pytest.approx(score["own"])
    assert result["summary"]["benchmark"]["net_return"] == pytest.approx(score["benchmark"])


def test_the_list_holds_every_name_called_and_years_compound_to_the_whole(open_desk):
    work = open_desk()
    bring(work, "GIZMOS,2023-11-15,Sell,Desk A", "PICKLE,2023-11-15,Hold,Desk A", "NOSUCH,2023-11-15,Buy,Desk A")
    result = of_calls(work, costs=backtest.chosen_costs())
    portfolio, whole_list = result["summary"]["portfolio"], result["summary"]["list"]
    assert (portfolio["mean_longs"], portfolio["mean_shorts"], whole_list["mean_longs"]) == (0, 1, 2)
    assert portfolio["borrow_costs"] > 0 == whole_list["borrow_costs"]
    assert (1 + portfolio["years"]["2023"]) * (1 + portfolio["years"]["2024"]) == pytest.approx(
        1 + portfolio["net_return"]
    )
    assert any("No prices for NOSUCH" in warning for warning in result["warnings"])


def test_a_name_that_stops_trading_is_held_to_its_last_price_and_named(open_desk, monkeypatch):
    work = open_desk()
    bring(work, "GIZMOS,2024-03-04,Buy,Desk A")
    whole = {day["day"]: day["portfolio"] for day in of_calls(work)["daily"]}
    last, benchmark = date(2024, 4, 1), work.benchmark()
    cut = Prices("GIZMOS", work.prices("GIZMOS").bars(clock.end_of(last)), [])
    monkeypatch.setattr(work, "prices", {"GIZMOS": cut, benchmark.ticker: benchmark}.get)
    result = of_calls(work)
    assert result["daily"][-1]["portfolio"] == pytest.approx(whole[last])
    assert result["holdings"][-1].long == []
    assert any("GIZMOS stopped trading" in warning for warning in result["warnings"])


def test_analysts_and_kinds_are_never_pooled(open_desk):
    work = open_desk()
    bring(work, "GIZMOS,2024-03-04,Buy,Desk A", "PICKLE,2024-03-04,Buy,Desk B")
    at = clock.end_of(date(2024, 3, 4))
    live = calls.Entry("run", "PICKLE", 1, at, at, "Desk A", "setup", "", "short", 0.6, 63, "SPY", b"")
    calls.append(work.store.state, [live])
    with pytest.raises(BadInput, match="--analyst: Desk A, Desk B"):
        of_calls(work)
    with pytest.raises(BadInput, match=r"never pooled.*--kind: live, imported"):
        of_calls(work, "Desk A")
    (imported,), (made_live,) = (of_calls(work, "desk a", kind)["holdings"] for kind in ("imported", "live"))
    assert (imported.long, imported.short, made_live.long, made_live.short) == (["GIZMOS"], [], [], ["PICKLE"])


def test_every_figure_on_the_page_can_be_computed_again_from_the_raw_body(open_desk):
    work = open_desk()
    bring(work, "GIZMOS,2023-03-06,Buy,<b>Desk A</b>", "PICKLE,2024-03-04,Sell,<b>Desk A</b>")
    page = Path(of_calls(work, costs=backtest.chosen_costs(25))["index"]).read_text(encoding="utf-8")
    assert "<b>Desk A" not in page and "Survivorship" in page
    checked = set()
    for receipt_id, text in shown.in_html(page):
        figure = receipts.find(work.store.state, receipt_id)
        assert text == formats.show(figure) and receipt_id in shown.embedded_receipts(page)
        if figure.receipt.kind == "derived":
            (table,), name = figure.receipt.inputs, figure.receipt.template.partition("(")[0]
            curve = curves.reopen(work.store.raw.load(table.receipt.digest), table.receipt)
            assert (curve.size, curves.STATISTICS[name].compute(curve)) == pytest.approx((table.value, figure.value))
            checked.add(name)
    assert checked == curves.STATISTICS.keys()


RULE = "return_3m > 0%"


def test_a_rule_holds_what_screen_passed_the_night_before(open_desk):
    holdings = of_rule(open_desk(), RULE)["holdings"]
    assert len(holdings) > 1
    for judged, traded in [("2023-01-15", "01-17"), ("2023-03-31", "04-03"), ("2023-09-30", "10-02")]:
        passed = [name["ticker"] for name in screen.screen(open_desk(judged), NAMES, [RULE]) if not name["reasons"]]
        held = [each.long for each in holdings if each.day <= date.fromisoformat(f"2023-{traded}")]
        assert (held[-1] if held else []) == passed


def test_later_data_does_not_change_a_rules_result(open_desk, server, tmp_path):
    later = of_rule(open_desk(), "pe < 40")
    server.today = date(2024, 6, 28)
    then = of_rule(open_desk("2024-06-28", desk=tmp_path / "then"), "pe < 40")
    assert later["holdings"] == then["holdings"] != []
    assert [day["portfolio"] for day in later["daily"]] == pytest.approx([day["portfolio"] for day in then["daily"]])


def test_a_rule_that_picks_nothing_says_so(open_desk):
    result = of_rule(open_desk(), "pe < 0.1")
    assert result["summary"]["portfolio"]["net_return"] == 0
    assert "The portfolio never held anything." in result["warnings"]


def test_the_command_prints_a_table_or_one_document(cli):
    command = ("backtest", "--where", "pe < 40", *NAMES, "--from", "2023-01-01", "--as-of", "2024-06-28")
    result = json.loads(cli(*command, "--cost-bps", "25", "--json").stdout)
    assert (result["from"], result["to"], result["cost_bps"]) == ("2023-01-03", "2024-06-28", 25)
    assert result["daily"][-1]["list"] - 1 == pytest.approx(result["summary"]["list"]["net_return"])
    table = cli(*command, "--cost-bps", "25", "--offline").stdout
    assert f"{result['summary']['portfolio']['net_return']:.1%}" in table and "Survivorship" in table


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "no calls in that period"),
        (["GIZMOS"], "are for a rule"),
        (["--where", "pe < 20", "GIZMOS"], "--from"),
        (["--cost-bps", "nan"], "--cost-bps must be from 0"),
        (["--from", "2024-06-07", "--to", "2024-01-01"], "--from must be before"),
    ],
)
def test_bad_input_gets_one_message(cli, options, message):
    result = cli("backtest", *options)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert message in result.stderr
