"""What is wrong with a tool's `links`."""

from collections.abc import Iterator

from sayso.contracts.manifest import LinkRule, Tool
from sayso.contracts.objects import FIELD
from sayso.manifest.card_faults import is_field_name, is_kept, key_faults, path_faults
from sayso.manifest.schema_faults import Faults
from sayso.runtime.json_tree import Place, quoted

_ARGUMENT = "arguments."
_URL_STARTS = ("/", "{", "#", "?", "http://", "https://")


def link_faults(tool: Tool) -> Faults:
    for index, rule in enumerate(tool.links):
        for place, cause in rule_faults(rule, tool):
            yield ("links", index, *place), cause


def rule_faults(rule: LinkRule, tool: Tool) -> Faults:
    if rule.objects and (faults := list(path_faults(("objects",), rule.objects))):
        yield from faults
        return
    if not rule.url.lower().startswith(_URL_STARTS):
        yield ("url",), "must start with a {field}, /, #, ?, http:// or https://."
    for place, template in _templates(rule):
        if set(FIELD.sub("", template)) & set("{}"):
            yield place, "has a brace without a field or a partner. Write a field as in {id}."
        elif place != ("title",) and not FIELD.search(template):
            yield place, "names no field, so it would be the same for every object."
        for field in FIELD.findall(template):
            if not all(map(is_field_name, field.split("."))):
                yield place, f'has {{{field}}}, which is not a dotted path, such as "author.name".'
            elif field.startswith(_ARGUMENT):
                yield from key_faults(place, tool, field.removeprefix(_ARGUMENT))
            elif not is_kept(path := _within(rule, field), tool):
                yield place, f'reads {quoted(path)}, which "projection" drops. Add it there.'


def response_paths(rule: LinkRule) -> list[str]:
    """The fields of the response that the rule reads."""
    fields = (field for _, template in _templates(rule) for field in FIELD.findall(template))
    return list(dict.fromkeys(_within(rule, f) for f in fields if not f.startswith(_ARGUMENT)))


def _templates(rule: LinkRule) -> Iterator[tuple[Place, str]]:
    for index, name in enumerate(rule.names):
        yield ("names", index), name
    yield ("url",), rule.url
    if rule.title:
        yield ("title",), rule.title


def _within(rule: LinkRule, field: str) -> str:
    return f"{rule.objects}.{field}" if rule.objects else field
