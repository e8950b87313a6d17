"""A conversation as a model sees it, in no vendor's format."""

from typing import Annotated, Literal

from pydantic import Field

from sayso.contracts.base import JsonObject, Record


class Text(Record):
    type: Literal["text"] = "text"
    text: str
    opaque: JsonObject | None = None


class Reasoning(Record):
    type: Literal["reasoning"] = "reasoning"
    opaque: JsonObject


class ToolUse(Record):
    type: Literal["tool_use"] = "tool_use"
    id: str
    """The vendor's id. It may hold dots, so it never goes into a subject."""
    name: str
    arguments: JsonObject
    malformed: bool = False
    """The model's input was not a JSON object. `arguments` is then empty."""
    opaque: JsonObject | None = None


class ToolResult(Record):
    type: Literal["tool_result"] = "tool_result"
    id: str
    name: str
    text: str
    failed: bool


class File(Record):
    """An image or a PDF. It is only ever in a prompt, and is never stored in this form."""

    type: Literal["file"] = "file"
    media_type: str
    content: bytes


Part = Annotated[Text | Reasoning | ToolUse | ToolResult | File, Field(discriminator="type")]


class Message(Record):
    """`opaque` is what a vendor wants back unchanged, such as a signature.

    It is sent only to the model that made it, and only under the same prompt and tools.
    """

    role: Literal["user", "assistant"]
    parts: tuple[Part, ...]


class Usage(Record):
    input_tokens: int = 0
    """Without the tokens that were read from the cache or written to it."""
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def total(self) -> int:
        cached = self.cache_read_tokens + self.cache_write_tokens
        return self.input_tokens + self.output_tokens + cached

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cache_read_tokens=self.cache_read_tokens + other.cache_read_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
        )


Stop = Literal["finished", "tool_use", "too_long", "filtered"]


class ModelReply(Record):
    parts: tuple[Part, ...]
    """Holds a `ToolUse` only if `stop` is `tool_use`, and never a blank `Text`."""
    stop: Stop
    usage: Usage = Usage()

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, Text))
