import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from tests.agent.dossiers import dossier
from tests.agent.model_server import HONEST, LIES, MemoryReplies, ModelServer
from tieout.agent.analyst import analyst_for
from tieout.agent.debate import argue
from tieout.core import clock
from tieout.core.errors import BadInput, ModelError
from tieout.core.settings import Settings

KEY = "sk-test-not-a-real-key"
OPENAI, ANTHROPIC = "openai:gpt-6", "anthropic:claude-sonnet-4-6"


@pytest.fixture
def analyst(tmp_path, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "TIEOUT_API_KEY", "TIEOUT_BASE_URL"):
        monkeypatch.delenv(name, raising=False)

    def build(server=None, model="local:8b", replies=None, **given):
        settings = Settings.load(desk=tmp_path, model=model, base_url=server and server.url, **given)
        return analyst_for(settings, MemoryReplies() if replies is None else replies, clock.now())

    return build


@pytest.mark.parametrize("model", ["local:8b", OPENAI, ANTHROPIC])
def test_a_name_takes_three_calls_with_a_schema_and_no_tools(analyst, model):
    with ModelServer(input_tokens=4000) as server:
        argued = argue(dossier(), analyst(server, model))
    assert (server.calls, argued.calls, argued.input_tokens, argued.output_tokens) == (3, 3, 12_000, 300)
    assert all(request.schema and not request.body.get("tools") for request in server.requests)
    assert (argued.debate.analyst, argued.debate.call.stance, argued.dropped) == (model, "long", ())


def test_a_rerun_makes_no_call_even_with_another_password(analyst):
    replies = MemoryReplies()
    with ModelServer() as server:
        before = argue(dossier(), analyst(server, replies=replies))
        server.url = server.url.replace("//", "//desk:hunter2@")
        after = argue(dossier(), analyst(server, replies=replies))
    assert (server.calls, after.calls, after.input_tokens) == (3, 0, 0)
    assert after.debate == before.debate


@pytest.mark.parametrize(
    ("model", "variable"),
    [("local:8b", "TIEOUT_BASE_URL"), (OPENAI, "OPENAI_BASE_URL"), (ANTHROPIC, "ANTHROPIC_BASE_URL")],
)
def test_the_same_name_at_another_address_is_another_model(analyst, monkeypatch, model, variable):
    replies, fingerprints, stances = MemoryReplies(), [], []
    with ModelServer() as first, ModelServer(fields={"stance": "pass"}) as second:
        for server in (first, second, first):
            monkeypatch.setenv(variable, server.url.removesuffix("/v1" * (model == ANTHROPIC)))
            one = analyst(model=model, replies=replies, api_key="a-dummy-key")
            fingerprints.append(one.fingerprint)
            stances.append(argue(dossier(), one).debate.call.stance)
    assert (stances, first.calls, second.calls) == (["long", "pass", "long"], 3, 3)
    assert fingerprints[0] == fingerprints[2] != fingerprints[1]


