"""Creates subscribers' consumers for them, once it has checked where those would deliver.

NATS's permissions look only at a request's subject, and a push consumer's target is in its body.
With the right target, a subscriber's consumer would take the services' work away from them. So
nats-account.conf sends each request for a consumer to the chat-agents instead of JetStream.
"""

from contextlib import suppress
from typing import Annotated

from faststream.nats import NatsRouter
from nats.aio.msg import Msg
from pydantic import JsonValue, StringConstraints, TypeAdapter, ValidationError
from pydantic_core import to_json

from sayso.contracts import subjects
from sayso.messaging.bus import REQUEST_SECONDS, Bus, Outage

_REQUESTS = "sayso.signals.consumer"
_INBOXES = f"{subjects.inbox_prefix('subscriber')}."
_CREATION_FAILED = 10012

# NATS reads `Deliver_Subject` as `deliver_subject`, so only the plain spelling is let through.
_Fields = dict[Annotated[str, StringConstraints(pattern=r"^[a-z0-9_]+$")], JsonValue]
_FIELDS = TypeAdapter(_Fields)


class Forbidden(Exception):
    """Says why, to the subscriber."""


def checked(body: bytes) -> bytes:
    """The request to pass on. It is written anew, so that NATS reads just what was checked."""
    try:
        request = _FIELDS.validate_json(body)
        config = _FIELDS.validate_python(request.get("config"))
    except ValidationError:
        raise Forbidden("the request must be JSON with a config, and names in lower case") from None
    target = config.get("deliver_subject")
    if target and not str(target).startswith(_INBOXES):
        raise Forbidden(f"a subscriber's deliver subject must start with {_INBOXES}")
    names = config.get("name"), config.get("durable_name")
    if any(consumer.name in names for consumer in subjects.CONSUMERS):
        raise Forbidden("that consumer belongs to one of Sayso's services")
    return to_json(request)


def consumer_requests_router(bus: Bus) -> NatsRouter:
    router = NatsRouter()

    async def answer(request: Msg) -> bytes:
        subject = f"$JS.API.CONSUMER{request.subject.removeprefix(_REQUESTS)}"
        try:
            return (await bus.nats.request(subject, checked(request.data), REQUEST_SECONDS)).data
        except Forbidden as reason:
            error = {"code": 400, "err_code": _CREATION_FAILED, "description": str(reason)}
            return to_json({"error": error})

    @router.subscriber(f"{_REQUESTS}.>", queue="chat-agent", no_reply=True)
    async def pass_on(_: object) -> None:
        request = bus.message.raw_message
        # In an outage the subscriber's request times out, as it would at JetStream itself.
        with suppress(Outage):
            if request.reply:
                await bus.notify(request.reply, await answer(request))

    return router
