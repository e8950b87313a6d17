"""Every legal move of a call, up to its release. `__init__.py` has the picture."""

import json
from collections.abc import Collection, Iterable
from datetime import datetime

from pydantic_core import to_json

from sayso.chat_agent.rules import approvals, attachments, finding, queries, scopes, write_order
from sayso.chat_agent.rules.state import (
    Call,
    CommandContext,
    Conversation,
    Phase,
    Policy,
    Refused,
    Turn,
)
from sayso.contracts.base import Json, digest
from sayso.contracts.commands import Accept, Approval, Approve, Claim, Decline, Edit, Grant, Reject
from sayso.contracts.events import (
    AllowanceChanged,
    CallClosed,
    CallDeclined,
    CallProposed,
    CallRejected,
    CallReleased,
    CallStatus,
    CallValidated,
    EditRejected,
    Event,
)
from sayso.contracts.history import ToolResult
from sayso.contracts.limits import EDITS_PER_CALL, REFUSED_EDITS_PER_CALL
from sayso.contracts.manifest import Tool
from sayso.contracts.people import User
from sayso.contracts.results import CallError
from sayso.manifest.suggestions import no_such_tool

_TOOL_CHANGED = "The tool changed after this call was proposed."


def accept(state: Conversation, verdict: Accept, context: CommandContext) -> list[Event]:
    turn, call = _awaiting_verdict(state, verdict)
    policy, tool = context.policy, verdict.definition
    offered = scopes.offer(policy, turn.scope).tools
    # The validator knows the whole manifest, and nothing of users.
    if call.tool in policy.tools and call.tool not in offered and not call.card:
        return rejection(turn, call, no_such_tool(call.tool, offered))
    if not _is_current(tool, turn, call, policy):
        return [close(turn, call, "cancelled", _TOOL_CHANGED)]
    if queries.is_too_early(turn, call):
        return rejection(turn, call, queries.TOO_EARLY)
    files = {file.name: file for file in state.files}
    named = attachments.named_in(call.arguments, tool)
    if missing := [name for name in named if name not in files]:
        return rejection(turn, call, attachments.no_such_file(missing[0], state.files))
    card = CallValidated(
        turn=turn.number,
        step=turn.step,
        call=call.id,
        revision=call.revision,
        definition=tool,
        arguments=queries.with_default_result(state, call),
        related={name: offered[name] for name in tool.related_tools if name in offered},
        files=tuple(files[name] for name in named),
        result_bytes=tool.result_bytes or policy.result_bytes,
        expires_at=call.card.expires_at if call.card else context.now + policy.approval_timeout,
        can_always_allow=policy.always_allow and tool.risk != "destructive" and not turn.action,
        undoes=call.undoes,
        retries=call.retries,
    )
    return [card, *approvals.without_click(state, turn, call._replace(card=card), policy)]


def consequences(
    state: Conversation, turn: Turn, just_closed: set[str], policy: Policy
) -> list[Event]:
    """Cancel the writes behind one that failed, or else see which cards need no click now."""
    if cancelled := list(write_order.writes_to_cancel(turn, just_closed, policy)):
        return [close(turn, call, "cancelled", reason) for call, reason in cancelled]
    return approvals.of_waiting_cards(state, turn, policy)


def reject(state: Conversation, verdict: Reject, policy: Policy) -> list[Event]:
    turn, call = _awaiting_verdict(state, verdict)
    offer, reason = scopes.offer(policy, turn.scope), verdict.reason
    # The validator's reason could describe, suggest or name a tool that is out of scope.
    if call.tool not in offer.tools:
        return rejection(turn, call, no_such_tool(call.tool, offer.tools))
    for name in policy.tools.keys() - offer.tools.keys():
        reason = reason.replace(f", {policy.tools[name].operation}.", ".")
    schema = finding.schema_of(offer.tools[call.tool]) if call.tool in offer.findable else None
    is_new = schema and not _was_told(state, turn, to_json(schema).decode())
    return rejection(turn, call, reason, schema if is_new else None)


def _was_told(state: Conversation, turn: Turn, text: str) -> bool:
    earlier = (part for item in state.history for part in item.parts)
    parts = *earlier, *(call.result for call in turn.calls.values())
    return any(isinstance(part, ToolResult) and text in part.text for part in parts)


