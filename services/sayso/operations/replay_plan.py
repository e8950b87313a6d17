"""What replaying a dead letter can do.

A replay never sends the letter's own payload. It announces an event of the conversation's log
again, so it cannot bring back what was erased, and it never acts in a user's name.
"""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import ValidationError

from sayso.contracts import subjects
from sayso.contracts.cloud_events import AnyCloudEvent
from sayso.contracts.commands import Decorate, Erase, QueuedCommand, may_send
from sayso.contracts.events import AnswerCompleted, AnswerDecorated, ConversationErased, TurnEnded
from sayso.contracts.log import DeadLetter


class ReplayPlan(NamedTuple):
    reason: str
    """Ends a sentence for the operator: what a replay does, or why it can do nothing."""
    action: AnyCloudEvent | Erase | None = None
    """The event to announce again, or an erasure. None if the letter cannot be replayed."""


def plan_replay(letter: DeadLetter, trail: Sequence[AnyCloudEvent]) -> ReplayPlan:
    """`trail` is every public event of the letter's conversation, oldest first."""
    if trail and isinstance(trail[-1].data, ConversationErased):
        return ReplayPlan("its conversation was erased, so what is left of it is purged", Erase())
    try:
        if letter.consumer == subjects.COMMANDS.name:
            return _plan_command(
                QueuedCommand.model_validate_json(letter.payload), letter.subject, trail
            )
        return _plan_event(AnyCloudEvent.model_validate_json(letter.payload).id, trail)
    except ValidationError:
        return ReplayPlan("it cannot be read")


def _plan_command(
    queued: QueuedCommand, subject: str, trail: Sequence[AnyCloudEvent]
) -> ReplayPlan:
    command, sender = queued.command, subjects.sender_of(subject)
    if not may_send(sender, command):
        return ReplayPlan("its sender may not give this command")
    if isinstance(command, Erase):
        return ReplayPlan("the conversation is erased, as was asked", command)
    if isinstance(command, Decorate):
        return _plan_event(queued.id, trail)  # Its id is that of the answer's event.
    if sender == "user":
        return ReplayPlan(
            f"the user was told that `{command.type}` failed, and only they can redo it"
        )
    return ReplayPlan("its turn has ended with an error, or ends at its deadline")


def _plan_event(event_id: str, trail: Sequence[AnyCloudEvent]) -> ReplayPlan:
    event = next((each for each in trail if each.id == event_id), None)
    if event is None:
        return ReplayPlan("the log has no such event")
    data, history = event.data, [each.data for each in trail]
    if isinstance(data, AnswerCompleted):
        decorated = {(e.turn, e.step) for e in history if isinstance(e, AnswerDecorated)}
        if (data.turn, data.step) in decorated:
            return ReplayPlan("the answer already has its links")
        return ReplayPlan("the answer is decorated again", event)
    if getattr(data, "turn", None) in {e.turn for e in history if isinstance(e, TurnEnded)}:
        return ReplayPlan("its turn has already ended, and only the user can ask again")
    return ReplayPlan("its turn is still open, so the work is done again", event)
