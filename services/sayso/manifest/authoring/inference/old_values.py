"""Finds where an object's GET holds the present value of each thing that an update can change."""

import re

from sayso.manifest.authoring.inference.endpoints import Endpoint
from sayso.manifest.authoring.inference.identifiers import (
    HANDLES,
    IDS,
    NUMBERS,
    key_field,
    key_word,
    keyed,
)
from sayso.manifest.authoring.inference.shapes import SCALARS, Field, Shape
from sayso.manifest.authoring.inference.words import first_sentence, noun, singular, words

# A response leaves these out or masks them.
_SECRET = re.compile(
    r"(.* )?(secret|password|passphrase|token|(private|api|secret) key)|auth.* header"
)
# These say which state of the object the caller has seen. The old one is refused the second time.
_VERSION = re.compile(r"sha|etag|revision|(.* )?version|(updated|modified)( at)?")
_ADDS = re.compile(r"\b(to add|to append|appended|to remove from|increments?)\b", re.IGNORECASE)
_ONE_WAY = re.compile(
    r"can(not|'t| not) be (changed|undone|reverted|reversed)|irreversible|create-only",
    re.IGNORECASE,
)
_DEEPEST = 3


def old_value_paths(update: Endpoint, read: Endpoint) -> dict[str, str]:
    """By argument. One that is left out has no old value, so a call that sends it has no undo."""
    lists = {noun(change.name) for change in update.changes if change.shape.types == {"array"}}
    paths = {}
    for change in update.changes:
        # Setting one `assignee` beside `assignees` drops the others, which it cannot put back.
        is_one_of_many = change.shape.types != {"array"} and noun(change.name) in lists
        if not is_one_of_many and _is_plain_value(change) and (path := _path(change, read)):
            paths[change.path] = path
    return paths


def renaming_arguments(update: Endpoint, read: Endpoint) -> set[str]:
    """Those that may change the object's own address, after which an undo would not find it."""
    if not update.is_item or not update.address:
        return set()
    last = update.address[-1]
    key = key_field(last, last.shape, read.returned)
    word = key_word(last) or (key and key_word(key))
    moving = {noun(last.name), noun(key.name) if key else "", *([word] if word else [])}
    is_named = word not in (*IDS, *NUMBERS) and last.shape.types != {"number"}
    if is_named or "name" in words(last.name):
        moving |= {*HANDLES, "path", f"{update.kind} name"}
        moving |= {"title"} if "name" not in read.returned else set()
    return {c.path for c in update.changes if noun(c.name).removeprefix("new ") in moving}


def _is_plain_value(change: Field) -> bool:
    name, description = " ".join(words(change.name)), change.shape.description
    is_hidden = _SECRET.fullmatch(name) and "boolean" not in change.shape.types
    if is_hidden or change.shape.is_write_only or _VERSION.fullmatch(name):
        return False
    adds = _ADDS.search(first_sentence(description)) and "replace" not in description.lower()
    return not adds and not _ONE_WAY.search(description)


def _path(change: Field, read: Endpoint) -> str | None:
    name = " ".join(words(change.name))
    if field := read.returned.get(name) or read.returned.get(name.removeprefix("new ")):
        return _path_within(change, field)
    # `shelf_id` may be held as `shelf.id`, and `label_ids` as `labels.id`.
    stem, _, last = name.rpartition(" ")
    if singular(last) in (*IDS, *NUMBERS, *HANDLES):
        field = read.returned.get(stem + ("s" if last != singular(last) else ""))
        if field and (field.shape.fields or field.shape.items.fields):
            return _path_within(change, field)
    return None


def _path_within(change: Field, field: Field) -> str | None:
    taken, held = change.shape, field.shape
    if "array" in taken.types and held.types == {"array"}:
        taken, held = taken.items, held.items
    if held.fields and taken.types & {"string", "number"}:
        key = key_field(change, taken, keyed(held))
        # A field that is either an id or its object is the id, unless a caller asks for more.
        if key and key.name in IDS and key.shape.types <= held.types:
            return field.path
        if key and key.shape.types & taken.types:
            return f"{field.path}.{key.path}"
    return field.path if _takes_as_it_is(taken, held, _DEEPEST) else None


def _takes_as_it_is(taken: Shape, held: Shape, depth: int) -> bool:
    if not depth or not held.types or not held.types <= taken.types:
        return False
    if held.types <= SCALARS:
        ours, theirs = taken.keyword("enum"), held.keyword("enum")
        # With only one value in common, there is no other to go back to.
        common = [value for value in theirs or () if value is not None and value in (ours or ())]
        return not (ours and theirs) or len(common) > 1
    if held.types == {"array"}:
        return _takes_as_it_is(taken.items, held.items, depth - 1)
    if not held.fields and not taken.fields:
        return _takes_as_it_is(taken.values, held.values, depth - 1)
    return held.fields.keys() == taken.fields.keys() and all(
        _is_plain_value(Field(name, taken.fields[name]))
        and _takes_as_it_is(taken.fields[name], inner, depth - 1)
        for name, inner in held.fields.items()
    )
