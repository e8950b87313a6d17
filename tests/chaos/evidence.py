"""What a chaos run leaves behind: NATS's streams, the API's own record, and the tabs' memories."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sayso.contracts import subjects
from sayso.contracts.cloud_events import AnyCloudEvent
from sayso.contracts.commands import Reply, UserCommand
from sayso.contracts.events import BrowserEvent
from sayso.contracts.log import Entry, Index
from sayso.contracts.subjects import Address
from tests.support.observing import stored


class View(NamedTuple):
    """The events that one tab was sent, from its opening or a `reset` until the next."""

    address: Address
    events: list[BrowserEvent]


class Exchange(NamedTuple):
    """A command, and the reply on which its tab acted."""

    address: Address
    command: UserCommand
    reply: Reply


@dataclass
class Evidence:
    views: list[View] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    api_calls: list[dict] = field(default_factory=list)
    """As the demo's `/api/calls` gives them, in the order in which they ran."""
    log: dict[Address, dict[int, Entry]] = field(default_factory=dict)
    """Each conversation's entries, by their sequence in the stream."""
    announced: list[AnyCloudEvent] = field(default_factory=list)
    listed: set[Address] = field(default_factory=set)
    queued: list[Address] = field(default_factory=list)
    dead_letters: list[Address] = field(default_factory=list)
    bystanders: set[str] = field(default_factory=set)
    """Owners whose tabs were not the run's own, so that their conversations cannot be checked."""


async def with_streams(evidence, bus):
    """A copy of the evidence that has what NATS holds now."""
    log = defaultdict(dict)
    for message in await stored(bus, subjects.LOG_STREAM):
        entry = Entry.model_validate_json(message.payload)
        log[Address.of(message.subject)][message.sequence] = entry
    announced = await stored(bus, subjects.EVENT_STREAM)
    return replace(
        evidence,
        log=dict(log),
        announced=[AnyCloudEvent.model_validate_json(message.payload) for message in announced],
        listed={
            Address(message.subject.rpartition(".")[2], listing.id)
            for message in await stored(bus, subjects.INDEX_STREAM, subjects.index("*"))
            for listing in Index.model_validate_json(message.payload).conversations
        },
        queued=[Address.of(m.subject) for m in await stored(bus, subjects.COMMAND_STREAM)],
        dead_letters=[Address.of(m.subject) for m in await stored(bus, subjects.DEAD_STREAM)],
    )
