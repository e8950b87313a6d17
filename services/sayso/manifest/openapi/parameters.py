"""An operation's parameters, and which of them the model may never set."""

import re
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sayso.manifest.openapi.document import Operation
from sayso.manifest.openapi.references import Inexpressible, followed
from sayso.manifest.operations import PLACEHOLDER
from sayso.runtime.json_tree import quoted, spelled

_CREDENTIAL = re.compile(
    r"(x[-_])?(authorization|api[-_]?(key|token)|(access|auth|oauth|bearer)[-_]?token"
    r"|client[-_]?secret)",
    re.IGNORECASE,
)


class Media(BaseModel):
    shape: Any = Field(default=None, alias="schema")


class Parameter(Media):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str
    place: Literal["path", "query", "header", "cookie"] = Field(alias="in")
    required: bool | None = None
    description: str | None = None
    content: dict[str, Media] = {}
    type: None = None
    """Where Swagger 2.0 had it. It would be lost silently."""


Model = TypeVar("Model", bound=BaseModel)


def parsed(model: type[Model], what: str, value: Any) -> Model:
    if not isinstance(value, dict):
        raise Inexpressible(f"{what} is not an object")
    if "name" in value:
        what += f" {quoted(str(value['name']))}"
    try:
        return model.model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        misplaced = fault["type"] == "none_required"
        cause = 'belongs in "schema"' if misplaced else fault["msg"].lower()
        raise Inexpressible(f"in {what}, {quoted(spelled(fault['loc']))}: {cause}") from None


def parameters_of(root: Any, operation: Operation) -> list[Parameter]:
    """The operation's own replace its path's. A placeholder that nothing declares is text."""
    placeholders = PLACEHOLDER.findall(operation.path)
    declared: list[Any] = [{"name": name, "in": "path"} for name in placeholders]
    for listed in (operation.shared_parameters, operation.fields.get("parameters")):
        if not isinstance(listed or [], list):
            raise Inexpressible('"parameters" is not a list')
        declared += listed or []
    parameters = [parsed(Parameter, "the parameter", followed(root, raw)) for raw in declared]
    return list({(parameter.place, parameter.name): parameter for parameter in parameters}.values())


def is_credential(root: Any, parameter: Parameter) -> bool:
    if parameter.place == "path":
        return False
    return bool(_CREDENTIAL.fullmatch(parameter.name)) or any(
        (scheme.get("in"), str(scheme.get("name")).lower())
        == (parameter.place, parameter.name.lower())
        for scheme in _security_schemes(root)
    )


def _security_schemes(root: Any) -> list[dict[str, Any]]:
    match root:
        case {"components": {"securitySchemes": dict(schemes)}}:
            resolved = [followed(root, scheme) for scheme in schemes.values()]
            return [scheme for scheme in resolved if isinstance(scheme, dict)]
        case _:
            return []
