"""Follows `$ref`s: within the document, and to the files in its folder."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from sayso.contracts.base import SaysoError
from sayso.manifest.documents import is_yaml, read_document
from sayso.manifest.schema_tree import is_local, resolve
from sayso.runtime.json_tree import quoted, spelled

FILES = "x-sayso-files"
"""The key of the document's root under which the other files are put, each as `{stem: root}`."""

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:|//")
SCHEMA_NAME = re.compile(r"(?!.*\.(json|ya?ml)\Z)[\w.-]+")
"""A discriminator's mapping can hold a schema's name where it would hold a reference."""


class Inexpressible(Exception):
    """Why an operation cannot become a tool."""


class _Rewritten(str):
    """A reference into `FILES`, which remembers for error messages what its author wrote."""

    written: str
    fault: str | None = None


def read_strictly(file: Path) -> Any:
    document = read_document(file)
    if repeated := document.duplicate_keys:
        raise SaysoError(
            "\n".join(f"{file}: {spelled(k)} is given more than once." for k in repeated)
        )
    return document.root


class FileIncluder:
    """Moves the files that a document refers to into it, so that every reference is local.

    A reference that cannot be followed keeps the reason, and fails only the operations that use it.
    """

    def __init__(self, file: Path, root: dict[str, Any]) -> None:
        self._root = root
        self._folder = file.parent.resolve()
        self._main = self._folder / file.name
        self._pointers = {self._main: "#", self._main.resolve(): "#"}
        self._faults: dict[Path, str] = {}
        self._waiting: list[tuple[Path, Any]] = [(self._main, root)]
        self.discriminated: list[dict[str, Any]] = []
        """The schemas with a discriminator, noted here so that the document is walked only once."""

    def run(self) -> None:
        self._root[FILES] = []
        seen = set()  # YAML's aliases put one object in several places.
        while self._waiting:
            file, value = self._waiting.pop()
            if id(value) in seen:
                continue
            seen.add(id(value))
            if isinstance(value, dict):
                self._rewrite_references(file, value)
            inside = value.values() if isinstance(value, dict) else value
            self._waiting += [(file, v) for v in inside if isinstance(v, dict | list)]

    def _rewrite_references(self, file: Path, holder: dict[str, Any]) -> None:
        if isinstance(holder.get("$ref"), str):
            holder["$ref"] = self._rewritten(file, holder["$ref"])
        discriminator = holder.get("discriminator")
        key = (
            discriminator.get("propertyName") if isinstance(discriminator, dict) else discriminator
        )
        if isinstance(key, str):
            self.discriminated.append(holder)
        mapping = entries(discriminator, "mapping")
        for value, target in mapping.items():
            if isinstance(target, str) and not SCHEMA_NAME.fullmatch(target):
                mapping[value] = self._rewritten(file, target)

    def _rewritten(self, file: Path, reference: str) -> str:
        if isinstance(reference, _Rewritten) or (file is self._main and reference.startswith("#")):
            return reference
        name, _, pointer = reference.partition("#")
        try:
            if pointer and not pointer.startswith("/"):
                raise Inexpressible("names an anchor, and only a path such as #/Pet is followed")
            target = self._located(file, name) if name else file
            rewritten = _Rewritten(self._include(target) + pointer)
        except Inexpressible as reason:
            rewritten = _Rewritten(reference)
            rewritten.fault = str(reason)
        where = "" if file is self._main else f" in {file.relative_to(self._folder)}"
        rewritten.written = quoted(reference) + where
        return rewritten

    def _located(self, file: Path, name: str) -> Path:
        if _URL.match(name):
            raise Inexpressible("is a URL, and is never fetched: save it beside the document")
        try:
            # This follows symbolic links, so that none leads out of the folder.
            target = (file.parent / unquote(name).replace("\\", "/")).resolve()
            if target not in self._pointers and not target.is_relative_to(self._folder):
                raise Inexpressible("is outside the document's folder, and is never read")
            if not target.is_file():
                raise Inexpressible("names no file")
        except (OSError, ValueError, RuntimeError):
            raise Inexpressible("names no file") from None
        return target

    def _include(self, file: Path) -> str:
        """The pointer to the file's root. Each file is read once, so files may form a cycle."""
        if file not in self._pointers and file not in self._faults:
            if not is_yaml(file) and file.suffix.lower() != ".json":
                raise Inexpressible("is not a .json, .yaml or .yml file")
            try:
                content = {file.stem: read_strictly(file)}
            except SaysoError as error:
                self._faults[file] = f"cannot be read: {str(error).splitlines()[0]}"
            else:
                self._pointers[file] = pointer_to(FILES, len(self._root[FILES]), file.stem)
                self._root[FILES].append(content)
                self._waiting.append((file, content))
        if file in self._faults:
            raise Inexpressible(self._faults[file])
        return self._pointers[file]


def pointer_to(*keys: str | int) -> str:
    tokens = (str(key).replace("~", "~0").replace("/", "~1") for key in keys)
    return "#/" + "/".join(quote(token, errors="replace") for token in tokens)


def look_up(root: Any, reference: Any) -> Any:
    if not isinstance(reference, str):
        raise Inexpressible("a $ref is not text (in YAML, one that starts with # needs quotes)")
    if isinstance(reference, _Rewritten) and reference.fault:
        raise Inexpressible(f"the $ref {reference.written} {reference.fault}")
    if not is_local(reference):
        raise Inexpressible(f"the $ref {_as_written(reference)} is not a path such as #/Pet")
    try:
        return resolve(root, reference)
    except LookupError:
        raise Inexpressible(f"the $ref {_as_written(reference)} points to nothing") from None


def _as_written(reference: str) -> str:
    return reference.written if isinstance(reference, _Rewritten) else quoted(reference)


def followed(root: Any, value: Any) -> Any:
    """Resolves anything but a schema. Keys beside a `$ref` override those of its target."""
    seen = []
    while isinstance(value, dict) and "$ref" in value:
        beside = dict(value)
        reference = beside.pop("$ref")
        target = look_up(root, reference)
        if reference in seen:
            raise Inexpressible(f"the $ref {_as_written(reference)} leads back to itself")
        seen.append(reference)
        value = target | beside if isinstance(target, dict) else target
    return value


def entries(holder: Any, key: str) -> dict[str, Any]:
    """The object under this key. Empty if the document has anything else there."""
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, dict) else {}
