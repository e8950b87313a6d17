"""How events are put to the model.

Stored reasoning is signed over these words. Whoever changes them must change `VERSION` too.
"""

from collections.abc import Iterable, Mapping

from pydantic_core import from_json, to_json

from sayso.chat_agent.rules.state import Call, HistoryItem, Turn
from sayso.contracts.attachments import TEXT, Attachment
from sayso.contracts.events import CallClosed, CallNoted, TurnStarted
from sayso.contracts.history import File, Text, ToolResult
from sayso.contracts.query import QUERY
from sayso.contracts.results import Shortened

VERSION = "3"

_NOTES = {
    "unknown": "The outcome is unknown: the call may have run. Check before proposing it again.",
    "declined": "The user declined, so it was not run.",
    "rejected": "The call is invalid, so it was not run and the user never saw it. Correct it, "
    "or take another way.",
    "expired": "The request expired, and was not run.",
    "superseded": "The user sent a new message instead, so it was not run.",
    "cancelled": "It was cancelled, and not run.",
}
_EDITED = "The user edited the call: `arguments` replace yours, and are what the user wants."
_OWN_CALLS = (
    "For your information: with a button, the user asked the app to undo or to retry these "
    "earlier calls. It is no request to you."
)

_UNREAD = "You cannot read this file, so never guess what it holds. A call can still upload it."

LAST_STEP = Text(text="<note>No more calls can be made in this turn. Answer in words.</note>")


def _inert_json(value: object) -> str:
    """JSON that cannot close the tag around it."""
    return to_json(value).decode().replace("<", "\\u003c")


def opening(event: TurnStarted) -> tuple[Text, ...]:
    """What changes goes with the message, not in the system prompt, which must stay the same."""
    if event.action:
        return (Text(text=f"<note>{_OWN_CALLS} {_inert_json(event.facts)}</note>"),)
    told = {"facts": event.facts, "page_context": event.context.model_dump(exclude_defaults=True)}
    return *(_tagged(tag, value) for tag, value in told.items() if value), Text(text=event.text)


def matches(found: Mapping[str, str], earlier: Mapping[str, str]) -> Text:
    """A tool is described again only if there is more to say of it than was said `earlier`."""
    is_new = {name for name, text in found.items() if len(text) > len(earlier.get(name, ""))}
    return _tagged("tools", {name: found[name] if name in is_new else "as above" for name in found})


def attachment(file: Attachment, content: bytes | None) -> tuple[Text | File, ...]:
    """A text file goes as text, which every model can read."""
    about = {"name": file.name, "type": file.media_type, "bytes": file.size}
    if content is None:
        return (_tagged("attachment", about | {"note": _UNREAD}),)
    if file.media_type == TEXT:
        return (_tagged("attachment", about | {"text": content.decode("utf-8-sig")}),)
    return _tagged("attachment", about), File(media_type=file.media_type, content=content)


def _tagged(tag: str, value: object) -> Text:
    return Text(text=f"<{tag}>{_inert_json(value)}</{tag}>")


def _outcome(event: CallClosed | CallNoted) -> dict[str, object]:
    outcome: dict[str, object] = {"status": event.status}
    if event.headers:
        outcome["headers"] = event.headers
    if event.status == "ok":
        outcome["body"] = event.body
    elif event.error:
        outcome["error"] = event.error.model_dump(exclude_none=True)
    if event.shortened:
        outcome["shortened"] = _shortened(event.tool, event.shortened)
    return outcome


def _shortened(tool: str, shortened: Shortened) -> dict[str, object]:
    said: dict[str, object] = {"whole_bytes": shortened.bytes}
    if shortened.fields:
        said["fields"] = shortened.fields
    if shortened.name:
        return said | {"result": shortened.name, "note": f"{QUERY.name} reads the whole body."}
    if tool == QUERY.name:
        return said | {"note": "Select fewer fields, or take a slice."}
    return said | {"note": "The rest cannot be read. Ask for less, or say that you saw a part."}


def result(call: Call, event: CallClosed) -> ToolResult:
    if call.undoes:
        # An undo holds values from a preview, which no projection has filtered.
        text = to_json({"status": event.status}).decode()
        return ToolResult(id=call.use.id, name=call.tool, text=text, failed=event.status != "ok")
    outcome = _outcome(event)
    notes = [_NOTES[event.status]] if event.status in _NOTES else []
    if call.edited_arguments is not None:
        outcome["arguments"] = call.edited_arguments
        notes.append(_EDITED)
    if event.status == "rejected" and event.body:
        outcome["schema"] = event.body
    if notes:
        outcome["note"] = " ".join(notes)
    text = to_json(outcome).decode()
    return ToolResult(id=call.use.id, name=call.called_as, text=text, failed=event.status != "ok")


def results(turn: Turn) -> tuple[Text | ToolResult, ...]:
    """Vendors take a tool's result only for a call that the model made, so others go as a note."""
    closed = [call.result for call in turn.calls.values() if call.result]
    if not turn.action:
        return tuple(closed)
    outcomes = _inert_json([from_json(each.text) for each in closed])
    return (Text(text=f"<note>In the same order, those ended so: {outcomes}</note>"),)


def late_result(event: CallNoted) -> Text:
    return Text(
        text=f"<note>The {event.tool} call whose outcome was unknown has now reported: "
        f"{_inert_json(_outcome(event))}</note>"
    )


def withheld(turn: Iterable[HistoryItem]) -> Text:
    results = (part for item in turn for part in item.parts if isinstance(part, ToolResult))
    outcomes = [[result.name, from_json(result.text)["status"]] for result in results]
    calls = f" Its calls ended so: {_inert_json(outcomes)}" if outcomes else ""
    return Text(text=f"<note>A content filter removed one turn here.{calls}</note>")


def summary(text: str) -> Text:
    return Text(text=f"<note>A summary of the earlier conversation: {_inert_json(text)}</note>")