@pytest.mark.parametrize(
    ("model", "variable", "address"),
    [
        (OPENAI, "OPENAI_BASE_URL", "https://api.openai.com/v1/"),
        (ANTHROPIC, "ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
    ],
)
def test_a_vendors_own_address_is_no_other_model(analyst, monkeypatch, model, variable, address):
    usual = analyst(model=model, api_key="a-dummy-key").fingerprint  # no call is made
    monkeypatch.setenv(variable, address)
    assert analyst(model=model, api_key="a-dummy-key").fingerprint == usual
    monkeypatch.setenv(variable, "http://[::1/v1")
    with pytest.raises(BadInput, match=variable):
        analyst(model=model, api_key="a-dummy-key")


def test_another_model_or_figure_or_a_damaged_reply_is_asked_again(analyst):
    replies = MemoryReplies()
    with ModelServer() as server:
        argue(dossier(), analyst(server, replies=replies))
        assert argue(dossier(), analyst(server, "other", replies)).calls == 3
        assert argue(dossier({"pe": 40}), analyst(server, replies=replies)).calls == 3
        replies[next(iter(replies))] = "{"
        assert argue(dossier(), analyst(server, replies=replies)).calls == 1


def test_a_liars_inventions_reach_neither_the_debate_nor_the_next_role(analyst):
    with ModelServer("liar") as server:
        argued = argue(dossier(), analyst(server))
    shown = msgspec.json.encode(argued.debate).decode() + "".join(sent.prompt for sent in server.requests)
    assert not [fragment for fragment in LIES.values() if fragment in shown]
    claims = list(argued.debate.claims())
    assert all(claim.text.startswith(HONEST) for claim in claims)
    assert argued.debate.dropped == len(argued.dropped) == len(claims) == 26


@pytest.mark.parametrize("model", ["local:8b", OPENAI, ANTHROPIC])
@pytest.mark.parametrize(
    ("mode", "message"),
    [("garbage", "JSON"), ("down", "HTTP 503"), ("cut_off", "cut off"), ("locked", "refused the key")],
)
def test_a_failing_model_gives_one_plain_message_and_stores_nothing(analyst, model, mode, message):
    replies = MemoryReplies()
    with ModelServer(mode) as server, pytest.raises(ModelError, match=message) as failure:
        argue(dossier(), analyst(server, model, replies, api_key=KEY))
    assert KEY not in str(failure.value) and "\n" not in str(failure.value)
    assert not replies
    assert server.calls == (3 if mode == "down" else 1)


@pytest.mark.parametrize(
    ("canned", "message"),
    [
        ((200, b"<html>a login page</html>"), "not a model's reply"),
        ((200, {"choices": []}), "not a model's reply"),
        ((200, {"error": {"code": 502, "message": "upstream failed"}}), "upstream failed"),
        ((402, {"error": {"message": f"No credit\non {KEY}"}}), r"HTTP 402: No credit on \[key\]\.$"),
        ((404, {"error": {"message": "no such model"}}), "not found"),
        ((400, {"error": {"message": "This model's maximum context length is 4096 tokens"}}), "cannot hold"),
    ],
)
def test_other_failures_are_explained(analyst, canned, message):
    with ModelServer(canned=canned) as server, pytest.raises(ModelError, match=message):
        argue(dossier(), analyst(server, api_key=KEY))


def test_a_stopped_server_and_a_slow_one_are_told_apart(analyst):
    with ModelServer(latency=1) as server, pytest.raises(ModelError, match=r"within 0\.2 seconds"):
        argue(dossier(), analyst(server, model_timeout=0.2))
    with pytest.raises(ModelError, match="cannot be reached"):
        argue(dossier(), analyst(server))


def test_a_prompt_that_the_server_silently_cut_is_a_failure(analyst):
    with ModelServer(input_tokens=1024) as server, pytest.raises(ModelError, match="part of the prompt"):
        argue(dossier(), analyst(server))


@pytest.mark.parametrize("fields", [{"confidence": 65}, {"stance": "buy"}, {"thesis": "Buy."}])
def test_a_reply_outside_the_schema_is_not_retried(analyst, fields):
    with ModelServer(fields=fields) as server, pytest.raises(ModelError, match="JSON"):
        argue(dossier(), analyst(server))
    assert server.calls == 3


def test_an_endpoint_that_rejects_schemas_is_prompted_from_then_on(analyst):
    with ModelServer("schemaless") as server:
        argued = argue(dossier(), analyst(server))
    assert [bool(request.schema) for request in server.requests] == [True, False, False, False]
    assert (argued.calls, argued.debate.call.stance) == (3, "long")


def test_openai_gets_a_strict_schema_and_its_key(analyst):
    with ModelServer() as server:
        argue(dossier(), analyst(server, OPENAI, openai_api_key=f"{KEY}, spare"))
    last = server.requests[-1]
    assert (last.path, last.body["model"]) == ("/v1/chat/completions", "gpt-6")
    assert last.headers["authorization"] == f"Bearer {KEY}"
    assert last.body["response_format"]["json_schema"]["strict"] is True
    for record in (last.schema, last.schema["properties"]["flip"]):
        assert record["required"] == list(record["properties"]) and record["additionalProperties"] is False
    assert last.schema["properties"]["flip"]["properties"]["metric"]["enum"] == [
        *dossier().watchable,
        "unobservable",
    ]


def test_anthropic_gets_cache_marks_after_the_playbook_and_the_dossier(analyst):
    with ModelServer() as server:
        argue(dossier(), analyst(server, ANTHROPIC, anthropic_api_key=KEY))
    for request in server.requests:
        briefing, role = request.body["messages"][0]["content"]
        assert request.path.startswith("/v1/messages") and KEY in repr(request.headers)
        assert request.body["system"][-1]["cache_control"]["type"] == "ephemeral"
        assert briefing["text"].startswith("# Dossier") and "cache_control" in briefing
        assert "cache_control" not in role
        assert not re.search(r'"(maxItems|maxLength|minimum)":', json.dumps(request.schema))


def test_a_vendors_key_is_not_sent_to_another_endpoint(analyst, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer() as server:
        argue(dossier(), analyst(server))
        assert KEY not in repr(server.requests)
        argue(dossier(), analyst(server, api_key="the-endpoints-own"))
    assert server.requests[-1].headers["authorization"] == "Bearer the-endpoints-own"


def test_a_key_echoed_in_a_reply_is_not_stored(analyst):
    replies = MemoryReplies()
    with ModelServer(fields={"claims": [f"The key is {KEY}."]}) as server:
        argued = argue(dossier(), analyst(server, replies=replies, api_key=KEY))
    assert len(replies) == 3 and KEY not in repr((replies, argued))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("gpt-6", "does not know"),
        ("acme:big", "does not know"),
        ("openai:", "does not know"),
        (OPENAI, "OPENAI_API_KEY"),
        (ANTHROPIC, "ANTHROPIC_API_KEY"),
    ],
)
def test_a_model_that_cannot_be_used_is_bad_input(analyst, model, message):
    with pytest.raises(BadInput, match=message):
        analyst(model=model)


