"""One request and its response. Of the headers only `Origin` and `Authorization` are read."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

import structlog
from ag_ui import core
from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from sayso.event_store.conversation_log import BrokenLog, OtherHistory
from sayso.gateway import metrics, problems
from sayso.gateway.admission import BadTicket, KeysUnavailable, Ticket
from sayso.gateway.ag_ui.event_stream import EventStream
from sayso.gateway.ag_ui.follower import Follower, count_frame
from sayso.gateway.ag_ui.request import as_id
from sayso.gateway.ag_ui.run import Run
from sayso.gateway.client_json import well_formed
from sayso.gateway.gateway import Gateway
from sayso.gateway.quotas import Quota, TooManySockets
from sayso.gateway.refusal import Refusal, invalid
from sayso.messaging.bus import Outage

log = structlog.get_logger()

_UPLOAD_SECONDS = 30
_RECENT_TURNS = 2
"""The turn that may be open, and the one before it for late links and results."""

_FAULTS = (Refusal, BadTicket, TooManySockets, KeysUnavailable, BrokenLog, Outage, OtherHistory)


@dataclass(frozen=True)
class Endpoint:
    gateway: Gateway

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        gateway, http = self.gateway, Request(scope, receive)
        with suppress(ClientDisconnect):
            try:
                ticket = await _admit(gateway, http)
                with gateway.quotas.socket_of(ticket.user.owner) as quota:
                    count_frame(quota)
                    request = await _read(http, gateway.settings.ag_ui_max_request_bytes)
                    origin = gateway.app_origin(http.headers.get("origin"))
                    stream = EventStream(receive, send)
                    await _stream(gateway, request, origin, ticket, quota, stream)
            except _FAULTS as error:
                refusal = _refuse(error)
                headers = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else None
                body = refusal.problem.model_dump(mode="json")
                await JSONResponse(body, refusal.status, headers)(scope, receive, send)


async def _admit(gateway: Gateway, http: Request) -> Ticket:
    if not gateway.allows(origin := http.headers.get("origin")):
        raise Refusal("bad_origin", problems.WRONG_PAGE, 403, cause=problems.unknown_origin(origin))
    scheme, _, ticket = http.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise BadTicket("Send the ticket as `Authorization: Bearer <ticket>`.")
    return await gateway.verifier.verify(ticket.strip())


async def _read(http: Request, limit: int) -> core.RunAgentInput:
    body = bytearray()
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            async for chunk in http.stream():
                body += chunk
                if len(body) > limit:
                    message = "This conversation is too large to send. Start a new one."
                    cause = f"The request is over SAYSO_AG_UI_MAX_REQUEST_BYTES, which is {limit}."
                    raise Refusal("too_large", message, 413, cause=cause)
        return core.RunAgentInput.model_validate_json(well_formed(body.decode(errors="replace")))
    except TimeoutError:
        raise Refusal("too_slow", "The request did not arrive in time.", 408) from None
    except ValidationError as error:
        raise invalid("request", error) from None


async def _stream(
    gateway: Gateway,
    request: core.RunAgentInput,
    origin: str,
    ticket: Ticket,
    quota: Quota,
    stream: EventStream,
) -> None:
    settings, conversation = gateway.settings, as_id(request.thread_id)
    structlog.contextvars.bind_contextvars(conversation=conversation)
    turns = _RECENT_TURNS if request.messages else settings.replay_turns
    started = core.RunStartedEvent(
        thread_id=request.thread_id, run_id=request.run_id, protocol_version=core.PROTOCOL_VERSION
    )
    async with gateway.channel(ticket.user, conversation) as channel, stream.opened():
        await stream.emit([started])
        follower = Follower(channel, ticket, quota, turns)
        expiry = asyncio.timeout(ticket.seconds_left)
        try:
            async with expiry:
                await Run(
                    request, origin, follower, stream.emit, settings.ag_ui_link_timeout
                ).play()
        except (*_FAULTS, TimeoutError) as error:
            cause = BadTicket("The ticket has expired.") if expiry.expired() else error
            problem = _refuse(cause).problem
            await stream.emit([core.RunErrorEvent(code=problem.code, message=problem.message)])


def _refuse(error: BaseException) -> Refusal:
    match error:
        case Refusal():
            refusal = error
        case BadTicket():
            refusal = Refusal("bad_ticket", problems.NOT_SIGNED_IN, 401, cause=str(error))
        case TooManySockets():
            refusal = Refusal("too_many", error.message, 429)
        case BrokenLog():
            refusal = Refusal("unavailable", problems.UNREADABLE, 503, cause=str(error))
        case _:
            refusal = Refusal("unavailable", problems.UNAVAILABLE, 503, cause=type(error).__name__)
    metrics.REFUSALS.labels(refusal.problem.code).inc()
    log.info("run.refused", code=refusal.problem.code, cause=refusal.cause)
    return refusal
