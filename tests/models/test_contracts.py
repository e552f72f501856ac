"""What the providers' own documents say of storage, unfinished replies, credit and counts."""

import pytest

from tests.models.asking import BEDROCK, KEY, ask
from tests.models.test_providers import CLAUDE, WIRES
from tests.models.wires import INPUT, OUTPUT, Refusal, Wires
from tieout.agent import routes
from tieout.core.budget import Cost
from tieout.core.errors import ModelError

ROUTED = "openrouter:anthropic/claude-sonnet-4.6"
LONG = "A reply that is long enough to be cut in two."
TOTAL = f'"total_tokens": {INPUT + OUTPUT}'
BRIEF_REASONING = f'"total_tokens": {INPUT + OUTPUT + 30}, "completion_tokens_details": {{"reasoning_tokens": 30}}'


@pytest.fixture
def at_vendor(models, monkeypatch):
    """The models as they are with no base URL, but with the vendor's address moved to `server`."""

    def at_vendor(server, name, **given):
        vendor = name.partition(":")[0]
        monkeypatch.setitem(routes.PROVIDERS, vendor, routes.PROVIDERS[vendor]._replace(address=server.url))
        return models(model=name, api_key=KEY, **given)

    return at_vendor


def test_openai_is_told_not_to_keep_a_chat_and_a_lookalike_is_spared_the_field(at_vendor, models, stream):
    with Wires("Yes.") as server:
        ask(models(server, "openai:gpt-6"), stream=stream)
        ask(at_vendor(server, "openai:gpt-6"), stream=stream)
    assert [request.body.get("store") for request in server.requests] == [None, False]


def test_openrouter_may_use_no_provider_that_keeps_prompts(models, stream):
    refusal = Refusal(404, "No endpoints found matching your data policy (Free model training).")
    with Wires("Yes.", "Yes.", refusal) as server:
        desk = models(server, ROUTED)
        ask(desk, stream=stream)
        ask(desk, stream=stream)
        with pytest.raises(ModelError, match="keep prompts"):
            ask(desk, stream=stream)
    assert [request.body["provider"] for request in server.requests] == [{"data_collection": "deny"}] * 3


@pytest.mark.parametrize("name", [*WIRES, "openai:gpt-6", ROUTED])
def test_a_stream_that_ends_early_with_no_error_is_no_answer(models, name):
    with Wires(LONG, breaks=True, sized=False) as server, pytest.raises(ModelError):
        ask(desk := models(server, name), stream=True)
    assert (len(server.requests), desk.treasury.unsettled) == (1, 1)


@pytest.mark.parametrize("lack", [{'"stop"': "null"}, {'"usage"': '"other"'}], ids=["reason", "counts"])
def test_a_local_server_may_end_a_stream_with_only_a_reason_or_only_counts(models, lack):
    with Wires(LONG, edits=lack) as server:
        assert ask(models(server), stream=True).answer == LONG


@pytest.mark.parametrize(
    ("name", "usual", "reason", "complaint"),
    [
        (ROUTED, "stop", "error", "failed"),
        ("local", "stop", "error", "failed"),
        ("vllm:Qwen/Qwen3-8B", "stop", "abort", "failed"),
        (BEDROCK, "end_turn", "malformed_model_output", "failed"),
        (CLAUDE, "end_turn", "schema_enforcement_failed", "failed"),
        (CLAUDE, "end_turn", "refusal", "declined"),
        (BEDROCK, "end_turn", "guardrail_intervened", "declined"),
        (CLAUDE, "end_turn", "model_context_window_exceeded", "cut off"),
    ],
)
def test_a_reply_that_stops_for_a_bad_reason_is_no_answer(models, stream, name, usual, reason, complaint):
    with Wires(LONG, edits={f'"{usual}"': f'"{reason}"'}) as server, pytest.raises(ModelError, match=complaint):
        ask(models(server, name), stream=stream)


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        ("openai:gpt-6", Refusal(429, "You exceeded your current quota.", "insufficient_quota", seconds=0.001)),
        (CLAUDE, Refusal(400, "Your credit balance is too low to access the API.", "invalid_request_error")),
    ],
)
def test_a_key_with_no_credit_gives_way_to_the_next_and_is_not_waited_for(models, name, refusal):
    with Wires(lambda request: refusal if "spent" in repr(request.headers) else "Yes.") as server:
        desk = models(server, name, api_key="spent-key,good-key")
        assert [ask(desk).answer, ask(desk).answer, len(server.requests)] == ["Yes.", "Yes.", 3]
        with pytest.raises(ModelError, match=r"credit|quota"):
            ask(models(server, name, api_key="spent-key"))
    assert len(server.requests) == 4


def test_a_local_models_prompts_do_not_go_to_a_proxy(models, monkeypatch):
    with Wires("Local.") as server, Wires("Proxied.") as proxy:
        monkeypatch.delenv("NO_PROXY")
        monkeypatch.setenv("HTTP_PROXY", proxy.root)
        server.props = {"default_generation_settings": {"n_ctx": 9000}}
        desk = models(server)
        assert (ask(desk).answer, desk.context_tokens("ask"), proxy.requests) == ("Local.", 9000, [])


def test_a_long_retry_after_is_not_cut_short(models):
    with Wires(Refusal(429, seconds=3600)) as server, pytest.raises(ModelError, match="429"):
        ask(models(server))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("counts", "output"),
    [
        (f'"total_tokens": {INPUT + OUTPUT + 500}', OUTPUT + 500),
        (f'"total_tokens": {INPUT + OUTPUT + 500}, "completion_tokens_details": {{"reasoning_tokens": 500}}', 540),
        (f'{TOTAL}, "completion_tokens_details": {{"reasoning_tokens": 30}}', OUTPUT),
        (BRIEF_REASONING, OUTPUT + 30),
        (f'{TOTAL}, "completion_tokens_details": {{"reasoning_tokens": 500}}', 540),
    ],
    ids=["only in the total", "beside the output", "within the output", "beside it, and shorter", "in no sum"],
)
def test_reasoning_is_charged_once_however_it_is_counted(models, stream, counts, output):
    with Wires("Yes.", edits={TOTAL: counts}) as server:
        ask(desk := models(server, "gemini-3-pro"), stream=stream)
    assert desk.treasury.spent == Cost(1, INPUT + output)


@pytest.mark.parametrize("address", ["https://api.x.ai/v1", "https://eu-west-1.api.x.ai/v1"])
def test_groks_reasoning_is_charged_once_at_each_of_its_addresses(models, stream, monkeypatch, address):
    """pydantic-ai reads the counts in xAI's way if it knows the address. The requests still go to loopback."""
    monkeypatch.setattr("pydantic_ai.providers.openai.OpenAIProvider.base_url", address)
    with Wires("Yes.", edits={TOTAL: BRIEF_REASONING}) as server:
        ask(desk := models(server, "grok-4"), stream=stream)
    assert desk.treasury.spent == Cost(1, INPUT + OUTPUT + 30)


@pytest.mark.parametrize(("own", "micros"), [(False, 250_000), (True, INPUT + OUTPUT)])
def test_openrouters_own_bill_is_charged_unless_the_user_set_a_price(at_vendor, stream, own, micros):
    prices = {ROUTED: {"input": 1, "output": 1}} if own else {}
    with Wires("Yes.", edits={TOTAL: f'{TOTAL}, "cost": 0.25'}) as server:
        ask(desk := at_vendor(server, ROUTED, budget={"prices": prices}), stream=stream)
    assert desk.treasury.spent.micros == micros
