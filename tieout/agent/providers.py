"""From the settings to a pydantic-ai model. Each SDK is slow to import, so only the one in use is."""

from pydantic import SecretStr
from pydantic_ai.models import Model

from tieout.core.errors import BadInput
from tieout.core.settings import Settings, keys

RETRIES = 0  # an SDK would also repeat a request that may have been billed, unseen by the treasury
NO_KEY = "none"  # given none at all, an SDK would send the vendor's key from the environment


def model_for(settings: Settings) -> Model:
    provider, _, name = settings.model.partition(":")
    if provider == "anthropic" and name:
        return _anthropic(name, _key(settings, settings.anthropic_api_key, "ANTHROPIC_API_KEY"), settings)
    if provider == "openai" and name:
        return _openai(name, _key(settings, settings.openai_api_key, "OPENAI_API_KEY"), settings)
    if settings.base_url:
        return _openai(settings.model, _key(settings, None, "TIEOUT_API_KEY"), settings, compatible=True)
    raise BadInput(
        f"Tieout does not know the model {settings.model!r}. Set TIEOUT_MODEL to rules, openai:NAME or "
        "anthropic:NAME, or set TIEOUT_BASE_URL to an OpenAI-compatible endpoint."
    )


def _key(settings: Settings, vendors: SecretStr | None, variable: str) -> str:
    own = keys(settings.api_key)
    found = [*own, *keys(vendors), NO_KEY] if settings.base_url else [*keys(vendors), *own]
    if not found:
        raise BadInput(f"The model {settings.model} needs a key. Set {variable} in the environment or .env.")
    if not (found[0].isascii() and found[0].isprintable()):
        raise BadInput(f"The key for {settings.model} holds a character that no key has. Copy it again.")
    return found[0]


def _openai(name: str, key: str, settings: Settings, *, compatible: bool = False) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    client = AsyncOpenAI(api_key=key, base_url=settings.base_url, timeout=settings.model_timeout, max_retries=RETRIES)
    # Rewriting a schema for OpenAI removes the length limits that keep a small local model from rambling.
    # Ollama reads the output limit only under its old name, max_tokens.
    as_written = OpenAIModelProfile(
        json_schema_transformer=None, supports_json_schema_output=True, openai_chat_supports_max_completion_tokens=False
    )
    provider = OpenAIProvider(openai_client=client)
    return OpenAIChatModel(name, provider=provider, profile=as_written if compatible else None)


def _anthropic(name: str, key: str, settings: Settings) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
    from pydantic_ai.providers.anthropic import AnthropicProvider

    base_url = settings.base_url and settings.base_url.rstrip("/").removesuffix("/v1")  # the SDK adds it
    client = AsyncAnthropic(api_key=key, base_url=base_url, timeout=settings.model_timeout, max_retries=RETRIES)
    caching = AnthropicModelSettings(anthropic_cache_instructions=True)
    return AnthropicModel(name, provider=AnthropicProvider(anthropic_client=client), settings=caching)
