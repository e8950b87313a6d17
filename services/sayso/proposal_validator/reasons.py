"""Says which field is wrong and what was expected.

A reason is logged, so it must not quote the user's values, as the library's own messages do. It is
made from the schema and the arguments' keys alone.
"""

from collections.abc import Iterable, Iterator, Sequence

from jsonschema_rs import ValidationError
from jsonschema_rs import ValidationErrorKind as Kind

from sayso.runtime.json_tree import compact, spelled

_MAX_OPTIONS = 20
_TYPES = {"integer": "an integer", "array": "an array", "object": "an object", "null": "null"}
_LIMITS = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be more than {}",
    "exclusiveMaximum": "must be less than {}",
    "multipleOf": "must be a multiple of {}",
    "minLength": "must have a length of at least {}",
    "maxLength": "must have a length of at most {}",
    "minItems": "must have {} or more items",
    "maxItems": "must have {} or fewer items",
    "minProperties": "must have {} or more fields",
    "maxProperties": "must have {} or fewer fields",
    "minContains": 'must have {} or more items that fit "contains"',
    "maxContains": 'must have {} or fewer items that fit "contains"',
    "format": "must have the format {}",
    "pattern": "must match the pattern {}",
}


def subject(place: Sequence[str | int]) -> str:
    return f"'{spelled(place)}'" if place else "The arguments"


def explain(errors: Iterable[ValidationError]) -> Iterator[str]:
    for error in errors:
        place = error.instance_path
        match error.kind:
            case Kind.Required(name):
                yield f"{subject([*place, name])} is required"
            case Kind.AdditionalProperties(names) | Kind.UnevaluatedProperties(names):
                yield from (f"{subject([*place, name])} is not a known field" for name in names)
            case Kind.AnyOf(branches) | Kind.OneOfNotValid(branches):
                yield from _explain_branches(place, branches)
            case kind:
                yield f"{subject(place)} {_expectation(kind)}"


def _explain_branches(
    place: list[str | int], branches: list[list[ValidationError]]
) -> Iterator[str]:
    """Leaves out branches for other types, so an optional field reads like a plain one."""
    other_types = [_types_wanted(place, branch) for branch in branches]
    near = [branch for branch, types in zip(branches, other_types, strict=True) if not types]
    if not near:
        yield f"{subject(place)} must be {_either(name for t in other_types for name in t)}"
    elif len(near) == 1:
        yield from explain(near[0])
    else:
        forms = (" and ".join(explain(branch[:3])) for branch in sorted(near, key=len)[:4])
        yield f"{subject(place)} fits no allowed form: either {', or '.join(dict.fromkeys(forms))}"


def _types_wanted(place: list[str | int], errors: list[ValidationError]) -> list[str]:
    kinds = (error.kind for error in errors if error.instance_path == place)
    return [name for kind in kinds if isinstance(kind, Kind.Type) for name in kind.types]


def _either(types: Iterable[str]) -> str:
    return " or ".join(_TYPES.get(name, f"a {name}") for name in dict.fromkeys(types))


def _expectation(kind: Kind) -> str:
    match kind:
        case Kind.Type(types):
            return f"must be {_either(types)}"
        case Kind.Enum(options):
            more = ", …" if len(options) > _MAX_OPTIONS else ""
            return f"must be one of {', '.join(map(compact, options[:_MAX_OPTIONS]))}{more}"
        case Kind.Constant(expected):
            return f"must be {compact(expected)}"
        case Kind.Not(schema):
            return f"must not fit {compact(schema)}"
        case Kind.PropertyNames(error):
            return f"may only have keys that fit: each {_expectation(error.kind)}"
        case Kind.UniqueItems():
            return "must not repeat an item"
        case Kind.FalseSchema():
            return "is not allowed"
        case Kind.OneOfMultipleValid():
            return "must fit exactly one of the allowed forms, and fits several"
        case Kind.BacktrackLimitExceeded():
            return "takes too long to match against its pattern"
        case _ if kind.name in _LIMITS:
            return _LIMITS[kind.name].format(kind.value)
        case _:
            return f'must fit "{kind.name}" in its schema'
