"""What the agent needs from a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, Self

from sayso.contracts.history import Message, ModelReply, Usage
from sayso.contracts.manifest import Tool

_DEEPEST_CAUSE = 8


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

    The message is for the operator. It is logged, so it says what to change and quotes no content.
    """

    def __init__(self, kind: Literal["transient", "overflow", "fatal"], message: str) -> None:
        super().__init__(message)
        self.kind = kind
        self.vendor_text = ""
        """The vendor's own words. They may quote the prompt, so only `sayso doctor` shows them."""
        self.retry_after: float | None = None
        """The seconds that the vendor asked us to wait."""
        self.usage = Usage()
        """What the vendor counted for a reply that came whole and could not be used."""

    @property
    def cause(self) -> str:
        """The errors beneath this one, such as `ConnectError: ConnectionRefusedError`.

        Only their types are given, because their text can quote a prompt, a key or a URL.
        """
        names: list[str] = []
        error = self.__cause__
        while error and len(names) < _DEEPEST_CAUSE:
            names.append(type(error).__name__)
            error = error.__cause__ or error.__context__
        return ": ".join(dict.fromkeys(names))

    def with_details(self, vendor_text: str, retry_after: float | None = None) -> Self:
        self.vendor_text, self.retry_after = vendor_text, retry_after
        return self


class Outage(ModelError):
    """The service failed, whatever it was asked. A fallback takes over at once."""

    def __init__(self, message: str) -> None:
        super().__init__("transient", message)


class Throttled(Outage):
    """A quota is used up for the moment."""


class Model(Protocol):
    name: str
    """`vendor:id`. Opaque parts are sent back only to the model that made them."""

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> ModelReply:
        """Ask once, with no retry. `on_text` runs on the event loop as text arrives.

        Raises `ModelError`. Cancelling it abandons the call without blocking.
        """

    async def aclose(self) -> None: ...
