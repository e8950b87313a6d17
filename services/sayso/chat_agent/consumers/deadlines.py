"""Each turn has one timer: its `turn.started` event, which is put back until the turn is over.

JetStream delivers it again after a delay that we name. So the timer outlasts every process, and no
task waits while a person thinks.
"""

from collections import OrderedDict

from sayso.chat_agent.announcing import announce
from sayso.chat_agent.conversations import Conversations
from sayso.contracts import subjects
from sayso.contracts.cloud_events import CloudEvent
from sayso.contracts.commands import Expire, QueuedCommand
from sayso.contracts.events import TurnEnded, TurnStarted
from sayso.contracts.log import Entry
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import read_head
from sayso.messaging.abandoning import abandon_its_turn
from sayso.messaging.app import ConsumerRouter
from sayso.messaging.bus import Bus
from sayso.messaging.retries import Later

_AFTER_EXPIRING_SECONDS = 2.0
_REMEMBERED_TIMERS = 1_000


class WaitingTimers:
    """The timers that this replica put back, so that it can drop one when it ends the turn.

    That saves a delivery. A timer that is not known here is dropped at its next delivery instead.
    """

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._ack_subjects: OrderedDict[tuple[Address, int], str] = OrderedDict()

    def add(self, address: Address, turn: int, ack_subject: str) -> None:
        self._ack_subjects[address, turn] = ack_subject
        if len(self._ack_subjects) > _REMEMBERED_TIMERS:
            self._ack_subjects.popitem(last=False)

    async def drop_ended(self, address: Address, entry: Entry) -> None:
        for turn in [event.turn for event in entry.events if isinstance(event, TurnEnded)]:
            if ack_subject := self._ack_subjects.pop((address, turn), None):
                await self._bus.notify(ack_subject)


def deadlines_router(bus: Bus, conversations: Conversations) -> ConsumerRouter:
    policy, timers = conversations.policy, WaitingTimers(bus)
    conversations.on_append.append(timers.drop_ended)
    # No deadline is set closer than this, so a timer that looks this often never misses one.
    interval = min(
        policy.step_timeout, policy.verdict_timeout, policy.approval_timeout, policy.result_timeout
    )
    router = ConsumerRouter(
        bus, subjects.DEADLINES, concurrency=64, give_up=abandon_its_turn(bus, "agent")
    )

    @router.durable_subscriber
    async def check_deadline(started: CloudEvent[TurnStarted]) -> None:
        address, delivery = started.address, bus.message.raw_message.metadata
        conversations.clock.observe(delivery.timestamp)
        now = conversations.clock.now()
        if delivery.num_delivered == 1 and now < started.time + interval:
            timers.add(address, started.data.turn, bus.message.raw_message.reply)
            raise Later((started.time + interval - now).total_seconds())
        head = await read_head(bus, address)
        if head and head.entry.is_tombstone:
            # This turn was announced after the purge, so other traces of it may have been too.
            await announce(bus, address, head)
            return
        if head is None or head.entry.announced + len(head.entry.events) < started.position:
            raise Later(interval.total_seconds())  # A leader that was just deposed can be behind.
        turn = head.entry.open_turn
        if turn is None or turn.number != started.data.turn:
            return
        if now < turn.deadline:
            raise Later(min(turn.deadline - now, interval).total_seconds())
        await bus.enqueue(
            "agent", address, QueuedCommand(id=f"expire-{head.sequence}", command=Expire())
        )
        raise Later(min(_AFTER_EXPIRING_SECONDS, interval.total_seconds()))

    return router
