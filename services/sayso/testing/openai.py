"""A stand-in for a server that is compatible with OpenAI's streamed chat completions.

It refuses the requests that OpenAI, or a common compatible server, refuses.
"""

import json
import secrets
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from pydantic_core import to_json

from sayso.testing.openai_rules import check_openai_request, reasoning_signature
from sayso.testing.request import Json, Refusal, Request, Result, require, unjoined
from sayso.testing.script import Call, Reasoning, Reply, Script, reasoning_tokens, tokens_in
from sayso.testing.stand_in import EVENT_STREAM, Frames, Post, Response, StandIn, server_sent

_STOPS = {"too_long": "length", "filtered": "content_filter"}


class OpenAIStandIn(StandIn):
    """It behaves as the model that a request names, or as `behaves_as` whatever the name.

    It knows the ids that start with `gpt-5.6`, `mistral`, `magistral`, `deepseek`, `grok` and
    `openrouter/`. `Reply(stop="PROMPT_BLOCKED")` is Azure's refusal of a flagged prompt, and
    `Reply(stop="unstated")` ends with no finish reason.
    """

    overflow_message = "This model's maximum context length is 128000 tokens."

    def __init__(self, script: Script, *, behaves_as: str | None = None, **options: Any) -> None:
        super().__init__(script, **options)
        self._behaves_as = behaves_as

    @property
    def env(self) -> dict[str, str]:
        return {
            "SAYSO_MODEL": "openai",
            "SAYSO_MODEL_ENDPOINT": f"{self.url}/v1",
            "SAYSO_MODEL_ID": self._model_id or "stand-in",
            "SAYSO_MODEL_API_KEY": self._key or self.KEY,
        }

    def _admit(self, post: Post, body: Json) -> Request:
        if post.path not in ("/v1/chat/completions", "/openai/v1/chat/completions"):
            raise Refusal(f"Invalid URL (POST {post.path})", 404)
        if self._key and post.headers.get("authorization") != f"Bearer {self._key}":
            raise Refusal("Incorrect API key provided.", 401)
        if self._model_id not in (None, body["model"]):
            raise Refusal(f"The model `{body['model']}` does not exist.", 404)
        require(body.get("stream"), "This stand-in serves only streamed completions.")
        check_openai_request(body, self._behaves_as)
        return _view(body)

    def _answer(self, post: Post, request: Request, reply: Reply) -> Response:
        if reply.stop == "PROMPT_BLOCKED":
            return self._error(400, "The prompt triggered the content policy.", "content_filter")
        family = self._behaves_as or request.body["model"]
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
        closing = [] if stop == "unstated" else [chunk({}, _STOPS.get(stop, stop))]
        if request.body.get("stream_options", {}).get("include_usage"):
            usage = _usage(tokens_in(len(post.body)), reply, family)
            closing.append(server_sent(head | {"choices": [], "usage": usage}))
        frames = Frames(
            opening=[chunk({"role": "assistant", "content": ""})],
            content=list(map(chunk, _deltas(reply, family))),
            closing=[*closing, b"data: [DONE]\n\n"],
            error=server_sent(_fault(500, "The server had an error processing your request.")),
            refusal=server_sent({"error": {"code": 400, "message": "Provider returned error"}}),
        )
        return Response(200, self._stream(reply, frames), EVENT_STREAM)

    def _error(self, status: int, message: str, code: str | None = None) -> Response:
        return Response(status, to_json(_fault(status, message, code)))

    def _overflow(self, post: Post, request: Request) -> str:
        if (self._behaves_as or request.body["model"]).startswith("grok"):
            return "This model's maximum prompt length is 131072 but the request has 140000 tokens."
        return self.overflow_message


def _usage(read: int, reply: Reply, family: str) -> Json:
    thought = reasoning_tokens(reply)
    return {
        "prompt_tokens": read,
        "completion_tokens": reply.tokens - (thought if family.startswith("grok") else 0),
        "completion_tokens_details": {"reasoning_tokens": thought},
        "total_tokens": read + reply.tokens,
    }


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


def _deltas(reply: Reply, family: str) -> Iterator[Json]:
    index = 0
    for part in reply.parts:
        match part:
            case str():
                yield from ({"content": piece} for piece in reply.pieces(part))
            case Reasoning():
                yield from _reasoning(reply.pieces(part.text), family)
            case Call():
                call = {"id": part.id or f"call_{secrets.token_hex(12)}", "type": "function"}
                function = {"name": part.name, "arguments": ""}
                yield {"tool_calls": [{"index": index, **call, "function": function}]}
                for piece in reply.pieces(part.json) if part.arguments else []:
                    yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
                index += 1


def _reasoning(pieces: list[str], family: str) -> Iterator[Json]:
    if family.startswith("magistral"):
        for piece in pieces:
            yield {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": piece}]}]}
    elif family.startswith("openrouter/"):
        block = {"type": "reasoning.text", "index": 0}
        for piece in pieces:
            yield {"reasoning": piece, "reasoning_details": [block | {"text": piece}]}
        yield {"reasoning_details": [block | {"signature": reasoning_signature("".join(pieces))}]}
    else:
        yield from ({"reasoning_content": piece} for piece in pieces)


def _fault(status: int, message: str, code: str | None = None) -> Json:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def _texts(message: Json) -> list[str]:
    content = message.get("content") or []
    return [content] if isinstance(content, str) else [p["text"] for p in content if "text" in p]
