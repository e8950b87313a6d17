"""Finds the objects in a response that have both a name and the URL of their own page."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from sayso.contracts.manifest import LINK_RULES_PER_TOOL, LinkRule, Tool
from sayso.manifest.authoring.inference.endpoints import Endpoint
from sayso.manifest.authoring.inference.identifiers import keyed, name_field
from sayso.manifest.authoring.inference.shapes import Field, Shape, fields_of
from sayso.manifest.authoring.inference.words import noun, words
from sayso.manifest.card_faults import is_kept

Fields = Mapping[str, Field]

_PAGE_URL = re.compile(
    r"""
      (html|web|browser|web\ view) \ (url|uri|link)  # A plain `url` is nearly always the API's
    | permalink (\ url)? | weblink
    | links \ (html|web) (\ href)?
    """,
    re.VERBOSE,
)
_NOT_A_PAGE = re.compile(r"download|avatar|thumbnail|api (url|endpoint)", re.IGNORECASE)
_NOT_CITED_WITH_HASH = re.compile(
    r"\b(milestone|sprint|iteration|version|revision|project|view|space|alert|merge request)$"
)
"""These have numbers of their own, in apps where `#3` means an issue or a ticket."""
_WRAPPERS = re.compile(r"data|item|result|value|node|edge|record|entry|attribute")
_DEPTH = 3
"""As far as `data.items.author`."""
_MOST_RULES = LINK_RULES_PER_TOOL - 4
"""This leaves room for an app's own."""


def links_of(endpoint: Endpoint) -> list[LinkRule]:
    """The outermost objects first."""
    rules = _rules(endpoint.tool, "", endpoint.kind, _one(endpoint.response), _DEPTH, False)
    by_depth = sorted(rules, key=lambda rule: rule.objects.count(".") if rule.objects else -1)
    return by_depth[:_MOST_RULES]


def _rules(
    tool: Tool, path: str, kind: str, shape: Shape, depth: int, is_nested: bool
) -> Iterator[LinkRule]:
    """An object is followed to those that it holds, but they are not followed to theirs."""
    if not _leads_to_a_page(shape, depth):
        return
    prefix = f"{path}." if path else ""
    fields = {
        name: field
        for name, field in _own_fields(shape).items()
        if is_kept(prefix + field.path, tool) and not field.shape.is_write_only
    }
    if rule := _rule(path, kind, fields):
        yield rule
    if depth and not (rule and is_nested):
        for name, inner in shape.fields.items():
            its_kind = kind if _WRAPPERS.fullmatch(noun(name)) else noun(name)
            holds = is_nested or rule is not None
            yield from _rules(tool, prefix + name, its_kind, _one(inner), depth - 1, holds)


@lru_cache(2**16)
def _leads_to_a_page(shape: Shape, depth: int) -> bool:
    """Where every entity refers to every other, there are too many paths to try each."""
    if any(map(_PAGE_URL.fullmatch, _own_fields(shape))):
        return True
    return depth > 0 and any(_leads_to_a_page(_one(s), depth - 1) for s in shape.fields.values())


def _one(shape: Shape) -> Shape:
    return shape.items if "array" in shape.types and not shape.fields else shape


def _own_fields(shape: Shape) -> dict[str, Field]:
    """With those under `links`, such as `links.html.href`, by all of their words."""
    fields = keyed(shape)
    holders = [fields["links"]] if "links" in fields else []
    inner = [field for holder in holders for field in fields_of(holder.shape, holder)]
    inner += [field for holder in inner for field in fields_of(holder.shape, holder)]
    return fields | {" ".join(words(field.path)): field for field in inner}


def _rule(path: str, kind: str, fields: Fields) -> LinkRule | None:
    texts = {
        name: field
        for name, field in fields.items()
        if field.shape.types == {"string"} and not set(field.path) & set("{}")
    }
    urls = (field for name, field in texts.items() if _PAGE_URL.fullmatch(name))
    url = next((field for field in urls if not _NOT_A_PAGE.search(field.shape.description)), None)
    if url is None:
        return None
    name = name_field(texts, kind)
    others = (texts[each].path for each in ("full name", "tag name") if each in texts)
    spelled = [f"{{{each}}}" for each in dict.fromkeys(filter(None, [name, *others]))]
    if not (names := [*_numbers(kind, fields), *spelled]):
        return None
    title = spelled[0] if spelled else None
    return LinkRule(objects=path or None, names=names[:4], url=f"{{{url.path}}}", title=title)


def _numbers(kind: str, fields: Fields) -> list[str]:
    """A number that is text, such as `INV-0042`, is written without a `#` too."""
    number = fields.get("number") or fields.get("iid")
    if number is None or _NOT_CITED_WITH_HASH.search(kind):
        return []
    if number.shape.types == {"string"}:
        return [f"#{{{number.path}}}", f"{{{number.path}}}"]
    return [f"#{{{number.path}}}"] if "number" in number.shape.types else []
