"""Spells out what a `discriminator` means, as a `oneOf` that JSON Schema understands.

A document may list a schema's subtypes only in the discriminator's mapping, or not at all: each
subtype then names its base in an `allOf`. Either way, the subtypes' fields would be lost.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from sayso.manifest.authoring.openapi.flattening import SUBTYPE, flattened
from sayso.manifest.authoring.openapi.references import (
    FILES,
    SCHEMA_NAME,
    Inexpressible,
    entries,
    look_up,
    pointer_to,
)
from sayso.manifest.schema_tree import Schema

_BRANCHES = "x-sayso-branches"
"""The key of the document's root under which the branches are put, each as `{name: schema}`."""
_OWN_VALUE = ("x-discriminator-value", "x-ms-discriminator-value")
_ADDS_FIELDS = {"oneOf", "anyOf", "allOf", "if", "additionalProperties", "patternProperties"}


@dataclass
class _Subtype:
    name: str
    reference: str
    schema: Any
    values: list[str] = field(default_factory=list)
    """Those of the discriminating field that choose it."""


def spell_out_subtypes(root: dict[str, Any], bases: Sequence[Schema]) -> None:
    """`bases` are the document's schemas that have a discriminator. They are changed in place."""
    family = _Family(root)
    choices = []
    for base in bases:
        # A schema that is broken here is reported with each operation that uses it.
        with suppress(Inexpressible, RecursionError):
            choices.append((base, family.choice(base)))
    for base, choice in choices:
        base |= choice
        if choice and base.get("additionalProperties") is False:
            del base["additionalProperties"]  # It would refuse the subtypes' own fields.


def is_branch(reference: str) -> bool:
    return reference.startswith(pointer_to(_BRANCHES))


class _Family:
    def __init__(self, root: dict[str, Any]) -> None:
        self._root = root
        root[_BRANCHES] = []
        self._by_name: dict[str, _Subtype] = {}
        self._named: dict[int, _Subtype] = {}
        self._children: dict[int, list[_Subtype]] = defaultdict(list)
        for place in _places_of_schemas(root):
            with suppress(Inexpressible):
                self._add(str(place[-1]), pointer_to(*place))

    def _add(self, name: str, reference: str) -> None:
        named = _Subtype(name, *self._target(reference))
        self._by_name.setdefault(name, named)
        is_new = self._named.setdefault(id(named.schema), named) is named
        if is_new and isinstance(named.schema, dict):
            members = named.schema.get("allOf")
            for member in members if isinstance(members, list) else ():
                if isinstance(member, dict) and "$ref" in member:
                    self._children[id(self._target(member["$ref"])[1])].append(named)

    def _target(self, reference: Any) -> tuple[str, Any]:
        """Looks through schemas that are only another name for one."""
        seen = [reference]
        target = look_up(self._root, reference)
        while isinstance(target, dict) and target.keys() == {"$ref"} and target["$ref"] not in seen:
            seen.append(target["$ref"])
            target = look_up(self._root, seen[-1])
        return seen[-1], target

    def choice(self, base: Schema) -> Schema:
        """The `oneOf` or `anyOf` that the base should have, or nothing."""
        discriminator = base["discriminator"]
        key = discriminator if isinstance(discriminator, str) else discriminator["propertyName"]
        mapped = self._mapped(entries(discriminator, "mapping"))
        for keyword in ("oneOf", "anyOf"):
            if isinstance(base.get(keyword), list):
                listed = [self._listed_branch(key, branch, mapped) for branch in base[keyword]]
                return {keyword: listed}

        descendants = self._descendants(base)
        own = mapped.pop(id(base), None if mapped else self._named.get(id(base)))
        branches = [
            self._branch(key, subtype, extends_base=identity in descendants)
            for identity, subtype in (descendants | mapped).items()
        ]
        if branches and own and (values := self._values(key, own)):
            branches.append({"properties": {key: {"enum": values}}})
        return {"oneOf": branches} if branches else {}

    def _mapped(self, mapping: dict[str, Any]) -> dict[int, _Subtype]:
        mapped: dict[int, _Subtype] = {}
        for value, target in mapping.items():
            if isinstance(target, str) and SCHEMA_NAME.fullmatch(target):
                named = self._by_name.get(target)
                target = named.reference if named else pointer_to("components", "schemas", target)
            try:
                reference, schema = self._target(target)
            except Inexpressible:
                continue  # Mappings go stale, because few tools read them.
            name = reference.rsplit("/", 1)[-1]
            mapped.setdefault(id(schema), _Subtype(name, reference, schema)).values.append(value)
        return mapped

    def _descendants(self, base: Schema) -> dict[int, _Subtype]:
        found: dict[int, _Subtype] = {}
        waiting = list(self._children[id(base)])
        for subtype in waiting:
            if id(subtype.schema) not in found and subtype.schema is not base:
                found[id(subtype.schema)] = subtype
                waiting += self._children[id(subtype.schema)]
        return found

    def _listed_branch(self, key: str, branch: Any, mapped: dict[int, _Subtype]) -> Any:
        """The document lists this subtype itself, so only its value in the mapping is added."""
        is_link = isinstance(branch, dict) and branch.keys() == {"$ref"}
        subtype = mapped.get(id(self._target(branch["$ref"])[1])) if is_link else None
        return self._branch(key, subtype, extends_base=False) if subtype else branch

    def _branch(self, key: str, subtype: _Subtype, *, extends_base: bool) -> Schema:
        branch: Schema = {"$ref": subtype.reference}
        if values := self._values(key, subtype):
            branch |= {"properties": {key: {"enum": values}}, "required": [key]}
        if extends_base and not flattened(self._root, branch).keys() & _ADDS_FIELDS:
            branch["additionalProperties"] = False
        # A branch gets a name of its own, because a subtype may hold its base again.
        pointer = pointer_to(_BRANCHES, len(self._root[_BRANCHES]), subtype.name)
        self._root[_BRANCHES].append({subtype.name: branch})
        return {"$ref": pointer, SUBTYPE: subtype.reference}

    def _values(self, key: str, subtype: _Subtype) -> list[Any]:
        """By default a subtype's value is its name. Empty if its schema allows no such value."""
        flat = flattened(self._root, {"$ref": subtype.reference})
        own = subtype.schema if isinstance(subtype.schema, dict) else {}
        values = subtype.values or [next((own[k] for k in _OWN_VALUE if k in own), subtype.name)]
        declared = flattened(self._root, flat.get("properties", {}).get(key))
        allowed = [declared["const"]] if "const" in declared else declared.get("enum")
        if allowed is None:
            return values if declared.get("type", "string") == "string" else []
        wanted = {str(value).lower() for value in values}
        return [value for value in allowed if str(value).lower() in wanted]


def _places_of_schemas(root: dict[str, Any]) -> Iterator[tuple[str | int, ...]]:
    """Wherever a schema may have a name. In another file, that is also the top of the file."""
    documents: list[tuple[tuple[str | int, ...], Any]] = [((), root)]
    for number, file in enumerate(root[FILES]):
        documents += [((FILES, number, stem), content) for stem, content in file.items()]
    for place, document in documents:
        for name in entries(entries(document, "components"), "schemas"):
            yield (*place, "components", "schemas", name)
        yield from ((*place, "definitions", name) for name in entries(document, "definitions"))
        if place and isinstance(document, dict):
            yield place
            yield from ((*place, name) for name in document)
