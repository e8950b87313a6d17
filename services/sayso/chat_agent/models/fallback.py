"""Which model to ask, and how long to wait after a failure. Each replica keeps its own account."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sayso.chat_agent.models.port import Model, ModelError, Outage, Throttled
from sayso.messaging.retries import backoff

# Quotas are counted by the minute, so these pauses add up to one.
_THROTTLED_SECONDS = (1, 10, 50)


@dataclass
class Candidate:
    model: Model
    place: int
    """0 for the first model, and from 1 for the fallbacks."""
    avoided_until: float = 0
    """Until then, any model that has not failed is asked in its place."""
    ready_at: float = 0
    """When it is worth asking again if all have failed."""


class ModelOrder:
    def __init__(
        self, models: Sequence[Model], cooldown: float, now: Callable[[], float] = time.monotonic
    ) -> None:
        self.candidates = [Candidate(model, place) for place, model in enumerate(models)]
        self._cooldown, self._now = cooldown, now

    def choose(self) -> Candidate:
        """The first model that has not failed lately, or else the one that is ready soonest."""
        healthy = (each for each in self.candidates if each.avoided_until <= self._now())
        return next(healthy, None) or min(self.candidates, key=lambda each: each.ready_at)

    def succeeded(self, candidate: Candidate) -> None:
        candidate.avoided_until = candidate.ready_at = 0

    def failed(self, candidate: Candidate, error: ModelError, attempt: int) -> float:
        """Note the failure of a step's `attempt`, and return the seconds to wait for the next."""
        now, tries_of_each = self._now(), -(-attempt // len(self.candidates))
        pause = self._cooldown if error.kind == "fatal" else _pause(error, tries_of_each)
        # One empty or malformed reply is no reason to move every conversation to another model.
        if attempt == 1 and error.kind == "transient" and not isinstance(error, Outage):
            return pause
        candidate.ready_at = now + pause
        candidate.avoided_until = now + max(pause, self._cooldown)
        following = self.choose()
        return max(0, following.ready_at - now)

    async def aclose(self) -> None:
        for candidate in self.candidates:
            await candidate.model.aclose()


def _pause(error: ModelError, tries: int) -> float:
    """Each pause is a little random, so that steps that failed together do not return together."""
    usual = backoff(tries + 1) * random.uniform(0.5, 1.5)
    if error.retry_after is not None:
        return error.retry_after + usual
    if isinstance(error, Throttled):
        return _THROTTLED_SECONDS[min(tries, len(_THROTTLED_SECONDS)) - 1] + usual
    return usual
