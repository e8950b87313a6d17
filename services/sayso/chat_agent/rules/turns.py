"""Every legal move of a turn. `__init__.py` has the picture."""

from datetime import datetime

from sayso.chat_agent.prompting.facts import facts
from sayso.chat_agent.rules import (
    attachments,
    budgets,
    calls,
    finding,
    objects,
    own_calls,
    problems,
    scopes,
)
from sayso.chat_agent.rules.evolve import evolve, evolve_all
from sayso.chat_agent.rules.internal_commands import Attempt, BeginAttempt, FinishStep, Summarise
from sayso.chat_agent.rules.state import Call, CommandContext, Conversation, Policy, Refused, Turn
from sayso.contracts.commands import STORE_FULL, Propose, Send
from sayso.contracts.events import (
    AllowanceChanged,
    AnswerCompleted,
    CallClosed,
    CallProposed,
    CallStatus,
    Event,
    Problem,
    StepRecorded,
    StepRequested,
    StepStarted,
    TurnEnded,
    TurnOutcome,
    TurnStarted,
)
from sayso.contracts.history import Text
from sayso.contracts.log import OpenTurn
from sayso.contracts.people import PageContext
from sayso.contracts.scope import Client
from sayso.manifest.slips import mended

_ENDINGS = {"too_long": problems.CUT_SHORT, "filtered": problems.FILTERED}


def start(state: Conversation, command: Send, context: CommandContext) -> list[Event]:
    policy, client = context.policy, command.client or Client()
    started = _started(state, command.text, client, context)
    budgets.check(context)
    findable = scopes.offer(policy, started.scope).findable
    told = {
        "context": command.context,
        "files": attachments.received(command.files, state.files, policy.context_budget),
        "facts": facts(context, client),
        "matches": finding.matches(policy, command.text, findable),
    }
    return [
        *(end(state.turn, "superseded") if state.turn else []),
        started.model_copy(update=told),
        _request(started.turn, 1, policy),
    ]


def start_own(state: Conversation, command: Propose, context: CommandContext) -> list[Event]:
    """A turn that begins with the user's own calls, and ends when they have closed."""
    policy, limit = context.policy, context.policy.max_calls_per_step
    if state.turn:
        raise Refused("not_ready", "Finish or stop what is under way first.")
    if len(command.calls) > limit:
        raise Refused("too_large", f"At most {limit} calls can be proposed at once.")
    started = _started(state, own_calls.TEXTS[command.action], command.client or Client(), context)
    proposed = own_calls.proposals(state, command)
    if any(call.tool not in scopes.offer(policy, started.scope).tools for call in proposed):
        raise Refused("forbidden", "You do not have permission for this request.")
    told = {"action": command.action, "facts": own_calls.facts(state, proposed)}
    return [started.model_copy(update=told), *proposed]


def _started(
    state: Conversation, text: str, client: Client, context: CommandContext
) -> TurnStarted:
    if context.user is None:
        raise Refused("no_user", "A message needs a user.")
    if context.store_full:
        raise Refused.because(STORE_FULL)
    scope = scopes.resolve(context.policy, context.access, client)
    return TurnStarted(
        turn=state.turns + 1,
        message=context.command_id,
        user=context.user,
        text=text,
        context=PageContext(),
        setup=scopes.offer(context.policy, scope).setup,
        scope=scope,
    )


def end(turn: Turn, outcome: TurnOutcome, problem: Problem | None = None) -> list[Event]:
    status: CallStatus = "superseded" if outcome == "superseded" else "cancelled"
    return [
        *(calls.close(turn, call, status) for call in turn.open_calls),
        TurnEnded(
            turn=turn.number,
            outcome=outcome,
            problem=problem,
            usage=turn.usage,
            unread=turn.unread,
            user=turn.user,
            assistant=turn.scope.assistant,
            model=turn.model,
            first_word_seconds=_first_word_seconds(turn),
        ),
    ]


def _first_word_seconds(turn: Turn) -> float | None:
    if turn.first_word_at is None:
        return None
    # The two times can come from two replicas, whose clocks differ a little.
    return round(max((turn.first_word_at - turn.started_at).total_seconds(), 0), 3)


def begin_attempt(state: Conversation, command: BeginAttempt) -> list[Event]:
    turn = _awaiting_model(state, command.turn, command.step)
    return [StepStarted(turn=turn.number, step=turn.step, attempt=turn.attempt + 1)]


def latest_attempt(state: Conversation, number: int, step: int) -> Attempt:
    turn = _awaiting_model(state, number, step)
    return Attempt(turn.number, turn.step, turn.attempt, turn.message)


def held_by(state: Conversation, attempt: Attempt) -> Turn:
    """The turn, if this attempt may still write to it."""
    if latest_attempt(state, attempt.turn, attempt.step) != attempt:
        raise Refused("overtaken", "A later attempt has this step.")
    return _awaiting_model(state, attempt.turn, attempt.step)


