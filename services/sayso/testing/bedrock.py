"""A stand-in for Bedrock's ConverseStream.

The requests that it refuses come from Bedrock's API model and from reported errors. Where models
differ, the rules are Claude's, except that the ids of other families get their own.
"""

import base64
import hashlib
import json
import re
import secrets
import struct
from collections.abc import Iterator
from functools import cache
from typing import Any
from urllib.parse import unquote
from zlib import crc32

from pydantic_core import to_json

from sayso.testing.request import Json, Refusal, Request, Result, require
from sayso.testing.script import Call, Reasoning, Reply, tokens_in
from sayso.testing.stand_in import Frames, Post, Response, StandIn

_STOPS = {
    "too_long": "max_tokens",
    "filtered": "content_filtered",
    "masked": "guardrail_intervened",
}
_ERRORS = {
    400: "ValidationException",
    403: "UnrecognizedClientException",
    404: "UnknownOperationException",
    429: "ThrottlingException",
    503: "ServiceUnavailableException",
}

_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_CALL_ID = re.compile(r"[a-zA-Z0-9_.:-]{1,64}")
_DOCUMENT_NAME = re.compile(r"[a-zA-Z0-9()\[\]-]+( [a-zA-Z0-9()\[\]-]+)*")
_PROPERTY = re.compile(r"[a-zA-Z0-9_.-]{1,64}")


class BedrockStandIn(StandIn):
    overflow_message = "The model returned the following errors: Input is too long for this model."

    @property
    def env(self) -> dict[str, str]:
        return {
            "SAYSO_MODEL": "bedrock",
            "SAYSO_MODEL_ENDPOINT": self.url,
            "SAYSO_MODEL_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": self._key or self.KEY,
            "AWS_SECRET_ACCESS_KEY": self.KEY,
            "AWS_EC2_METADATA_DISABLED": "true",
        } | ({"SAYSO_MODEL_ID": self._model_id} if self._model_id else {})

    def _admit(self, post: Post, body: Json) -> Request:
        route = re.fullmatch(r"/model/([^/]+)/converse-stream", post.path)
        if route is None:
            raise Refusal("This stand-in serves only ConverseStream.", 404)
        key = re.search(r"Credential=([^/]+)/|^Bearer (.+)", post.headers.get("authorization", ""))
        if key is None or self._key not in (None, key[1] or key[2]):
            raise Refusal("The security token included in the request is invalid.", 403)
        model_id = unquote(route[1])
        if self._model_id not in (None, model_id):
            raise Refusal("The provided model identifier is invalid.")
        check_bedrock_request(body, model_id)
        return _view(body)

    def _answer(self, post: Post, request: Request, reply: Reply) -> Response:
        content = [
            frame
            for index, part in enumerate(reply.parts)
            for frame in _block(request.body, reply, index, part)
        ]
        stop = reply.stop or ("tool_use" if reply.has_calls else "end_turn")
        read, written = tokens_in(len(post.body)), reply.tokens
        usage = {"inputTokens": read, "outputTokens": written, "totalTokens": read + written}
        metadata = {"usage": usage, "metrics": {"latencyMs": int(reply.latency * 1000)}}
        frames = Frames(
            opening=[event_frame("messageStart", role="assistant")],
            content=content[:-1],
            closing=[
                *content[-1:],
                event_frame("messageStop", stopReason=_STOPS.get(stop, stop)),
                event_frame("metadata", **metadata, **_trace(request.body, stop)),
            ],
            error=_frame("exception", "modelStreamErrorException", {"message": "Try again."}),
            refusal=_frame("exception", "validationException", {"message": "Invalid request."}),
        )
        headers = {
            "Content-Type": "application/vnd.amazon.eventstream",
            "x-amzn-RequestId": secrets.token_hex(16),
        }
        return Response(200, self._stream(reply, frames), headers)

    def _error(self, status: int, message: str, code: str | None = None) -> Response:
        code = code or _ERRORS.get(status, "UnknownError")
        headers = {"Content-Type": "application/json", "x-amzn-ErrorType": code}
        return Response(status, to_json({"message": message}), headers)

    def _overflow(self, post: Post, request: Request) -> str:
        if "amazon.nova" in post.path:
            return "Number of input tokens exceeds maximum length. Please update the input."
        return self.overflow_message


def _trace(body: Json, stop: str) -> Json:
    """What a guardrail did, if the request asked for that. It quotes what was found."""
    action = {"masked": "ANONYMIZED", "guardrail_intervened": "BLOCKED"}.get(stop)
    if not action or body.get("guardrailConfig", {}).get("trace", "disabled") == "disabled":
        return {}
    found = {"match": "Ada Unmasked", "type": "NAME", "action": action}
    assessment = {"sensitiveInformationPolicy": {"piiEntities": [found], "regexes": []}}
    return {"trace": {"guardrail": {"outputAssessments": {"stand-in": [assessment]}}}}


