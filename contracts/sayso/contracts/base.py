"""The base class and the small types that every contract uses."""

import hashlib
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, JsonValue, StringConstraints
from pydantic_core.core_schema import any_schema

Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
"""Safe as one token of a NATS subject, and in a URL or a header."""

Json = Annotated[JsonValue, GetPydanticSchema(lambda *_: any_schema(ref="JsonValue"))]
"""Always comes from a parser. As `JsonValue`, each of its nodes would cost a call into Python."""

JsonObject = dict[str, Json]


class Record(BaseModel):
    """Immutable, and tolerant of fields that a later release adds."""

    model_config = ConfigDict(
        frozen=True,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
    )


def optional(default: Any = None, **constraints: Any) -> Any:
    """A field that is written only when it is set, so records without it stay as they were."""
    return Field(default=default, exclude_if=lambda value: value == default, **constraints)


class SaysoError(Exception):
    """A fault that whoever runs Sayso can mend. The message says how, so no traceback is shown."""


def digest(*parts: str) -> str:
    """A stable `Id` for these parts."""
    joined = "".join([f"{len(part)}:{part}" for part in parts])
    return hashlib.sha256(joined.encode(errors="surrogatepass")).hexdigest()[:32]
