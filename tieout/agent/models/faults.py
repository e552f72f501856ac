"""What is wrong with a reply that arrived: cut off, declined, or made from part of the prompt."""

from pydantic_ai.messages import ModelResponse

from tieout.agent.models.endpoint import Endpoint
from tieout.agent.models.failures import MORE_CONTEXT
from tieout.agent.models.prompt import Prompt
from tieout.agent.models.reading import served_by
from tieout.agent.replies import Tokens

SENT = "tieout_characters"  # in a response's metadata: the size of the prompt that it answered
HALF_CONTEXTS = tuple(2**power for power in range(10, 18))
MOST_CHARACTERS_A_TOKEN = 5  # no tokenizer packs prose and figures more tightly
GAVE_UP = ("error", "abort", "repetition")  # as vLLM puts it
MOST_TOKENS = 10**8  # a count above this is a server's fault, not a measurement


def tokens_of(response: ModelResponse) -> Tokens | None:
    """None if the server gave no figures."""
    usage = response.usage
    output, reasoning = usage.output_tokens, usage.details.get("reasoning_tokens", 0)
    if reasoning > output:  # so it is not within the output, whatever the total says
        output += reasoning
    tokens = Tokens(usage.input_tokens, output, usage.cache_read_tokens, usage.cache_write_tokens)
    if not (tokens.input and tokens.output and all(0 <= count < MOST_TOKENS for count in tokens)):
        return None
    # Some gateways count cached tokens beside the input, not within it.
    cached = tokens.cache_read + tokens.cache_write
    return tokens if cached <= tokens.input else tokens._replace(input=tokens.input + cached)


def broke_off(response: ModelResponse) -> bool:
    """Of a stream that has ended. The SDKs take a closed connection for the end, and one makes up a reason."""
    has_reason = (response.provider_details or {}).keys() & {"finish_reason", "refusal"}
    return response.state == "incomplete" or not (has_reason or tokens_of(response))


def fault(endpoint: Endpoint, prompt: Prompt, response: ModelResponse) -> str:
    """It completes "The model NAME ...", and is empty for a sound reply."""
    if response.finish_reason == "length":
        if response.usage.output_tokens >= (limit := prompt.settings["max_tokens"]):
            return f"was cut off at {limit:,} tokens. Raise max_output_tokens under [budget] in config.toml."
        return f"was cut off before it finished its reply. {MORE_CONTEXT}"
    if response.finish_reason == "error" or (response.provider_details or {}).get("finish_reason") in GAVE_UP:
        return "failed while replying. Run it again."
    if not endpoint.route.is_vendors and _is_cut(endpoint, prompt, response.usage.input_tokens):
        return f"read only part of the prompt. {MORE_CONTEXT}"
    return "declined to answer." if response.finish_reason == "content_filter" else ""


def _is_cut(endpoint: Endpoint, prompt: Prompt, tokens: int) -> bool:
    """Ollama silently drops the oldest messages, and cuts what is still too long to half its context."""
    characters = prompt.characters()
    halves = (*HALF_CONTEXTS, (endpoint.options.context_tokens or 2 * HALF_CONTEXTS[0]) // 2)
    if tokens < characters / MOST_CHARACTERS_A_TOKEN and any(abs(tokens - half) <= 16 for half in halves):
        return True
    earlier = [message for message in prompt.messages if isinstance(message, ModelResponse)]
    if not (earlier and tokens):
        return False
    if HALF_CONTEXTS[0] <= tokens < characters / (MOST_CHARACTERS_A_TOKEN + 1):
        return True
    # The same conversation, grown longer, cannot have fewer tokens, unless the server now leaves out its thoughts.
    last = earlier[-1]
    has_grown = served_by(last) == endpoint.name and characters > (last.metadata or {}).get(SENT, characters)
    return has_grown and not prompt.thoughts and tokens < 0.9 * last.usage.input_tokens
