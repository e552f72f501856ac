"""Fallbacks, key pools, routing, caps and cut prompts."""

import asyncio
import json
import time
from concurrent.futures import CancelledError
from datetime import date

import numpy as np
import pandas as pd
import pytest
from pydantic_ai import Agent

from tests.agent.dossiers import dossier
from tests.agent.model_server import ModelServer
from tests.models.asking import ask
from tests.models.wires import CACHED, Call, Refusal, Wires
from tests.treasury.desks import quote_of, state_of
from tieout.agent import routes
from tieout.agent.analyst import analyst_for
from tieout.agent.debate import argue
from tieout.agent.models import served_by, submit
from tieout.agent.replies import digest
from tieout.agent.spend.treasury import NotAdmitted
from tieout.audit import kinds
from tieout.core import clock
from tieout.core.budget import Cost
from tieout.core.errors import BadInput, ModelError
from tieout.core.models import TASKS
from tieout.core.settings import Settings
from tieout.tasks.doctor import model as doctor
from tieout.tasks.sweep import spending
from tieout.warehouse.store import ledger
from tieout.warehouse.store.replies import StoredReplies

PRICE = Call("price", {"ticker": "A"})
PRICES = {"local": {"input": 3, "output": 15}, "spare": {"input": 30, "output": 150}}


def behind(server):
    return {"fallback": ["spare"], "options": {"spare": {"base_url": server.url}}}


def analyst(server, model="local", **given):
    settings = Settings.load(model=model, base_url=server.url, **given)
    return analyst_for(settings, StoredReplies(state_of(settings.desk)), clock.now())


def paid(treasury):
    sql = "SELECT model, sum(calls) FROM ledger GROUP BY model HAVING sum(calls)"
    return dict(map(tuple, treasury.state.query(sql)))


def test_a_fallback_answers_in_its_own_name_and_a_model_that_is_down_is_left_alone(models, stream):
    with Wires(Refusal(503)) as down, Wires(PRICE, "Fine.") as spare:
        asked = ask(desk := models(down, models=behind(spare)), stream=stream)
    assert (asked.answer, served_by(asked.messages[-1]), len(down.requests)) == ("Fine.", "spare", 3)
    assert paid(desk.treasury) == {"spare": 2}


def test_when_every_model_fails_one_message_names_each(models, stream):
    both = "local refused the key.*spare was not found"
    with Wires(Refusal(401)) as first, Wires(Refusal(404)) as spare, pytest.raises(ModelError, match=both):
        ask(models(first, models=behind(spare)), stream=stream)


def test_a_cap_stops_a_request_before_it_is_sent_and_no_fallback_gets_round_it(models, stream):
    with Wires("Yes.") as server, pytest.raises(NotAdmitted, match="run_dollars"):
        budget = {"run_dollars": 0.1, "prices": {"local": PRICES["local"]}}
        ask(models(server, models=behind(server), budget=budget), stream=stream)
    assert not server.requests


def test_a_reservation_covers_every_byte_of_a_long_history(models):
    with Wires(PRICE, "Fine.") as server:
        ask(desk := models(server, budget={"max_output_tokens": 100}), "é" * 500, result={"text": "\x01" * 500})
    reserved = desk.treasury.state.query("SELECT tokens FROM ledger WHERE kind = 'reserve'")
    for (tokens,), request in zip(reserved, server.requests, strict=True):
        texts = [json.dumps(request.body["tools"]), *(each["content"] or "" for each in request.body["messages"])]
        assert tokens > 100 + len("".join(texts).encode())


def test_a_cancelled_stream_stays_charged(models):
    async def listen(desk):
        async with Agent(desk.model("ask", "question")).run_stream("Well?") as run:
            await run.get_output()

    with Wires("A reply that takes its time.", stall=2) as server:
        future = submit(listen(desk := models(server)))
        while not server.requests:
            time.sleep(0.01)
        future.cancel()
        with pytest.raises(CancelledError):
            future.result()
        submit(asyncio.sleep(0.1)).result()
    assert desk.treasury.unsettled == 1 and ledger.totals(desk.treasury.state)["day"].tokens > 16_000


@pytest.mark.parametrize(("status", "remembered"), [(401, False), (402, True), (429, True)])
def test_a_refused_key_gives_way_to_the_next_and_rests(models, status, remembered):
    def sent(desk):
        server.requests.clear()
        assert desk.complete("ask", "question", "", "Well?") == "Yes."
        return [request.headers["authorization"].split()[1] for request in server.requests]

    with Wires(lambda request: Refusal(status) if "one" in request.headers["authorization"] else "Yes.") as server:
        desk, later = (models(server, api_key="one, two") for _ in range(2))
        assert (sent(desk), sent(desk)) == (["one", "two"], ["two"])
        assert sent(later) == (["two"] if remembered else ["one", "two"])
    assert desk.treasury.spent.calls == 2


def test_a_lone_key_is_tried_again_once_credit_is_added(models):
    with Wires(Refusal(402), "Yes.") as server:
        with pytest.raises(ModelError, match="402"):
            ask(desk := models(server, api_key="one"))
        assert ask(desk).answer == "Yes."


def test_easy_tasks_go_to_the_cheap_model_unless_set_otherwise(models, monkeypatch):
    monkeypatch.setenv("TIEOUT_MODELS__FALLBACK", "spare, other")
    with Wires() as server:
        desk = models(server, models={"cheap": "small", "review": "careful", "bear": "dour"})
    assert " ".join(map(desk.name, TASKS)) == "local dour local local small small careful local"
    assert [endpoint.name for endpoint in desk.chain("learn")] == ["small", "local", "spare", "other"]
    only_cheap = models(server, "rules", models={"cheap": "small"})
    assert only_cheap.name("learn") == "small"
    with pytest.raises(BadInput, match="TIEOUT_MODEL"):
        only_cheap.name("ask")


