"""Works out, from the manifest alone, which reads find the ids that a tool needs.

"Close the login issue" has no word in common with the tool that lists issues, yet cannot be done
without it. The rules here follow the shapes that REST APIs share, and know no API by name.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sayso.contracts.manifest import Tool
from sayso.manifest.operations import PLACEHOLDER, path_segments, route
from sayso.manifest.schema_tree import Schema, children, resolve
from sayso.manifest.search.text_index import terms
from sayso.manifest.search.vocabulary import verb_actions

# An argument that ends in one of these holds a value that users seldom know by heart.
_ID_WORDS = set(terms("id ids uuid guid gid sid key number index slug uri uris urn sha"))
_SAYS_ID = re.compile(r"\b(?:[GU]?U?ID|id)s?\b|[Ii]dentifier")
_WORDS_ABOUT_AN_ID = 12
_SEARCH_WORDS = set(terms("search find lookup query"))
_OWN_ACCOUNT_WORDS = set(terms("me self myself whoami user current"))
[_USER] = terms("user")


@dataclass(frozen=True)
class _Id:
    kinds: Sequence[str]
    """What it may be the id of, such as `issu`."""
    collection: tuple[str, ...] | None = None
    """The path of the collection that holds it, if the tool's own path shows that."""


def id_finders(tools: Sequence[Tool]) -> list[list[list[int]]]:
    """For each tool and each of its ids, the positions of the reads that can find that id."""
    reads = _Reads(tools)
    return [
        [[at for at in reads.finding(id, tool) if at != position] for id in _ids(tool)]
        for position, tool in enumerate(tools)
    ]


class _Reads:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self._paths = [_path(tool) for tool in tools]
        self._by_path: dict[tuple[str, ...], int] = {}
        self._lists: dict[str, list[int]] = defaultdict(list)
        self._searches: dict[str, list[int]] = defaultdict(list)
        for position, tool in enumerate(tools):
            # Some APIs read by POST, so that the filters can go in a body.
            if tool.risk == "read" or "read" in verb_actions(terms(tool.description)):
                self._add(position, tool)

    def _add(self, position: int, tool: Tool) -> None:
        path = self._paths[position]
        if path:
            self._by_path.setdefault(path, position)
        words = terms(" ".join(path[-2:]) or tool.name)
        if _SEARCH_WORDS.intersection(words):
            # `/issues/search` says what it finds. A bare `/search` says so in its description.
            named = [word for word in words if word not in _SEARCH_WORDS]
            for kind in dict.fromkeys(named or terms(tool.description)):
                self._searches[kind].append(position)
        elif words and path[-1:] != ("{}",):
            self._lists[words[-1]].append(position)
            if words[-1] in _OWN_ACCOUNT_WORDS and "{}" not in path and path[-1:] != ("users",):
                self._searches[_USER].append(position)

    def finding(self, id: _Id, tool: Tool) -> list[int]:
        """The collection that holds the id, or else the nearest list of its kind; and searches."""
        if id.collection in self._by_path:
            found = [self._by_path[id.collection]]
        else:
            path = _path(tool)
            found = [at for kind in id.kinds for at in self._nearest(self._lists[kind], path)]
        found += [at for kind in id.kinds for at in self._searches[kind]]
        return list(dict.fromkeys(found))

    def _nearest(self, lists: list[int], path: tuple[str, ...]) -> list[int]:
        """Those that share most of the path, and have the least besides."""
        own = set(path)

        def distance(position: int) -> tuple[int, int]:
            other = set(self._paths[position])
            return -len((other & own) - {"{}"}), len(other - own)

        least = min(map(distance, lists), default=None)
        return [position for position in lists if distance(position) == least]


def _path(tool: Tool) -> tuple[str, ...]:
    """A dot divides too, and a last `list` is left out: `/users.list` is like `/users`."""
    path = path_segments(route(tool.operation or ""))
    return tuple(path[:-1] + re.sub(r"[.:]list$", "", path[-1]).split(".")) if path else ()


def _ids(tool: Tool) -> Iterator[_Id]:
    path, in_path = _path(tool), set()
    for at, segment in enumerate(path_segments(tool.operation or "")):
        for name in PLACEHOLDER.findall(segment):
            in_path.add(name)
            # `{server_name}` is as hard to guess as an id. A bare `{name}` is what users call it.
            if _is_id(name) or len(terms(name)) > 1:
                kinds = terms(name)[-2:-1] or terms(" ".join(path[:at]))[-1:]
                yield _Id(kinds, collection=path[:at])
    if tool.risk == "destructive" and path and path[-1] != "{}":
        # To remove something from a collection, one must know what is in it.
        yield _Id((), collection=path)
    for names, field in named_fields(tool):
        name, about = names[-1], str(field.get("description", ""))
        if name in in_path:
            continue
        if _is_id(name):
            # `user: {id}` is a user's. A bare `ids` does not say, so any noun about it may.
            kinds = terms(" ".join(names))[-2:-1]
            kinds = kinds or terms(f"{' '.join(path[-1:]) or tool.name} {about}")
            yield _Id(list(dict.fromkeys(kinds)))
        elif _SAYS_ID.search(about):
            # Such as `channel`, described as "The ID of the conversation".
            yield _Id(list(dict.fromkeys(terms(name)[-1:] + terms(about)[:_WORDS_ABOUT_AN_ID])))


def _is_id(name: str) -> bool:
    return not _ID_WORDS.isdisjoint(terms(name)[-1:])


def named_fields(tool: Tool) -> Iterator[tuple[list[str], Schema]]:
    """Each argument, and each field of an argument, with the names that lead to it."""
    for name, field in _fields(tool.arguments, tool.arguments, set()):
        yield [name], field
        for inner_name, inner in _fields(field, tool.arguments, set()):
            yield [name, inner_name], inner


def _fields(schema: Any, root: Schema, followed: set[str]) -> Iterator[tuple[str, Schema]]:
    """An object's fields, also those behind a `$ref`, in alternatives, or in a list's items."""
    if not isinstance(schema, dict):
        return
    if (reference := schema.get("$ref")) and reference not in followed:
        followed.add(reference)
        yield from _fields(resolve(root, reference), root, followed)
    for place, child in children(schema):
        if place[0] == "properties" and isinstance(child, dict):
            yield str(place[1]), child
        elif place[0] in ("allOf", "anyOf", "oneOf", "items"):
            yield from _fields(child, root, followed)
