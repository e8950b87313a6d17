"""Carries out commands from the work queue. None of them waits for a model or a person."""

import structlog
from nats.aio.msg import Msg
from pydantic_core import to_json

from sayso.chat_agent.conversations import Conversations, Request
from sayso.chat_agent.rules import calls, problems
from sayso.chat_agent.rules.state import Conversation, Refused
from sayso.contracts import subjects
from sayso.contracts.commands import (
    Abandon,
    Approve,
    Claim,
    Command,
    Decorate,
    Grant,
    QueuedCommand,
    Reply,
    may_send,
)
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import read_head
from sayso.messaging.abandoning import abandon
from sayso.messaging.app import ConsumerRouter
from sayso.messaging.bus import Bus

log = structlog.get_logger()


def commands_router(bus: Bus, conversations: Conversations) -> ConsumerRouter:
    async def send_reply(queued: QueuedCommand, reply: Reply) -> None:
        if queued.reply_token:
            await bus.notify(subjects.reply(queued.reply_token), to_json(reply))

    def grant_for(state: Conversation, command: Command) -> Grant | None:
        if not isinstance(command, Approve | Claim):
            return None
        return calls.grant(state, command, conversations.policy, conversations.clock.now())

    async def give_up(message: Msg) -> None:
        queued = QueuedCommand.model_validate_json(message.data)
        await send_reply(queued, Reply(id=queued.id, refusal=problems.ABANDONED))
        # A dead `abandon` must not cause another, and missing links are no reason to end a turn.
        if not isinstance(queued.command, Abandon | Decorate):
            address = Address.of(message.subject)
            head = await read_head(bus, address)
            if head and head.entry.open_turn:
                await abandon(bus, "agent", address, head.entry.open_turn.number)

    router = ConsumerRouter(bus, subjects.COMMANDS, concurrency=256, give_up=give_up)

    @router.durable_subscriber
    async def carry_out(queued: QueuedCommand) -> None:
        received = bus.message.raw_message
        subject, queued_at = received.subject, received.metadata.timestamp
        address, sender, command = Address.of(subject), subjects.sender_of(subject), queued.command
        if not may_send(sender, command) or (queued.user and queued.user.owner != address.owner):
            log.error("command.forbidden", sender=sender, command=command.type)
            return
        conversations.clock.observe(queued_at)
        request = Request(
            f"{sender}:{queued.id}", command, queued.user, queued_at, queued.refusal, queued.access
        )
        try:
            state = await conversations.execute(address, request)
        except Refused as refusal:
            log.info(
                "command.refused", command=command.type, code=refusal.code, cause=refusal.cause
            )
            reply = Reply(id=queued.id, refusal=refusal.problem)
        else:
            reply = Reply(id=queued.id, grant=grant_for(state, command))
        # The command leaves the queue first, so that one which was refused cannot come again and
        # succeed. If the reply is lost instead, the browser sends the command again.
        await (bus.message.ack_sync() if reply.refusal else bus.message.ack())
        await send_reply(queued, reply)

    return router