@pytest.mark.parametrize(
    ("words", "counts", "is_cut"),
    [
        (12_000, (8_194,), True),  # halved
        (3_000, (3_100, 1_500), True),  # the question was dropped
        (3_000, (5_000, 4_000), True),  # something was
        (3_000, (3_100, 3_200), False),
        (1_000, (2_048, 2_060), False),
    ],
)
def test_a_prompt_that_was_silently_cut_is_a_failure_in_any_turn(models, stream, words, counts, is_cut):
    with Wires(PRICE, "Fine.", counts=counts) as server:
        desk = models(server, "ollama:small")
        if is_cut:
            with pytest.raises(ModelError, match="part of the prompt"):
                ask(desk, "word " * words, stream=stream)
        else:
            assert ask(desk, "word " * words, stream=stream).answer == "Fine."
    assert (len(server.requests), desk.treasury.unsettled) == (len(counts), 0)


def test_a_fallbacks_debate_bears_its_name_and_price_and_is_not_paid_twice():
    with ModelServer("down") as down, ModelServer(input_tokens=4_000) as spare:
        first, again = (analyst(down, models=behind(spare), budget={"prices": PRICES}) for _ in range(2))
        quote = quote_of(first, "QUIL")
        debate = argue(dossier(), first).debate
        assert argue(dossier(), again).debate == debate
        assert argue(dossier(), analyst(spare, "spare")).calls == 0
    assert (first.name, debate.analyst, down.calls, spare.calls) == ("local", "spare", 3, 3)
    assert first.treasury.spent.micros == 3 * (4_000 * 30 + 100 * 150) and paid(first.treasury) == {"spare": 3}
    reserved = first.treasury.state.query("SELECT sum(micros) FROM ledger WHERE kind = 'reserve'")[0][0]
    assert reserved <= quote.most.micros and quote_of(again, "QUIL").most == Cost()
    assert "The fallback spare stood in. The model local answered with HTTP 503" in spending.account(first).health[0]


def test_a_model_that_works_is_asked_even_if_its_fallbacks_replies_are_stored():
    with ModelServer() as server:
        argue(dossier(), analyst(server, "spare"))
        argued = argue(dossier(), analyst(server, models=behind(server)))
    assert (argued.debate.analyst, argued.calls) == ("local", 3)


def test_a_debate_that_models_shared_is_named_for_them_all():
    with ModelServer() as server, ModelServer(fields={"stance": "buy"}) as no_verdict:
        roles = argue(dossier(), analyst(server, models={"bear": "dour"}, blind=True)).debate
        rescued = argue(dossier(), analyst(no_verdict, models=behind(server))).debate
    assert [request.body["model"] for request in server.requests] == ["local", "dour", "local", "spare"]
    assert (roles.analyst, rescued.analyst) == ("local + dour + local (blind)", "local + local + spare")


@pytest.mark.parametrize(("blind", "name"), [(False, "local"), (True, "local (blind)")])
def test_a_providers_own_replies_are_kept_under_the_key_that_format_1_used(blind, name, monkeypatch):
    with ModelServer() as server:
        monkeypatch.setattr(routes, "COMPATIBLE", routes.COMPATIBLE._replace(address=server.url))
        argue(dossier(), one := analyst(server, blind=blind, models=behind(server)))
    assert StoredReplies(one.treasury.state).get(digest(name, one.prompts(dossier()).bull()))


def test_spend_reports_each_models_tokens_and_cache_hits_and_the_ledger_verifies(models, cli):
    with Wires("Yes.") as server:
        desk = models(server, models={"cheap": "spare"}, budget={"prices": PRICES})
        for task in ("ask", "ask", "summary"):
            desk.complete(task, "question", "", "Well?")
    report = json.loads(cli("spend", "--json").stdout)
    lines = [(line["model"], line["calls"], line["cached_tokens"], line["dollars"]) for line in report["models"]]
    assert lines == [("spare", 1, CACHED, 0.033), ("local", 2, 2 * CACHED, 0.0066)]
    assert (report["runs"][0]["model"], report["runs"][0]["cached_tokens"]) == ("spare, local", 3 * CACHED)
    assert ledger.first_broken(desk.treasury.state) is None


def test_doctor_tries_each_model_within_the_caps():
    def found(**budget):
        settings = Settings.load(model="local", base_url=server.url, models=behind(locked), budget=budget)
        return [finding.status for finding in doctor.check(settings)], ledger.totals(state_of(settings.desk))["day"]

    with ModelServer(input_tokens=8_000) as server, ModelServer("locked") as locked:
        assert (found(day_tokens=0), server.calls) == ((["warning", "warning"], Cost()), 0)
        assert found() == (["ok", "ok", "failed"], Cost(2, 16_200))


def test_a_shared_debate_is_unseen_only_after_every_models_cutoff():
    calls = pd.DataFrame({"analyst": ["old + old + x:new", "old + older + old"], "setup": "one", "written_at": 2})
    cutoffs = {"older": date(2020, 1, 1), "old": date(2021, 1, 1), "new": date(2025, 1, 1)}
    found = kinds.of(calls.assign(as_of=clock.end_of(date(2023, 1, 1))), np.array([1, 1]), cutoffs)
    assert list(found) == [kinds.SEEN, kinds.UNSEEN]
