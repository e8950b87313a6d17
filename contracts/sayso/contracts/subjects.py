"""Every NATS subject, stream and durable consumer."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple


class Address(NamedTuple):
    """A conversation. Its subjects all end in these two tokens, so that all can be purged."""

    owner: str
    conversation: str

    def __str__(self) -> str:
        return f"{self.owner}.{self.conversation}"

    @classmethod
    def of(cls, subject: str) -> "Address":
        return cls(*subject.rsplit(".", 2)[1:])


EVERYONE = Address("*", "*")

LOG_STREAM = "SAYSO_LOG"
INDEX_STREAM = "SAYSO_INDEX"
COMMAND_STREAM = "SAYSO_COMMANDS"
EVENT_STREAM = "SAYSO_EVENTS"
DEAD_STREAM = "SAYSO_DEAD"


def log(address: Address) -> str:
    return f"sayso.log.{address}"


def file(kind: str, address: Address) -> str:
    """A `piece` of a file's bytes, or its `record`. They are in the log's stream, so they count
    towards its limit and are part of its backups."""
    return f"sayso.files.{kind}.{address}"


def index(owner: str) -> str:
    return f"sayso.index.{owner}"


def usage(owner: str, day: date) -> str:
    """A user's tokens in the month of `day`. It is one token in the index's stream, so it needs no
    stream or permission of its own."""
    return index(f"usage-{day:%Y-%m}-{owner}")


def is_usage(subject: str) -> bool:
    return subject.startswith(index("usage-"))


def command(sender: str, address: Address) -> str:
    return f"sayso.commands.{sender}.{address}"


def sender_of(command_subject: str) -> str:
    return command_subject.split(".")[2]


def event(event_type: str, address: Address) -> str:
    """An event's type is always two tokens, so `*.*` matches every type."""
    return f"sayso.events.{event_type}.{address}"


def dead_letter(consumer: str, address: Address) -> str:
    return f"sayso.dead.{consumer}.{address}"


def live(kind: str, address: Address) -> str:
    """Not stored. `entry` is the log's RePublish, and `delta` is text being written."""
    return f"sayso.live.{kind}.{address}"


def signal(kind: str, address: Address) -> str:
    """Not stored. For whichever agent is streaming: `resend` the text so far, or `halt`."""
    return f"sayso.signals.{kind}.{address}"


def reply(token: str) -> str:
    return f"sayso.replies.{token}"


def inbox_prefix(client: str) -> str:
    """Each service has its own, so that none can read what the server sends to another."""
    return f"_INBOX.{client}"


@dataclass(frozen=True)
class Consumer:
    name: str
    stream: str
    subject: str


COMMANDS = Consumer("agent-commands", COMMAND_STREAM, command("*", EVERYONE))
STEPS = Consumer("agent-steps", EVENT_STREAM, event("step.requested", EVERYONE))
DEADLINES = Consumer("agent-deadlines", EVENT_STREAM, event("turn.started", EVERYONE))
VALIDATOR = Consumer("proposal-validator", EVENT_STREAM, event("call.proposed", EVERYONE))
DECORATOR = Consumer("decorator", EVENT_STREAM, event("answer.completed", EVERYONE))

CONSUMERS = (COMMANDS, STEPS, DEADLINES, VALIDATOR, DECORATOR)
