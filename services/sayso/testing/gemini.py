"""A stand-in for generateContent and streamGenerateContent, of the Gemini API and Vertex AI.

The requests that it refuses come from the API's documentation and from reported errors.
"""

import base64
import hashlib
import json
import re
import secrets
from collections.abc import Iterator
from typing import Any

from pydantic.alias_generators import to_snake
from pydantic_core import to_json

from sayso.testing.request import Json, Refusal, Request, Result, require
from sayso.testing.script import Call, Reasoning, Reply, reasoning_tokens, tokens_in
from sayso.testing.stand_in import EVENT_STREAM, Frames, Post, Response, StandIn, server_sent

_STOPS = {"too_long": "MAX_TOKENS", "filtered": "SAFETY"}
_STATUSES = {
    400: "INVALID_ARGUMENT",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}
_SHORTEST_DEADLINE = 10
_MEDIA_TYPES = ("image/png", "image/jpeg", "image/webp", "application/pdf")

_ROUTE = re.compile(
    r"/v1(beta1?)?/(?P<vertex>(?P<project>projects/[^/]+/locations/[^/]+/)?publishers/google/)?"
    r"models/(?P<model>[^/:]+):(generateContent|streamGenerateContent\?alt=sse)"
)
_NAME = re.compile(r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}")
_UNSIGNED = "skip_thought_signature_validator"


class GeminiStandIn(StandIn):
    """`Reply(stop="PROMPT_BLOCKED")` gives a response with no candidates."""

    overflow_message = "The input token count (1200000) exceeds the maximum number allowed."

    @property
    def env(self) -> dict[str, str]:
        return {
            "SAYSO_MODEL": "gemini",
            "SAYSO_MODEL_ENDPOINT": self.url,
            "SAYSO_MODEL_API_KEY": self._key or self.KEY,
        } | ({"SAYSO_MODEL_ID": self._model_id} if self._model_id else {})

    def _admit(self, post: Post, body: Json) -> Request:
        route = _ROUTE.fullmatch(post.path)
        if route is None or self._model_id not in (None, route["model"]):
            raise Refusal("The model is not found, or is not supported for generateContent.", 404)
        key = post.headers.get("x-goog-api-key")
        if route["project"]:
            key = post.headers.get("authorization", "").removeprefix("Bearer ")
        if not key:
            raise Refusal("Method doesn't allow unregistered callers. Please use an API key.", 403)
        require(self._key in (None, key), "API key not valid. Please pass a valid API key.")
        require(
            float(post.headers.get("x-server-timeout", "inf")) >= _SHORTEST_DEADLINE,
            "Manually set deadline is too short. Minimum allowed deadline is 10s.",
        )
        check_gemini_request(body, route["model"])
        if route["vertex"]:
            _check_no_ids(body)
        return _view(body)

    def _answer(self, post: Post, request: Request, reply: Reply) -> Response:
        if "alt=sse" not in post.path:
            frames = Frames([], [], [to_json(_last(post, reply, list(_parts(reply))))], b"")
            if reply.fault == "stream_error":
                return self._error(503, "The model is overloaded.")
            return Response(200, self._stream(reply, frames))
        parts = _parts(reply, in_pieces=True)
        frames = Frames(
            opening=[],
            content=[server_sent({"candidates": [_candidate([part])]}) for part in parts],
            closing=[server_sent(_last(post, reply, [{"text": ""}]))],
            error=server_sent(_fault(503, "The model is overloaded.")),
            refusal=server_sent(_fault(400, "Request contains an invalid argument.")),
        )
        return Response(200, self._stream(reply, frames), EVENT_STREAM)

    def _error(self, status: int, message: str, code: str | None = None) -> Response:
        return Response(status, to_json(_fault(status, message, code)))

    def _throttled(self, retry_after: int | None) -> Response:
        fault = _fault(429, "You exceeded your current quota.")
        if retry_after is not None:
            kind = "type.googleapis.com/google.rpc.RetryInfo"
            fault["error"]["details"] = [{"@type": kind, "retryDelay": f"{retry_after}s"}]
        return Response(429, to_json(fault))


def _view(body: Json) -> Request:
    contents = body["contents"]
    asked = max((i for i, c in enumerate(contents) if c.get("role") == "model"), default=None)
    calls = [] if asked is None else _each("functionCall", contents[asked])
    responses = [] if asked is None else _each("functionResponse", contents[asked + 1])
    return Request(
        system="\n".join(_each("text", _field(body, "systemInstruction", {"parts": []}))),
        tools=[function["name"] for function in _declarations(body)],
        user_texts=[_each("text", c) for c in contents if c.get("role") != "model"],
        results=[
            Result(call["name"], call.get("args", {}), _text_of(response["response"]))
            for call, response in zip(calls, responses, strict=True)
        ],
        body=body,
    )


def _text_of(response: Json) -> str:
    """The API's convention is to wrap a result in `output` or `error`."""
    wrapped = response.get("output", response.get("error"))
    return wrapped if isinstance(wrapped, str) and len(response) == 1 else json.dumps(response)


def _parts(reply: Reply, *, in_pieces: bool = False) -> Iterator[Json]:
    is_first_call = True
    for part in reply.parts:
        match part:
            case str():
                yield from ({"text": t} for t in (reply.pieces(part) if in_pieces else [part]))
            case Reasoning():
                yield {"text": part.text, "thought": True}
            case Call() if not part.is_broken:
                call_id = part.id or secrets.token_hex(4)
                call = {"id": call_id, "name": part.name, "args": json.loads(part.json)}
                signature = {"thoughtSignature": base64.b64encode(_thought_signature(part.name))}
                yield {"functionCall": call} | (signature if is_first_call else {})
                is_first_call = False


