"""Each turn has one timer: its `turn.started` event, put back until the turn is over.

It lives in JetStream, so it outlasts every process and no task waits while a person thinks.
"""

from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime

from sayso.chat_agent.aftermath import carry_out
from sayso.chat_agent.conversations import Conversations
from sayso.contracts import subjects
from sayso.contracts.cloud_events import CloudEvent
from sayso.contracts.commands import Expire, Order
from sayso.contracts.events import TurnStarted
from sayso.event_store.conversation_log import read_head
from sayso.messaging.bus import Bus
from sayso.messaging.delivery import Delivery
from sayso.messaging.worker import Later, abandon, working

_CONCURRENCY = 64
_AFTER_EXPIRING = 2.0

_Started = CloudEvent[TurnStarted]


def keeping_deadlines(bus: Bus, conversations: Conversations) -> AbstractAsyncContextManager[None]:
    policy = conversations.policy
    # No deadline is set closer than this, so looking this often never misses a new one.
    interval = min(
        policy.step_timeout, policy.verdict_timeout, policy.approval_timeout, policy.result_timeout
    )

    async def check(delivery: Delivery) -> None:
        started, now = _Started.model_validate_json(delivery.data), datetime.now(UTC)
        if delivery.count == 1 and now < started.time + interval:
            conversations.timers.add(started.address, started.data.turn, delivery)
            raise Later((started.time + interval - now).total_seconds())
        head = await read_head(bus, started.address)
        if head and head.entry.is_tombstone:
            # This turn was announced after the purge, so other traces of it may have been too.
            await carry_out(bus, started.address, head)
            return
        if head is None or head.entry.announced + len(head.entry.events) < started.position:
            raise Later(interval.total_seconds())  # A leader that was just deposed can be behind.
        turn = head.entry.open_turn
        if turn is None or turn.number != started.data.turn:
            return
        if now < turn.deadline:
            raise Later(min(turn.deadline - now, interval).total_seconds())
        order = Order(id=f"expire-{head.sequence}", command=Expire())
        await bus.order("agent", started.address, order)
        raise Later(min(_AFTER_EXPIRING, interval.total_seconds()))

    async def give_up(delivery: Delivery) -> None:
        started = _Started.model_validate_json(delivery.data)
        await abandon(bus, "agent", started.address, started.data.turn)

    return working(bus, subjects.DEADLINES, check, give_up=give_up, concurrency=_CONCURRENCY)
