"""From a route and a key to a pydantic-ai model. Each SDK is slow to import, so only those in use are."""

import os
from urllib.parse import urlsplit

from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model

from tieout.agent.routes import PROVIDERS, Route
from tieout.core.errors import BadInput

RETRIES = 0  # an SDK would also repeat a request that may have been billed, unseen by the treasury
NO_KEY = "none"  # given none at all, an SDK would send the vendor's key from the environment
NOUS_TAGS = {"tags": ["user=tieout"]}  # the Portal refuses some requests that name no user


def model_for(route: Route, key: str, timeout: float) -> Model:
    build = {"anthropic": _anthropic, "bedrock": _bedrock}.get(route.provider.wire, _openai)
    try:
        model = build(route, key, timeout)
        model.profile  # noqa: B018  # where a provider objects to the name
    except UserError as error:
        raise BadInput(f"The model {route.name} cannot be used: {error}") from None
    return model


def may_use_proxy(route: Route) -> bool:
    """HTTP clients would send even a local model's prompts to HTTP_PROXY."""
    return urlsplit(route.address or "").hostname not in ("localhost", "127.0.0.1", "::1")


def _openai(route: Route, key: str, timeout: float) -> Model:
    from openai import AsyncOpenAI, DefaultAsyncHttpxClient
    from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    from tieout.agent.models.chat import ChatModel

    direct = None if may_use_proxy(route) else DefaultAsyncHttpxClient(trust_env=False)
    client = AsyncOpenAI(
        api_key=key or NO_KEY, base_url=route.address, timeout=timeout, max_retries=RETRIES, http_client=direct
    )
    unkept = OpenAIResponsesModelSettings(openai_store=False)  # OpenAI keeps conversations unless told not to
    provider = OpenAIProvider(openai_client=client)
    match route.provider.wire:
        case "openai":  # another server may refuse a field that it does not know
            return ChatModel(route.model, provider=provider, settings=None if route.is_redirected else unkept)
        case "responses":
            return OpenAIResponsesModel(route.model, provider=provider, settings=unkept)
        case "openrouter":
            from pydantic_ai.models.openrouter import OpenRouterModel, OpenRouterModelSettings
            from pydantic_ai.providers.openrouter import OpenRouterProvider

            # By default it may choose a provider that keeps prompts and trains on them.
            private = OpenRouterModelSettings(openrouter_provider={"data_collection": "deny"})
            return OpenRouterModel(route.model, provider=OpenRouterProvider(openai_client=client), settings=private)
    as_written = OpenAIModelProfile(
        # Rewriting a schema for OpenAI removes the length limits that keep a small local model from rambling.
        json_schema_transformer=None,
        supports_json_schema_output=True,
        # Ollama reads the output limit only under its old name, max_tokens.
        openai_chat_supports_max_completion_tokens=False,
        # Many chat templates refuse a second system message.
        openai_chat_supports_multiple_system_messages=False,
        supports_inline_system_prompts=False,
    )
    tagged = OpenAIResponsesModelSettings(extra_body=NOUS_TAGS) if route.provider is PROVIDERS["nous"] else None
    return ChatModel(route.model, provider=provider, profile=as_written, settings=tagged)


def _anthropic(route: Route, key: str, timeout: float) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    address = route.address and route.address.removesuffix("/v1")  # the SDK adds it
    client = AsyncAnthropic(api_key=key or NO_KEY, base_url=address, timeout=timeout, max_retries=RETRIES)
    return AnthropicModel(route.model, provider=AnthropicProvider(anthropic_client=client))


def _bedrock(route: Route, key: str, timeout: float) -> Model:
    """With no Bedrock API key, boto3 signs with the credentials that it finds."""
    try:
        import boto3
        from botocore import UNSIGNED
        from botocore.config import Config
        from botocore.exceptions import BotoCoreError
        from pydantic_ai.models.bedrock import BedrockConverseModel
        from pydantic_ai.providers.bedrock import BedrockProvider
    except ImportError:
        raise BadInput(f"{route.name} needs boto3. In Tieout's folder, run `uv sync --extra bedrock`.") from None

    config = Config(
        read_timeout=timeout,
        retries={"total_max_attempts": RETRIES + 1},
        max_pool_connections=64,
        signature_version=UNSIGNED if key else None,
    )
    region = os.environ.get("AWS_REGION")  # which AWS's other SDKs read, and boto3 does not
    try:
        client = boto3.Session(region_name=region).client("bedrock-runtime", endpoint_url=route.address, config=config)
    except BotoCoreError as error:
        raise BadInput(f"The model {route.name} cannot be used. Check AWS_REGION and AWS_PROFILE: {error}") from None
    if key:
        bearer = f"Bearer {key}"
        client.meta.events.register(
            "request-created", lambda request, **_: request.headers.add_header("Authorization", bearer)
        )
    return BedrockConverseModel(route.model, provider=BedrockProvider(bedrock_client=client))
