"""Carries out commands from the work queue. None of them waits for a model or a person."""

from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime

import structlog
from pydantic_core import to_json

from sayso.chat_agent.conversations import Conversations
from sayso.chat_agent.rules import calls, problems
from sayso.chat_agent.rules.state import Refused
from sayso.contracts import subjects
from sayso.contracts.commands import Abandon, Approve, Claim, Decorate, Order, Reply, may_send
from sayso.contracts.events import Problem
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import read_head
from sayso.messaging.bus import Bus
from sayso.messaging.delivery import Delivery
from sayso.messaging.worker import abandon, working

log = structlog.get_logger()

_CONCURRENCY = 256


def command_lane(bus: Bus, conversations: Conversations) -> AbstractAsyncContextManager[None]:
    def answer(order: Order, reply: Reply) -> None:
        if order.reply_token:
            bus.nats.send(subjects.reply(order.reply_token), to_json(reply))

    async def handle(delivery: Delivery) -> None:
        order, address = Order.model_validate_json(delivery.data), Address.of(delivery.subject)
        command, sender = order.command, subjects.sender_of(delivery.subject)
        if not may_send(sender, command) or (order.user and order.user.owner != address.owner):
            log.error("command.forbidden", sender=sender, command=command.type)
            return
        try:
            state = await conversations.execute(
                address, f"{sender}:{order.id}", command, order.user
            )
        except Refused as refusal:
            log.info("command.refused", command=command.type, code=refusal.code)
            problem = Problem(code=refusal.code, message=str(refusal))
            answer(order, Reply(id=order.id, refusal=problem))
            return
        grant = None
        if isinstance(command, Approve | Claim):
            grant = calls.grant(state, command, datetime.now(UTC))
        answer(order, Reply(id=order.id, grant=grant))

    async def give_up(delivery: Delivery) -> None:
        order = Order.model_validate_json(delivery.data)
        answer(order, Reply(id=order.id, refusal=problems.ABANDONED))
        # A dead `abandon` must not breed another, and links are not worth a turn.
        if not isinstance(order.command, Abandon | Decorate):
            address = Address.of(delivery.subject)
            head = await read_head(bus, address)
            if head and head.entry.open_turn:
                await abandon(bus, "agent", address, head.entry.open_turn.number)

    return working(bus, subjects.COMMANDS, handle, give_up=give_up, concurrency=_CONCURRENCY)
