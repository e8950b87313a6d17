"""The requests that OpenAI refuses, and those that a compatible vendor refuses for its own ids."""

import hashlib
import json
import re
from itertools import pairwise

from sayso.testing.request import Json, require

_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_LONGEST_ID = 40


def check_openai_request(body: Json, family: str | None = None) -> None:
    """Raise `Refusal` if the body would be refused by `family`, or else by the model it names."""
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
    for prefixes, check in _VENDORS_RULES.items():
        if (family or body["model"] or "").startswith(prefixes):
            check(body)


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


def _check_gpt_5_6(body: Json) -> None:
    require(
        "max_tokens" not in body,
        "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    )
    require(
        "tools" not in body or body.get("reasoning_effort") == "none",
        "Function tools with reasoning_effort are not supported in /v1/chat/completions. "
        "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
    )


def _check_mistral(body: Json) -> None:
    roles = pairwise(message["role"] for message in body["messages"])
    require(("tool", "user") not in roles, "Unexpected role 'user' after role 'tool'")
    for message in body["messages"]:
        require("reasoning_content" not in message, "Extra inputs are not permitted")
        for call in message.get("tool_calls", []):
            require(
                re.fullmatch(r"[a-zA-Z0-9]{9}", call["id"]),
                f"Tool call id was {call['id']} but must be a-z, A-Z, 0-9, with a length of 9.",
            )


def _check_deepseek(body: Json) -> None:
    lists = (m["content"] for m in body["messages"] if isinstance(m["content"], list))
    for part in (part for parts in lists for part in parts):
        require(part["type"] == "text", f"unknown variant `{part['type']}`, expected `text`")
    require(
        all("reasoning_content" in m for m in body["messages"] if "tool_calls" in m),
        "The `reasoning_content` in the thinking mode must be passed back to the API.",
    )


def _check_openrouter(body: Json) -> None:
    for message in body["messages"]:
        details = message.get("reasoning_details", [])
        require(details or "reasoning" not in message, "Reasoning details must be preserved.")
        for detail in details:
            is_signed = detail.get("signature") == reasoning_signature(detail.get("text", ""))
            require(is_signed, "Invalid `signature` in `thinking` block")


def reasoning_signature(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


_VENDORS_RULES = {
    ("gpt-5.6",): _check_gpt_5_6,
    ("mistral", "magistral"): _check_mistral,
    ("deepseek",): _check_deepseek,
    ("openrouter/",): _check_openrouter,
}
