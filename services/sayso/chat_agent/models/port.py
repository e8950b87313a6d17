"""What the agent needs from a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from sayso.contracts.history import Message, ModelReply
from sayso.contracts.manifest import Tool


@dataclass(frozen=True)
class Prompt:
    system: str
    tools: Sequence[Tool]
    """May be empty although `messages` hold calls."""
    messages: Sequence[Message]
    """Roles alternate, from a user message to a user message. Each `ToolUse` has its result at the
    start of the next message, which may go on with text."""


class ModelError(Exception):
    """`transient` is tried again, `overflow` is tried after a summary, `fatal` ends the turn.

    The message is shown to the user and logged, so it says what to change and quotes no content.
    """

    def __init__(self, kind: Literal["transient", "overflow", "fatal"], message: str) -> None:
        super().__init__(message)
        self.kind = kind


class Model(Protocol):
    name: str
    """`vendor:id`. Opaque parts are sent back only to the model that made them."""

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> ModelReply:
        """Make one call, with no retry. `on_text` runs on the event loop as text arrives.

        Raises `ModelError`. Cancelling it abandons the call without blocking.
        """

    async def aclose(self) -> None: ...
