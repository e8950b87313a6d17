"""Plays a case through the agent's rules, step and validator, by calling them without NATS."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, TypeVar
from zoneinfo import ZoneInfo

from sayso.chat_agent.conversations import Request
from sayso.chat_agent.models.port import Model
from sayso.chat_agent.rules import problems, turns
from sayso.chat_agent.rules.internal_commands import FinishStep, InternalCommand
from sayso.chat_agent.rules.state import Call, Policy, Refused
from sayso.chat_agent.service import policy_of
from sayso.chat_agent.settings import AgentSettings
from sayso.chat_agent.step import Agent, Step
from sayso.contracts.base import SaysoError
from sayso.contracts.commands import Approve, Command, Decline, Edit, Send
from sayso.contracts.events import CallProposed, EditRejected, StepRequested
from sayso.contracts.history import ModelReply, Part, Text, ToolUse
from sayso.contracts.manifest import Manifest
from sayso.contracts.people import PageContext, User
from sayso.contracts.scope import Access, Client
from sayso.contracts.subjects import Address
from sayso.evals.cases import CannedResult, Case, EarlierTurn
from sayso.evals.checks import failures
from sayso.evals.memory import Memory, ShiftedClock
from sayso.evals.page import Page
from sayso.evals.transcript import Transcript, transcripts
from sayso.proposal_validator.verdicts import Validator

_USER = User(issuer="sayso-eval", subject="user")
_ADDRESS = Address(_USER.owner, "eval")
_NONCE = "the-only-tab-there-is"

E = TypeVar("E")


@dataclass(frozen=True)
class Run:
    case: Case
    transcript: Transcript
    seconds: float
    failures: Sequence[str] = ()
    error: str | None = None
    """Why the run says nothing about the case, as when the model cannot be reached."""

    @property
    def outcome(self) -> Literal["pass", "fail", "error"]:
        return "error" if self.error else "fail" if self.failures else "pass"


class Runner:
    def __init__(self, settings: AgentSettings, manifest: Manifest, model: Model) -> None:
        self._settings, self._model = settings, model
        self._policy = policy_of(settings, manifest, model.name)
        self._validator = Validator(manifest)

    async def check(self, case: Case) -> None:
        """Raises `SaysoError` if its earlier turns could not have happened. Asks no model."""
        await _Play(case, self._policy, self._validator).earlier_turns()

    async def run(self, case: Case) -> Run:
        started, play = time.monotonic(), _Play(case, self._policy, self._validator)
        await play.earlier_turns()
        error = None
        try:
            await play.last_turn(Agent(play.memory, play.memory, self._model, self._settings))
        except (SaysoError, Refused) as fault:
            error = str(fault)
        turn, seconds = transcripts(play.memory.events)[-1], time.monotonic() - started
        error = play.memory.model_error or error
        return Run(case, turn, seconds, () if error else failures(case, turn), error)


class _Play:
    """One conversation. This class acts as the user, their page and the bus."""

    def __init__(self, case: Case, policy: Policy, validator: Validator) -> None:
        self._case, self._validator, self._page = case, validator, Page(case.results)
        # Earlier turns may have been on other pages, so only the last turn's tools are narrowed.
        self._access = Access(name=case.user_name)
        now = case.now or datetime.now(UTC)
        now = now if now.tzinfo else now.replace(tzinfo=ZoneInfo(case.time_zone or "UTC"))
        self.memory = Memory(policy, ShiftedClock(now))

    async def earlier_turns(self) -> None:
        for place, turn in enumerate(self._case.earlier):
            try:
                await self._earlier_turn(turn)
            except (SaysoError, Refused) as error:
                raise SaysoError(f"earlier[{place}]: {error}") from None

    async def last_turn(self, agent: Agent) -> None:
        """Until the turn ends, or waits for a call that has no canned result."""
        case = self._case
        self._access = Access(tools=case.tools, assistant=case.assistant, name=case.user_name)
        await self._send(case.message, case.context, can_query=case.can_query)
        while turn := self.memory.state.turn:
            if turn.awaits_model:
                await self._step(agent)
                await self._validate()
                continue
            call = turn.open_calls[0]
            if not (call.card and (result := self._page.result_for(call.card))):
                return
            await self._close(call, result)

    async def _step(self, agent: Agent) -> None:
        try:
            await Step(agent, _ADDRESS, self._latest(StepRequested)).run(is_new=True)
        except Refused:
            # Nobody else takes a step over or halts it, so it has run out of time.
            raise SaysoError(problems.MODEL_TIMEOUT.message) from None

    async def _earlier_turn(self, earlier: EarlierTurn) -> None:
        await self._send(earlier.message, earlier.context or self._case.context, can_query=True)
        for results in _steps(earlier.calls, self.memory.policy.max_calls_per_step):
            first = len(self.memory.events)
            uses = [
                ToolUse(id=f"call_{first + place}", name=each.tool, arguments=each.arguments)
                for place, each in enumerate(results)
            ]
            await self._reply(uses)
            await self._validate()
            turn = self.memory.state.turn
            if not turn or len(turn.open_calls) < len(results):
                calls = transcripts(self.memory.events)[-1].calls.values()
                refused = (c.closed for c in calls if c.closed and not c.card)
                causes = (each.error.message for each in refused if each.error)
                raise SaysoError(next(causes, "A turn cannot make these calls."))
            for call, result in zip(turn.open_calls, results, strict=True):
                await self._close(call, result)
        if earlier.answer:
            await self._reply([Text(text=earlier.answer)])

    async def _reply(self, parts: Sequence[Part]) -> None:
        """Record what the case says that the model said."""
        has_calls = isinstance(parts[0], ToolUse)
        if (turn := self.memory.state.turn) is None or (turn.last_step and has_calls):
            raise SaysoError("It has more steps than SAYSO_MAX_STEPS allows.")
        attempt = turns.latest_attempt(self.memory.state, turn.number, turn.step)
        reply = ModelReply(parts=tuple(parts), stop="tool_use" if has_calls else "finished")
        await self._do(FinishStep(attempt, reply, setup=""))

    async def _send(self, text: str, context: PageContext, *, can_query: bool) -> None:
        case = self._case
        client = Client(time_zone=case.time_zone, locale=case.locale, can_query=can_query)
        await self._do(Send(text=text, context=context, client=client))

    async def _validate(self) -> None:
        for event in [each for each in self.memory.events if isinstance(each, CallProposed)]:
            turn = self.memory.state.turn
            call = turn.calls.get(event.call) if turn else None
            if call and (call.phase, call.revision) == ("proposed", event.revision):
                await self._do(self._validator.judge(event))

    async def _close(self, call: Call, result: CannedResult) -> None:
        assert call.card, "Only a call that has passed the validator is decided."
        revision = call.revision
        if result.edit is not None:
            await self._do(Edit(call=call.id, revision=revision, arguments=result.edit))
            await self._validate()
            if isinstance(verdict := self.memory.events[-1], EditRejected):
                raise SaysoError(f"The edit of {call.tool} is invalid. {verdict.reason}")
            revision += 1
        if result.declined:
            await self._do(Decline(call=call.id, reason=result.reason))
        else:
            await self._do(Approve(call=call.id, revision=revision, nonce=_NONCE))
            await self._do(self._page.report(call.card, result))

    async def _do(self, command: Command | InternalCommand) -> None:
        request = Request(f"c{len(self.memory.events)}", command, _USER, access=self._access)
        await self.memory.execute(_ADDRESS, request)

    def _latest(self, kind: type[E]) -> E:
        return next(event for event in reversed(self.memory.events) if isinstance(event, kind))


def _steps(calls: Sequence[CannedResult], most: int) -> Iterator[list[CannedResult]]:
    """Calls of one tool share a step, up to one that does not succeed and would cancel the rest."""
    step: list[CannedResult] = []
    for call in calls:
        if step and (call.tool != step[0].tool or len(step) == most or not _is_ok(step[-1])):
            yield step
            step = []
        step.append(call)
    if step:
        yield step


def _is_ok(result: CannedResult) -> bool:
    return not (result.error or result.declined or result.unknown)