def rejection(turn: Turn, call: Call, reason: str, schema: Json = None) -> list[Event]:
    if call.card:
        return [EditRejected(turn=turn.number, call=call.id, reason=reason)]
    return [
        CallRejected(turn=turn.number, call=call.id, tool=call.tool, reason=reason),
        close(turn, call, "rejected", reason).model_copy(update={"body": schema}),
    ]


def edit(state: Conversation, command: Edit, context: CommandContext) -> list[Event]:
    turn, call, card = _decidable(state, command.call, context, "waiting")
    _check_ticket(call, context)
    _check_revision(card, command.revision)
    if call.accepted_edits >= EDITS_PER_CALL:
        raise Refused("not_allowed", f"A request can be edited {EDITS_PER_CALL} times at most.")
    if call.revision - call.accepted_edits > REFUSED_EDITS_PER_CALL:
        raise Refused("not_allowed", "Too many edits of this request were refused.")
    return [
        CallProposed(
            turn=turn.number,
            call=call.id,
            revision=call.revision + 1,
            tool=call.tool,
            arguments=command.arguments,
        )
    ]


def approve(state: Conversation, command: Approve | Claim, context: CommandContext) -> list[Event]:
    """Record the user's approval if this is one, and release the call if its turn has come."""
    if grant(state, command, context.policy, context.now):
        return []
    is_click = isinstance(command, Approve)
    phases: list[Phase] = ["approved", "waiting"] if is_click else ["approved"]
    turn, call, card = _decidable(state, command.call, context, *phases)
    _check_ticket(call, context)
    policy = context.policy
    events = _click(turn, call, card, command, policy) if isinstance(command, Approve) else []
    if not _is_current(card.definition, turn, call, policy):
        return [close(turn, call, "cancelled", _TOOL_CHANGED)]
    if any(c.phase != "closed" for c in write_order.earlier_writes(turn, call, policy)):
        if isinstance(command, Approve) and command.queue:
            return events
        raise Refused("not_ready", "An earlier request must finish first. Then approve this one.")
    release = CallReleased(
        turn=turn.number,
        call=call.id,
        idempotency_key=_idempotency_key(turn, call, context),
        deadline=context.now + policy.result_timeout,
        claimant=_claimant(turn, command),
    )
    return [*events, release]


def approve_all(
    state: Conversation, clicks: Iterable[Approval], context: CommandContext
) -> list[Event]:
    """Record each approval. None is released here, because one reply carries only one grant."""
    events: list[Event] = []
    for click in {click.call: click for click in clicks}.values():
        turn, call, card = _decidable(state, click.call, context, "approved", "waiting")
        _check_ticket(call, context)
        events += _click(turn, call, card, click, context.policy)
    return events


def _click(
    turn: Turn, call: Call, card: CallValidated, click: Approval, policy: Policy
) -> list[Event]:
    tool, shown = card.definition, click.shown
    _check_revision(card, click.revision)
    if shown and (shown.tool, shown.arguments) != (tool.name, card.arguments):
        raise Refused("changed", "This is no longer the request that you saw. Look at it again.")
    events = [approvals.approval(turn, card, by="user")] if call.phase == "waiting" else []
    if isinstance(click, Approve) and click.always:
        if not (card.can_always_allow and policy.always_allow):
            raise Refused("not_allowed", "This tool needs approval every time.")
        events.append(
            AllowanceChanged(
                user=turn.user, tool=tool.name, allowed=True, fingerprint=tool.fingerprint
            )
        )
    return events


def grant(
    state: Conversation, command: Approve | Claim, policy: Policy, now: datetime
) -> Grant | None:
    """The tab that won may ask again, since a reply can be lost, until the call closes."""
    turn = state.turn
    call = turn.calls.get(command.call) if turn else None
    if not (turn and call and call.card and call.release and call.phase == "released"):
        return None
    release = call.release
    is_winner = (release.claimant or release.idempotency_key) == _claimant(turn, command)
    if not is_winner or now >= release.deadline:
        return None
    # A stored card may lack `operation`, by which the page checks the arguments in the path.
    tool = call.card.definition
    if _is_current(tool, turn, call, policy):
        tool = scopes.offer(policy, turn.scope).tools[call.tool]
    return Grant(
        call=call.id,
        definition=tool,
        arguments=call.card.arguments,
        idempotency_key=release.idempotency_key,
        deadline=release.deadline,
        seconds_left=(release.deadline - now).total_seconds(),
        result_bytes=call.card.result_bytes,
    )


