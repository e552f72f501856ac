"""Chat completions, from a server that may count reasoning beside the output, as xAI does.

pydantic-ai allows for that only at xAI's main address, and not at a regional one or behind a gateway.
"""

from collections.abc import AsyncIterator

from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.completion_usage import CompletionTokensDetails, CompletionUsage
from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel, OpenAIStreamedResponse


class ChatModel(OpenAIChatModel):
    def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
        _fold_in_reasoning(response.usage)
        return super().validate_completion(response)

    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _Stream


class _Stream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        async for chunk in super().validate_chunks():
            _fold_in_reasoning(chunk.usage)
            yield chunk


def _fold_in_reasoning(usage: CompletionUsage | None) -> None:
    """Only the total tells the two ways of counting apart. The count is moved, so that nothing adds it again."""
    match usage:
        case CompletionUsage(
            prompt_tokens=int(read),
            completion_tokens=int(written),
            completion_tokens_details=CompletionTokensDetails(reasoning_tokens=int(reasoning)) as details,
        ) if usage.total_tokens == read + written + reasoning:
            usage.completion_tokens, details.reasoning_tokens = written + reasoning, 0
