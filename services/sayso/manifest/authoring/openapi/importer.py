"""Makes a tool of each operation that can be one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sayso.contracts.base import SaysoError
from sayso.contracts.manifest import Tool
from sayso.manifest.authoring.inference.credentials import projection_without_credentials
from sayso.manifest.authoring.inference.endpoints import Endpoint
from sayso.manifest.authoring.inference.shapes import Shapes
from sayso.manifest.authoring.openapi.arguments import merged
from sayso.manifest.authoring.openapi.document import Api, Operation, read_api
from sayso.manifest.authoring.openapi.flattening import shortened
from sayso.manifest.authoring.openapi.http_details import http_details, paging_headers
from sayso.manifest.authoring.openapi.names import tool_names
from sayso.manifest.authoring.openapi.parameters import body_of, parameters_of
from sayso.manifest.authoring.openapi.references import Inexpressible
from sayso.manifest.authoring.openapi.risks import risk_of
from sayso.manifest.authoring.openapi.translation import Translator
from sayso.manifest.loading import tool_faults
from sayso.manifest.schema_tree import Schema
from sayso.manifest.suggestions import suggestion
from sayso.runtime.json_tree import quoted, spelled

_DESCRIPTION_CHARACTERS = 500


@dataclass
class Imported:
    tools: list[Tool] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """By operation, with the reason."""
    notes: list[str] = field(default_factory=list)


class Importer:
    def __init__(self, api: Api, *, as_first_release: bool = False) -> None:
        self._api, self._as_first_release = api, as_first_release
        self._translator = Translator(api.root, as_first_release=as_first_release)
        self._shapes = Shapes(api.root)
        self._outlined: list[str] = []
        self.operations = dict(zip(tool_names(api.operations), api.operations, strict=True))
        """Keyed by tool name. All are named at once, so that a selection does not change names."""

    def run(self, only: Sequence[str] = (), tags: Sequence[str] = ()) -> Imported:
        imported = Imported(skipped=dict(self._api.unreadable))
        left_to_sdk: dict[str, list[str]] = {}
        for name in self._select(only, tags):
            operation = self.operations[name]
            try:
                imported.tools.append(self.tool(name))
            except Inexpressible as reason:
                imported.skipped[f"{operation} ({name})"] = str(reason)
                continue
            if headers := [
                f"the {parameter.place} {quoted(parameter.name)}"
                for parameter in parameters_of(self._api.root, operation)
                if parameter.required and parameter.place in {"header", "cookie"}
            ]:
                left_to_sdk.setdefault(", ".join(headers), []).append(name)
        for needed, (first, *others) in left_to_sdk.items():
            tools = f"{first} and {len(others)} more" if others else first
            imported.notes.append(f"{tools}: your SDK must set {needed} itself.")
        for pattern, fault in self._translator.dropped_patterns.items():
            imported.notes.append(f"The pattern {quoted(pattern)} is left out: it {fault}.")
        if projected := [tool.name for tool in imported.tools if tool.projection is not None]:
            imported.notes.append(
                f"These return a credential, which a projection drops: {', '.join(projected)}."
            )
        if self._outlined:
            imported.notes.append(
                f"In {len(self._outlined)} of the tools, such as {self._outlined[0]}, the schemas "
                "lead on to so many others that only the nearest are described and checked."
            )
        return imported

    def first_release_arguments(self, name: str) -> Schema | None:
        """As Sayso 0.1 wrote them: with every linked schema, quoted defaults, no subtypes or files.

        Arguments that are still just these show that the operation has not changed. They are not
        replaced, because a new fingerprint would cancel waiting cards and "always allow".
        """
        try:
            return self._first_release.tool(name).arguments
        except Inexpressible:
            return None

    @cached_property
    def _first_release(self) -> "Importer":
        return Importer(read_api(self._api.file, with_subtypes=False), as_first_release=True)

    def tool(self, name: str) -> Tool:
        """Raises `Inexpressible`."""
        root, operation = self._api.root, self.operations[name]
        parameters = [p for p in parameters_of(root, operation) if p.place in {"path", "query"}]
        try:
            body = body_of(root, operation, with_files=not self._as_first_release)
            arguments = merged(self._translator, parameters, body)
            arguments, is_outlined = self._translator.bundle(arguments)
            fields = {
                "name": name,
                "description": _description(operation),
                "risk": risk_of(operation),
                "operation": str(operation),
                "arguments": arguments,
                "headers": paging_headers(root, operation, parameters),
                "http": http_details(root, operation, parameters, body).model_dump() or None,
            }
        except RecursionError:
            raise Inexpressible("its schemas are nested too deeply") from None
        for place, cause in tool_faults(fields):
            raise Inexpressible(f"{spelled(place) or 'its tool'} {cause}")
        self._outlined += [name] if is_outlined else []
        tool = Tool.model_validate(fields)
        response = Endpoint(tool, operation, self._shapes).response
        return tool.model_copy(update={"projection": projection_without_credentials(response)})

    def _select(self, only: Sequence[str], tags: Sequence[str]) -> list[str]:
        operations = self.operations.values()
        ids = {*self.operations, *(operation.id for operation in operations)}
        known_tags = {tag for operation in operations for tag in operation.tags}
        unknown = [
            f"{self._api.file}: no operation has the {what} {quoted(word)}."
            + suggestion(word, sorted(known))
            for what, words, known in (("id", only, ids), ("tag", tags, known_tags))
            for word in words
            if word not in known
        ]
        if unknown:
            raise SaysoError("\n".join(unknown))
        return [
            name
            for name, operation in self.operations.items()
            if not (only or tags) or {name, operation.id} & {*only} or {*operation.tags} & {*tags}
        ]


def _description(operation: Operation) -> str:
    """Only the summary and the first paragraph, because the user reads it on the card too."""
    summary, details = (
        " ".join(str(operation.fields.get(key) or "").strip().split("\n\n")[0].split())
        for key in ("summary", "description")
    )
    if details.lower().startswith(summary.lower().rstrip(".")):
        summary = ""
    elif details and summary[-1] not in ".!?:":
        summary += "."
    deprecated = "Deprecated. " if operation.fields.get("deprecated") is True else ""
    text = f"{summary} {details}".strip() or str(operation)
    return deprecated + shortened(text, _DESCRIPTION_CHARACTERS)
