"""The app's objects that a conversation's results have held, which its answers can link to.

The model is never told of them. What happens to an object depends only on what came after it, so
a replay that starts at a summary's first kept turn knows the same of the turns that it reads.
"""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple
from urllib.parse import unquote

from pydantic_core import to_json

from sayso.contracts.base import JsonObject
from sayso.contracts.limits import OBJECT_BYTES_PER_CONVERSATION, OBJECTS_PER_CONVERSATION
from sayso.contracts.links import AppObject
from sayso.contracts.manifest import Tool
from sayso.contracts.names import NameFilter, filters_of
from sayso.contracts.objects import Found, mentioned
from sayso.manifest.operations import PLACEHOLDER, path_arguments, path_segments


class Seen(NamedTuple):
    turn: int
    object: AppObject
    size: int
    is_deleted: bool = False


class KnownObjects(NamedTuple):
    seen: tuple[Seen, ...] = ()
    """Oldest first."""
    omitted_names: tuple[tuple[int, NameFilter], ...] = ()
    """The names of the objects that are not kept, each filter with its turn."""


def with_result(known: KnownObjects, turn: int, found: Found) -> KnownObjects:
    """The same URL is the same object, and the latest result wins. Past a limit the oldest go."""
    if found == Found():
        return known
    urls = {each.url for each in found.objects}
    seen = [each for each in known.seen if each.object.url not in urls] + _seen(turn, found.objects)
    size, first = sum(each.size for each in seen), 0
    while len(seen) - first > OBJECTS_PER_CONVERSATION or size > OBJECT_BYTES_PER_CONVERSATION:
        size, first = size - seen[first].size, first + 1
    omitted = [(turn, names) for names in found.omitted_names]
    for its_turn, dropped in groupby(seen[:first], lambda each: each.turn):
        omitted += [(its_turn, names) for names in _names_of(list(dropped))]
    return KnownObjects(tuple(seen[first:]), (*known.omitted_names, *omitted))


def after_write(known: KnownObjects, tool: Tool, arguments: JsonObject) -> KnownObjects:
    """`DELETE /books/7` removes each object whose URL holds `books/7` or `book/7`.

    That can be one too many, which only costs its link until a result holds it again.
    """
    operation = tool.operation or ""
    segments = path_segments(operation)[-2:]
    if not (operation.startswith("DELETE ") and segments[1:] and PLACEHOLDER.search(segments[1])):
        return known
    values = {place: str(arguments.get(name)) for name, place in path_arguments(tool).items()}
    holder, key = (PLACEHOLDER.sub(lambda m: values[m[1]], each).lower() for each in segments)

    def is_removed(url: str) -> bool:
        parts = [unquote(part).lower() for part in re.split("[/?&=#]", url)]
        return any(b == key and a.rstrip("s") == holder.rstrip("s") for a, b in pairwise(parts))

    seen = (s._replace(is_deleted=True) if is_removed(s.object.url) else s for s in known.seen)
    return known._replace(seen=tuple(seen))


def for_text(known: KnownObjects, text: str) -> tuple[AppObject, ...]:
    """An answer may well speak of what was deleted, so that still puts its namesakes in doubt."""
    if not known.seen:
        return ()
    deleted = _names_of([each for each in known.seen if each.is_deleted])
    existing = [each.object for each in known.seen if not each.is_deleted]
    return mentioned(text, existing, [*deleted, *(names for _, names in known.omitted_names)])


def for_summary(known: KnownObjects, text: str, first_kept_turn: int) -> tuple[AppObject, ...]:
    """Those of the summarised turns that the model can still speak of, since `text` does."""
    summarised = {each.object.url for each in known.seen if each.turn < first_kept_turn}
    return tuple(each for each in for_text(known, text) if each.url in summarised)


def after_summary(
    known: KnownObjects, first_kept_turn: int, carried: Sequence[AppObject]
) -> KnownObjects:
    kept = (each for each in known.seen if each.turn >= first_kept_turn)
    return KnownObjects(
        (*_seen(first_kept_turn - 1, carried), *kept),
        tuple((turn, names) for turn, names in known.omitted_names if turn >= first_kept_turn),
    )


def _seen(turn: int, objects: Sequence[AppObject]) -> list[Seen]:
    return [Seen(turn, each, len(to_json(each))) for each in objects]


def _names_of(seen: Sequence[Seen]) -> tuple[NameFilter, ...]:
    return filters_of(name for each in seen for name in each.object.names)
