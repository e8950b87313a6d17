"""Keeps a credential in a response, such as a sign-in's token, from the model and the server."""

import re

from sayso.manifest.authoring.inference.shapes import Field, Shape, fields_of
from sayso.manifest.authoring.inference.words import words

_CREDENTIAL = re.compile(
    r"((access|refresh|id|auth|oauth|api|bearer|session|private) )?token|jwt"
    r"|((client|api) )?secret|password|(api|private|secret) key"
)
_LEVELS = 2
"""The object itself, and one inside an envelope."""


def projection_without_credentials(response: Shape) -> list[str] | None:
    """Every documented field but the credentials. None if there is no credential to drop."""
    return _other_paths(response, None, _LEVELS)


def _other_paths(shape: Shape, holder: Field | None, levels: int) -> list[str] | None:
    fields = fields_of(shape.items if "array" in shape.types else shape, holder) if levels else []
    paths: list[str] = []
    for field in fields:
        if not _is_credential(field, fields):
            inner = _other_paths(field.shape, field, levels - 1)
            paths += [field.path] if inner is None else inner
    return None if paths == [field.path for field in fields] else paths


def _is_credential(field: Field, fields: list[Field]) -> bool:
    name = " ".join(words(field.name))
    # Beside nothing but a list and its counts, a plain `token` is the cursor of the next page.
    others = [other.shape.types for other in fields if other is not field]
    is_cursor = name == "token" and {"array"} in others and {"string"} not in others
    return bool(_CREDENTIAL.fullmatch(name)) and "string" in field.shape.types and not is_cursor
