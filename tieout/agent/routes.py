"""From a model's name to the address that its requests go to, and the keys that may go with them."""

import os
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from tieout.core.addresses import web_address
from tieout.core.errors import BadInput
from tieout.core.settings import Settings, keys

Wire = Literal["openai", "responses", "anthropic", "bedrock", "openrouter", "compatible"]


class Provider(NamedTuple):
    wire: Wire
    address: str | None = None  # None leaves it to the vendor's SDK
    key_variable: str = ""
    needs_key: bool = False
    price_list: str = ""  # its id in genai-prices
    is_local: bool = False


COMPATIBLE = Provider("compatible")
PROVIDERS = {
    "openai": Provider("openai", None, "OPENAI_API_KEY", needs_key=True, price_list="openai"),
    "openai-responses": Provider("responses", None, "OPENAI_API_KEY", needs_key=True, price_list="openai"),
    "anthropic": Provider("anthropic", None, "ANTHROPIC_API_KEY", needs_key=True, price_list="anthropic"),
    "bedrock": Provider("bedrock", None, "AWS_BEARER_TOKEN_BEDROCK", price_list="aws"),
    "openrouter": Provider(
        "openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", needs_key=True, price_list="openrouter"
    ),
    "nous": Provider("compatible", "https://inference-api.nousresearch.com/v1", "NOUS_API_KEY", needs_key=True),
    "ollama": Provider("compatible", "http://localhost:11434/v1", "OLLAMA_API_KEY", is_local=True),
    "vllm": Provider("compatible", "http://localhost:8000/v1", "VLLM_API_KEY", is_local=True),
    "llamacpp": Provider("compatible", "http://localhost:8080/v1", "LLAMA_API_KEY", is_local=True),
    "openai-compatible": COMPATIBLE,
}
SDK_ADDRESSES = {"openai": "OPENAI_BASE_URL", "responses": "OPENAI_BASE_URL", "anthropic": "ANTHROPIC_BASE_URL"}
SDK_SERVERS = {"openai": "api.openai.com", "responses": "api.openai.com", "anthropic": "api.anthropic.com"}


class Route(NamedTuple):
    name: str  # as the user wrote it
    model: str  # as the server knows it
    provider: Provider
    address: str | None
    is_shared: bool  # whether TIEOUT_BASE_URL and TIEOUT_API_KEY are meant for it
    elsewhere: tuple[str, ...]  # the server that answers in the provider's place, if one does, without credentials

    @property
    def is_redirected(self) -> bool:
        return self.address != self.provider.address

    @property
    def is_vendors(self) -> bool:
        """A vendor's own service gives a model its full context, and refuses a prompt that is too long."""
        return not (self.is_redirected or self.provider.is_local)


def route_of(settings: Settings, name: str) -> Route:
    """TIEOUT_BASE_URL serves names with no provider and those with TIEOUT_MODEL's, so a fallback can be elsewhere."""
    provider, model = _split(name)
    own = settings.models.options_of(name).base_url
    main = _split(settings.model)[0]
    same_vendor = provider.key_variable == main.key_variable
    is_shared = not own and (provider is COMPATIBLE or same_vendor)
    address = own or (is_shared and settings.base_url) or provider.address
    if provider is COMPATIBLE and not address:
        raise BadInput(
            f"Tieout does not know the model {name!r}. Write PROVIDER:NAME, where the provider is one of "
            f"{', '.join(list(PROVIDERS)[:-1])}, or set TIEOUT_BASE_URL to an OpenAI-compatible endpoint."
        )
    return Route(name, model, provider, address, is_shared, _elsewhere(provider, address))


def keys_for(settings: Settings, route: Route) -> list[str]:
    """The pool of one variable. Empty for a server that needs no key."""
    named = settings.models.options_of(route.name).key_variable
    variable = named or route.provider.key_variable
    found = settings.keys_in(variable)
    if route.is_shared and not named:
        shared = keys(settings.api_key)
        found = (shared or found) if settings.base_url else (found or shared)
    if not found and (named or (route.provider.needs_key and not route.is_redirected)):
        raise BadInput(f"The model {route.name} needs a key. Set {variable} in the environment or .env.")
    if not all(key.isascii() and key.isprintable() for key in found):
        raise BadInput(f"The key for {route.name} holds a character that no key has. Copy it again.")
    return found


def _elsewhere(provider: Provider, address: str | None) -> tuple[str, ...]:
    variable = SDK_ADDRESSES.get(provider.wire, "")
    if not address and (given := os.environ.get(variable)):
        try:
            address = web_address(given)
        except ValueError as error:
            raise BadInput(f"{variable} cannot be used: {error}.") from None
    if not address or address == provider.address:
        return ()
    parts = urlsplit(address)
    server = parts.netloc.rpartition("@")[2] + parts.path.rstrip("/")
    return () if server.removesuffix("/v1") == SDK_SERVERS.get(provider.wire) else (server,)


def _split(name: str) -> tuple[Provider, str]:
    prefix, _, model = name.partition(":")
    return (PROVIDERS[prefix], model) if prefix in PROVIDERS and model else (COMPATIBLE, name)