def finish_step(state: Conversation, command: FinishStep, context: CommandContext) -> list[Event]:
    turn, reply = held_by(state, command.attempt), command.reply
    recorded = StepRecorded(
        turn=turn.number,
        step=turn.step,
        reply=reply,
        setup=command.setup,
        model=command.model,
        prompt=command.prompt,
        unread=command.unread,
        first_word_at=(command.first_word_at or context.now) if reply.text else None,
    )
    turn = evolve(state, recorded, context.now).turn or turn
    events: list[Event] = [recorded]
    if reply.text:
        events.append(
            AnswerCompleted(
                turn=turn.number,
                step=turn.step,
                text=reply.text,
                context=turn.context,
                objects=objects.for_text(state.objects, reply.text),
            )
        )
    if turn.calls and not turn.last_step:
        return events + _proposals(turn, context.policy)
    problem = problems.STEP_LIMIT if turn.calls else _ENDINGS.get(reply.stop)
    if problem is None and not reply.text:
        problem = problems.EMPTY_ANSWER
    return events + end(turn, "failed" if problem else "completed", problem)


def summarise(state: Conversation, command: Summarise) -> list[Event]:
    held_by(state, command.attempt)
    summary, first = command.summary, command.summary.first_kept_turn
    kept = (part for item in state.history if item.turn >= first for part in item.parts)
    text = "\n".join([summary.summary, *(part.text for part in kept if isinstance(part, Text))])
    return [summary.model_copy(update={"objects": objects.for_summary(state.objects, text, first)})]


def expire(turn: Turn, context: CommandContext) -> list[Event]:
    policy, now = context.policy, context.queued_at
    if turn.awaits_model:
        late = now >= deadline(turn, policy)
        return end(turn, "failed", problems.MODEL_TIMEOUT) if late else []
    overdue = [call for call in turn.open_calls if now >= calls.deadline(call, policy)]
    if any(call.card is None for call in overdue):
        return end(turn, "failed", problems.NO_VERDICT)
    events: list[Event] = []
    for call in overdue:
        if call.phase == "proposed":
            events += calls.rejection(turn, call, "The edit could not be checked in time.")
        else:
            events.append(calls.close(turn, call, "expired"))
    return events


def follow_up(state: Conversation, events: list[Event], context: CommandContext) -> list[Event]:
    """If `events` close calls or allow a tool: what that means for other calls and the step."""
    just_closed = {event.call for event in events if isinstance(event, CallClosed)}
    if not (just_closed or any(isinstance(event, AllowanceChanged) for event in events)):
        return []
    state = evolve_all(state, events, context.now)
    if (turn := state.turn) is None or turn.awaits_model:
        return []
    consequences = calls.consequences(state, turn, just_closed, context.policy)
    turn = evolve_all(state, consequences, context.now).turn or turn
    return consequences if turn.open_calls else consequences + _after_step(turn, context)


def _after_step(turn: Turn, context: CommandContext) -> list[Event]:
    if turn.action:
        problem = own_calls.problem(turn)
        return end(turn, "failed" if problem else "completed", problem)
    if len(turn.rejected_steps) >= context.policy.max_rejected_steps:
        return end(turn, "failed", problems.INVALID_CALLS)
    return [_request(turn.number, turn.step + 1, context.policy)]


def open_turn(state: Conversation, policy: Policy) -> OpenTurn | None:
    if (turn := state.turn) is None:
        return None
    phases = {call.phase for call in turn.open_calls}
    return OpenTurn(
        number=turn.number,
        deadline=deadline(turn, policy),
        # An approved write behind a card waits for the user as well.
        working="waiting" not in phases or bool(phases & {"proposed", "released"}),
        awaits_verdict="proposed" in phases,
    )


def deadline(turn: Turn, policy: Policy) -> datetime:
    if turn.awaits_model:
        return turn.step_requested_at + policy.step_timeout
    return min(calls.deadline(call, policy) for call in turn.open_calls)


def _request(turn: int, step: int, policy: Policy) -> StepRequested:
    return StepRequested(turn=turn, step=step, last=step >= policy.max_steps)


def _proposals(turn: Turn, policy: Policy) -> list[Event]:
    events: list[Event] = []
    offer = scopes.offer(policy, turn.scope)
    for count, call in enumerate(turn.calls.values(), 1):
        if call.use.malformed:
            events += calls.rejection(turn, call, "The arguments were not a valid JSON object.")
        elif count > policy.max_calls_per_step:
            reason = f"At most {policy.max_calls_per_step} calls can be proposed at once."
            events += calls.rejection(turn, call, reason)
        elif call.tool in finding.USAGE and call.tool in offer.tools:
            events += _answered_here(turn, call, offer, policy)
        else:
            tool = offer.tools.get(call.tool)
            events.append(
                CallProposed(
                    turn=turn.number,
                    call=call.id,
                    revision=call.revision,
                    tool=call.tool,
                    arguments=mended(call.arguments, tool.arguments) if tool else call.arguments,
                )
            )
    return events


def _answered_here(turn: Turn, call: Call, offer: scopes.Offer, policy: Policy) -> list[Event]:
    """A search needs no browser. A `sayso_call` gets here only if it could not be unwrapped."""
    query = call.arguments.get("query")
    if call.tool != finding.FIND_TOOLS.name or not isinstance(query, str):
        return calls.rejection(turn, call, finding.USAGE[call.tool])
    body = {"tools": finding.search(policy, query, offer.findable)}
    return [calls.close(turn, call, "ok").model_copy(update={"body": body})]


def _awaiting_model(state: Conversation, number: int, step: int) -> Turn:
    turn = state.turn
    if not (turn and turn.awaits_model and (turn.number, turn.step) == (number, step)):
        raise Refused("stale", "This step is over.")
    return turn
