"""The manifest: every call that the model may propose."""

import json
from collections.abc import Collection
from fnmatch import filter as fitting
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StringConstraints

from sayso.contracts.base import Id, JsonObject, Record, digest, optional
from sayso.contracts.limits import MOST_RESULT_BYTES

Risk = Literal["read", "write", "destructive"]

ToolPattern = Annotated[str, StringConstraints(pattern=r"^!?[a-zA-Z0-9_*?-]{1,64}$")]
"""A tool's name, in which `*` stands for any characters and `?` for one.

After a `!`, it takes tools away from those that the rest of its list gives.
"""

OWN_TOOL_NAMES = ("sayso_query", "sayso_find_tools", "sayso_call")

LINK_RULES_PER_TOOL = 16

_LATER_FIELDS = {"result_bytes", "headers", "moves_page", "title", "preview", "lookups", "undo"}


def matching(names: frozenset[str], patterns: Collection[str]) -> frozenset[str]:
    given = _fitting_any(names, [pattern for pattern in patterns if not pattern.startswith("!")])
    excluded = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
    return given - _fitting_any(given, excluded)


def _fitting_any(names: frozenset[str], patterns: Collection[str]) -> frozenset[str]:
    wild = (pattern for pattern in patterns if "*" in pattern or "?" in pattern)
    return names.intersection(patterns).union(*(fitting(names, pattern) for pattern in wild))


class Http(Record):
    """What `sayso manifest routes` needs to know beside a tool's operation and arguments."""

    model_config = ConfigDict(extra="forbid")

    base_path: str = optional("")
    """What comes before the operation's path, such as `/api/v1`."""
    body_type: str | None = optional()
    """The body's media type. JSON by default."""
    styles: dict[Literal["path", "query", "body"], dict[str, str]] = optional({})
    """By the API's name for a parameter, how its list or object is written, such as `comma`."""


DottedPath = Annotated[str, StringConstraints(min_length=1, max_length=200)]
"""A field of a response, such as `milestone.id`. It passes through lists, as a projection does."""


class RelatedCall(Record):
    """A call to another tool, about the same object or about one that it refers to."""

    model_config = ConfigDict(extra="forbid")

    tool: Id
    arguments: dict[str, str] = optional({})
    """For each argument of that tool, the argument of this one whose value it takes."""


class Preview(RelatedCall):
    """The read that fetches the object which a write changes. Its response stays in the page."""

    name: DottedPath | None = optional()
    """What people call the object."""
    fields: dict[str, DottedPath] = optional({})
    """For each argument, where its present value is, in the form that the argument takes."""
    details: list[DottedPath] = optional([], max_length=8)
    """What else the card shows of the object, such as the things that a delete takes with it."""


class Lookup(RelatedCall):
    """The read that turns an id into a name. For a list of ids it runs once for each."""

    name: DottedPath


class Removal(RelatedCall):
    """The call that deletes what a create has made."""

    from_result: dict[str, DottedPath] = optional({})
    """The arguments that come from the create's response, such as the new object's id."""


Template = Annotated[str, StringConstraints(min_length=1, max_length=200)]
"""Text in which braces name a field of one object, such as `#{number}`.

`{arguments.shelf}` is an argument of the call.
"""


class LinkRule(Record):
    """Which objects of a response have a page in the app, and how people name them."""

    model_config = ConfigDict(extra="forbid")

    objects: DottedPath | None = optional()
    """Without this, the response itself or, if it is a list, each of its items."""
    names: Annotated[list[Template], Field(min_length=1, max_length=4)]
    url: Template
    title: Template | None = optional()
    """Shown on hover."""


class Tool(Record):
    name: Annotated[str, StringConstraints(pattern=r"^[a-zA-Z0-9_-]{1,64}$")]
    description: Annotated[str, StringConstraints(min_length=1)]
    risk: Risk
    arguments: JsonObject = Field(default={"type": "object", "additionalProperties": False})
    """A JSON Schema whose root is an object."""
    projection: list[str] | None = None
    """The response's fields to keep, as dotted paths that pass through lists. None keeps all."""
    operation: str | None = optional(pattern=r"^[A-Z]+ /")
    """The method and path, such as `GET /books/{id}`. It says which arguments fill the path."""
    result_bytes: int | None = optional(ge=256, le=MOST_RESULT_BYTES)
    """How much of a result the model gets, in place of `SAYSO_RESULT_BYTES`."""
    headers: list[Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,64}$")]] = optional(
        []
    )
    """The response headers to pass on, such as `X-Total-Count`."""
    moves_page: bool = optional(False)
    """It only changes what the page shows, so it runs without a card."""
    title: str | None = optional(min_length=1, max_length=200)
    """What the card says, such as `Delete finding {id}`. Braces name arguments."""
    preview: Preview | None = optional()
    lookups: dict[str, Lookup] = optional({})
    """For each argument that holds another object's id, how to find that object's name."""
    undo: Literal["restore"] | Removal | None = optional()
    """`restore` calls this tool again, with the values that its preview found."""
    links: list[LinkRule] = optional([], max_length=LINK_RULES_PER_TOOL)
    """The objects in its response that an answer can link to."""
    http: Http | None = Field(default=None, exclude=True)
    """Never sent with a card, because a page takes its routes only from the app's own bundle."""

    @property
    def undone_by(self) -> str | None:
        """The name of the tool that an undo calls."""
        if isinstance(self.undo, Removal):
            return self.undo.tool
        return self.name if self.undo else None

    @property
    def related_tools(self) -> list[str]:
        """The names of the other tools that a page needs for this one's card and its undo."""
        calls = self.preview, *self.lookups.values(), self.undo
        return sorted({call.tool for call in calls if isinstance(call, RelatedCall)})

    @property
    def fingerprint(self) -> str:
        """Differs whenever a card for this tool would show or allow something else."""
        shown = [self.name, self.description, self.risk, self.arguments, self.projection]
        # These count only when they are set, so that stored allowances outlive an upgrade.
        added = self.model_dump(include=_LATER_FIELDS)
        return digest(json.dumps([*shown, added] if added else shown, sort_keys=True))


class Assistant(Record):
    """What a ticket's `assistant` claim chooses."""

    model_config = ConfigDict(extra="forbid")

    instructions: str | None = optional()
    """Added to the system prompt, after the manifest's own."""
    tools: list[ToolPattern] | None = optional()
    """Names or patterns. Without this, it has every tool."""


class Manifest(Record):
    """Every call that the model may propose."""

    # In a file an unknown key is a typo, although in an event it is a later release's field.
    model_config = ConfigDict(extra="forbid")

    editor_schema: str | None = Field(default=None, alias="$schema", exclude=True)
    """Where an editor finds the JSON Schema of manifests. Sayso does not read it."""
    version: Literal[1] = 1
    instructions: str | None = optional()
    """Added to the system prompt."""
    search: bool = optional(False)
    """The model searches for tools, and is not sent them all."""
    pinned: list[ToolPattern] = optional([])
    """With `search`, the tools that the model is always sent."""
    assistants: dict[Id, Assistant] = optional({})
    tools: list[Annotated[Tool, Field(json_schema_extra={"unevaluatedProperties": False})]]
