"""What a manifest costs: the model is sent every tool's definition at every step."""

from sayso.contracts.manifest import Manifest, Tool
from sayso.runtime.json_tree import size_in_bytes

_BYTES_PER_TOKEN = 4
_MANY_TOKENS = 10_000
_MANY_TOOLS = 50


def estimated_tokens(*tools: Tool) -> int:
    sizes = (size_in_bytes([tool.name, tool.description, tool.arguments]) for tool in tools)
    return sum(sizes) // _BYTES_PER_TOKEN


def cost_warning(manifest: Manifest) -> str | None:
    tokens = estimated_tokens(*manifest.tools)
    if tokens <= _MANY_TOKENS and len(manifest.tools) <= _MANY_TOOLS:
        return None
    largest = sorted(manifest.tools, key=estimated_tokens, reverse=True)[:3]
    listed = ", ".join(f"{tool.name} ({estimated_tokens(tool):,})" for tool in largest)
    return (
        f"these tools add about {tokens:,} tokens to every model call. Keep only those that users "
        f"need (from-openapi has --only and --tag). The largest: {listed}."
    )
