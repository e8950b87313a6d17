"""Drives a running decorator as the chat-agent does: an event in, a command out."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime
from itertools import count

from sayso.contracts import subjects
from sayso.contracts.cloud_events import announcements
from sayso.contracts.commands import QueuedCommand
from sayso.contracts.events import AnswerCompleted
from sayso.contracts.log import Entry
from sayso.decorator import service
from tests.eval.scoring import CONTEXT
from tests.support.embedded import serving

_conversations = count()


@asynccontextmanager
async def decorating(bus, settings):
    async def decorate(text, context=CONTEXT, objects=()):
        address = subjects.Address("owner", f"c{next(_conversations)}")
        event = AnswerCompleted(turn=1, step=2, text=text, context=context, objects=objects)
        entry = Entry(previous=0, command="a", time=datetime.now(UTC), announced=0, events=(event,))
        [announcement] = announcements(address, entry)
        queue = await bus.nats.subscribe(subjects.command("decorator", address), max_msgs=1)
        subject = subjects.event(event.type, address)
        await bus.js.publish(subject, announcement.model_dump_json().encode())
        command = QueuedCommand.model_validate_json((await queue.next_msg(timeout=60)).data).command
        assert (command.turn, command.step) == (1, 2)
        return command.decoration

    async with serving(bus, service, settings):
        yield decorate