def _view(body: Json) -> Request:
    messages = body["messages"]
    calls = {call["toolUseId"]: call for m in messages[-2:] for call in _each("toolUse", m)}
    results = [
        Result(
            calls[result["toolUseId"]]["name"],
            calls[result["toolUseId"]]["input"],
            "".join(item.get("text") or json.dumps(item.get("json")) for item in result["content"]),
        )
        for result in _each("toolResult", messages[-1])
    ]
    tools = body.get("toolConfig", {}).get("tools", [])
    return Request(
        system="\n".join(block["text"] for block in body.get("system", []) if "text" in block),
        tools=[tool["toolSpec"]["name"] for tool in tools if "toolSpec" in tool],
        user_texts=[_each("text", message) for message in messages[::2]],
        results=results,
        body=body,
    )


def _each(kind: str, message: Json) -> list[Any]:
    return [block[kind] for block in message["content"] if kind in block]


def _block(body: Json, reply: Reply, index: int, part: str | Call | Reasoning) -> Iterator[bytes]:
    deltas: list[Json]
    match part:
        case str():
            deltas = [{"text": piece} for piece in reply.pieces(part)]
        case Call():
            call = {"toolUseId": part.id or f"tooluse_{secrets.token_hex(11)}", "name": part.name}
            yield event_frame("contentBlockStart", contentBlockIndex=index, start={"toolUse": call})
            # For a call without arguments, Bedrock streams an empty string rather than `{}`.
            pieces = reply.pieces(part.json) if part.arguments else [""]
            deltas = [{"toolUse": {"input": piece}} for piece in pieces]
        case Reasoning(redacted=True):
            hidden = base64.b64encode(part.text.encode()).decode()
            deltas = [{"reasoningContent": {"redactedContent": hidden}}]
        case Reasoning():
            signature = reasoning_signature(body, len(body["messages"]), part.text)
            deltas = [{"reasoningContent": {"text": piece}} for piece in reply.pieces(part.text)]
            deltas.append({"reasoningContent": {"signature": signature}})
    for delta in deltas:
        yield event_frame("contentBlockDelta", contentBlockIndex=index, delta=delta)
    yield event_frame("contentBlockStop", contentBlockIndex=index)


def event_frame(name: str, /, **fields: object) -> bytes:
    # Bedrock pads every event with a field that its API model does not have.
    return _frame("event", name, {**fields, "p": "abcdefghijklmnop"})


def _frame(kind: str, name: str, payload: Json) -> bytes:
    headers, data = _headers(kind, name), to_json(payload)
    sizes = struct.pack(">II", 16 + len(headers) + len(data), len(headers))
    frame = sizes + crc32(sizes).to_bytes(4) + headers + data
    return frame + crc32(frame).to_bytes(4)


@cache
def _headers(kind: str, name: str) -> bytes:
    headers = {f":{kind}-type": name, ":content-type": "application/json", ":message-type": kind}
    return b"".join(
        bytes([len(key)]) + key.encode() + b"\x07" + len(value).to_bytes(2) + value.encode()
        for key, value in headers.items()
    )


def check_bedrock_request(body: Json, model_id: str = "global.anthropic.claude") -> None:
    """Raise `Refusal` if Bedrock would refuse this request body."""
    messages, system = body.get("messages", []), body.get("system", [])
    tools = body.get("toolConfig", {}).get("tools", [])
    require(
        not model_id.startswith("anthropic."),
        f"Invocation of model ID {model_id} with on-demand throughput isn't supported.",
    )
    require(
        not {"temperature", "topP"} & body.get("inferenceConfig", {}).keys(),
        "`temperature` or `top_p` is deprecated for this model.",
    )
    for block in system:
        require(block.get("text", "x").strip(), "system: text content blocks must be non-empty")
    if "toolConfig" in body:
        require(
            not re.search(r"meta\.llama3|mistral-large-24|writer\.", model_id),
            "This model doesn't support tool use in streaming mode.",
        )
        _check_tools([tool["toolSpec"] for tool in tools if "cachePoint" not in tool])
    _check_roles([message["role"] for message in messages])
    open_weights = "meta." in model_id or "mistral." in model_id
    seen: set[str] = set()
    waiting: list[str] = []
    for position, message in enumerate(messages):
        _check_results(position, message["content"], waiting, alone=open_weights)
        waiting = _check_blocks(body, position, seen)
    blocks = [*system, *tools, *(block for message in messages for block in message["content"])]
    _check_files(blocks, reads_files=not open_weights)
    cache_points = sum("cachePoint" in block for block in blocks)
    require(cache_points <= 4, "A maximum of 4 blocks with cache_control may be provided.")
    if cache_points and open_weights:
        message = "You invoked an unsupported model or your request did not allow prompt caching."
        raise Refusal(message, 403, "AccessDeniedException")


def reasoning_signature(body: Json, position: int, text: str) -> str:
    """Binds the reasoning in message `position` to the prompt, the tools and earlier messages."""
    prefix = [
        body.get("system", []),
        body.get("toolConfig", {}).get("tools", []),
        *(message["content"] for message in body["messages"][:position]),
    ]
    bound = [[block for block in blocks if "cachePoint" not in block] for blocks in prefix]
    return hashlib.sha256(json.dumps([bound, text], sort_keys=True).encode()).hexdigest()


