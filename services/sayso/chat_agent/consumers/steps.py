"""Runs steps under a concurrency limit of their own, so that commands never queue behind them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import structlog
from faststream.nats.message import NatsMessage

from sayso.chat_agent.rules.state import Refused
from sayso.chat_agent.steps import Agent, Step
from sayso.contracts import subjects
from sayso.contracts.cloud_events import CloudEvent
from sayso.contracts.events import StepRequested
from sayso.contracts.subjects import EVERYONE, Address
from sayso.messaging.delivery import Delivery
from sayso.messaging.worker import Later, abandon, working

_OVERTAKEN_SECONDS = 60
_NEW = timedelta(seconds=2)
"""A request that waited longer may have been stopped meanwhile, or be announced a second time."""

_Requested = CloudEvent[StepRequested]


@asynccontextmanager
async def model_lane(agent: Agent) -> AsyncIterator[None]:
    bus = agent.bus
    running: dict[Step, Address] = {}

    async def run(delivery: Delivery) -> None:
        event = _Requested.model_validate_json(delivery.data)
        structlog.contextvars.bind_contextvars(turn=event.data.turn)
        step = Step(agent, event.address, event.data)
        is_repeat = delivery.count > 1
        if is_repeat:
            await step.repeat_aftermath()
        running[step] = event.address
        try:
            await step.run(is_new=not is_repeat and datetime.now(UTC) - event.time < _NEW)
        except Refused as refusal:
            # An ack would also take the message from the worker that overtook us, and it may die.
            if refusal.code == "overtaken":
                raise Later(_OVERTAKEN_SECONDS) from None
        finally:
            del running[step]

    async def give_up(delivery: Delivery) -> None:
        event = _Requested.model_validate_json(delivery.data)
        await abandon(bus, "agent", event.address, event.data.turn)

    def steps_of(signal: NatsMessage) -> list[Step]:
        address = Address.of(signal.raw_message.subject)
        return [step for step, its_address in running.items() if its_address == address]

    async def halt(signal: NatsMessage) -> None:
        for step in steps_of(signal):
            if not signal.body or step.request.turn == int(signal.body):
                step.halt()

    async def resend(signal: NatsMessage) -> None:
        for step in steps_of(signal):
            if step.draft:
                step.draft.resend()

    concurrency = agent.settings.model_concurrency
    async with (
        bus.listening(subjects.signal("halt", EVERYONE), halt),
        bus.listening(subjects.signal("resend", EVERYONE), resend),
        working(bus, subjects.STEPS, run, give_up=give_up, concurrency=concurrency),
    ):
        yield
