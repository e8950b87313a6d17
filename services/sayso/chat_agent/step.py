"""One step of a turn: call the model until it answers, and record what it said."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import structlog
from pydantic_core import to_json

from sayso.chat_agent import metrics
from sayso.chat_agent.conversations import ConversationStore, Request
from sayso.chat_agent.drafts import Draft, Notifier, waiting_notice
from sayso.chat_agent.models.fallback import Candidate, ModelOrder
from sayso.chat_agent.models.metering import Meter, Used
from sayso.chat_agent.models.port import Model, ModelError, Prompt, Throttled
from sayso.chat_agent.models.tracing import traced_reply
from sayso.chat_agent.models.unreadable_files import fewer_files
from sayso.chat_agent.prompting import prompts, summaries, wording
from sayso.chat_agent.rules import attachments, budgets, problems, scopes, turns
from sayso.chat_agent.rules.internal_commands import (
    Attempt,
    BeginAttempt,
    FailStep,
    FinishStep,
    InternalCommand,
    Summarise,
)
from sayso.chat_agent.rules.state import Conversation, Refused, Turn
from sayso.chat_agent.settings import AgentSettings
from sayso.contracts import subjects
from sayso.contracts.base import digest
from sayso.contracts.events import HistorySummarised, Problem, StepRequested
from sayso.contracts.frames import Delta
from sayso.contracts.history import Message, ModelReply, Text
from sayso.contracts.subjects import Address
from sayso.contracts.usage import DailyUsage
from sayso.runtime.tasks import background

log = structlog.get_logger()


@dataclass(frozen=True)
class Agent:
    """What every step shares."""

    bus: Notifier
    conversations: ConversationStore
    model: Model
    settings: AgentSettings
    fallbacks: Sequence[Model] = ()

    @cached_property
    def order(self) -> ModelOrder:
        return ModelOrder([self.model, *self.fallbacks], self.settings.model_cooldown)


class Step:
    """`pause` waits between two attempts. It may raise instead, if the step is run again later."""

    def __init__(
        self,
        agent: Agent,
        address: Address,
        request: StepRequested,
        pause: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._agent, self.address, self.request, self._pause = agent, address, request, pause
        self._id = f"step-{request.turn}-{request.step}"
        self._budget = agent.settings.context_budget
        self._draft: Draft | None = None
        self._notice: Delta | None = None
        self._model_call: asyncio.Timeout | None = None

    async def run(self, *, is_new: bool) -> None:
        """Raises `Refused` if the step is over, or if another worker has taken it.

        If it `is_new`, no other worker can have had it, so its first attempt is ours.
        """
        if not is_new:
            await self._agent.conversations.announce_again(self.address, self._id)
        order = self._agent.order
        while True:
            state, attempt = await self._begin(first=is_new)
            candidate, is_new = order.choose(), False
            try:
                await self._attempt(state, attempt, candidate)
            except ModelError as error:
                metrics.MODEL_ERRORS.labels(error.kind).inc()
                name = candidate.model.name
                log.warning(
                    "model.failed", model=name, kind=error.kind, error=str(error), cause=error.cause
                )
                seconds = self._wait_after(error, state, attempt, candidate)
                if seconds is None:
                    await self._execute(FailStep(attempt, _for_user(error), str(error)), self._id)
                    return
                if seconds:
                    self._notice = waiting_notice(attempt)
                    await self.resend()
                    await self._pause(seconds)
            else:
                order.succeeded(candidate)
                return

    async def resend(self) -> None:
        """Tell the tabs again how far the step has got, for one that has just joined."""
        if self._notice:
            subject = subjects.live("delta", self.address)
            await self._agent.bus.notify(subject, to_json(self._notice))
        elif self._draft:
            self._draft.resend()

    def halt(self) -> None:
        """Stop paying for an answer that nobody waits for."""
        if self._model_call and not self._model_call.expired():
            self._model_call.reschedule(0)

    def _wait_after(
        self, error: ModelError, state: Conversation, attempt: Attempt, candidate: Candidate
    ) -> float | None:
        """The seconds until the next attempt, or None if there is to be none."""
        agent, seconds = self._agent, 0.0
        if error.kind == "overflow":
            self._budget = min(self._budget, summaries.size(state)) // 2
        elif error.kind == "fatal" and candidate.place == 0:
            # A fallback would hide the mistake. One of its own must not end a turn, though.
            return None
        else:
            seconds = agent.order.failed(candidate, error, attempt.number)
        deadline = turns.deadline(turns.held_by(state, attempt), agent.conversations.policy)
        has_time = seconds < (deadline - agent.conversations.clock.now()).total_seconds()
        has_attempts = attempt.number < agent.settings.model_attempts * len(agent.order.candidates)
        # A vendor that says when to come back is believed for as long as the step has time.
        is_invited = error.kind == "transient" and error.retry_after is not None
        return seconds if has_time and (has_attempts or is_invited) else None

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

    async def _attempt(self, state: Conversation, attempt: Attempt, candidate: Candidate) -> None:
        agent, model, self._notice = self._agent, candidate.model, None
        self._draft = draft = Draft(attempt)
        if summaries.is_due(state, self._budget):
            state = await self._summarise(state, attempt, model)
        turn = turns.held_by(state, attempt)
        offer = scopes.offer(agent.conversations.policy, turn.scope)
        fingerprint = digest(offer.fingerprint, wording.VERSION)
        if candidate.place:
            # Reasoning and signatures are bound to the setup, so no model is sent another's.
            offer = replace(offer, setup=digest(offer.setup, str(candidate.place), model.name))
        first_word_at: datetime | None = None

        def on_text(text: str) -> None:
            nonlocal first_word_at
            if first_word_at is None:
                first_word_at = agent.conversations.clock.now()
                waited = first_word_at - turn.step_requested_at
                metrics.FIRST_TOKEN.observe(waited.total_seconds())
            draft.write(text)

        if attempt.number > 1:
            draft.resend()
        async with background(draft.publish(agent.bus, self.address)):
            reply, unread = await self._answer(model, state, turn, offer, on_text)
        try:
            binding = prompts.binding(state, offer.setup)
            finished = FinishStep(
                attempt, reply, binding, model.name, fingerprint, unread, first_word_at
            )
            await self._execute(finished, self._id)
        except Refused as refusal:
            if refusal.code != "too_large":
                raise
            await self._execute(FailStep(attempt, problems.TOO_LARGE), self._id)

    async def _answer(
        self,
        model: Model,
        state: Conversation,
        turn: Turn,
        offer: scopes.Offer,
        on_text: Callable[[str], None],
    ) -> tuple[ModelReply, tuple[str, ...]]:
        """The reply, and the names of this turn's files that the model could not read."""
        contents = {
            file: content
            for file in attachments.to_show(state.files)
            if (content := await self._agent.conversations.read_file(self.address, file.id))
        }
        while True:
            prompt = Prompt(
                offer.system_prompt, offer.listed, prompts.messages(state, offer, contents)
            )
            try:
                reply = await self._ask(model, prompt, turn, on_text)
            except ModelError as error:
                has_written = self._draft and self._draft.has_text
                if has_written or (fewer := fewer_files(contents, error)) is None:
                    raise
                contents = fewer
            else:
                own = (f for item in state.history if item.turn == state.turns for f in item.files)
                return reply, tuple(f.name for f in own if not (f.too_long or f in contents))

    async def _summarise(self, state: Conversation, attempt: Attempt, model: Model) -> Conversation:
        first_kept = summaries.first_kept_turn(state, room=self._budget // 3)
        if first_kept is None:
            return state
        dropped = summaries.dropped_text(state, first_kept, room=self._budget)
        request = Message(role="user", parts=(Text(text=dropped),))
        prompt = Prompt(summaries.INSTRUCTIONS, (), [request])
        reply = await self._ask(model, prompt, turns.held_by(state, attempt), lambda _: None)
        # A model that will not summarise must not end the conversation, so an excerpt stands in.
        text = reply.text if reply.stop != "filtered" else ""
        summary = HistorySummarised(
            summary=summaries.clip(text or dropped, self._budget // 5),
            first_kept_turn=first_kept,
            usage=reply.usage,
        )
        return await self._execute(Summarise(attempt, summary), f"{self._id}-summary-{first_kept}")

    async def _ask(
        self, model: Model, prompt: Prompt, turn: Turn, on_text: Callable[[str], None]
    ) -> ModelReply:
        """Call the model, and count what the call used, however it ends."""
        meter = Meter(prompt)

        def on_metered_text(text: str) -> None:
            meter.add_text(text)
            on_text(text)

        try:
            reply = await self._call_until_halted(model, prompt, on_metered_text)
        except ModelError as error:
            await self._count(model, turn, meter.failed(error))
            raise
        except Refused:
            await self._count(model, turn, meter.stopped())
            raise
        await self._count(model, turn, meter.replied(reply))
        return reply

    async def _count(self, model: Model, turn: Turn, used: Used) -> None:
        conversations = self._agent.conversations
        if tokens := used.usage.total:
            call = DailyUsage(
                day=budgets.day_of(conversations.clock.now()),
                assistant=turn.scope.assistant,
                model=model.name,
                calls=1,
                usage=used.usage,
                estimated_tokens=tokens if used.is_estimate else 0,
            )
            await conversations.count_call(self.address, turn.user, call)

    async def _call_until_halted(
        self, model: Model, prompt: Prompt, on_text: Callable[[str], None]
    ) -> ModelReply:
        self._model_call = limit = asyncio.timeout(self._agent.settings.step_timeout)
        try:
            async with limit:
                return await traced_reply(model, prompt, on_text, self.address.conversation)
        except TimeoutError:
            if limit.expired():
                raise Refused("stale", "This step was halted, or is past its deadline.") from None
            raise
        finally:
            self._model_call = None

    async def _execute(self, command: InternalCommand, command_id: str) -> Conversation:
        return await self._agent.conversations.execute(self.address, Request(command_id, command))


def _for_user(error: ModelError) -> Problem:
    """The error's own message names vendors and settings, which a user can do nothing about."""
    if error.kind == "transient":
        return problems.MODEL_BUSY if isinstance(error, Throttled) else problems.MODEL_DOWN
    return problems.MODEL_SET_UP_WRONGLY if error.kind == "fatal" else problems.TOO_LONG_FOR_MODEL
