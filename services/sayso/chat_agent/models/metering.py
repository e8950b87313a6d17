"""How many tokens one call of a model used.

Vendors give their count at the end of a reply, but they also charge for a reply that is stopped or
breaks off. Such a call is estimated, or a user who always stopped just in time would use nothing.
"""

from dataclasses import dataclass
from typing import NamedTuple

from pydantic_core import to_json

from sayso.chat_agent.models.port import ModelError, Prompt
from sayso.contracts.history import File, ModelReply, Usage
from sayso.contracts.limits import BYTES_PER_TOKEN


class Used(NamedTuple):
    usage: Usage
    is_estimate: bool = False


@dataclass
class Meter:
    prompt: Prompt
    streamed_bytes: int = 0

    def add_text(self, text: str) -> None:
        self.streamed_bytes += len(text.encode(errors="replace"))

    def replied(self, reply: ModelReply) -> Used:
        """Some servers that imitate OpenAI's give no count at all."""
        if reply.usage.total or not reply.parts:
            return Used(reply.usage)
        return self._estimate(len(to_json(reply.parts, exclude_none=True)))

    def failed(self, error: ModelError) -> Used:
        """A request that failed before any text is taken to be free."""
        if error.usage.total or not self.streamed_bytes:
            return Used(error.usage)
        return self._estimate(self.streamed_bytes)

    def stopped(self) -> Used:
        return self._estimate(self.streamed_bytes)

    def _estimate(self, output_bytes: int) -> Used:
        """Images and PDFs are left out, since their bytes say little about their tokens."""
        prompt = self.prompt
        tools = [(tool.name, tool.description, tool.arguments) for tool in prompt.tools]
        parts = [p for message in prompt.messages for p in message.parts if not isinstance(p, File)]
        input_bytes = len(to_json([prompt.system, tools, parts], exclude_none=True))
        usage = Usage(
            input_tokens=input_bytes // BYTES_PER_TOKEN,
            output_tokens=output_bytes // BYTES_PER_TOKEN,
        )
        return Used(usage, is_estimate=True)
