"""Checks a client's command, and puts it on the agent's queue once.

A client sends a command again every few seconds until it has the reply. If each copy were queued,
the queue would grow for as long as the agent is down, and one copy could be refused and the next
carried out. So a copy is queued only when no earlier one is still waiting, and never once the
client has been sent a refusal. A refusal that comes after a later copy was queued is not passed on.
"""

import time
from collections.abc import Collection
from contextlib import suppress

import structlog
from nats.js.api import ConsumerInfo

from sayso.contracts import subjects
from sayso.contracts.base import digest
from sayso.contracts.commands import (
    STORE_FULL,
    Edit,
    Erase,
    Feedback,
    Propose,
    QueuedCommand,
    Rename,
    Reply,
    Report,
    Send,
    UserCommand,
    fingerprint,
)
from sayso.contracts.events import Problem
from sayso.contracts.frames import Submit
from sayso.contracts.limits import JSON_DEPTH, is_too_deep
from sayso.contracts.objects import Found, held_to
from sayso.contracts.subjects import COMMANDS, Address
from sayso.event_store.files import is_stored
from sayso.event_store.stored import fetch, may_fetch
from sayso.gateway import metrics
from sayso.gateway.admission import Ticket
from sayso.gateway.quotas import Quota
from sayso.messaging.bus import Bus, Outage, StoreFull

log = structlog.get_logger()

_CROSSING_SECONDS = 10
"""A copy that is read this soon after a refusal may have been sent before the client heard it."""
_TOO_DEEP = Problem(code="too_deep", message=f"JSON may nest {JSON_DEPTH} levels at most.")
_UNNAMED_PROJECT = "The page's `project` is not among the ticket's `projects`."
NO_FILE = Problem(code="no_file", message="A file is no longer stored. Attach it again.")


def _screen(frame: Submit, ticket: Ticket) -> Problem | None:
    """Why the command must not even be queued, if it must not."""
    command = frame.command
    if frame.conversation and not isinstance(command, Erase | Rename):
        message = "Only `erase` and `rename` can name another conversation."
        return Problem(code="bad_frame", message=message)
    match command:
        case Send(context=context) if context.project and context.project not in ticket.projects:
            log.info("command.refused", code="forbidden", cause=_UNNAMED_PROJECT)
            return Problem(
                code="forbidden", message="You cannot use the assistant in this project."
            )
        case Edit(arguments=value) | Report(body=value) if is_too_deep(value):
            return _TOO_DEEP
        case Report(omitted_names=[_, _, *_]):
            return Problem(code="bad_frame", message="`omitted_names` takes one filter at most.")
        case Feedback(rating=None, note=note) if note:
            return Problem(code="bad_frame", message="A `note` needs a `rating`.")
        case Propose(calls=calls) if any(is_too_deep(call.arguments) for call in calls):
            return _TOO_DEEP
    return None


def _within_app(command: UserCommand, origins: Collection[str]) -> UserCommand:
    """An object's URL comes from API data, which anyone may have written."""
    if not isinstance(command, Report):
        return command
    found = held_to(origins, Found(command.objects, command.omitted_names))
    return command.model_copy(update=found._asdict())


def _rate_limited(quota: Quota) -> Problem:
    message = f"At most {quota.turns.per_minute} messages a minute. Wait a moment."
    return Problem(code="rate_limited", message=message)


async def _is_waiting(bus: Bus, queue: ConsumerInfo, sequence: int) -> bool:
    """Whether the agent has yet to finish with the command that was stored at `sequence`."""
    all_finished_up_to = queue.ack_floor.stream_seq if queue.ack_floor else 0
    if sequence <= all_finished_up_to or not (queue.num_pending or queue.num_ack_pending):
        return False
    # One slow command, of any user, holds that mark back. So we look for this one in the queue.
    if not may_fetch(bus, COMMANDS.stream):
        return True
    return await fetch(bus, COMMANDS.stream, sequence=sequence) is not None


class Submitter:
    """Submits the commands of one client."""

    def __init__(self, bus: Bus, channel_token: str, origins: Collection[str]) -> None:
        self._bus, self._channel_token, self._origins = bus, channel_token, origins
        self._requeued = 0
        """How often a command was queued again. It ends the reply token, to show a late reply."""
        self._latest: tuple[str, int] = "", 0
        """The key and the sequence of the command that was queued last."""
        self._refused: tuple[str, Problem | None, float] = "", None, 0
        """The id that the agent refused last, its refusal, and until when that is repeated."""

    async def submit(
        self, address: Address, frame: Submit, ticket: Ticket, quota: Quota
    ) -> Problem | None:
        """Returns the refusal, if the gateway can give one itself."""
        if problem := self._recent_refusal(frame.id) or _screen(frame, ticket):
            return problem
        try:
            if not await self._has_files(address, frame.command):
                return NO_FILE
        except Outage:
            return None  # The client sends it again.
        is_limited = isinstance(frame.command, Send | Propose | Rename | Feedback | Erase)
        is_counted = is_limited and quota.turns.take()
        queued = QueuedCommand(
            id=frame.id,
            command=_within_app(frame.command, self._origins),
            user=ticket.user,
            access=ticket.access,
            # The agent gives this refusal, since only it knows if an earlier copy was carried out.
            refusal=_rate_limited(quota) if is_limited and not is_counted else None,
        )
        is_queued = False
        with suppress(Outage):
            try:
                is_queued = await self._put(address, queued)
            except StoreFull:
                problem = STORE_FULL
        if is_counted and not is_queued:
            quota.turns.give_back()
        if queued.refusal and is_queued:
            metrics.REFUSALS.labels(queued.refusal.code).inc()
        return problem

    def accept(self, subject: str, reply: Reply) -> bool:
        """Whether the client is to get this reply. If it does not, it sends the command again."""
        if not reply.refusal:
            return True
        if subject != subjects.reply(self._reply_token):
            return False
        self._refused = reply.id, reply.refusal, time.monotonic() + _CROSSING_SECONDS
        return True

    @property
    def _reply_token(self) -> str:
        return f"{self._channel_token}-{self._requeued}"

    def _recent_refusal(self, command_id: str) -> Problem | None:
        refused_id, refusal, until = self._refused
        return refusal if refused_id == command_id and time.monotonic() < until else None

    async def _has_files(self, address: Address, command: UserCommand) -> bool:
        """The agent trusts a file's type and cost, so they must be those that were stored."""
        files = command.files if isinstance(command, Send) else ()
        return all([await is_stored(self._bus, address, file) for file in files])

    async def _put(self, address: Address, queued: QueuedCommand) -> bool:
        """Whether the command was stored. It is not if a copy of it is waiting, or was refused."""
        key = digest(str(address), queued.id, fingerprint(queued.command))
        # By the key, JetStream also knows a copy that came through another socket or replica.
        if key != self._latest[0] and await self._store(address, queued, key):
            return True
        info = await self._bus.js.consumer_info(COMMANDS.stream, COMMANDS.name)
        if await _is_waiting(self._bus, info, self._latest[1]) or self._recent_refusal(queued.id):
            return False
        # The earlier copy has left the queue, so its reply is lost or late. This asks for another.
        self._requeued += 1
        deliveries = info.delivered.consumer_seq if info.delivered else 0
        return await self._store(address, queued, key, suffix=f"-{deliveries}")

    async def _store(
        self, address: Address, queued: QueuedCommand, key: str, suffix: str = ""
    ) -> bool:
        queued = queued.model_copy(update={"reply_token": self._reply_token})
        stored = await self._bus.enqueue("user", address, queued, id=key + suffix)
        self._latest = key, stored.seq
        return not stored.duplicate
