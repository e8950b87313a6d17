"""A prompt as the arguments of the SDK's `generate_content_stream`."""

import base64
from collections.abc import Iterator

from google.genai import types

from sayso.chat_agent.models.port import Prompt
from sayso.chat_agent.models.portable import NOTHING_SAID, portable_messages, portable_schema
from sayso.chat_agent.models.settings import ModelChoice
from sayso.contracts.history import File, Message, Text, ToolResult, ToolUse

# Google accepts these words in place of a signature, on a call that another model made. The SDK
# base64-encodes signatures, so they are decoded here to come out right on the wire.
_UNSIGNED = base64.urlsafe_b64decode("skip_thought_signature_validator")


def _function_name(tool_name: str) -> str:
    """Gemini's names cannot start with a digit or a hyphen. No tool's own name holds a dot."""
    return tool_name if tool_name[0].isalpha() or tool_name[0] == "_" else f"_.{tool_name}"


def tool_name_of(function_name: str) -> str:
    return function_name.removeprefix("_.")


def config(prompt: Prompt, settings: ModelChoice) -> types.GenerateContentConfig:
    functions = [
        types.FunctionDeclaration(
            name=_function_name(tool.name),
            description=tool.description,
            parameters_json_schema=portable_schema(tool),
        )
        for tool in prompt.tools
    ]
    return types.GenerateContentConfig(
        system_instruction=prompt.system if prompt.system.strip() else None,
        tools=[types.Tool(function_declarations=functions)] if functions else None,
        max_output_tokens=settings.model_max_output_tokens,
        http_options=types.HttpOptions(extra_body=settings.model_extra_fields or None),
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
    )


def contents(prompt: Prompt, *, with_ids: bool = True) -> list[types.ContentUnion]:
    """Vertex AI refuses the ids of calls. It pairs calls and responses by their order."""
    messages = portable_messages(prompt)
    return [content for message in messages for content in _contents(message, with_ids)]


def _contents(message: Message, with_ids: bool) -> Iterator[types.Content]:
    # Gemini refuses text beside function responses, so they get a content of their own.
    responses = [_response(p, with_ids) for p in message.parts if isinstance(p, ToolResult)]
    if responses:
        yield types.Content(role="user", parts=responses)
    parts = list(_said(message, with_ids))
    if parts or not responses:
        role = "user" if message.role == "user" else "model"
        yield types.Content(role=role, parts=parts or [types.Part(text=NOTHING_SAID)])


def _said(message: Message, with_ids: bool) -> Iterator[types.Part]:
    # Of parallel calls, only the first has a signature.
    fallback: bytes | None = _UNSIGNED
    for part in message.parts:
        if isinstance(part, Text) and part.text.strip():
            yield types.Part(text=part.text, thought_signature=_signature(part))
        elif isinstance(part, File):
            yield types.Part.from_bytes(data=part.content, mime_type=part.media_type)
        elif isinstance(part, ToolUse):
            name, call_id = _function_name(part.name), part.id if with_ids else None
            call = types.FunctionCall(id=call_id, name=name, args=part.arguments)
            yield types.Part(function_call=call, thought_signature=_signature(part) or fallback)
            fallback = None


def _signature(part: Text | ToolUse) -> bytes | None:
    signature = (part.opaque or {}).get("thoughtSignature")
    return base64.b64decode(signature) if isinstance(signature, str) else None


def _response(result: ToolResult, with_ids: bool) -> types.Part:
    response = types.FunctionResponse(
        id=result.id if with_ids else None,
        name=_function_name(result.name),
        response={"error" if result.failed else "output": result.text},
    )
    return types.Part(function_response=response)
