"""What every endpoint of a gateway shares, and the routing of replies to channels."""

import itertools
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from faststream.nats import NatsRouter

from sayso.contracts import subjects
from sayso.contracts.commands import Reply
from sayso.contracts.people import User
from sayso.event_store.capacity import Capacity
from sayso.gateway.admission import Verifier
from sayso.gateway.channel import Channel
from sayso.gateway.quotas import Quotas
from sayso.gateway.settings import GatewaySettings
from sayso.messaging.bus import Bus, Outage
from sayso.messaging.subscribing import decoder_for


class Gateway:
    def __init__(self, bus: Bus, settings: GatewaySettings) -> None:
        self.bus, self.settings = bus, settings
        self.verifier, self.quotas = Verifier(settings), Quotas(settings)
        self.capacity = Capacity(bus, settings.store_soft_limit)
        self._name = secrets.token_hex(8)
        self._numbers = itertools.count()
        self._channels: dict[str, Channel] = {}
        self.router = NatsRouter(decoder=decoder_for(Reply))

        @self.router.subscriber(subjects.reply(f"{self._name}.*"), no_reply=True)
        async def pass_on(reply: Reply) -> None:
            # A reply's subject is its channel's, then a dash and a count of the channel's own.
            subject = bus.message.raw_message.subject
            if channel := self._channels.get(subject.rpartition("-")[0]):
                channel.take_reply(subject, reply)

    def allows(self, origin: str | None) -> bool:
        """Every browser sends an origin. Any other client could forge one, so it needs none."""
        return origin is None or origin in self.settings.allowed_origins

    def app_origin(self, origin: str | None) -> str:
        """What a relative URL is resolved against. Empty if nothing says which origin is meant."""
        allowed = self.settings.allowed_origins
        return origin or (allowed[0] if len(allowed) == 1 else "")

    @asynccontextmanager
    async def channel(self, user: User, conversation: str) -> AsyncIterator[Channel]:
        """Each channel has a reply subject of its own, so a grant reaches no other tab."""
        token = f"{self._name}.{next(self._numbers)}"
        channel = Channel(self.bus, user, conversation, token, self.settings.allowed_origins)
        subject = subjects.live("*", channel.address)
        live = await self.bus.nats.subscribe(subject, cb=channel.take_live)
        self._channels[subjects.reply(token)] = channel
        self.bus.on_reconnect.add(channel.reconnected)
        try:
            yield channel
        finally:
            self.bus.on_reconnect.discard(channel.reconnected)
            del self._channels[subjects.reply(token)]
            with suppress(Outage):
                await live.unsubscribe()
