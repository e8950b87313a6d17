"""One step of a turn: call the model until it answers, and record what it said."""

import asyncio
import random
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import structlog

from sayso.chat_agent import metrics
from sayso.chat_agent.conversations import ConversationStore, Request
from sayso.chat_agent.drafts import Draft, Notifier
from sayso.chat_agent.models.port import Model, ModelError, Prompt
from sayso.chat_agent.prompting import prompts, summaries
from sayso.chat_agent.rules import problems, scopes, turns
from sayso.chat_agent.rules.internal_commands import (
    Attempt,
    BeginAttempt,
    FailStep,
    FinishStep,
    InternalCommand,
    Summarise,
)
from sayso.chat_agent.rules.state import Conversation, Refused
from sayso.chat_agent.settings import AgentSettings
from sayso.contracts.events import HistorySummarised, Problem, StepRequested
from sayso.contracts.history import Message, ModelReply, Text
from sayso.contracts.subjects import Address
from sayso.messaging.retries import backoff
from sayso.runtime.tasks import background

log = structlog.get_logger()


@dataclass(frozen=True)
class Agent:
    """What every step shares."""

    bus: Notifier
    conversations: ConversationStore
    model: Model
    settings: AgentSettings


class Step:
    def __init__(self, agent: Agent, address: Address, request: StepRequested) -> None:
        self._agent, self.address, self.request = agent, address, request
        self._id = f"step-{request.turn}-{request.step}"
        self._budget = agent.settings.context_budget
        self.draft: Draft | None = None
        self._model_call: asyncio.Timeout | None = None

    async def run(self, *, is_new: bool) -> None:
        """Raises `Refused` if the step is over, or if another worker has taken it.

        If it `is_new`, no other worker can have had it, so its first attempt is ours.
        """
        if not is_new:
            await self._agent.conversations.announce_again(self.address, self._id)
        for tries in range(1, self._agent.settings.model_attempts + 1):
            state, attempt = await self._begin(first=is_new and tries == 1)
            try:
                await self._attempt(state, attempt)
                return
            except ModelError as error:
                metrics.MODEL_ERRORS.labels(error.kind).inc()
                log.warning("model.failed", kind=error.kind, error=str(error))
                if error.kind == "fatal" or tries == self._agent.settings.model_attempts:
                    problem = Problem(code="model_error", message=str(error))
                    await self._execute(FailStep(attempt, problem), self._id)
                    return
                if error.kind == "overflow":
                    self._budget = min(self._budget, summaries.size(state)) // 2
                else:
                    await asyncio.sleep(backoff(tries + 1) * random.uniform(0.5, 1.5))

    def halt(self) -> None:
        """Stop paying for an answer that nobody waits for."""
        if self._model_call and not self._model_call.expired():
            self._model_call.reschedule(0)

    async def _begin(self, *, first: bool) -> tuple[Conversation, Attempt]:
        turn, step = self.request.turn, self.request.step
        if first:
            state = await self._agent.conversations.load(self.address)
            # If this read was stale, `BeginAttempt` below reads again before anything is refused.
            with suppress(Refused):
                if (attempt := turns.latest_attempt(state, turn, step)).number == 1:
                    return state, attempt
        state = await self._execute(BeginAttempt(turn, step), secrets.token_hex(8))
        return state, turns.latest_attempt(state, turn, step)

    async def _attempt(self, state: Conversation, attempt: Attempt) -> None:
        agent = self._agent
        if summaries.is_due(state, self._budget):
            state = await self._summarise(state, attempt)
        turn = turns.held_by(state, attempt)
        offer = scopes.offer(agent.conversations.policy, turn.scope)
        prompt = Prompt(offer.system_prompt, offer.listed, prompts.messages(state, offer))
        waiting_since: datetime | None = turn.step_requested_at

        def on_text(text: str) -> None:
            nonlocal waiting_since
            if waiting_since:
                waited = agent.conversations.clock.now() - waiting_since
                metrics.FIRST_TOKEN.observe(waited.total_seconds())
                waiting_since = None
            draft.write(text)

        self.draft = draft = Draft(attempt)
        if attempt.number > 1:
            draft.resend()
        async with background(draft.publish(agent.bus, self.address)):
            reply = await self._ask(prompt, on_text)
        try:
            binding = prompts.binding(state, offer.setup)
            await self._execute(FinishStep(attempt, reply, binding), self._id)
        except Refused as refusal:
            if refusal.code != "too_large":
                raise
            await self._execute(FailStep(attempt, problems.TOO_LARGE), self._id)

    async def _summarise(self, state: Conversation, attempt: Attempt) -> Conversation:
        first_kept = summaries.first_kept_turn(state, room=self._budget // 3)
        if first_kept is None:
            return state
        dropped = summaries.dropped_text(state, first_kept, room=self._budget)
        request = Message(role="user", parts=(Text(text=dropped),))
        reply = await self._ask(Prompt(summaries.INSTRUCTIONS, (), [request]), lambda _: None)
        # A model that will not summarise must not end the conversation, so an excerpt stands in.
        text = reply.text if reply.stop != "filtered" else ""
        summary = HistorySummarised(
            summary=summaries.clip(text or dropped, self._budget // 5),
            first_kept_turn=first_kept,
            usage=reply.usage,
        )
        return await self._execute(Summarise(attempt, summary), f"{self._id}-summary-{first_kept}")

    async def _ask(self, prompt: Prompt, on_text: Callable[[str], None]) -> ModelReply:
        self._model_call = limit = asyncio.timeout(self._agent.settings.step_timeout)
        try:
            async with limit:
                return await self._agent.model.reply(prompt, on_text)
        except TimeoutError:
            if limit.expired():
                raise Refused("stale", "This step was halted, or is past its deadline.") from None
            raise
        finally:
            self._model_call = None

    async def _execute(self, command: InternalCommand, command_id: str) -> Conversation:
        return await self._agent.conversations.execute(self.address, Request(command_id, command))
