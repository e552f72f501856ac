"""A name is argued again only when something changed."""

import json
from datetime import date
from pathlib import Path

import lxml.html
import pytest

from tests.agent.model_server import ModelServer
from tieout.core import alerts
from tieout.core.watchlist import Holding

CALM = {"move_sigmas": 50}


def kinds(outcome):
    return [alert.kind for alert in outcome.alerts]


def words(outcome):
    return " ".join(alert.claim.spelled(alert.figures, alert.events) for alert in outcome.alerts)


def flipping(metric, direction, threshold):
    flip = {"fact": "The thesis breaks.", "metric": metric, "direction": direction, "threshold": threshold}
    return ModelServer(fields={"flip": flip})


def close(market, ticker, day):
    return market.companies[ticker].listing.bars[date.fromisoformat(day)].close


def test_a_quiet_night_carries_the_argument_with_its_own_date_and_asks_nothing_of_the_model(night, server, market):
    with ModelServer() as model:
        using = {"model": "test", "base_url": model.url, **CALM}
        night("2025-09-09", "GIZMOS", **using)
        argued = night.note()
        server.requests.clear()
        assert night("2025-09-10", "GIZMOS", **using)["GIZMOS"].status == "carried"
    carried = night.note()
    assert model.calls == 3
    assert not [address for address in server.requests if "companyfacts" in address]
    assert (carried["call"], carried["bull"]) == (argued["call"], argued["bull"])
    assert carried["as_of"].startswith("2025-09-10")
    assert carried["figures"][0]["value"] == close(market, "GIZMOS", "2025-09-10")


def test_a_new_report_reopens_its_own_name_and_no_other(night):
    night("2025-08-25", "GIZMOS", "PICKLE", "VAULTS", **CALM)
    after = night("2025-08-26", "GIZMOS", "PICKLE", "VAULTS", **CALM)
    assert [outcome.status for outcome in after.values()] == ["covered", "carried", "carried"]
    assert "10-Q: quarterly report (26 Aug 2025)" in words(after["GIZMOS"])


@pytest.mark.parametrize(
    ("ticker", "before", "day", "status"),
    [("PICKLE", "2025-08-22", "2025-08-25", "carried"), ("GIZMOS", "2025-08-21", "2025-08-22", "covered")],
    ids=["a slide deck", "results"],
)
def test_only_a_material_8k_reopens_a_name(night, ticker, before, day, status):
    night(before, ticker, **CALM)
    assert night(day, ticker, **CALM)[ticker].status == status


def test_a_restatement_names_the_call_that_used_the_old_value(night):
    night("2024-04-11", "PICKLE", **CALM)
    after = night("2024-04-12", "PICKLE", **CALM)["PICKLE"]
    restated = next(alert for alert in after.alerts if alert.kind == "restated")
    assert restated.figures["new"].value != restated.figures["old"].value
    assert "The call of 11 Apr 2024 used the old value." in restated.claim.text


def test_a_split_trips_nothing_and_the_threshold_follows_it(night, market):
    threshold = round(close(market, "GIZMOS", "2025-06-13") * 0.6, 2)
    with flipping("price", "below", threshold) as model:
        night("2025-06-13", "GIZMOS", model="test", base_url=model.url)
        after = night("2025-06-16", "GIZMOS", model="test", base_url=model.url)["GIZMOS"]
    assert close(market, "GIZMOS", "2025-06-16") < threshold
    assert (after.status, after.alerts) == ("carried", ())
    assert night.note()["call"]["flip"]["threshold"] == pytest.approx(threshold / 4)


def test_a_flip_trips_once_and_the_reconciler_hears_of_its_last_call(night, market):
    first, second = (close(market, "PICKLE", day) for day in ("2025-09-09", "2025-09-10"))
    with flipping("price", "above" if second > first else "below", (first + second) / 2) as model:
        using = {"model": "test", "base_url": model.url, **CALM}
        night("2025-09-09", "PICKLE", **using)
        assert "flip" in kinds(night("2025-09-10", "PICKLE", **using)["PICKLE"])
        assert "flip" not in kinds(night("2025-09-11", "PICKLE", **using)["PICKLE"])
    assert ["On 9 Sep 2025: long" in request.prompt for request in model.requests[3:6]] == [False, False, True]


def test_a_large_move_is_judged_against_the_names_own_volatility(night):
    night("2025-09-09", "PICKLE")
    assert night("2025-09-10", "PICKLE", move_sigmas=50)["PICKLE"].status == "carried"
    assert "move" in kinds(night("2025-09-10", "PICKLE", move_sigmas=0.001)["PICKLE"])


def test_a_call_is_reviewed_after_21_sessions(night):
    night("2025-09-02", "VAULTS", **CALM)
    assert night("2025-10-01", "VAULTS", **CALM)["VAULTS"].status == "carried"
    assert "due for review" in words(night("2025-10-02", "VAULTS", **CALM)["VAULTS"])


def test_a_changed_soul_reopens_the_name(night, tmp_path):
    with ModelServer() as model:
        night("2025-09-09", "PICKLE", model="test", base_url=model.url)
        (tmp_path / "desk" / "SOUL.md").write_text("You distrust everything.")
        after = night("2025-09-10", "PICKLE", model="test", base_url=model.url, **CALM)["PICKLE"]
    assert (after.status, kinds(after), model.calls) == ("covered", ["routine"], 6)


def test_a_later_call_is_never_a_prior(night):
    night("2025-09-10", "PICKLE")
    assert kinds(night("2025-09-09", "PICKLE")["PICKLE"]) == ["first"]


def test_the_morning_note_puts_a_call_against_a_position_first_and_gives_a_quiet_name_one_line(night):
    names, held = ("VAULTS", "PICKLE", "GIZMOS", "PAGERS"), [Holding("PAGERS", "long", shares=100)]
    assert night("2025-11-21", *names, **CALM)["PAGERS"].stance == "short"
    night("2025-11-24", *names, holdings=held, **CALM)
    page = lxml.html.parse(night.summary["index"]).getroot()
    assert page.xpath("//p[@class='standing']/a/text() | //ol[@class='news']//a/b/text()") == ["PAGERS", "GIZMOS"]
    assert sorted(page.xpath("//table[@class='calls']/tbody/tr//b/text()")) == ["PAGERS", "PICKLE", "VAULTS"]
    assert night.summary["health"][0].startswith("1 argued, 3 carried")
    assert json.loads(Path(night.summary["notes"][2]["json"]).read_bytes())["changes"]


def test_the_same_news_ranks_by_the_size_of_the_position(night):
    night("2025-10-24", "PICKLE", "VAULTS", **CALM)
    for larger, smaller in (("PICKLE", "VAULTS"), ("VAULTS", "PICKLE")):
        held = [Holding(larger, "long", value=9e6), Holding(smaller, "long", value=1e6)]
        night("2025-10-27", "PICKLE", "VAULTS", holdings=held, **CALM)
        assert [outcome.ticker for outcome in alerts.ranked(night.run.outcomes)] == [larger, smaller]
