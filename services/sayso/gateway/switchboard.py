"""What every endpoint of a gateway shares, and the routing of bus messages to channels."""

import itertools
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from sayso.contracts import subjects
from sayso.contracts.people import User
from sayso.gateway.admission import Verifier
from sayso.gateway.channel import Channel
from sayso.gateway.quotas import Quotas
from sayso.gateway.settings import GatewaySettings
from sayso.messaging.bus import Bus, Outage
from sayso.messaging.nats_client import Message


class Switchboard:
    def __init__(self, bus: Bus, settings: GatewaySettings) -> None:
        self.bus, self.settings = bus, settings
        self.verifier, self.quotas = Verifier(settings), Quotas(settings)
        self._name = secrets.token_hex(8)
        self._numbers = itertools.count()
        self._channels: dict[str, Channel] = {}

    def allows(self, origin: str | None) -> bool:
        """Every browser sends an origin. Any other client could forge one, so it needs none."""
        return origin is None or origin in self.settings.allowed_origins

    @asynccontextmanager
    async def hearing_replies(self) -> AsyncIterator[None]:
        def route(message: Message) -> None:
            if channel := self._channels.get(message.subject):
                channel.offer(message)

        replies = await self.bus.nats.hear(subjects.reply(f"{self._name}.*"), route)
        try:
            yield
        finally:
            with suppress(*Outage):
                await replies.unsubscribe()

    @asynccontextmanager
    async def channel(self, user: User, conversation: str) -> AsyncIterator[Channel]:
        """A reply, and so a grant, comes back to this channel alone."""
        token = f"{self._name}.{next(self._numbers)}"
        channel = Channel(self.bus, user, conversation, token)
        live = await self.bus.nats.hear(subjects.live("*", channel.address), channel.offer)
        self._channels[subjects.reply(token)] = channel
        self.bus.on_reconnect.add(channel.reconnected)
        try:
            yield channel
        finally:
            channel.close()
            self.bus.on_reconnect.discard(channel.reconnected)
            del self._channels[subjects.reply(token)]
            with suppress(*Outage):
                await live.unsubscribe()
