"""What a manifest costs: the model is sent the definition of each listed tool at every step."""

from sayso.contracts.manifest import Manifest, Tool, matching
from sayso.runtime.json_tree import size_in_bytes

_BYTES_PER_TOKEN = 4
_MANY_TOKENS = 10_000
_MANY_TOOLS = 50


def estimated_tokens(*tools: Tool) -> int:
    sizes = (size_in_bytes([tool.name, tool.description, tool.arguments]) for tool in tools)
    return sum(sizes) // _BYTES_PER_TOKEN


def listed_tools(manifest: Manifest) -> list[Tool]:
    pinned = matching(frozenset(tool.name for tool in manifest.tools), manifest.pinned)
    return [tool for tool in manifest.tools if tool.name in pinned or not manifest.search]


def cost_warning(manifest: Manifest) -> str | None:
    tools = listed_tools(manifest)
    tokens = estimated_tokens(*tools)
    if tokens <= _MANY_TOKENS and len(tools) <= _MANY_TOOLS:
        return None
    largest = sorted(tools, key=estimated_tokens, reverse=True)[:3]
    listed = ", ".join(f"{tool.name} ({estimated_tokens(tool):,})" for tool in largest)
    advice = "Pin fewer" if manifest.search else 'Set "search": true, or keep fewer'
    return (
        f"these tools add about {tokens:,} tokens to every model call. {advice}. "
        f"The largest: {listed}."
    )
