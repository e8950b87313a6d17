"""Who may use what. A turn records its `Scope`, and `offer` says what that comes to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from sayso.chat_agent.rules import finding
from sayso.chat_agent.rules.state import Policy, Refused
from sayso.contracts.base import digest
from sayso.contracts.manifest import Assistant, Tool, matching
from sayso.contracts.query import QUERY
from sayso.contracts.scope import Access, Client, Scope


@dataclass(frozen=True)
class Offer:
    """What the model has in one turn."""

    system_prompt: str
    tools: Mapping[str, Tool]
    """All that it may call: the manifest's tools that are in scope, and Sayso's own."""
    listed: Sequence[Tool]
    """The tool list that the vendor is sent."""
    findable: frozenset[str]
    """The names of the other tools, which only a search shows."""
    setup: str
    """A fingerprint of the model, the manifest and all of the above."""

    @cached_property
    def fingerprint(self) -> str:
        """Of the instructions and the tools alone, so it is the same for every model."""
        return digest(self.system_prompt, *(tool.fingerprint for tool in self.tools.values()))


def resolve(policy: Policy, access: Access, client: Client) -> Scope:
    if access.assistant and access.assistant not in policy.manifest.assistants:
        cause = f'The ticket names the assistant "{access.assistant}", which the manifest lacks.'
        raise Refused("unknown_assistant", "The assistant is not set up for you.", cause=cause)
    scope = Scope(assistant=access.assistant, permitted=access.tools, can_query=client.can_query)
    if client.tools is None:
        return scope
    permitted = _names(policy, scope)
    has, lacks = permitted.intersection(client.tools), permitted.difference(client.tools)
    field, names = ("page_has", has) if len(has) < len(lacks) else ("page_lacks", lacks)
    return scope.model_copy(update={field: tuple(sorted(names))})


@lru_cache(256)
def offer(policy: Policy, scope: Scope) -> Offer:
    manifest, names = policy.manifest, _names(policy, scope)
    tools = [tool for tool in manifest.tools if tool.name in names]
    own = list(_own_tools(policy, scope)) if tools else []
    findable = names - matching(names, manifest.pinned) if manifest.search else frozenset()
    listed = [tool for tool in (*tools, *own) if tool.name not in findable]
    has_links = policy.has_link_source or any(tool.links for tool in tools)
    opening = policy.system_prompt + (policy.links_prompt if has_links else "")
    texts = opening, manifest.instructions, _assistant(policy, scope).instructions
    system_prompt = "\n\n".join(filter(None, texts))
    return Offer(
        system_prompt=system_prompt,
        tools={tool.name: tool for tool in (*tools, *own)},
        listed=listed,
        findable=findable,
        setup=digest(
            policy.setup,
            system_prompt,
            *(tool.name for tool in listed),
            *(tool.fingerprint for tool in own),
        ),
    )


def _own_tools(policy: Policy, scope: Scope) -> Iterator[Tool]:
    """Sayso's own tools. Each is offered only where it can work, and no ticket need name it."""
    if policy.manifest.search:
        yield from (finding.FIND_TOOLS, finding.CALL)
    if scope.can_query:
        yield QUERY


def ticket_permits(policy: Policy, access: Access, tool: str) -> bool:
    """For a later command of a turn, whose ticket may permit less than the first one did."""
    scope = Scope(assistant=access.assistant, permitted=access.tools)
    return tool not in policy.tools or tool in _names(policy, scope)


@lru_cache(256)
def _names(policy: Policy, scope: Scope) -> frozenset[str]:
    names = frozenset(policy.tools).difference(scope.page_lacks)
    for patterns in (_assistant(policy, scope).tools, scope.permitted, scope.page_has):
        if patterns is not None:
            names = matching(names, patterns)
    return names


def _assistant(policy: Policy, scope: Scope) -> Assistant:
    """One that a deployment has removed since the turn began has no tools."""
    if scope.assistant is None:
        return Assistant()
    return policy.manifest.assistants.get(scope.assistant, Assistant(tools=[]))