def test_sixteen_names_are_argued_at_once(analyst):
    names = [dossier(ticker=f"Q{letter}") for letter in "ABCDEFGHIJKLMNOP"]
    with ModelServer(batch=16) as server, ThreadPoolExecutor(16) as pool:
        shared = analyst(server)
        results = list(pool.map(lambda name: argue(name, shared), names))
    assert [argued.calls for argued in results] == [3] * 16
    assert server.peak_in_flight == 16


def test_the_desks_own_playbook_comes_first_and_changes_the_fingerprint(analyst, tmp_path):
    skill = tmp_path / "skills/equity-snapshot/SKILL.md"
    with ModelServer() as server:
        fingerprints = [analyst(server).fingerprint, analyst(server).fingerprint]
        fingerprints.append(analyst(server, "other").fingerprint)
        (tmp_path / "SOUL.md").write_text("Be dour.")
        fingerprints.append(analyst(server).fingerprint)
        skill.parent.mkdir(parents=True)
        skill.write_bytes(b"\xef\xbb\xbf---\r\nname: equity-snapshot\r\n---\r\nStart with cash.")
        fingerprints.append(analyst(server).fingerprint)
        argue(dossier(), analyst(server))
        skill.write_bytes(b"\x00\x81\x02")
        with pytest.raises(BadInput, match="UTF-8"):
            analyst(server)
    assert fingerprints[0] == fingerprints[1] and len(set(fingerprints)) == 4
    assert server.requests[0].prompt.startswith("Be dour.\n\nStart with cash.\n\n")


def test_the_rules_do_not_load_the_model_library():
    script = (
        "import sys; from tieout.agent import analyst, debate; from tieout.core.settings import Settings;"
        "print(analyst.analyst_for(Settings(model='rules'), None, 0).name, 'pydantic_ai' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["rules", "False"]
