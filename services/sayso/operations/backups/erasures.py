"""Erases again what a restore brings back. The record is a list of `conversation.erased` events."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from sayso.contracts import subjects
from sayso.contracts.base import SaysoError
from sayso.contracts.cloud_events import CloudEvent
from sayso.contracts.events import ConversationErased
from sayso.contracts.subjects import EVENT_STREAM, EVERYONE, LOG_STREAM
from sayso.event_store.conversation_log import is_erased
from sayso.event_store.stored import fetch, scan
from sayso.messaging.bus import Bus
from sayso.operations.erasure import conversations_with_data, queue_erasure

Erasure = CloudEvent[ConversationErased]

_TYPE = "conversation.erased"


async def stored_erasures(bus: Bus) -> list[Erasure]:
    events = scan(bus, EVENT_STREAM, subjects.event(_TYPE, EVERYONE))
    return [found async for event in events if (found := _parse(event.payload))]


def read_erasures(file: Path) -> list[Erasure]:
    """From what `sayso events tail --type conversation.erased --json` printed."""
    erasures = []
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        if erasure := _parse(line):
            erasures.append(erasure)
        elif line.strip():
            raise SaysoError(
                f"Line {number} of {file} is not a {_TYPE} event. Nothing was changed."
            )
    return erasures


async def queue_erasures(bus: Bus, erasures: Iterable[Erasure]) -> int:
    """Ask the chat-agents to erase each conversation that is back. Returns how many those are."""
    latest = {each.address: each.time for each in sorted(erasures, key=lambda each: each.time)}
    held = set()
    for owner in {address.owner for address in latest}:
        held |= await conversations_with_data(bus, owner)
    queued = 0
    for address in held & latest.keys():
        first = await fetch(bus, LOG_STREAM, sequence=1, subject=subjects.log(address))
        # Once retention has removed a tombstone, a new conversation can have the same id.
        if first is None or first.time <= latest[address] or await is_erased(bus, address):
            await queue_erasure(bus, address)
            queued += 1
    return queued


def _parse(line: bytes) -> Erasure | None:
    try:
        erasure = Erasure.model_validate_json(line)
    except ValidationError:
        return None
    return erasure if erasure.type == f"sayso.{_TYPE}.v1" else None
