"""Mends numbers and booleans that a document has in quotes, such as `"maximum": "50"`."""

import json
import math
import re
from typing import Any

from sayso.manifest.schema_tree import Schema, type_names

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_NUMBERS = frozenset(
    {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
    | {"minLength", "maxLength", "minItems", "maxItems", "minContains", "maxContains"}
    | {"minProperties", "maxProperties"}
)
_BOOLEANS = frozenset(
    {"nullable", "readOnly", "deprecated", "required", "uniqueItems", "exclusiveMinimum"}
    | {"exclusiveMaximum", "additionalProperties", "unevaluatedProperties"}
)


def is_true(value: Any) -> bool:
    return _boolean(value) is True


def is_false(value: Any) -> bool:
    return _boolean(value) is False


def unquoted_keyword(keyword: str, value: Any) -> Any:
    value = _number(value) if keyword in _NUMBERS else value
    return _boolean(value) if keyword in _BOOLEANS else value


def unquoted_default(schema: Schema) -> Any:
    default, types = schema["default"], set(type_names(schema))
    if "string" in types:
        return default
    default = _number(default) if types & {"integer", "number"} else default
    return _boolean(default) if "boolean" in types else default


def _number(value: Any) -> Any:
    is_number = isinstance(value, str) and _NUMBER.fullmatch(value.strip())
    return json.loads(value.strip()) if is_number and math.isfinite(float(value)) else value


def _boolean(value: Any) -> Any:
    words = {"true": True, "false": False}
    return words.get(value.strip().lower(), value) if isinstance(value, str) else value
