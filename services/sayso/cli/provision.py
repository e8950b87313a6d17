"""`sayso provision`"""

import asyncio
from typing import Annotated

import typer
from nats.js.errors import APIError
from pydantic import ByteSize

from sayso.contracts.base import SaysoError
from sayso.event_store.allowance import record_allowance
from sayso.event_store.reservations import reserve
from sayso.messaging.bus import Bus, Outage, connect
from sayso.messaging.streams import StreamSettings, TooFewServers, provision, stream_configs
from sayso.runtime.settings import BusSettings, load

app = typer.Typer(add_completion=False)


@app.command()
def run(
    wait: Annotated[float, typer.Option(min=1, help="Seconds to wait for NATS to be up.")] = 10,
) -> None:
    """Create or update the streams and consumers, and measure the store. Safe to run again."""
    for line in asyncio.run(_provision(load(BusSettings), load(StreamSettings), wait)):
        typer.echo(line)


async def _provision(bus_settings: BusSettings, streams: StreamSettings, wait: float) -> list[str]:
    clock = asyncio.get_running_loop().time
    deadline = clock() + wait
    async with connect(bus_settings, "operator", patience=wait) as bus:
        while True:
            try:
                reserved = await reserve(bus.js, stream_configs(streams))
                return [*await provision(bus.js, streams, reserved), await _measure(bus)]
            except TooFewServers:
                if clock() > deadline:
                    raise
            except Outage as error:
                # A new cluster takes connections before it has elected a leader.
                if clock() > deadline:
                    raise SaysoError(
                        f"JetStream does not answer ({error}). Is it enabled (nats-server -js), "
                        "and may this user manage streams?"
                    ) from None
            await asyncio.sleep(0.5)


async def _measure(bus: Bus) -> str:
    """Sayso works without the measurement, so an account that forbids it is no failure."""
    try:
        return f"store: NATS allows {ByteSize(await record_allowance(bus.js)).human_readable()}"
    except APIError as error:
        return f"store: not measured ({error.description})"
