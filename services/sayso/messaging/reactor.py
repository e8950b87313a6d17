"""A stateless worker: each event of one type becomes one command to the agent."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, TypeVar

import structlog

from sayso.contracts.cloud_events import CloudEvent
from sayso.contracts.commands import Abandon, Command, Order, Sender, may_send
from sayso.contracts.events import AnswerCompleted, CallProposed
from sayso.contracts.subjects import Address, Consumer
from sayso.messaging.bus import Bus
from sayso.messaging.delivery import Delivery
from sayso.messaging.worker import abandon, working

Trigger = TypeVar("Trigger", CallProposed, AnswerCompleted)


def reacting(
    bus: Bus,
    consumer: Consumer,
    trigger: type[Trigger],
    handle: Callable[[Trigger], Awaitable[Command]],
    *,
    sender: Sender,
    concurrency: int,
) -> AbstractAsyncContextManager[None]:
    generic: Any = CloudEvent
    envelope: type[CloudEvent[Trigger]] = generic[trigger]

    async def react(delivery: Delivery) -> None:
        event = envelope.model_validate_json(delivery.data)
        ids = {name: value for name, value in vars(event.data).items() if name in ("turn", "call")}
        structlog.contextvars.bind_contextvars(**ids)
        # The same event gives the same id, so the agent carries a repeat out only once.
        order = Order(id=event.id, command=await handle(event.data))
        await bus.order(sender, Address.of(delivery.subject), order)

    async def give_up(delivery: Delivery) -> None:
        turn = envelope.model_validate_json(delivery.data).data.turn
        if may_send(sender, Abandon(turn=turn)):
            await abandon(bus, sender, Address.of(delivery.subject), turn)

    return working(bus, consumer, react, give_up=give_up, concurrency=concurrency)