def decline(state: Conversation, command: Decline, context: CommandContext) -> list[Event]:
    turn, call, _ = _decidable(state, command.call, context, "waiting", "approved", "proposed")
    reason = (command.reason or "").strip() or None
    return [
        CallDeclined(turn=turn.number, call=call.id, tool=call.tool, user=turn.user, reason=reason),
        close(turn, call, "declined", reason),
    ]


def decline_all(state: Conversation, ids: Collection[str], context: CommandContext) -> list[Event]:
    """A call that has started or closed meanwhile is passed over, so that the rest still stop."""
    open_calls = state.turn.open_calls if state.turn else []
    in_time = (call for call in open_calls if call.id in ids and call.phase != "released")
    return [event for call in in_time for event in decline(state, Decline(call=call.id), context)]


def revoke(state: Conversation, tool: str, user: User | None) -> list[Event]:
    """Calls that the allowance approved, and that no tab has claimed yet, are cancelled."""
    if not (user and (fingerprint := state.allowances.get(tool))):
        return []
    events: list[Event] = [
        AllowanceChanged(user=user, tool=tool, allowed=False, fingerprint=fingerprint)
    ]
    if turn := state.turn:
        events += [
            close(turn, call, "cancelled")
            for call in turn.open_calls
            if (call.tool, call.phase, call.approved_by) == (tool, "approved", "always_allow")
        ]
    return events


def close(turn: Turn, call: Call, status: CallStatus, reason: str | None = None) -> CallClosed:
    """Close a call that has no result from a tab. Once released, it may have run."""
    return CallClosed(
        turn=turn.number,
        call=call.id,
        tool=call.tool,
        status="unknown" if call.phase == "released" else status,
        error=CallError(message=reason) if reason else None,
        shown=call.card is not None,
    )


def deadline(call: Call, policy: Policy) -> datetime:
    if call.card is None or call.phase == "proposed":
        return call.proposed_at + policy.verdict_timeout
    return call.release.deadline if call.release else call.card.expires_at


def _awaiting_verdict(state: Conversation, verdict: Accept | Reject) -> tuple[Turn, Call]:
    call = state.turn.calls.get(verdict.call) if state.turn else None
    if not (state.turn and call and (call.phase, call.revision) == ("proposed", verdict.revision)):
        raise Refused("stale", "This call is not waiting for that verdict.")
    return state.turn, call


def _decidable(
    state: Conversation, call_id: str, context: CommandContext, *phases: Phase
) -> tuple[Turn, Call, CallValidated]:
    call = state.turn.calls.get(call_id) if state.turn else None
    if not (state.turn and call and call.card) or call.phase == "closed":
        raise Refused("not_open", "This request is no longer open.")
    if call.phase == "released":
        raise Refused("taken", "This request was already approved, and is running.")
    if context.queued_at >= call.card.expires_at:
        raise Refused("expired", "This request has expired, and was not run.")
    if call.phase not in phases:
        raise Refused("not_ready", "This request cannot be decided that way now.")
    return state.turn, call, call.card


def _check_revision(card: CallValidated, revision: int) -> None:
    if revision != card.revision:
        raise Refused("changed", "The arguments were changed meanwhile. Look at them again.")


def _check_ticket(call: Call, context: CommandContext) -> None:
    """The card stays open, since another of the user's tabs may have a ticket that permits it."""
    if not scopes.ticket_permits(context.policy, context.access, call.tool):
        raise Refused("forbidden", "You no longer have permission for this request.")


def _is_current(tool: Tool, turn: Turn, call: Call, policy: Policy) -> bool:
    current = scopes.offer(policy, turn.scope).tools.get(call.tool)
    return current is not None and current.fingerprint == tool.fingerprint


def _idempotency_key(turn: Turn, call: Call, context: CommandContext) -> str:
    """Made only of what a restored store would bring back or the model would propose again.

    So if a restore offers a call that has already run, the app's API can tell by the key.
    """
    proposed = json.dumps(call.use.arguments, sort_keys=True)
    return digest(str(context.address), turn.message, call.id, call.tool, proposed)


def _claimant(turn: Turn, claim: Approve | Claim) -> str:
    """A hash, because the other tabs see the event and must not learn the nonce."""
    return digest(turn.message, claim.call, claim.nonce)
