"""An operation's request body, if a model can write it."""

import re
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from sayso.manifest.openapi.all_of import flattened
from sayso.manifest.openapi.document import Operation
from sayso.manifest.openapi.parameters import Media, parsed
from sayso.manifest.openapi.references import Inexpressible, followed
from sayso.manifest.openapi.schemas import without_fields
from sayso.manifest.schema_tree import Schema

_PREFERRED = [
    re.compile(media_type, re.IGNORECASE)
    for media_type in (
        r"application/json\b(?!-)",
        r".*[/+]json\b|(\*|application)/\*",
        r"application/x-www-form-urlencoded",
        r"multipart/form-data",
        r"text/",
    )
]


class _RequestBody(BaseModel):
    content: dict[str, Media | None]
    required: bool | None = None
    description: str | None = None


@dataclass(frozen=True)
class Body:
    flat: Schema
    required: bool


def body_of(root: Any, operation: Operation) -> Body | None:
    raw = followed(root, operation.fields.get("requestBody"))
    if not raw or not (body := parsed(_RequestBody, "the request body", raw)).content:
        return None
    kinds = [kind for wanted in _PREFERRED for kind in body.content if wanted.match(kind)]
    if not kinds:
        raise Inexpressible(f"its body is {', '.join(body.content)}, not JSON, a form or text")
    flat = flattened(root, (body.content[kinds[0]] or Media()).shape)
    files = {name for name, field in flat.get("properties", {}).items() if _is_file(root, field)}
    only_files = files and len(files) == len(flat["properties"])
    if _is_file(root, flat) or only_files or files.intersection(flat.get("required", [])):
        raise Inexpressible("it needs a file upload")
    if body.description:
        flat = flattened(root, {"description": body.description}) | flat
    return Body(without_fields(flat, files), bool(body.required))


def _is_file(root: Any, schema: Any) -> bool:
    flat = flattened(root, schema)
    return "binary" in (flat.get("format"), flattened(root, flat.get("items")).get("format"))
