"""`decide`: the events that a command causes, or `Refused`."""

from typing import assert_never

from sayso.chat_agent.rules import calls, feedback, problems, reports, turns
from sayso.chat_agent.rules.evolve import evolve_all
from sayso.chat_agent.rules.internal_commands import (
    BeginAttempt,
    FailStep,
    FinishStep,
    InternalCommand,
    Retire,
    Summarise,
)
from sayso.chat_agent.rules.state import CommandContext, Conversation, Refused
from sayso.contracts.commands import (
    Abandon,
    Accept,
    Approve,
    Claim,
    Command,
    Decide,
    Decline,
    Decorate,
    Edit,
    Erase,
    Expire,
    Feedback,
    Propose,
    Reject,
    Rename,
    Report,
    Revoke,
    Send,
    Stop,
)
from sayso.contracts.events import AnswerDecorated, ConversationErased, ConversationRenamed, Event


def decide(
    state: Conversation, command: Command | InternalCommand, context: CommandContext
) -> list[Event]:
    if state.erased and not isinstance(command, Erase | Retire):
        raise Refused("erased", "This conversation was deleted.")
    events = _direct_effects(state, command, context)
    events += turns.follow_up(state, events, context)
    if isinstance(command, Decide):
        # The approvals come last, because a decline takes back those that later writes had before.
        events += calls.approve_all(
            evolve_all(state, events, context.now), command.approve, context
        )
    return events


def _direct_effects(
    state: Conversation, command: Command | InternalCommand, context: CommandContext
) -> list[Event]:
    turn = state.turn
    match command:
        case Send():
            return turns.start(state, command, context)
        case Propose():
            return turns.start_own(state, command, context)
        case BeginAttempt():
            return turns.begin_attempt(state, command)
        case FinishStep():
            return turns.finish_step(state, command, context)
        case Accept():
            return calls.accept(state, command, context)
        case Reject():
            return calls.reject(state, command, context.policy)
        case Approve() | Claim():
            return calls.approve(state, command, context)
        case Decline():
            return calls.decline(state, command, context)
        case Decide():
            return calls.decline_all(state, command.decline, context)
        case Edit():
            return calls.edit(state, command, context)
        case Report():
            return reports.report(state, command)
        case Decorate(turn=number, step=step, decoration=decoration):
            if number > state.turns:
                raise Refused("stale", "There is no such answer.")
            return [AnswerDecorated(turn=number, step=step, **dict(decoration))]
        case Revoke(tool=tool):
            return calls.revoke(state, tool, context.user)
        case Stop(turn=number):
            return turns.end(turn, "stopped") if turn and turn.number == number else []
        case Abandon(turn=number):
            is_open = turn and turn.number == number
            return turns.end(turn, "failed", problems.ABANDONED) if turn and is_open else []
        case FailStep(attempt=attempt, problem=problem):
            return turns.end(turns.held_by(state, attempt), "failed", problem)
        case Summarise():
            return turns.summarise(state, command)
        case Expire():
            return turns.expire(turn, context) if turn else []
        case Rename(title=title):
            if not state.turns:
                raise Refused("not_open", "This conversation has no message yet.")
            return [ConversationRenamed(title=" ".join(title.split()))]
        case Feedback():
            return feedback.give(command, context)
        case Erase():
            return [ConversationErased()]
        case Retire(head=head):
            return [ConversationErased()] if context.head == head else []
        case _:
            assert_never(command)
