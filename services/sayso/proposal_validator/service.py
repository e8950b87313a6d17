"""Answers every `call.proposed` with a verdict."""

from contextlib import AbstractAsyncContextManager

import structlog

from sayso.contracts import subjects
from sayso.contracts.cloud_events import CloudEvent
from sayso.contracts.commands import QueuedCommand
from sayso.contracts.events import CallProposed
from sayso.manifest.loading import load_manifest
from sayso.messaging.abandoning import abandon_its_turn
from sayso.messaging.app import ConsumerRouter, run_app
from sayso.messaging.bus import Bus
from sayso.proposal_validator.metrics import REJECTIONS
from sayso.proposal_validator.settings import ValidatorSettings
from sayso.proposal_validator.verdicts import Rejection, Validator

log = structlog.get_logger()


def running(bus: Bus, settings: ValidatorSettings) -> AbstractAsyncContextManager[None]:
    validator = Validator(load_manifest(settings.manifest))
    router = ConsumerRouter(
        bus, subjects.VALIDATOR, concurrency=32, give_up=abandon_its_turn(bus, "validator")
    )

    @router.durable_subscriber
    async def validate(event: CloudEvent[CallProposed]) -> None:
        structlog.contextvars.bind_contextvars(turn=event.data.turn, call=event.data.call)
        verdict = validator.judge(event.data)
        if isinstance(verdict, Rejection):
            _record(event.data, verdict)
        # The reply has the event's id, so the agent ignores a second verdict on the same event.
        await bus.enqueue("validator", event.address, QueuedCommand(id=event.id, command=verdict))

    return run_app(bus, router)


def _record(proposal: CallProposed, rejection: Rejection) -> None:
    labels = {
        "tool": "" if rejection.cause == "unknown_tool" else proposal.tool,
        "cause": rejection.cause,
        "author": "model" if proposal.revision == 1 else "user",
    }
    REJECTIONS.labels(**labels).inc()
    log.warning("call.rejected", content=rejection.reason, **labels)
