"""The services inside the test's own loop, over a real NATS. Quicker to start than a `Stack`."""

from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from starlette.routing import Router

from sayso.chat_agent import service as chat_agent
from sayso.chat_agent.conversations import Conversations
from sayso.contracts import subjects
from sayso.gateway import service as gateway
from sayso.messaging.app import ConsumerRouter, run_app
from sayso.messaging.bus import Bus, connect
from sayso.proposal_validator import service as validator
from sayso.runtime.web_server import listening
from sayso.testing import offline_model
from tests.support.servers import free_port
from tests.support.stack import ISSUER, MANIFEST, ORIGIN, SECRET, Model
from tests.support.story import USER, Story
from tests.support.tab import open_tab


@dataclass
class Embedded:
    bus: Bus
    model: Model
    url: str

    def tab(self, conversation=None, **options):
        return open_tab(self.url, conversation, **options)


def address_of(tab):
    return subjects.Address(USER.owner, tab.conversation)


def replica(bus):
    """What one chat-agent has for carrying out commands, with nothing in its cache."""
    return Conversations(bus, Story().policy, cache_size=10, store_is_full=lambda: False)


def fallback_to(stand_in, **more):
    """The stand-in as an entry of SAYSO_MODEL_FALLBACKS."""
    env = stand_in.env
    return {
        "model": env["SAYSO_MODEL"],
        "id": env["SAYSO_MODEL_ID"],
        "endpoint": env["SAYSO_MODEL_ENDPOINT"],
        "api_key": env.get("SAYSO_MODEL_API_KEY") or env["AWS_ACCESS_KEY_ID"],
    } | more


@asynccontextmanager
async def serving(bus, service, settings):
    """Each service is an app with a connection of its own, which closes when it stops."""
    async with connect(bus.settings, "test") as own, service.running(own, settings) as routes:
        yield routes


@asynccontextmanager
async def failing(bus, consumer, error, *, give_up=None):
    """A worker whose handler always raises `error`. Yields the messages that it was given."""
    tries = []
    async with connect(bus.settings, "test") as own:
        router = ConsumerRouter(own, consumer, concurrency=1, give_up=give_up)

        @router.durable_subscriber
        async def fail(event: dict):
            tries.append(event)
            raise error

        async with run_app(own, router):
            yield tries


@asynccontextmanager
async def embedded(bus, script=offline_model, *, without=(), **settings):
    port = free_port()
    async with AsyncExitStack() as running:
        model = running.enter_context(Model(script))
        settings = {
            "manifest": MANIFEST,
            "model_endpoint": model.url,
            "ticket_issuer": ISSUER,
            "ticket_secret": SECRET,
            "allowed_origins": ORIGIN,
            **settings,
        }

        async def start(service, kind):
            own = kind(**{name: v for name, v in settings.items() if name in kind.model_fields})
            return await running.enter_async_context(serving(bus, service, own))

        if "chat-agent" not in without:
            await start(chat_agent, chat_agent.AgentSettings)
        if "proposal-validator" not in without:
            await start(validator, validator.ValidatorSettings)
        app = Router(await start(gateway, gateway.GatewaySettings))
        await running.enter_async_context(listening(app, "127.0.0.1", port))
        yield Embedded(bus, model, f"ws://127.0.0.1:{port}/ws")
        assert model.refusals == []