def _check_tools(specs: list[Json]) -> None:
    require(specs, "toolConfig.tools: Member must have length greater than or equal to 1")
    require(len({spec["name"] for spec in specs}) == len(specs), "Tool names must be unique.")
    for index, spec in enumerate(specs):
        at, schema = f"toolConfig.tools.{index}.toolSpec", spec["inputSchema"]["json"]
        require(_NAME.fullmatch(spec["name"]), f"{at}.name must match {_NAME.pattern}")
        require(spec.get("description", "x"), f"{at}.description must not be empty")
        require(
            schema.get("type") == "object",
            f"The value at {at}.inputSchema.json.type must be one of the following: object.",
        )
        require(
            not {"oneOf", "allOf", "anyOf"} & schema.keys(),
            f"{at}: input_schema does not support oneOf, allOf, or anyOf at the top level",
        )
        require(
            all(map(_PROPERTY.fullmatch, schema.get("properties", {}))),
            f"{at}.input_schema: Property keys should match pattern {_PROPERTY.pattern}",
        )


def _check_files(blocks: list[Json], *, reads_files: bool) -> None:
    images = [block["image"] for block in blocks if "image" in block]
    documents = [block["document"] for block in blocks if "document" in block]
    require(reads_files or not images, "This model doesn't support the image content block.")
    require(reads_files or not documents, "This model doesn't support documents.")
    require(len(images) <= 20, "Too many images: the limit is 20.")
    require(len(documents) <= 5, "You can't include more than 5 documents in a request.")
    for image in images:
        require(image["format"] in ("png", "jpeg", "gif", "webp"), "image.format is not valid.")
        require(len(image["source"]["bytes"]) <= 5_000_000, "The image exceeds 5 MB in base64.")
    names = [document["name"] for document in documents]
    require(len(set(names)) == len(names), "Messages can't contain duplicate document names.")
    require(all(map(_DOCUMENT_NAME.fullmatch, names)), "The document file name is not valid.")


def _check_roles(roles: list[str]) -> None:
    require(roles[:1] == ["user"], "A conversation must start with a user message.")
    require(
        set(roles[::2]) <= {"user"} and set(roles[1::2]) <= {"assistant"},
        "A conversation must alternate between user and assistant roles.",
    )
    require(roles[-1] == "user", "This model does not support assistant message prefill.")


def _check_results(position: int, blocks: list[Json], waiting: list[str], *, alone: bool) -> None:
    results = [block["toolResult"] for block in blocks if "toolResult" in block]
    if not (results or waiting):
        return
    at, answered = f"messages.{position}.content", [result["toolUseId"] for result in results]
    if len(answered) > len(waiting):
        raise Refusal(
            f"The number of toolResult blocks at {at} exceeds the number of toolUse blocks "
            "of previous turn."
        )
    if missing := [call_id for call_id in waiting if call_id not in answered]:
        raise Refusal(f"Expected toolResult blocks at {at} for the following Ids: {missing}")
    if not all("toolResult" in block for block in blocks[: len(results)]):
        raise Refusal(f"{at} must begin with a matching number of tool_result blocks.")
    require(
        not alone or len(results) == len(blocks),
        "Conversation blocks and tool result blocks cannot be provided in the same turn.",
    )
    for result in results:
        require(
            result["content"] or result.get("status") != "error",
            "The content field of a toolResult cannot be empty when status value is error.",
        )
        for item in result["content"]:
            require(isinstance(item.get("json", {}), dict), "Provide a json object for the field.")
            require(item.get("text", "x").strip(), "text content blocks must be non-empty")


def _check_blocks(body: Json, position: int, seen: set[str]) -> list[str]:
    """Returns the ids of the message's calls."""
    message, calls = body["messages"][position], []
    if not message["content"]:
        raise Refusal(f"The content field in the Message object at messages.{position} is empty.")
    for index, block in enumerate(message["content"]):
        require(len(block) == 1, "A ContentBlock object must set exactly one key.")
        if "text" in block:
            if not block["text"].strip():
                raise Refusal(
                    "The text field in the ContentBlock object at "
                    f"messages.{position}.content.{index} is blank."
                )
        elif call := block.get("toolUse"):
            require(message["role"] == "assistant", "User messages cannot contain tool uses.")
            require(
                "toolConfig" in body,
                "The toolConfig field must be defined when using toolUse and toolResult "
                "content blocks.",
            )
            require(_CALL_ID.fullmatch(call["toolUseId"]), "toolUseId does not match its pattern")
            require(_NAME.fullmatch(call["name"]), "toolUse.name does not match its pattern")
            require(isinstance(call["input"], dict), "Provide a json object for toolUse.input.")
            require(call["toolUseId"] not in seen, "`tool_use` ids must be unique")
            seen.add(call["toolUseId"])
            calls.append(call["toolUseId"])
        elif reasoning := block.get("reasoningContent", {}).get("reasoningText"):
            require(reasoning.get("signature"), "thinking.signature: Field required")
            require(
                reasoning["signature"] == reasoning_signature(body, position, reasoning["text"]),
                f"messages.{position}.content.{index}: Invalid `signature` in `thinking` block. "
                "The block is bound to a different conversation.",
            )
    return calls
