"""One run: carry out what is new in the request, then follow the turn until it needs the client.

- A run ends with granted calls or with interrupts, never both: a client that waits for a person
  would hold back the results.
- A run is granted one write at most. The next write comes in the run that brings its result.
- The nonce lives only as long as the request, so a repeated request is granted nothing.
"""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime

from ag_ui import core

from sayso.contracts.commands import Approve, Claim, Decline, Edit, Grant, Shown, UserCommand
from sayso.contracts.events import Problem
from sayso.contracts.frames import Submit
from sayso.gateway.ag_ui import interrupts
from sayso.gateway.ag_ui.follower import Follower
from sayso.gateway.ag_ui.request import as_id, new_message, new_results
from sayso.gateway.ag_ui.transcript import Transcript, tool_call
from sayso.gateway.refusal import Refusal
from sayso.runtime.json_tree import compact

Emit = Callable[[Iterable[core.BaseEvent]], Awaitable[None]]

_CHANGED = Problem(code="changed", message="This is no longer the request that you saw.")


class Run:
    def __init__(
        self,
        request: core.RunAgentInput,
        origin: str,
        follower: Follower,
        emit: Emit,
        link_timeout: float,
    ) -> None:
        self._request, self._origin, self._emit = request, origin, emit
        self._follower, self._thread = follower, follower.thread
        self._link_timeout = link_timeout
        self._transcript = Transcript(as_id(request.thread_id), request.messages)
        self._nonce = secrets.token_hex(16)
        self._grants: list[Grant] = []

    async def play(self) -> None:
        await self._follower.catch_up()
        cards = self._thread.calls_in("waiting", "approved")
        for report in new_results(self._request, self._thread, self._origin):
            await self._command(report)
        # A new message supersedes whatever waits, so decisions that come with it no longer count.
        if message := new_message(self._request, self._thread):
            if refusal := (await self._follower.carry_out(message)).refusal:
                if refusal.until:
                    await self._say_refused(refusal)  # A `RUN_ERROR` has no field for the time.
                raise Refusal(refusal.code, refusal.message)
        else:
            await self._decide(interrupts.decisions(self._request.resume or [], self._thread))
        await self._follow()
        for reason in filter(None, (call.cancelled_because for call in cards)):
            await self._say_refused(Problem(code="cancelled", message=reason))
        await self._emit(self._ending())

    async def _command(self, command: UserCommand) -> bool:
        """A refusal is no error: the run goes on to show how things stand instead."""
        reply = await self._follower.carry_out(Submit(id=secrets.token_hex(16), command=command))
        if reply.grant:
            self._grants.append(reply.grant)
        if reply.refusal:
            await self._say_refused(reply.refusal)
        return reply.refusal is None

    async def _say_refused(self, problem: Problem) -> None:
        value = problem.model_dump(mode="json")
        await self._emit([core.CustomEvent(name="sayso.refused", value=value)])

    async def _decide(self, decisions: list[interrupts.Decision]) -> None:
        """Approvals come last, so that no released call waits for an edit's verdict."""
        approvals: list[Approve] = []
        for call, revision, payload, is_about_card in decisions:
            if not is_about_card:
                await self._say_refused(_CHANGED)
            elif not payload.approved:
                await self._command(Decline(call=call, reason=payload.reason))
            elif payload.edited_args is None:
                approvals.append(self._approval(call, revision))
            elif edited := await self._edit(
                Edit(call=call, revision=revision, arguments=payload.edited_args)
            ):
                approvals.append(self._approval(call, edited))
        for approval in approvals:
            await self._command(approval)

    def _approval(self, call: str, revision: int) -> Approve:
        card = self._thread.calls[call].card
        shown = Shown(tool=card.definition.name, arguments=card.arguments)
        return Approve(call=call, revision=revision, nonce=self._nonce, shown=shown, queue=True)

    async def _edit(self, edit: Edit) -> int | None:
        """The revision that holds exactly these arguments, if the validator accepts them."""
        if not await self._command(edit):
            return None
        while self._follower.awaits_verdict:
            await self._listen()
        call = self._thread.calls.get(edit.call)
        if call and compact(call.card.arguments) == compact(edit.arguments):
            return call.card.revision
        return None

    async def _follow(self) -> None:
        links_due: float | None = None
        while not self._grants:
            if self._is_the_servers_move():
                links_due = None
                await self._listen()
            elif claimable := self._thread.claimable():
                for call in claimable:
                    await self._command(Claim(call=call.card.call, nonce=self._nonce))
            else:
                links_due = links_due or time.monotonic() + self._link_timeout
                if self._has_links() or time.monotonic() >= links_due:
                    return
                await self._listen(links_due - time.monotonic())

    def _is_the_servers_move(self) -> bool:
        turn, now = self._thread.latest, datetime.now(UTC)
        if turn is None or turn.ended:
            return False
        cards = self._thread.calls_in("waiting", "approved")
        about_to_expire = any(call.card.expires_at <= now for call in cards)
        awaits_model = not (cards or self._thread.calls_in("released"))
        return about_to_expire or awaits_model or self._follower.awaits_verdict

    def _has_links(self) -> bool:
        turn = self._thread.latest
        return turn is None or all(answer.stage != "completed" for answer in turn.answers.values())

    async def _listen(self, seconds: float | None = None) -> None:
        await self._emit(self._transcript.follow(self._thread))
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._follower.listen()

    def _ending(self) -> Iterable[core.BaseEvent]:
        yield from self._transcript.finish(self._thread)
        # A call that closed meanwhile is known to the user as over, and must not start now.
        released = {call.key for call in self._thread.calls_in("released")}
        grants = [grant for grant in self._grants if grant.idempotency_key in released]
        for grant in grants:
            yield from tool_call(grant)
        ended = self._thread.latest.ended if self._thread.latest else None
        outcome: core.RunFinishedOutcome = core.RunFinishedSuccessOutcome(
            pending_tool_call_ids=[grant.idempotency_key for grant in grants] or None
        )
        if not grants and (waiting := self._thread.calls_in("waiting")):
            cards = [interrupts.interrupt(call) for call in waiting]
            outcome = core.RunFinishedInterruptOutcome(interrupts=cards)
        elif ended and ended.outcome != "completed":
            outcome = core.RunFinishedCancelledOutcome()
        problem, request = ended.problem if ended else None, self._request
        # An error alone would leave the answered interrupts open in the client.
        if request.resume or not problem:
            yield core.RunFinishedEvent(
                thread_id=request.thread_id, run_id=request.run_id, outcome=outcome
            )
        if problem:
            yield core.RunErrorEvent(code=problem.code, message=problem.message)
