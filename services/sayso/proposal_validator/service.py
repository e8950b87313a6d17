"""Answers every `call.proposed` with a verdict."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog

from sayso.contracts import subjects
from sayso.contracts.commands import Accept, Reject
from sayso.contracts.events import CallProposed
from sayso.manifest.loading import load_manifest
from sayso.messaging.bus import Bus
from sayso.messaging.reactor import reacting
from sayso.proposal_validator.metrics import REJECTIONS
from sayso.proposal_validator.settings import ValidatorSettings
from sayso.proposal_validator.verdicts import Rejection, Validator

_CONCURRENCY = 32
"""A verdict never waits, so this only overlaps the trips to the broker."""

log = structlog.get_logger()


@asynccontextmanager
async def running(bus: Bus, settings: ValidatorSettings) -> AsyncIterator[None]:
    validator = Validator(load_manifest(settings.manifest))

    async def handle(proposal: CallProposed) -> Accept | Reject:
        verdict = validator.judge(proposal)
        if isinstance(verdict, Rejection):
            _record(proposal, verdict)
        return verdict

    async with reacting(
        bus, subjects.VALIDATOR, CallProposed, handle, sender="validator", concurrency=_CONCURRENCY
    ):
        yield


def _record(proposal: CallProposed, rejection: Rejection) -> None:
    labels = {
        "tool": "" if rejection.cause == "unknown_tool" else proposal.tool,
        "cause": rejection.cause,
        "author": "model" if proposal.revision == 1 else "user",
    }
    REJECTIONS.labels(**labels).inc()
    log.warning("call.rejected", content=rejection.reason, **labels)
