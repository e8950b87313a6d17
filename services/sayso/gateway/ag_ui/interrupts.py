"""A card as an interrupt, and the user's decision as a resume entry."""

from typing import Annotated, NamedTuple

from ag_ui.core import Interrupt, ResumeEntry
from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError

from sayso.contracts.base import JsonObject, digest
from sayso.contracts.events import CallValidated
from sayso.contracts.limits import REASON_CHARACTERS
from sayso.gateway.ag_ui.thread import Call, Thread
from sayso.gateway.refusal import Refusal, invalid
from sayso.runtime.json_tree import compact


class Payload(BaseModel):
    # A misspelt `editedArgs` would otherwise approve the arguments that the user changed.
    model_config = ConfigDict(extra="forbid", title="Decision")

    approved: StrictBool
    edited_args: JsonObject | None = Field(default=None, alias="editedArgs")
    reason: Annotated[str, Field(max_length=REASON_CHARACTERS)] | None = None


_SCHEMA = Payload.model_json_schema()


class Decision(NamedTuple):
    call: str
    revision: int
    payload: Payload
    is_about_card: bool = True
    """False if the interrupt showed something else than this call now is."""


def _content_id(card: CallValidated) -> str:
    """In an interrupt's id, because a restored store gives the same call ids to other calls."""
    return digest(card.definition.name, compact(card.arguments))[:16]


def interrupt(call: Call) -> Interrupt:
    card, tool = call.card, call.card.definition
    details = {
        "tool": tool.name,
        "description": tool.description,
        "risk": tool.risk,
        "arguments": card.arguments,
        "parameters": tool.arguments,
    }
    return Interrupt(
        id=f"{card.call}.{card.revision}.{_content_id(card)}",
        reason="confirmation",
        message=f"Run {tool.name} with {compact(card.arguments)}?",
        response_schema=_SCHEMA,
        expires_at=card.expires_at.isoformat(timespec="milliseconds"),
        metadata=details | ({"rejectedEdit": call.rejected_edit} if call.rejected_edit else {}),
    )


def decisions(entries: list[ResumeEntry], thread: Thread) -> list[Decision]:
    """Cancelling always works, because it is a client's only way past a stale interrupt."""
    found: dict[str, Decision] = {}
    for entry in entries:
        call, revision, content, *_ = *entry.interrupt_id.split("."), "", ""
        is_known = call in thread.calls and revision.isdecimal() and len(revision) < 10
        if entry.status == "cancelled":
            if not (is_known and thread.calls[call].phase == "waiting"):
                continue
            payload = Payload(approved=False)
        elif is_known:
            payload = _payload(entry)
        else:
            raise Refusal("not_open", "This request is no longer open. Cancel it to go on.")
        card = thread.calls[call].card
        # If only the revision is out of date, the agent refuses an approval and takes a decline.
        is_about_card = content in ("", _content_id(card)) or int(revision) < card.revision
        found[call] = Decision(call, int(revision), payload, is_about_card)
    return list(found.values())


def _payload(entry: ResumeEntry) -> Payload:
    try:
        return Payload.model_validate(entry.payload)
    except ValidationError as error:
        raise invalid("resume.payload", error) from None
