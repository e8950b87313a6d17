"""A stand-in for a server that is compatible with OpenAI's streamed chat completions.

It refuses the requests that OpenAI, or a common compatible server, refuses.
"""

import json
import re
import secrets
from collections.abc import Iterator
from itertools import groupby

from pydantic_core import to_json

from sayso.testing.request import Json, Refusal, Request, Result, require, unjoined
from sayso.testing.script import Call, Reasoning, Reply, tokens_in
from sayso.testing.stand_in import EVENT_STREAM, Frames, Post, Response, StandIn, server_sent

_STOPS = {"too_long": "length", "filtered": "content_filter"}

_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_LONGEST_ID = 40


class OpenAIStandIn(StandIn):
    overflow_message = "This model's maximum context length is 128000 tokens."

    @property
    def env(self) -> dict[str, str]:
        return {
            "SAYSO_MODEL": "openai",
            "SAYSO_MODEL_ENDPOINT": f"{self.url}/v1",
            "SAYSO_MODEL_ID": self._model_id or "stand-in",
            "SAYSO_MODEL_API_KEY": self._key or self.KEY,
        }

    def _admit(self, post: Post, body: Json) -> Request:
        if post.path != "/v1/chat/completions":
            raise Refusal(f"Invalid URL (POST {post.path})", 404)
        if self._key and post.headers.get("authorization") != f"Bearer {self._key}":
            raise Refusal("Incorrect API key provided.", 401)
        if self._model_id not in (None, body["model"]):
            raise Refusal(f"The model `{body['model']}` does not exist.", 404)
        require(body.get("stream"), "This stand-in serves only streamed completions.")
        check_openai_request(body)
        return _view(body)

    def _answer(self, post: Post, request: Request, reply: Reply) -> Response:
        head = {
            "id": f"chatcmpl-{secrets.token_hex(12)}",
            "object": "chat.completion.chunk",
            "created": 0,
            "model": request.body["model"],
        }

        def chunk(delta: Json, stop: str | None = None) -> bytes:
            choice = {"index": 0, "delta": delta, "finish_reason": stop}
            return server_sent(head | {"choices": [choice]})

        stop = reply.stop or ("tool_calls" if reply.has_calls else "stop")
        closing = [chunk({}, _STOPS.get(stop, stop))]
        if request.body.get("stream_options", {}).get("include_usage"):
            read = tokens_in(len(post.body))
            usage = {
                "prompt_tokens": read,
                "completion_tokens": reply.tokens,
                "total_tokens": read + reply.tokens,
            }
            closing.append(server_sent(head | {"choices": [], "usage": usage}))
        frames = Frames(
            opening=[chunk({"role": "assistant", "content": ""})],
            content=list(map(chunk, _deltas(reply))),
            closing=[*closing, b"data: [DONE]\n\n"],
            error=server_sent(_fault(500, "The server had an error processing your request.")),
        )
        return Response(200, self._stream(reply, frames), EVENT_STREAM)

    def _error(self, status: int, message: str) -> Response:
        return Response(status, to_json(_fault(status, message)))


def _view(body: Json) -> Request:
    messages = body["messages"]
    calls = {call["id"]: call["function"] for m in messages for call in m.get("tool_calls", [])}
    runs = groupby(messages, lambda message: message["role"] == "assistant")
    sent = [list(run) for is_assistant, run in runs if not is_assistant]
    return Request(
        system="\n".join(t for m in messages if m["role"] == "system" for t in _texts(m)),
        tools=[tool["function"]["name"] for tool in body.get("tools", [])],
        user_texts=[
            unjoined("\n\n".join(t for m in run if m["role"] == "user" for t in _texts(m)))
            for run in sent
        ],
        results=[
            Result(call["name"], json.loads(call["arguments"]), "".join(_texts(message)))
            for message in sent[-1]
            if (call := calls.get(message.get("tool_call_id")))
        ],
        body=body,
    )


def _deltas(reply: Reply) -> Iterator[Json]:
    index = 0
    for part in reply.parts:
        match part:
            case str():
                yield from ({"content": piece} for piece in reply.pieces(part))
            case Reasoning():
                yield from ({"reasoning_content": piece} for piece in reply.pieces(part.text))
            case Call():
                call = {"id": part.id or f"call_{secrets.token_hex(12)}", "type": "function"}
                function = {"name": part.name, "arguments": ""}
                yield {"tool_calls": [{"index": index, **call, "function": function}]}
                for piece in reply.pieces(part.json) if part.arguments else []:
                    yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
                index += 1


def _fault(status: int, message: str) -> Json:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}


def _texts(message: Json) -> list[str]:
    content = message.get("content") or []
    return [content] if isinstance(content, str) else [part["text"] for part in content]


def check_openai_request(body: Json) -> None:
    """Raise `Refusal` if the request body would be refused."""
    require(body["messages"], "Invalid 'messages': empty array.")
    require(body.get("tools") != [], "Invalid 'tools': empty array.")
    require("tools" in body or "tool_choice" not in body, "'tool_choice' needs 'tools'.")
    for tool in body.get("tools", []):
        _check_function(tool["function"])
    seen: set[str] = set()
    waiting: set[str] = set()
    for position, message in enumerate(body["messages"]):
        if message["role"] == "tool":
            require(
                message["tool_call_id"] in waiting,
                "Messages with role 'tool' must be a response to a preceding message with "
                "'tool_calls'.",
            )
            waiting.remove(message["tool_call_id"])
            continue
        _require_answered(waiting)
        require(message["role"] != "system" or position == 0, "System message must be first.")
        require(message.get("tool_calls") != [], "Invalid 'tool_calls': empty array.")
        require(
            message.get("content") or message.get("tool_calls"),
            f"messages[{position}] must have either content or tool_calls.",
        )
        for call in message.get("tool_calls", []):
            require(0 < len(call["id"]) <= _LONGEST_ID, "Invalid 'tool_calls.id': wrong length.")
            require(call["id"] not in seen, "Duplicate value for 'tool_call_id'.")
            require(_NAME.fullmatch(call["function"]["name"]), "Invalid 'function.name'.")
            arguments = json.loads(call["function"]["arguments"])
            require(isinstance(arguments, dict), "Failed to parse tool call arguments as JSON.")
            seen.add(call["id"])
            waiting.add(call["id"])
    _require_answered(waiting)


def _require_answered(waiting: set[str]) -> None:
    require(
        not waiting,
        "An assistant message with 'tool_calls' must be followed by tool messages responding to "
        "each 'tool_call_id'.",
    )


def _check_function(function: Json) -> None:
    schema, invalid = function["parameters"], f"Invalid schema for function '{function['name']}'"
    require(_NAME.fullmatch(function["name"]), "Invalid 'tools.function.name'.")
    require(
        schema.get("type") == "object" and not {"oneOf", "anyOf", "allOf", "not"} & schema.keys(),
        f"{invalid}: schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'not' "
        "at the top level.",
    )
    require("properties" in schema, f"{invalid}: object schema missing properties.")
