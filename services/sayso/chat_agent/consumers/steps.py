"""Runs steps under a concurrency limit of their own, so that commands never queue behind them."""

import asyncio
from datetime import timedelta

import structlog
from faststream.nats import NatsRouter

from sayso.chat_agent.rules.state import Refused
from sayso.chat_agent.step import Agent, Step
from sayso.contracts import subjects
from sayso.contracts.cloud_events import CloudEvent
from sayso.contracts.events import StepRequested
from sayso.contracts.subjects import EVERYONE, Address
from sayso.messaging.abandoning import abandon_its_turn
from sayso.messaging.app import ConsumerRouter
from sayso.messaging.bus import Bus
from sayso.messaging.retries import Later
from sayso.messaging.subscribing import decoder_for

_OVERTAKEN_SECONDS = 60
_OVER_SHARE_SECONDS = 0.5
_TIME_TO_ANNOUNCE = timedelta(seconds=2)
"""A request that was announced later than this may have been announced before as well."""


def steps_router(bus: Bus, agent: Agent, held: set[Step]) -> ConsumerRouter:
    """`held` gets the steps that run here, and those that wait after an attempt here."""
    running: set[Step] = set()
    slots = agent.settings.model_concurrency
    # Turns that wait for a decision are not limited, so a user could wake many of them at once.
    share = min(agent.settings.open_turns_per_user, max(1, slots // 2))
    router = ConsumerRouter(
        bus, subjects.STEPS, concurrency=slots, give_up=abandon_its_turn(bus, "agent")
    )

    @router.durable_subscriber
    async def run_step(event: CloudEvent[StepRequested]) -> None:
        structlog.contextvars.bind_contextvars(turn=event.data.turn)
        if sum(step.address.owner == event.owner for step in running) >= share:
            raise Later(_OVER_SHARE_SECONDS)
        delivery = bus.message.raw_message.metadata
        agent.conversations.clock.observe(delivery.timestamp)
        is_new = delivery.num_delivered == 1 and delivery.timestamp - event.time < _TIME_TO_ANNOUNCE
        running.add(step := Step(agent, event.address, event.data, pause=_give_back))
        held.add(step)
        pause = 0.0
        try:
            await step.run(is_new=is_new)
        except Later as later:
            pause = later.seconds
            raise
        except Refused as refusal:
            # The worker that overtook us has this same message. If we acknowledged it and that
            # worker died, nobody would finish the step.
            if refusal.code == "overtaken":
                raise Later(_OVERTAKEN_SECONDS) from None
        finally:
            running.remove(step)
            asyncio.get_running_loop().call_later(pause, held.remove, step)

    return router


async def _give_back(seconds: float) -> None:
    """JetStream does the waiting, so it takes no slot and outlives this process."""
    raise Later(seconds)


def signals_router(bus: Bus, held: set[Step]) -> NatsRouter:
    """Every replica hears each signal, since nobody else knows which of them runs a step."""
    router = NatsRouter(decoder=decoder_for(bytes))

    def signalled_steps() -> list[Step]:
        address = Address.of(bus.message.raw_message.subject)
        return [step for step in held if step.address == address]

    @router.subscriber(subjects.signal("halt", EVERYONE), no_reply=True)
    async def halt(ended_turn: bytes) -> None:
        """Without a turn's number, the whole conversation has ended."""
        for step in signalled_steps():
            if not ended_turn or step.request.turn == int(ended_turn):
                step.halt()

    @router.subscriber(subjects.signal("resend", EVERYONE), no_reply=True)
    async def resend(_: bytes) -> None:
        for step in signalled_steps():
            await step.resend()

    return router
