"""Events in words, for a person at a terminal."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple, assert_never

from pydantic import JsonValue

from sayso.contracts import events
from sayso.contracts.cloud_events import AnyCloudEvent
from sayso.operations.terminal import count, plain, timestamp

_TYPE_WIDTH = max(map(len, events.PUBLIC_TYPES))


class _Text(NamedTuple):
    summary: str
    quotation: str = ""
    """Text that a user, a model or the app's API wrote, which may have several lines."""


def one_line(event: AnyCloudEvent) -> str:
    summary, quotation = _describe(event.data)
    text = f"{summary}: {quotation}" if quotation else summary
    return plain(f"{timestamp(event.time)}  {event.conversation}  {_type(event)}  {text}")


def audit_trail(trail: Sequence[AnyCloudEvent]) -> Iterator[str]:
    """Quoted lines start with a bar, so that a user's text cannot imitate an event's line."""
    for event in trail:
        if isinstance(event.data, events.TurnStarted):
            yield f"\nTurn {event.data.turn}"
        summary, quotation = _describe(event.data)
        yield plain(f"{timestamp(event.time)}  {_type(event)}  {summary}")
        yield from (f"    | {plain(quoted)}" for quoted in quotation.split("\n") if quotation)


def _type(event: AnyCloudEvent) -> str:
    return event.data.type.ljust(_TYPE_WIDTH)


def _json(value: JsonValue) -> str:
    return json.dumps(value, ensure_ascii=False)


def _describe(event: events.PublicEvent) -> _Text:
    match event:
        case events.TurnStarted(action=str(action)):
            return _Text(f"{event.user.subject} chose {action}")
        case events.TurnStarted():
            page = event.context.model_dump(exclude_defaults=True)
            where = f" on {_json(page)}" if page else ""
            files = "".join(f", attaching {_json(file.name)}" for file in event.files)
            return _Text(f"{event.user.subject} wrote{where}{files}", event.text)
        case events.TurnEnded(problem=problem):
            cause = f" ({problem.code})" if problem else ""
            return _Text(f"{event.outcome}{cause}", problem.message if problem else "")
        case events.StepRequested():
            return _Text(f"step {event.step}")
        case events.AnswerCompleted():
            return _Text("the model wrote", event.text)
        case events.AnswerDecorated():
            found = f"{count(len(event.links), 'link')}, {len(event.unresolved)} unresolved"
            links = "\n".join(f"{link.span.text} -> {link.target}" for link in event.links)
            return _Text(f"turn {event.turn}, step {event.step}: {event.skipped or found}", links)
        case events.CallProposed():
            return _Text(f"[{event.call}] {_proposer(event)} {event.tool} {_json(event.arguments)}")
        case events.CallValidated(definition=tool):
            return _Text(f"[{event.call}] {tool.name} ({tool.risk}) fits the manifest")
        case events.CallRejected() | events.EditRejected():
            return _Text(f"[{event.call}] does not fit the manifest", event.reason)
        case events.CallApproved(user=user):
            who = {
                "user": user.subject,
                "always_allow": f'"always allow" of {user.subject}',
                "policy": f"policy, for {user.subject},",
            }[event.by]
            return _Text(f"[{event.call}] {who} approved {event.tool} {_json(event.arguments)}")
        case events.CallDeclined(user=user):
            return _Text(f"[{event.call}] {user.subject} declined {event.tool}", event.reason or "")
        case events.CallReleased():
            return _Text(f"[{event.call}] to one tab, idempotency key {event.idempotency_key}")
        case events.CallClosed() | events.CallNoted():
            return _describe_result(event)
        case events.AllowanceChanged():
            verb = "gave" if event.allowed else "revoked"
            return _Text(f'{event.user.subject} {verb} "always allow" for {event.tool}')
        case events.HistorySummarised():
            return _Text(f"the turns before turn {event.first_kept_turn}", event.summary)
        case events.FeedbackGiven(user=user):
            did = f"gave a thumbs-{event.rating} to" if event.rating else "took back the rating of"
            return _Text(f"{user.subject} {did} turn {event.turn}", event.note or "")
        case events.ConversationErased():
            return _Text("the conversation was erased")
        case _:
            assert_never(event)


def _proposer(event: events.CallProposed) -> str:
    if event.undoes:
        return f"to undo {event.undoes}, the user proposed"
    if event.retries:
        return f"to retry {event.retries}, the user proposed"
    return "the model proposed" if event.revision == 1 else "the user edited it to"


def _describe_result(event: events.CallClosed | events.CallNoted) -> _Text:
    summary = f"[{event.call}] {event.tool}: {event.status}"
    if event.status == "unknown":
        summary += " (it may have run)"
    if error := event.error:
        return _Text(f"{summary} {error.status}" if error.status else summary, error.message)
    return _Text(summary, "" if event.body is None else _json(event.body))
