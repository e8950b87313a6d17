"""A span for each call of a model, by OpenTelemetry's `gen_ai` conventions. It holds no content."""

from collections.abc import Callable

from sayso.chat_agent.models.port import Model, ModelError, Prompt
from sayso.contracts.history import ModelReply, Stop
from sayso.runtime import tracing

_PROVIDERS = {
    "bedrock": "aws.bedrock",
    "gemini": "gcp.gemini",
    "vertex": "gcp.vertex_ai",
    "azure": "azure.ai.openai",
}
_FINISH_REASONS: dict[Stop, str] = {
    "finished": "stop",
    "tool_use": "tool_call",
    "too_long": "length",
    "filtered": "content_filter",
}


async def traced_reply(
    model: Model, prompt: Prompt, on_text: Callable[[str], None], conversation: str
) -> ModelReply:
    vendor, _, model_id = model.name.partition(":")
    request = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": _PROVIDERS.get(vendor, vendor),
        "gen_ai.request.model": model_id,
        "gen_ai.conversation.id": conversation,
    }
    with tracing.span(f"chat {model_id}", conversation, calling=request) as span:
        try:
            reply = await model.reply(prompt, on_text)
        except ModelError as error:
            span.set_attribute("error.type", error.kind)
            tracing.mark_failed(error)
            raise
        usage = reply.usage
        # The conventions count cached tokens as input too.
        read = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
        span.set_attributes(
            {
                "gen_ai.response.finish_reasons": [_FINISH_REASONS[reply.stop]],
                "gen_ai.usage.input_tokens": read,
                "gen_ai.usage.output_tokens": usage.output_tokens,
                "gen_ai.usage.cache_read.input_tokens": usage.cache_read_tokens,
                "gen_ai.usage.cache_creation.input_tokens": usage.cache_write_tokens,
            }
        )
        return reply
