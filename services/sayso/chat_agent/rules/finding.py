"""A manifest with `search`: the model finds tools and calls them through two tools of ours.

Prompt caches and signed reasoning are bound to the tool list, so it must not grow as tools are
found. They reach the model as text: with the user's message, or as the result of a search.
"""

from collections.abc import Collection
from contextlib import suppress

from pydantic_core import from_json

from sayso.chat_agent.prompting.signatures import signature
from sayso.chat_agent.rules.state import Policy
from sayso.contracts.base import Json
from sayso.contracts.history import ToolUse
from sayso.contracts.manifest import Tool
from sayso.runtime.json_tree import size_in_bytes

FIND_TOOLS = Tool(
    name="sayso_find_tools",
    description="Search the app's tools, if those in <tools> are not enough. Give a few words on "
    "what to do, or a tool's exact name to see all of its arguments.",
    risk="read",
    arguments={
        "type": "object",
        "properties": {"query": {"type": "string"}},
        "required": ["query"],
    },
)
CALL = Tool(
    name="sayso_call",
    description="Call one of the app's tools. The likeliest come with the user's message, in "
    "<tools>, where ? marks an optional argument and … something left out.",
    risk="write",
    arguments={
        "type": "object",
        "properties": {"tool": {"type": "string"}, "arguments": {"type": "object"}},
        "required": ["tool", "arguments"],
    },
)
USAGE = {
    FIND_TOOLS.name: "'query' must be some words to search for.",
    CALL.name: "Give only 'tool', the name of one of the app's tools, and 'arguments', an object.",
}

_BYTES_BY_RANK = (800, 800, 600, 400, 400, 400, 300, 300, 300, 300)
_WHOLE_TOOL_BYTES = 8_000


def matches(policy: Policy, text: str, among: Collection[str]) -> dict[str, str]:
    """The signatures of the tools that fit the text best. The better ones get more room."""
    names = policy.search.find(text, len(_BYTES_BY_RANK), among) if among else []
    ranked = zip(names, _BYTES_BY_RANK, strict=False)
    return {name: signature(policy.tools[name], room) for name, room in ranked}


def search(policy: Policy, query: str, among: Collection[str]) -> dict[str, str]:
    if (name := query.strip()) in among:
        return {name: signature(policy.tools[name], _WHOLE_TOOL_BYTES)}
    return matches(policy, query, among)


def schema_of(tool: Tool) -> Json:
    """For a model whose call did not fit. A schema that is too large is given as a signature."""
    fits = size_in_bytes(tool.arguments) <= _WHOLE_TOOL_BYTES
    arguments = tool.arguments if fits else signature(tool, _WHOLE_TOOL_BYTES)
    return {"tool": tool.name, "arguments": arguments}


def unwrapped(use: ToolUse) -> ToolUse:
    """The call that a `sayso_call` stands for. If that is not clear, it stays as it is."""
    rest = dict(use.arguments)
    name = rest.pop("tool", None)
    if use.name != CALL.name or not isinstance(name, str):
        return use
    # Models also write the arguments beside `tool`, or as JSON text.
    arguments = rest["arguments"] if rest.keys() == {"arguments"} else rest
    if isinstance(arguments, str):
        with suppress(ValueError):
            arguments = from_json(arguments or "{}", allow_inf_nan=False)
    if not isinstance(arguments, dict | None) or ("arguments" in rest and len(rest) > 1):
        return use
    return use.model_copy(update={"name": name, "arguments": arguments or {}})
