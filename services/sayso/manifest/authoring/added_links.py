"""Link rules that an app gives in a file of its own, for pages that its API does not mention."""

from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from sayso.contracts.base import SaysoError
from sayso.contracts.manifest import (
    LINK_RULES_PER_TOOL,
    LinkRule,
    Manifest,
    Tool,
    ToolPattern,
    matching,
)
from sayso.manifest.documents import read_document
from sayso.manifest.link_faults import rule_faults
from sayso.manifest.suggestions import suggestion
from sayso.runtime.json_tree import quoted, spelled


class _Entry(LinkRule):
    tools: list[ToolPattern]


class AddedLinks(NamedTuple):
    file: Path
    entries: list[_Entry]


def read_added_links(file: Path) -> AddedLinks:
    root = read_document(file).root
    if not isinstance(root, list):
        raise SaysoError(f'{file}: write a list of link rules, each with its "tools".')
    try:
        return AddedLinks(file, TypeAdapter(list[_Entry]).validate_python(root, strict=True))
    except ValidationError as error:
        faults = (f"{file}: {spelled(each['loc'])}: {each['msg']}." for each in error.errors())
        raise SaysoError("\n".join(faults)) from None


def with_added_links(manifest: Manifest, added: AddedLinks | None) -> Manifest:
    """A rule takes the place of the one that its tool has for the same `objects`."""
    if added is None:
        return manifest
    tools = {tool.name: tool for tool in manifest.tools}
    names, faults = frozenset(tools), []
    for number, entry in enumerate(added.entries, 1):
        label = f"{added.file}: rule {number}:"
        for pattern in entry.tools:
            if not matching(names, [pattern.removeprefix("!")]):
                faults.append(
                    f"{label} {quoted(pattern)} fits no tool.{suggestion(pattern, names)}"
                )
        rule = LinkRule(**entry.model_dump(exclude={"tools"}))
        for name in sorted(matching(names, entry.tools)):
            tools[name] = tool = _with_rule(tools[name], rule)
            causes = [f"{spelled(place)} {cause}" for place, cause in rule_faults(rule, tool)]
            if len(tool.links) > LINK_RULES_PER_TOOL:
                causes.append(f"it has {LINK_RULES_PER_TOOL} rules already. Remove one.")
            faults += [f"{label} tool {quoted(name)}: {cause}" for cause in causes]
    if faults:
        raise SaysoError("\n".join(faults))
    return manifest.model_copy(update={"tools": list(tools.values())})


def _with_rule(tool: Tool, rule: LinkRule) -> Tool:
    places = [old.objects for old in tool.links]
    place = places.index(rule.objects) if rule.objects in places else len(places)
    return tool.model_copy(update={"links": [*tool.links[:place], rule, *tool.links[place + 1 :]]})
