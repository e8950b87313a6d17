"""Infers the `preview` of an update or a delete, from the GET at the same path."""

import re

from sayso.contracts.manifest import Preview
from sayso.manifest.authoring.inference.endpoints import Endpoint, Endpoints, arguments_for
from sayso.manifest.authoring.inference.identifiers import name_field
from sayso.manifest.authoring.inference.old_values import old_value_paths, renaming_arguments
from sayso.manifest.authoring.inference.shapes import SCALARS
from sayso.manifest.authoring.inference.words import noun

# With one of these a GET reads another state of the object than its present one.
_SELECTORS = {"ref", "branch", "version", "revision"}
_INFORMATIVE = [
    re.compile(pattern)
    for pattern in (
        r"state|status|enabled|active",
        r"description|body|text|note|message",
        r"(?!.*(limit|max|min|required)).* count|(num|number of|total) .*",
        r"(open|closed) .*s|comments",
        r"amount|email|color|visibility|role|type",
        r"created( at| on)?",
    )
]
"""The fields that a delete's card shows as details, the most useful first."""
_UNINFORMATIVE = re.compile(r"(.* )?(id|gid|uuid|url|sha|hash|object|deleted)|updated.*")
_PRIVATE = re.compile(
    r"auth(?!or\b)|secret|pass(word|phrase)|token|credential|(key|value|data|content)$"
)
_MOST_DETAILS = 4


def preview_of(write: Endpoint, endpoints: Endpoints) -> Preview | None:
    read = endpoints.read(write.path)
    if not read or not (write.is_update or _deletes_the_whole(write)):
        return None
    if (arguments := _read_arguments(write, read)) is None:
        return None
    name = name_field(read.returned, read.kind)
    fields = _fields(write, read, set(arguments.values())) if write.is_update else {}
    # To remove a member leaves the person, so details of the person are not what will go.
    is_enough = (name or fields) if write.is_update else (name and write.verb == "remove")
    details = [] if is_enough else _details(read, name)
    if not (name or fields or details):
        return None
    return Preview(
        tool=read.tool.name, arguments=arguments, name=name, fields=fields, details=details
    )


def _deletes_the_whole(write: Endpoint) -> bool:
    """A DELETE on a collection may take the members to remove, and leave the rest."""
    return (
        write.method == "DELETE"
        and write.tool.risk != "read"
        and (write.is_item or not write.changes)
    )


def _read_arguments(write: Endpoint, read: Endpoint) -> dict[str, str] | None:
    """A query argument that both take, such as a `namespace`, also says which object is meant."""
    if (arguments := arguments_for(read, write.address, write)) is None:
        return None
    arguments |= {name: name for name in read.query if name in write.query}
    unfilled = {noun(name) for name in read.query if name not in arguments}
    if unfilled & _SELECTORS and {noun(change.name) for change in write.changes} & _SELECTORS:
        return None
    return arguments


def _fields(update: Endpoint, read: Endpoint, identifying: set[str]) -> dict[str, str]:
    """A rename that moves the object is left out, so that the other changes can have an undo.

    The card still shows the old name, as the object's name.
    """
    paths = {k: path for k, path in old_value_paths(update, read).items() if k not in identifying}
    renaming = renaming_arguments(update, read)
    always_renames = any(c.is_required and c.path in renaming for c in update.changes)
    others = {key: path for key, path in paths.items() if key not in renaming}
    return paths if always_renames or not others else others


def _details(read: Endpoint, name: str | None) -> list[str]:
    shown = {
        words: field.path
        for words, field in read.returned.items()
        if field.shape.types
        and field.shape.types <= SCALARS
        and field.path != name
        and not _PRIVATE.search(words)
    }
    chosen = [
        path for wanted in _INFORMATIVE for words, path in shown.items() if wanted.fullmatch(words)
    ]
    if not name and len(chosen) < _MOST_DETAILS:
        # Nothing else says which object this is, and documents list the main fields first.
        chosen += [path for words, path in shown.items() if not _UNINFORMATIVE.fullmatch(words)]
    return list(dict.fromkeys(chosen))[:_MOST_DETAILS]
