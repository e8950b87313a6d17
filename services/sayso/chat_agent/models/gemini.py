"""The Gemini API, through google-genai."""

import base64
import json
from collections.abc import Callable, Iterator

import httpx2
from google.genai import errors, types

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.port import ModelError, Prompt
from sayso.chat_agent.models.portable import NOTHING_SAID, portable_messages, portable_schema
from sayso.chat_agent.models.replies import consume, finish, tool_use
from sayso.chat_agent.models.settings import ModelSettings
from sayso.contracts.base import JsonObject, SaysoError
from sayso.contracts.history import (
    Message,
    ModelReply,
    Part,
    Stop,
    Text,
    ToolResult,
    ToolUse,
    Usage,
)
from sayso.runtime.gemini import open_client, usage_of

DEFAULT_MODEL_ID = "gemini-3.8-flash"

# Google accepts these words in place of a signature, on a call that another model made. The SDK
# base64-encodes signatures, so they are decoded here to come out right on the wire.
_UNSIGNED = base64.urlsafe_b64decode("skip_thought_signature_validator")

_STOPS: dict[str, Stop] = {
    "STOP": "tool_use",
    "MAX_TOKENS": "too_long",
    **dict.fromkeys(
        ("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"), "filtered"
    ),
}
_GARBLED = (
    "MALFORMED_FUNCTION_CALL",
    "MALFORMED_RESPONSE",
    "UNEXPECTED_TOOL_CALL",
    "TOO_MANY_TOOL_CALLS",
    "MISSING_THOUGHT_SIGNATURE",
)


class GeminiModel:
    def __init__(self, settings: ModelSettings, concurrency: int) -> None:
        key = settings.model_api_key or settings.gemini_api_key
        if not key:
            raise SaysoError("Gemini needs a key. Set SAYSO_MODEL_API_KEY or SAYSO_GEMINI_API_KEY.")
        self._settings = settings
        self._id = settings.model_id or DEFAULT_MODEL_ID
        self.name = f"gemini:{self._id}"
        self._http = httpx2.AsyncClient(limits=httpx2.Limits(max_connections=concurrency))
        self._client = open_client(key.get_secret_value(), settings.model_endpoint, self._http)

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> ModelReply:
        reader = _ReplyReader(on_text)
        stream = self._client.aio.models.generate_content_stream(
            model=self._id,
            contents=contents(prompt),
            config=config(prompt, self._settings.model_max_output_tokens),
        )
        try:
            await consume(stream, reader.take, self._settings.model_stall_timeout)
        except errors.APIError as error:
            raise _api_error(error.code, error.message or "") from error
        except httpx2.ConnectError as error:
            raise failures.unreachable() from error
        except httpx2.HTTPError as error:
            raise failures.cut_off() from error
        except errors.UnknownApiResponseError as error:
            raise failures.garbled() from error
        return reader.reply(prompt)

    async def aclose(self) -> None:
        await self._client.aio.aclose()
        await self._http.aclose()
        self._client.close()


def _api_error(status: int | None, message: str) -> ModelError:
    # Gemini calls a wrong key an invalid argument.
    is_bad_key = status == 400 and "api key" in message.lower()
    return failures.from_status("Gemini", 401 if is_bad_key else status or 500, message)


def _function_name(tool_name: str) -> str:
    """Gemini's names cannot start with a digit or a hyphen. No tool's own name holds a dot."""
    return tool_name if tool_name[0].isalpha() or tool_name[0] == "_" else f"_.{tool_name}"


def _tool_name(function_name: str) -> str:
    return function_name.removeprefix("_.")


def config(prompt: Prompt, max_output_tokens: int) -> types.GenerateContentConfig:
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
        max_output_tokens=max_output_tokens,
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
    )


def contents(prompt: Prompt) -> list[types.ContentUnion]:
    return [content for message in portable_messages(prompt) for content in _contents(message)]


def _contents(message: Message) -> Iterator[types.Content]:
    # Gemini refuses text beside function responses, so they get a content of their own.
    responses = [_response(part) for part in message.parts if isinstance(part, ToolResult)]
    if responses:
        yield types.Content(role="user", parts=responses)
    parts = list(_said(message))
    if parts or not responses:
        role = "user" if message.role == "user" else "model"
        yield types.Content(role=role, parts=parts or [types.Part(text=NOTHING_SAID)])


def _said(message: Message) -> Iterator[types.Part]:
    # Of parallel calls, only the first has a signature.
    fallback: bytes | None = _UNSIGNED
    for part in message.parts:
        if isinstance(part, Text) and part.text.strip():
            yield types.Part(text=part.text, thought_signature=_signature(part))
        elif isinstance(part, ToolUse):
            name = _function_name(part.name)
            call = types.FunctionCall(id=part.id, name=name, args=part.arguments)
            yield types.Part(function_call=call, thought_signature=_signature(part) or fallback)
            fallback = None


def _signature(part: Text | ToolUse) -> bytes | None:
    signature = (part.opaque or {}).get("thoughtSignature")
    return base64.b64decode(signature) if isinstance(signature, str) else None


def _response(result: ToolResult) -> types.Part:
    response = types.FunctionResponse(
        id=result.id,
        name=_function_name(result.name),
        response={"error" if result.failed else "output": result.text},
    )
    return types.Part(function_response=response)


class _ReplyReader:
    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._parts: list[Part] = []
        self._reason: str | None = None
        self._usage = Usage()

    def take(self, chunk: types.GenerateContentResponse) -> None:
        if chunk.usage_metadata:
            self._usage = usage_of(chunk.usage_metadata)
        if chunk.prompt_feedback and chunk.prompt_feedback.block_reason:
            self._reason = "PROHIBITED_CONTENT"
        for candidate in chunk.candidates or ():
            if candidate.finish_reason:
                self._reason = candidate.finish_reason.value
            for part in (candidate.content.parts if candidate.content else None) or ():
                self._add(part)

    def reply(self, prompt: Prompt) -> ModelReply:
        if self._reason is None:
            raise failures.cut_off()
        if self._reason in _GARBLED:
            raise failures.garbled()
        return finish(prompt, self._parts, _STOPS.get(self._reason, "finished"), self._usage)

    def _add(self, part: types.Part) -> None:
        opaque: JsonObject | None = None
        if part.thought_signature:
            opaque = {"thoughtSignature": base64.b64encode(part.thought_signature).decode()}
        if call := part.function_call:
            name, arguments = _tool_name(call.name or ""), json.dumps(call.args or {})
            self._parts.append(tool_use(call.id or "", name, arguments, opaque))
        elif part.text is not None and not part.thought:
            text = part.text
            if text:
                self._on_text(text)
            if self._parts and isinstance(last := self._parts[-1], Text):
                self._parts.pop()
                text, opaque = last.text + text, opaque or last.opaque
            self._parts.append(Text(text=text, opaque=opaque))
