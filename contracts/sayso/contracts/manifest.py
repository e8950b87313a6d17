"""The manifest: every call that the model may propose."""

import json
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StringConstraints

from sayso.contracts.base import JsonObject, Record, digest

Risk = Literal["read", "write", "destructive"]


class Tool(Record):
    name: Annotated[str, StringConstraints(pattern=r"^[a-zA-Z0-9_-]{1,64}$")]
    description: Annotated[str, StringConstraints(min_length=1)]
    risk: Risk
    arguments: JsonObject = Field(default={"type": "object", "additionalProperties": False})
    """A JSON Schema whose root is an object."""
    projection: list[str] | None = None
    """The response's fields to keep, as dotted paths that pass through lists. None keeps all."""
    operation: str | None = Field(
        default=None, pattern=r"^[A-Z]+ /", exclude_if=lambda operation: operation is None
    )
    """The method and path, such as `GET /books/{id}`. It says which arguments fill the path."""

    @property
    def fingerprint(self) -> str:
        """Differs whenever a card for this tool would show or allow something else."""
        shown = [self.name, self.description, self.risk, self.arguments, self.projection]
        return digest(json.dumps(shown, sort_keys=True))


class Manifest(Record):
    """Every call that the model may propose."""

    # In a file an unknown key is a typo, although in an event it is a later release's field.
    model_config = ConfigDict(extra="forbid")

    editor_schema: str | None = Field(default=None, alias="$schema", exclude=True)
    """Where an editor finds the JSON Schema of manifests. Sayso does not read it."""
    version: Literal[1] = 1
    tools: list[Annotated[Tool, Field(json_schema_extra={"unevaluatedProperties": False})]]