def _last(post: Post, reply: Reply, parts: list[Json]) -> Json:
    read, thought = tokens_in(len(post.body)), reasoning_tokens(reply)
    usage = {
        "promptTokenCount": read,
        "candidatesTokenCount": reply.tokens - thought,
        "thoughtsTokenCount": thought,
        "totalTokenCount": read + reply.tokens,
    }
    if reply.stop == "PROMPT_BLOCKED":
        return {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}, "usageMetadata": usage}
    broken = any(isinstance(part, Call) and part.is_broken for part in reply.parts)
    stop = reply.stop or ("MALFORMED_FUNCTION_CALL" if broken else "STOP")
    candidate = _candidate(parts) | {"finishReason": _STOPS.get(stop, stop)}
    return {"candidates": [candidate], "usageMetadata": usage}


def _candidate(parts: list[Json]) -> Json:
    return {"content": {"role": "model"} | ({"parts": parts} if parts else {}), "index": 0}


def _fault(status: int, message: str, code: str | None = None) -> Json:
    code = code or _STATUSES.get(status, "UNKNOWN")
    return {"error": {"code": status, "message": message, "status": code}}


def _field(parent: Json, name: str, default: Any = None) -> Any:
    """The API reads both spellings of a field, and the SDK sends both."""
    return parent.get(name, parent.get(to_snake(name), default))


def _each(name: str, content: Json) -> list[Any]:
    return [value for part in content["parts"] if (value := _field(part, name)) is not None]


def _declarations(body: Json) -> list[Json]:
    tools = body.get("tools", [])
    return [function for tool in tools for function in _field(tool, "functionDeclarations", [])]


def _thought_signature(function_name: str) -> bytes:
    # It starts with `+/+/` in base64, which comes back from the SDK as `-_-_`.
    return b"\xfb\xff\xbf" + hashlib.sha256(function_name.encode()).digest()


def check_gemini_request(body: Json, model_id: str) -> None:
    """Raise `Refusal` if the Gemini API would refuse this request body."""
    contents, older = body.get("contents"), model_id.startswith("gemini-2")
    require(contents, "GenerateContentRequest.contents: contents is not specified")
    _check_config(body, older=older)
    calls: list[Json] = []
    role = "model"
    for position, content in enumerate(body["contents"]):
        require(content.get("parts"), f"contents[{position}].parts: must not be empty.")
        require(content.get("role", "user") in ("user", "model"), "Please use a valid role.")
        _check_responses(content, calls)
        calls = _each("functionCall", content)
        require(
            not calls or (role, content["role"]) == ("user", "model"),
            "Please ensure that function call turn comes immediately after a user turn or after "
            "a function response turn.",
        )
        role = content.get("role", "user")
        for part in content["parts"]:
            require(
                part.get("text") != "" or _field(part, "thoughtSignature"),
                "Unable to submit request because it must have a text parameter.",
            )
        for data in _each("inlineData", content):
            kind = _field(data, "mimeType")
            require(kind in _MEDIA_TYPES, f"Unsupported MIME type: {kind}")
        if calls and not older:
            _check_signature(next(p for p in content["parts"] if _field(p, "functionCall")))
    require(role == "user", "Requests ending with a model turn are not supported.")


def _check_no_ids(body: Json) -> None:
    for content in body["contents"]:
        for each in (*_each("functionCall", content), *_each("functionResponse", content)):
            require("id" not in each, 'Invalid JSON payload received. Unknown name "id".')


def _check_config(body: Json, *, older: bool) -> None:
    config, functions = _field(body, "generationConfig", {}), _declarations(body)
    names = [function["name"] for function in functions]
    require(all(map(_NAME.fullmatch, names)), "function_declarations: Invalid function name.")
    require(len(set(names)) == len(names), "Duplicate function declaration found.")
    require(
        functions or not _field(_field(body, "toolConfig", {}), "functionCallingConfig"),
        "Function calling config is set without function_declarations.",
    )
    if older:
        require(
            not (functions and _field(config, "responseMimeType") == "application/json"),
            "Function calling with a response mime type: 'application/json' is unsupported",
        )
        require(
            not _field(_field(config, "thinkingConfig", {}), "thinkingLevel"),
            "Thinking level is not supported for this model.",
        )
    require(
        not (_field(config, "presencePenalty") or _field(config, "frequencyPenalty")),
        "Penalty is not enabled for this model.",
    )


def _check_responses(content: Json, calls: list[Json]) -> None:
    responses = _each("functionResponse", content)
    require(
        len(responses) == len(calls),
        "Please ensure that the number of function response parts is equal to the number of "
        "function call parts of the function call turn.",
    )
    # Recent models take text beside a response for a turn of their own, hence the wording.
    require(
        len(responses) in (0, len(content["parts"])),
        "Requests ending with a model turn are not supported.",
    )
    for call, response in zip(calls, responses, strict=True):
        require(
            (call["name"], call.get("id")) == (response["name"], response.get("id")),
            "The name and id of a function response must match those of its function call.",
        )
        require(isinstance(response["response"], dict), "function_response.response: not an object")


def _check_signature(part: Json) -> None:
    signature = _field(part, "thoughtSignature")
    require(signature, "Function call is missing a thought_signature in functionCall parts.")
    expected = _thought_signature(_field(part, "functionCall")["name"])
    require(
        signature == _UNSIGNED or base64.urlsafe_b64decode(signature) == expected,
        "Thought signature is not valid.",
    )
