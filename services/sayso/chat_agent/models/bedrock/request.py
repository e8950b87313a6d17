"""A prompt as the arguments of boto3's `converse_stream`."""

import base64
from typing import Any, assert_never

from sayso.chat_agent.models.port import Prompt
from sayso.chat_agent.models.portable import (
    NOTHING_SAID,
    portable_messages,
    portable_schema,
    results_alone,
)
from sayso.chat_agent.models.settings import ModelChoice
from sayso.contracts.attachments import PDF
from sayso.contracts.history import File, Message, Part, Reasoning, Text, ToolResult, ToolUse
from sayso.contracts.manifest import Tool

DEFAULT_MODEL_ID = "global.anthropic.claude-sonnet-5-5"

_CACHE_POINT = {"cachePoint": {"type": "default"}}


def model_id(settings: ModelChoice) -> str:
    return settings.model_id or DEFAULT_MODEL_ID


def arguments(prompt: Prompt, settings: ModelChoice) -> dict[str, Any]:
    model = model_id(settings)
    claude, nova = "anthropic." in model, "amazon.nova" in model
    wanted = settings.model_prompt_cache
    caches = (claude or nova) if wanted is None else wanted
    history = portable_messages(prompt)
    if "meta." in model or "mistral." in model:
        history = list(results_alone(history))
    messages = [_message(message, marks_errors=claude or nova) for message in history]
    documents = (b["document"] for m in messages for b in m["content"] if "document" in b)
    # A name must be unique and plain, and Bedrock warns that a model may take it as an instruction.
    for number, document in enumerate(documents, 1):
        document["name"] = f"attachment {number}"
    # A request without tools is made only once, so nothing would read what it paid to cache.
    if caches and not nova and prompt.tools:
        messages[-1]["content"].append(_CACHE_POINT)
    request: dict[str, Any] = {
        "modelId": model,
        "messages": messages,
        "inferenceConfig": {"maxTokens": settings.model_max_output_tokens},
    }
    if prompt.system.strip():
        request["system"] = [{"text": prompt.system}, *([_CACHE_POINT] if caches else [])]
    if prompt.tools:
        request["toolConfig"] = {"tools": [_tool(tool) for tool in prompt.tools]}
    if settings.model_guardrail_id:
        request["guardrailConfig"] = {
            "guardrailIdentifier": settings.model_guardrail_id,
            "guardrailVersion": settings.model_guardrail_version,
            # Otherwise text is streamed before the guardrail has seen it.
            "streamProcessingMode": "sync",
            # Only the trace tells a reply that was masked from one that was blocked.
            "trace": "enabled",
        }
    if settings.model_extra_fields:
        request["additionalModelRequestFields"] = settings.model_extra_fields
    return request


def _message(message: Message, marks_errors: bool) -> dict[str, Any]:
    blocks = [block for part in message.parts if (block := _block(part, marks_errors))]
    if all("reasoningContent" in block for block in blocks):
        blocks.append({"text": NOTHING_SAID})
    return {"role": message.role, "content": blocks}


def _block(part: Part, marks_errors: bool) -> dict[str, Any] | None:
    match part:
        case Text():
            return {"text": part.text} if part.text.strip() else None
        case File(media_type=media_type):
            kind = "document" if media_type == PDF else "image"
            return {
                kind: {"format": media_type.partition("/")[2], "source": {"bytes": part.content}}
            }
        case ToolUse():
            return {"toolUse": {"toolUseId": part.id, "name": part.name, "input": part.arguments}}
        case ToolResult():
            result = {"toolUseId": part.id, "content": [{"text": part.text}]}
            if part.failed and marks_errors:
                result["status"] = "error"
            return {"toolResult": result}
        case Reasoning(opaque={"reasoningContent": {"redactedContent": str(redacted)}}):
            # The log holds these bytes as base64. Given that text, boto3 would encode it again.
            return {"reasoningContent": {"redactedContent": base64.b64decode(redacted)}}
        case Reasoning():
            return part.opaque if "reasoningContent" in part.opaque else None
        case _:
            assert_never(part)


def _tool(tool: Tool) -> dict[str, Any]:
    return {
        "toolSpec": {
            "name": tool.name,
            "description": tool.description,
            "inputSchema": {"json": portable_schema(tool)},
        }
    }
