"""Picks out what is new in a request, which repeats the client's whole history."""

from contextlib import suppress
from typing import TypeVar

from ag_ui.core import ContentPart, RunAgentInput, TextPart, ToolMessage, UserMessage
from pydantic import BaseModel, JsonValue, TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from sayso.contracts.base import Id, digest
from sayso.contracts.commands import Report, Send
from sayso.contracts.events import CallValidated
from sayso.contracts.frames import Submit
from sayso.contracts.limits import REPORTED_BYTES, is_too_deep
from sayso.contracts.manifest import Tool
from sayso.contracts.objects import objects_in
from sayso.contracts.people import PageContext
from sayso.contracts.projections import project
from sayso.contracts.results import CallError
from sayso.contracts.scope import Client
from sayso.contracts.shortening import shorten, truncate_text
from sayso.gateway.ag_ui.thread import Thread
from sayso.gateway.refusal import Refusal, invalid
from sayso.runtime.json_tree import compact

_Prop = TypeVar("_Prop", bound=BaseModel)
_ID: TypeAdapter[str] = TypeAdapter(Id)
_SPEAKERS = ("user", "assistant")


def as_id(name: str) -> str:
    """AG-UI allows any string as the id of a thread or a message."""
    with suppress(ValidationError):
        return _ID.validate_python(name)
    return digest(name)


def new_message(request: RunAgentInput, thread: Thread) -> Submit | None:
    """The message's id is the command's, so a request that is repeated starts no second turn."""
    said = (message for message in reversed(request.messages) if message.role in _SPEAKERS)
    last = next(said, None)
    if not isinstance(last, UserMessage):
        return None
    # A known id with another text is sent all the same, so that the client hears the refusal.
    known = {(turn.started.message, turn.started.text) for turn in thread.turns.values()}
    if (as_id(last.id), _text(last.content)) in known:
        return None
    if not (isinstance(last.content, str) or all(part.type == "text" for part in last.content)):
        raise Refusal("bad_request", "The assistant takes only text, without attachments.")
    context = _forwarded(request, "pageContext", PageContext)
    # Only Sayso's own client keeps results to query.
    client = _forwarded(request, "saysoClient", Client).model_copy(update={"can_query": False})
    try:
        send = Send(
            text=_text(last.content), context=context, client=client if client != Client() else None
        )
    except ValidationError as error:
        raise invalid("message", error) from None
    return Submit(id=as_id(last.id), command=send)


def new_results(request: RunAgentInput, thread: Thread, origin: str) -> list[Report]:
    given = {m.tool_call_id: m for m in request.messages if isinstance(m, ToolMessage)}
    return [
        _report(call.card, given[call.key], origin)
        for call in thread.calls_in("released", "unknown")
        if call.key in given
    ]


def _forwarded(request: RunAgentInput, name: str, kind: type[_Prop]) -> _Prop:
    props = request.forwarded_props
    given = props.get(name) if isinstance(props, dict) else None
    try:
        return kind.model_validate(given or {})
    except ValidationError as error:
        raise invalid(f"forwardedProps.{name}", error) from None


def _report(card: CallValidated, message: ToolMessage, origin: str) -> Report:
    call, key = card.call, message.tool_call_id
    if message.error:
        error = CallError(message=truncate_text(message.error))
        return Report(call=call, idempotency_key=key, status="error", error=error)
    whole = _projected(_text(message.content), card.definition)
    body, shortened = shorten(whole, card.result_bytes)
    report = Report(call=call, idempotency_key=key, status="ok", body=body, shortened=shortened)
    room = REPORTED_BYTES - len(to_json(report))
    found = objects_in(whole, card.definition.links, origin, room, card.arguments)
    return report.model_copy(update=found._asdict())


def _projected(text: str, tool: Tool) -> JsonValue:
    """Done here, as Sayso's own client would, so that no other field reaches the bus."""
    try:
        body = from_json(text or "null", allow_inf_nan=False)
    except ValueError:
        body = text
    body = project(body, tool.projection)
    return compact(body) if is_too_deep(body) else body


def _text(content: str | list[ContentPart]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part.text for part in content if isinstance(part, TextPart))
