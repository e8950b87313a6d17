"""Infers `undo`: only where the document gives good reason to think that it is true."""

import re
from typing import Literal

from sayso.contracts.manifest import Preview, Removal
from sayso.manifest.authoring.inference.endpoints import ITEM, Endpoint, Endpoints, arguments_for
from sayso.manifest.authoring.inference.identifiers import key_field
from sayso.manifest.authoring.inference.old_values import renaming_arguments
from sayso.manifest.authoring.inference.words import DELETES, UPDATES, noun

_UPSERT = re.compile(
    r"\bor (update|replace|overwrite|get|return|retrieve)|upsert|if (it|one) (already )?exists"
    r"|(return|update|replace|overwrite)s? the existing",
    re.IGNORECASE,
)
_KEEPS_THE_REST = re.compile(
    r"(remain|left|leave them|stay)s? (unchanged|untouched|as)|partial(ly)? update"
    r"|only (the )?(fields|attributes|properties) (\w+ ){0,2}(provided|given|sent|specified)",
    re.IGNORECASE,
)
_ONLY_SOME = re.compile(r"^\w+ an? (pending|inactive)|can only (be )?delete", re.IGNORECASE)


def undo_of(
    write: Endpoint, endpoints: Endpoints, preview: Preview | None
) -> Literal["restore"] | Removal | None:
    if write.is_create:
        return _removal(write, endpoints)
    read = endpoints.read(write.path)
    return "restore" if preview and read and _restores(write, read, preview) else None


def _restores(update: Endpoint, read: Endpoint, preview: Preview) -> bool:
    sets_values = update.verb in UPDATES or update.verb is None or _is_upsert(update)
    if not sets_values or not preview.fields:
        return False
    if renaming_arguments(update, read) & preview.fields.keys():
        return False
    known = {*preview.fields, *preview.arguments.values()}
    if any(change.is_required and change.path not in known for change in update.changes):
        return False
    # A PUT may clear what a call leaves out. The page sees that, and puts it back, only for the
    # fields that the preview reads.
    return (
        update.method != "PUT"
        or all(change.path in known for change in update.changes)
        or bool(_KEEPS_THE_REST.search(" ".join(update.description.split())))
    )


def _removal(create: Endpoint, endpoints: Endpoints) -> Removal | None:
    # With both statuses, 200 means that the object was there before.
    if _is_upsert(create) or {"200", "201"} <= set(create.statuses):
        return None
    delete = _delete_of_created(create, endpoints)
    if not delete or not delete.address or delete.verb not in (*DELETES, None):
        return None
    if _ONLY_SOME.search(f"{delete.summary} {delete.description}"):
        return None
    *parents, last = delete.address
    arguments = arguments_for(delete, create.address[: len(parents)], create)
    key = key_field(last, last.shape, create.returned)
    if arguments is None:
        return None
    # To add an object that the caller names, such as a member, may find it there already.
    given = {noun(change.name): change for change in create.changes}
    named = given.get(noun(last.name))
    if create.verb != "create" and (named or (key and noun(key.name) in given)):
        return None
    if key and key.shape.types & {"string", "number"}:
        return Removal(
            tool=delete.tool.name, arguments=arguments, from_result={last.path: key.path}
        )
    if named and named.is_required and create.statuses == ["201"]:
        return Removal(tool=delete.tool.name, arguments=arguments | {last.path: named.path})
    return None


def _delete_of_created(create: Endpoint, endpoints: Endpoints) -> Endpoint | None:
    """Below the collection, or where the object is read without its parent's id.

    What `POST /issues/{id}/comments` makes may be at `/issues/comments/{id}`.
    """
    below = (*create.path, ITEM)
    if create.path[-2:-1] == (ITEM,) and not endpoints.at("GET", below):
        beside = (*create.path[:-2], create.path[-1], ITEM)
        read, delete = endpoints.at("GET", beside), endpoints.at("DELETE", beside)
        if read and delete and read.returned and read.response_schema == create.response_schema:
            return delete
    return endpoints.at("DELETE", below)


def _is_upsert(write: Endpoint) -> bool:
    return bool(_UPSERT.search(f"{write.summary} {write.description.partition('.')[0]}"))
