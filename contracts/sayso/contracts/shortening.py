"""Shortens a result that is over the limit, after it has been projected.

A shortened result keeps its shape, so a query that fits what the model sees also fits the whole.
Each cut is marked in place:

    text      "The start of it…truncated"
    a list    [{"id": 1}, {"id": 2}, "…truncated: 87 items in all"]
    an object {"total": 87, "…truncated": "40 fields in all"}
"""

import re
from bisect import bisect_right
from collections.abc import Sequence

from pydantic import JsonValue
from pydantic_core import to_json

from sayso.contracts.limits import MOST_RESULT_BYTES, RESULT_BYTES
from sayso.contracts.projections import is_projected, project
from sayso.contracts.results import TRUNCATION_NOTE, Outline, Shortened, count_in

# The names of fields that say how much there is, or how to get the rest.
_PAGING = re.compile("total|count|cursor|next|prev|more|token|pag(e|ing|ination)|meta|link", re.I)
_LEAST_ROOM = 96
"""A field is offered at least this many bytes, so an id, a date or a title stays whole."""


def truncate_text(text: str, limit: int = RESULT_BYTES) -> str:
    """At most `limit` bytes of UTF-8, the note included, cut between characters."""
    encoded = text.encode()
    if len(encoded) <= limit:
        return text
    room = limit - len(TRUNCATION_NOTE.encode())
    return encoded[:room].decode(errors="ignore") + TRUNCATION_NOTE


def shorten(body: JsonValue, limit: int) -> tuple[JsonValue, Shortened | None]:
    """The body and its outline together take at most `limit` bytes."""
    if isinstance(body, str):
        # Escapes do not count towards the limit of plain text, but a frame must still carry them.
        text = _fit_in(truncate_text(body, limit), MOST_RESULT_BYTES)
        return text, None if text == body else Shortened(bytes=len(body.encode()), fields={})
    if (size := _size(body)) <= limit:
        return body, None
    fields = _outline(body, limit // 4)
    return _fit_in(body, limit - _size(fields)), Shortened(bytes=size, fields=fields)


def enforce(
    body: JsonValue, shortened: Shortened | None, paths: Sequence[str] | None, limit: int
) -> tuple[JsonValue, Shortened | None]:
    """Apply the projection and the limit to what a page sent. If it did so, nothing changes."""
    body = project(body, paths)
    if shortened is None:
        return shorten(body, limit)
    fields = {
        place: allowed
        for place, names in shortened.fields.items()
        if (allowed := [name for name in names if is_projected(place, name, paths)])
    }
    if isinstance(body, str):
        body, fields = shorten(body, limit)[0], {}
    else:
        fields = fields if _size(fields) <= limit // 4 else _outline(body, limit // 4)
        body = _fit_in(body, limit - _size(fields))
    return body, shortened.model_copy(update={"fields": fields})


def _size(value: object) -> int:
    return len(to_json(value))


def _fit_in(value: JsonValue, room: int) -> JsonValue:
    """As much of the value as fits in `room` bytes, which must be at least `_LEAST_ROOM`."""
    if _size(value) <= room:
        return value
    if isinstance(value, list):
        return _fit_list(value, room)
    if isinstance(value, dict):
        return _fit_object(value, room)
    # Only text, or a number of a hundred digits, gets here.
    text = str(value)
    end = bisect_right(range(room), room, key=lambda end: _size(text[:end] + TRUNCATION_NOTE))
    return text[: end - 1] + TRUNCATION_NOTE


def _fit_list(items: list[JsonValue], room: int) -> JsonValue:
    """The first items, whole. Only if not even one fits is that one shortened."""
    count = len(items)
    if earlier := count_in(items[-1]):
        items, count = items[:-1], earlier
    note = f"{TRUNCATION_NOTE}: {count} items in all"
    room -= _size([note])
    kept: list[JsonValue] = []
    for item in items:
        if (size := _size(item) + 1) > room:
            break
        kept.append(item)
        room -= size
    if not kept and room > _LEAST_ROOM:
        kept.append(_fit_in(items[0], room - 1))
    return kept if len(kept) == count else [*kept, note]


def _fit_object(fields: dict[str, JsonValue], room: int) -> JsonValue:
    """Totals and cursors come first. Then small fields stay whole, and large ones share the rest.

    A map keyed by id is treated as a list is: its first entries stay whole.
    """
    note = f"{count_in(fields.get(TRUNCATION_NOTE)) or len(fields)} fields in all"
    room -= _size({TRUNCATION_NOTE: note})
    sizes = {key: _size(value) for key, value in fields.items() if key != TRUNCATION_NOTE}
    kept: dict[str, JsonValue] = {}

    def keep(key: str, share: int) -> None:
        nonlocal room
        label = _size(key) + 2
        share = min(share, room - label)
        if share >= min(sizes[key], _LEAST_ROOM):
            kept[key] = _fit_in(fields[key], share)
            room -= label + _size(kept[key])

    smallest_first = sorted(sizes, key=sizes.__getitem__)
    for key in smallest_first:
        if _PAGING.search(key) and sizes[key] <= room * 3 // 4:
            keep(key, room)
    if _is_map(fields):
        entries = [key for key in sizes if key not in kept]
        for place, key in enumerate(entries):
            if place > 0 and _size(key) + 2 + sizes[key] > room:
                break
            keep(key, room)
    else:
        rest = [key for key in smallest_first if key not in kept]
        for place, key in enumerate(rest):
            keep(key, max(room // (len(rest) - place), _LEAST_ROOM))
    in_order = {key: kept[key] for key in fields if key in kept}
    return in_order if len(kept) == len(fields) else in_order | {TRUNCATION_NOTE: note}


def _is_map(fields: dict[str, JsonValue]) -> bool:
    """Whether the keys are data, such as ids: there are very many, or their values are alike."""
    records = [value for value in fields.values() if isinstance(value, dict) and value]
    if len(fields) > 200 or len(records) < 5:
        return len(fields) > 200
    alike = max(sum(key in record for record in records) for key in list(records[0])[:20])
    return alike * 4 >= len(fields) * 3


def _outline(body: JsonValue, room: int) -> Outline:
    """The names of the fields, from the top down, for as long as there is room."""
    outline: Outline = {}
    room -= _size({}) + _size(TRUNCATION_NOTE) + 1
    level: list[tuple[str, list[JsonValue]]] = [("", [body])]
    while level:
        below: list[tuple[str, list[JsonValue]]] = []
        named: list[tuple[str, list[str]]] = []
        for path, values in level:
            prefix = f"{path}." if path else ""
            items, entries = list[JsonValue](), list[JsonValue]()
            children: dict[str, list[JsonValue]] = {}
            for value in values:
                if isinstance(value, list):
                    items += value
                elif isinstance(value, dict) and _is_map(value):
                    entries += value.values()
                elif isinstance(value, dict):
                    for key, child in value.items():
                        children.setdefault(key, []).append(child)
            named.append((path or "@", list(children)))
            below += [(f"{path}[]", items), (f"{prefix}*", entries)]
            below += [(prefix + key, found) for key, found in children.items()]
        # Small objects go first, so that one large one does not crowd out many.
        for path, names in sorted(named, key=lambda each: len(each[1])):
            for place, name in enumerate(names):
                room -= _size(name) + 1 + (0 if place else _size(path) + 3)
                if room < 0:
                    return outline | ({path: [*names[:place], TRUNCATION_NOTE]} if place else {})
                outline.setdefault(path, []).append(name)
        level = [(path, values) for path, values in below if values]
    return outline
