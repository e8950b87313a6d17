"""Connects a command to NATS. A person is waiting, so a fault is reported and not retried."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from nats.js.errors import NotFoundError

from sayso.contracts.base import SaysoError
from sayso.messaging.bus import Bus, Outage, StoreFull, connect
from sayso.operations.logs import log_to_stderr
from sayso.runtime.settings import BusSettings, load

T = TypeVar("T")


@asynccontextmanager
async def connected(client: str = "operator") -> AsyncIterator[Bus]:
    log_to_stderr()
    async with connect(load(BusSettings), client) as bus:
        try:
            yield bus
        except NotFoundError as error:
            raise SaysoError(f"NATS says: {error.description}. Run `sayso provision`.") from None
        except StoreFull:
            raise SaysoError("NATS's store is full. `sayso doctor` says what to do.") from None
        except Outage as error:
            raise SaysoError(
                f"JetStream does not answer ({type(error).__name__}). Is it enabled "
                f"(nats-server -js), and has this NATS user the {client}'s permissions? "
                "A cluster also stops answering when its servers reach max_file_store."
            ) from None


def run_connected(work: Callable[[Bus], Awaitable[T]], client: str = "operator") -> T:
    async def run() -> T:
        async with connected(client) as bus:
            return await work(bus)

    return asyncio.run(run())
