"""The one place where a model is asked anything, and where its failures become plain messages."""

import asyncio
import json
import re
import threading
from functools import cache
from typing import NamedTuple

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import (
    CachePoint,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    UserContent,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt, wait_random_exponential

from tieout.agent.prompts import Request
from tieout.agent.providers import model_for
from tieout.agent.replies import Tokens
from tieout.core.settings import Settings

SCHEMA_COMPLAINT = re.compile(r"response.?format|schema|structured.output|output.(config|format)|grammar", re.I)
OUTPUT_COMPLAINT = re.compile(r"max_(completion_)?tokens")
# Ollama silently cuts a prompt that is too long to about half its context, and reports that many tokens.
CUT_PROMPTS = (1024, 2048, 4096)
MOST_CHARACTERS_A_TOKEN = 5  # no tokenizer packs prose and figures more tightly
MORE_CONTEXT = "Give it a context of 8,192 tokens or more (for Ollama, set OLLAMA_CONTEXT_LENGTH)."
LESS_OUTPUT = "If it has that, lower max_output_tokens under [budget] in config.toml."
ATTEMPTS = 3
LONGEST_PAUSE = 60
GATEWAY_TIMEOUTS = (408, 504, 524)  # the model behind the gateway may have finished, and billed
MOST_TOKENS = 10**8  # a count above this is a server's fault, not a measurement


class Reply(NamedTuple):
    text: str = ""  # cleared of keys
    problem: str = ""  # completes "The model NAME ..."
    tokens: Tokens | None = None  # None if the server gave no figures
    billed: bool = True  # False only if it is certain that the model did no work


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._model = model_for(settings)
        self._takes_schema = bool(self._model.profile.get("supports_json_schema_output"))
        self._limit = settings.budget.max_output_tokens
        self._loop = _event_loop()

    def ask(self, request: Request) -> Reply:
        """A failure is returned, not raised, because it too may have to be paid for. Safe from any thread."""
        try:
            response = asyncio.run_coroutine_threadsafe(self._persist(request), self._loop).result()
        except Exception as error:  # an SDK can raise nearly anything on a reply of the wrong shape
            return Reply(problem=self._explain(error), billed=not _is_free(error))
        problem = self._fault(request, response)
        return Reply("" if problem else self._without_keys(response.text or ""), problem, _tokens(response))

    def _fault(self, request: Request, response: ModelResponse) -> str:
        if response.finish_reason == "length":
            if response.usage.output_tokens >= self._limit:
                return f"was cut off at {self._limit:,} tokens. Raise max_output_tokens under [budget] in config.toml."
            return f"was cut off before it finished its reply. {MORE_CONTEXT}"
        sent = len(request.stable) + len(request.dossier) + len(request.role)
        if _is_truncated(sent, response.usage.input_tokens):
            return f"read only part of the prompt. {MORE_CONTEXT}"
        return "declined to answer." if response.finish_reason == "content_filter" else ""

    async def _persist(self, request: Request) -> ModelResponse:
        """Only what cost nothing is tried again, so one reservation covers every attempt."""
        retrying = AsyncRetrying(
            retry=retry_if_exception(_may_pass), stop=stop_after_attempt(ATTEMPTS), wait=_pause, reraise=True
        )
        return await retrying(self._respond, request)

    async def _respond(self, request: Request) -> ModelResponse:
        async with asyncio.timeout(self._settings.model_timeout):
            if self._takes_schema:
                try:
                    return await self._send(request, native=True)
                except exceptions.ModelHTTPError as error:
                    if not (_is_free(error) and SCHEMA_COMPLAINT.search(str(error.body))):
                        raise
                    self._takes_schema = False
            return await self._send(request, native=False)

    async def _send(self, request: Request, *, native: bool) -> ModelResponse:
        role, parameters = request.role, ModelRequestParameters()
        if native:
            output = OutputObjectDefinition(request.schema, name=request.schema_name, strict=True)
            parameters = ModelRequestParameters(output_mode="native", output_object=output)
        else:
            # pydantic-ai's prompted mode puts the schema first, which would break the shared prefix.
            role += f"\n\nReply with only a JSON object that fits this schema:\n{json.dumps(request.schema)}"
        content: str | list[UserContent] = f"{request.dossier}\n\n{role}"
        if self._model.system == "anthropic":
            content = [request.dossier, CachePoint(), role]
        message = ModelRequest([SystemPromptPart(request.stable), UserPromptPart(content)])
        return await model_request(
            self._model, [message], model_settings={"max_tokens": self._limit}, model_request_parameters=parameters
        )

    def _explain(self, error: Exception) -> str:
        match error:
            case TimeoutError() | exceptions.ModelTimeoutError():
                seconds = self._settings.model_timeout
                return f"gave no reply within {seconds:g} seconds. Raise TIEOUT_MODEL_TIMEOUT if it is slow."
            case exceptions.ModelHTTPError(status_code=401 | 403):
                return "refused the key. Check that it is set, current and allowed to use this model."
            case exceptions.ModelContextWindowExceededError():
                return f"cannot hold the prompt. {MORE_CONTEXT} {LESS_OUTPUT}"
            case exceptions.ModelHTTPError(status_code=404):
                return "was not found. Check TIEOUT_MODEL, and TIEOUT_BASE_URL, which usually ends in /v1."
            case exceptions.ModelHTTPError(status_code=400 | 422, body=body) if OUTPUT_COMPLAINT.search(str(body)):
                return f"rejected the output limit ({self._complaint(body)}). Lower max_output_tokens under [budget]."
            case exceptions.ModelHTTPError(status_code=status, body=body):
                return f"answered with HTTP {status}: {self._complaint(body)}."
            case exceptions.ModelConnectionError():
                return "cannot be reached. Check that it is running, and check TIEOUT_BASE_URL."
            case exceptions.ModelInvalidResponseError(body={"error": complaint}):  # OpenRouter, with HTTP 200
                return f"failed while replying: {self._complaint(complaint)}."
        return "sent something that is not a model's reply. Run it again, or check TIEOUT_BASE_URL."

    def _complaint(self, body: object) -> str:
        while isinstance(body, dict):
            body = body.get("error") or body.get("message")
        words = self._without_keys(str(body or "no reason given")).split()
        return "".join(filter(str.isprintable, " ".join(words)))[:200].rstrip(".")

    def _without_keys(self, text: str) -> str:
        for key in self._settings.secrets():
            # Local servers take placeholders such as "x" or "ollama", which are ordinary text.
            if len(key) >= 8:
                text = text.replace(key, "[key]")
        return text


def _is_free(error: BaseException) -> bool:
    """Whether the request never left, or was turned away."""
    match error:
        case exceptions.ModelHTTPError(status_code=status, in_stream=False):
            return status not in GATEWAY_TIMEOUTS
        case exceptions.ModelConnectionError(phase="pool" | "connect"):
            return True
    return False


def _may_pass(error: BaseException) -> bool:
    final = isinstance(error, exceptions.ModelHTTPError) and error.status_code < 500 and error.status_code != 429
    return _is_free(error) and not final


def _pause(attempt: RetryCallState) -> float:
    asked = getattr(attempt.outcome and attempt.outcome.exception(), "retry_after", None)
    return min(asked or wait_random_exponential(multiplier=1, min=0.5)(attempt), LONGEST_PAUSE)


def _tokens(response: ModelResponse) -> Tokens | None:
    usage = response.usage
    tokens = Tokens(usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens)
    if not (tokens.input and tokens.output and all(0 <= count < MOST_TOKENS for count in tokens)):
        return None
    # Some gateways count cached tokens beside the input, not within it.
    cached = tokens.cache_read + tokens.cache_write
    return tokens if cached <= tokens.input else tokens._replace(input=tokens.input + cached)


def _is_truncated(characters: int, tokens: int) -> bool:
    too_few = tokens < characters / MOST_CHARACTERS_A_TOKEN
    return too_few and any(abs(tokens - cut) <= 16 for cut in CUT_PROMPTS)


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """The SDKs' connections belong to one event loop, so every thread sends its requests through this one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="tieout-models", daemon=True).start()
    return loop
