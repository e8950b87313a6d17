"""One step of a turn: call the model until it answers, and record what it said."""

import asyncio
import random
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

import structlog

from sayso.chat_agent import metrics
from sayso.chat_agent.conversations import Conversations
from sayso.chat_agent.drafts import Draft
from sayso.chat_agent.models.port import Model, ModelError, Prompt
from sayso.chat_agent.prompting import prompts, summaries
from sayso.chat_agent.rules import problems, turns
from sayso.chat_agent.rules.own_commands import (
    Attempt,
    BeginAttempt,
    FailStep,
    FinishStep,
    OwnCommand,
    Summarise,
)
from sayso.chat_agent.rules.state import Conversation, Refused
from sayso.chat_agent.settings import AgentSettings
from sayso.contracts.events import HistorySummarised, Problem, StepRequested
from sayso.contracts.history import Message, ModelReply, Text
from sayso.contracts.manifest import Tool
from sayso.contracts.subjects import Address
from sayso.messaging.bus import Bus
from sayso.messaging.worker import backoff

log = structlog.get_logger()


@dataclass(frozen=True)
class Agent:
    """What every step shares."""

    bus: Bus
    conversations: Conversations
    model: Model
    tools: list[Tool]
    settings: AgentSettings


class Step:
    def __init__(self, agent: Agent, address: Address, request: StepRequested) -> None:
        self._agent, self._address, self.request = agent, address, request
        self._id = f"step-{request.turn}-{request.step}"
        self._budget = agent.settings.context_budget
        self.draft: Draft | None = None
        self._model_call: asyncio.Timeout | None = None

    async def run(self, *, is_new: bool) -> None:
        """Raises `Refused` if the step is over, or if another worker has taken it.

        A step that `is_new` can have been with no other worker, so its first attempt is ours.
        """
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

    async def repeat_aftermath(self) -> None:
        await self._agent.conversations.repeat_aftermath(self._address, self._id)

    def halt(self) -> None:
        """Stop paying for an answer that nobody waits for."""
        if self._model_call and not self._model_call.expired():
            self._model_call.reschedule(0)

    async def _begin(self, *, first: bool) -> tuple[Conversation, Attempt]:
        turn, step = self.request.turn, self.request.step
        if first:
            attempt, conversations = Attempt(turn, step, 1), self._agent.conversations
            if turns.is_held_by(state := conversations.guess(self._address), attempt):
                return state, attempt
            if turns.is_held_by(state := await conversations.load(self._address), attempt):
                return state, attempt
        state = await self._execute(BeginAttempt(turn, step), secrets.token_hex(8))
        return state, Attempt(turn, step, state.turn.attempt if state.turn else 0)

    async def _attempt(self, state: Conversation, attempt: Attempt) -> None:
        agent, setup = self._agent, self._agent.conversations.policy.setup
        if summaries.is_due(state, self._budget):
            state = await self._summarise(state, attempt)
        prompt = Prompt(agent.settings.system_prompt, agent.tools, prompts.messages(state, setup))
        waiting_since = state.turn.step_requested_at if state.turn else None

        def on_text(text: str) -> None:
            nonlocal waiting_since
            if waiting_since:
                metrics.FIRST_TOKEN.observe((datetime.now(UTC) - waiting_since).total_seconds())
                waiting_since = None
            draft.write(text)

        self.draft = draft = Draft(agent.bus, self._address, attempt)
        if attempt.number > 1:
            draft.resend()
        try:
            reply = await self._ask(prompt, on_text)
        finally:
            self.draft = None
            draft.close()
        try:
            await self._execute(FinishStep(attempt, reply, prompts.binding(state, setup)), self._id)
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
        try:
            async with asyncio.timeout(self._agent.settings.step_timeout) as self._model_call:
                return await self._agent.model.reply(prompt, on_text)
        except TimeoutError:
            raise Refused("stale", "This step was halted, or is past its deadline.") from None
        finally:
            self._model_call = None

    async def _execute(self, command: OwnCommand, command_id: str) -> Conversation:
        return await self._agent.conversations.execute(self._address, command_id, command)
