"""The client's list of messages, and the events that bring it in line with the log.

Text can only be appended. Anything else, such as links or a second attempt, takes a snapshot, and
a client drops whatever a snapshot leaves out. So the client's own messages go back to it as they
came. They are never stored, and never shown to a model.
"""

from collections.abc import Iterator

from ag_ui import core

from sayso.contracts.commands import Grant
from sayso.gateway.ag_ui.request import as_id
from sayso.gateway.ag_ui.thread import Thread, Turn
from sayso.runtime.json_tree import compact

Events = Iterator[core.BaseEvent]


class Transcript:
    def __init__(self, conversation: str, messages: list[core.Message]) -> None:
        self._conversation = conversation
        self._messages = {message.id: message for message in messages}
        self._asked = {as_id(message.id) for message in messages if message.role == "user"}
        self._wants_history = not messages
        self._open: str | None = None
        self._stale = False

    def follow(self, thread: Thread) -> Events:
        """Stream whatever text is new."""
        for turn in thread.turns.values():
            question = turn.started
            if question.message not in self._asked:
                if not (self._wants_history or turn is thread.latest):
                    continue
                self._asked.add(question.message)
                self._messages[question.message] = core.UserMessage(
                    id=question.message, content=question.text
                )
                self._stale = True
            for step, answer in turn.answers.items():
                yield from self._show(f"{self._prefix(turn)}{step}", answer.text)

    def finish(self, thread: Thread) -> Events:
        yield from self.follow(thread)
        for turn in thread.turns.values():
            prefix = self._prefix(turn)
            kept = {f"{prefix}{step}" for step in turn.answers}
            for dropped in {id for id in self._messages if id.startswith(prefix)} - kept:
                del self._messages[dropped]
                self._stale = True
        yield from self._flush()

    def _prefix(self, turn: Turn) -> str:
        return f"{self._conversation}-answer-{turn.started.turn}-"

    def _show(self, id: str, text: str) -> Events:
        message = self._messages.get(id)
        shown = (message.content or "") if isinstance(message, core.AssistantMessage) else ""
        if text == shown:
            return
        only_grew = text.startswith(shown)
        if only_grew and self._open != id:
            yield from self._flush()
            self._open = id
            yield core.TextMessageStartEvent(message_id=id, role="assistant")
        self._messages[id] = core.AssistantMessage(id=id, content=text)
        if only_grew:
            yield core.TextMessageContentEvent(message_id=id, delta=text[len(shown) :])
        else:
            self._stale = True
            yield from self._flush()

    def _flush(self) -> Events:
        if self._open:
            yield core.TextMessageEndEvent(message_id=self._open)
        if self._stale:
            yield core.MessagesSnapshotEvent(messages=list(self._messages.values()))
        self._open, self._stale = None, False


def tool_call(grant: Grant) -> Events:
    """In a message of its own, because CopilotKit runs only the calls of new messages."""
    id = grant.idempotency_key
    yield core.ToolCallStartEvent(
        tool_call_id=id, tool_call_name=grant.definition.name, parent_message_id=f"call-{id}"
    )
    yield core.ToolCallArgsEvent(tool_call_id=id, delta=compact(grant.arguments))
    yield core.ToolCallEndEvent(tool_call_id=id)
