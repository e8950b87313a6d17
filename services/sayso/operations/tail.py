"""Follows the stream of events."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from fnmatch import filter as matching

from sayso.contracts import subjects
from sayso.contracts.base import SaysoError
from sayso.contracts.cloud_events import AnyCloudEvent
from sayso.contracts.events import PUBLIC_TYPES
from sayso.contracts.subjects import EVENT_STREAM, Address
from sayso.event_store.stored import Stored, last_before, scan
from sayso.messaging.bus import Bus, Outage
from sayso.operations import event_text
from sayso.operations.terminal import json_line, plain

_POLL_SECONDS = 0.2


def selected_types(given: Sequence[str]) -> set[str]:
    """Each `--type` is a list of names or patterns, separated by commas."""
    return {name for patterns in given for each in patterns.split(",") for name in _types(each)}


def _types(pattern: str) -> list[str]:
    short = pattern.strip().lower().removeprefix("sayso.").removesuffix(".v1")
    if names := matching(PUBLIC_TYPES, short):
        return names
    raise SaysoError(f"No event has the type {pattern!r}. The types: {', '.join(PUBLIC_TYPES)}.")


async def tail(
    bus: Bus, types: set[str], conversation: str, after: int, *, follow: bool
) -> AsyncIterator[Stored]:
    """The events after sequence `after`. When following, it waits for an outage to end.

    With no `types` it gives every type, even one that only a later release knows.
    """
    kind = next(iter(types)) if len(types) == 1 else "*.*"
    subject = subjects.event(kind, Address("*", conversation))
    while True:
        try:
            newest = await last_before(bus, EVENT_STREAM, None)
            async for stored in scan(bus, EVENT_STREAM, subject, after=after):
                after = stored.sequence
                if not types or ".".join(stored.subject.split(".")[2:4]) in types:
                    yield stored
            after = max(after, newest)
        except Outage:
            if not follow or bus.nats.is_closed:
                raise
        # Before Python 3.12, a Ctrl-C that comes together with a reply from NATS raises nothing.
        if not follow or ((task := asyncio.current_task()) and task.cancelling()):
            return
        await asyncio.sleep(_POLL_SECONDS)


def render(stored: Stored, *, as_json: bool) -> str:
    """An event that this release cannot read, such as one of a new type, is printed raw."""
    text = stored.payload.decode(errors="replace")
    try:
        if as_json:
            return json_line(json.loads(text))
        return event_text.one_line(AnyCloudEvent.model_validate_json(text))
    except ValueError:
        return json_line(text) if as_json else plain(f"{stored.subject}  {text}")
