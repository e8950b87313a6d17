"""Runs one service as a process: probes first, then the bus, then the service, until SIGTERM."""

import asyncio
import gc
import signal
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager

import structlog
import uvicorn
from starlette.routing import BaseRoute, Router

from sayso.messaging.bus import Bus, connect
from sayso.messaging.readiness import Readiness
from sayso.runtime import tracing
from sayso.runtime.logs import configure_logs
from sayso.runtime.probes import Probes
from sayso.runtime.settings import BusSettings, ProcessSettings
from sayso.runtime.tasks import background
from sayso.runtime.web_server import listening

log = structlog.get_logger()

Service = Callable[[Bus], AbstractAsyncContextManager[Sequence[BaseRoute] | None]]
"""Runs for as long as its context is open, and may yield routes to serve."""


async def serve(
    name: str, service: Service, settings: ProcessSettings, bus_settings: BusSettings
) -> None:
    configure_logs(name, settings)
    probes, stopping = Probes(), asyncio.Event()
    app = Router(probes.routes)

    async def run(server: uvicorn.Server) -> None:
        async with connect(bus_settings, name, patience=None) as bus:
            readiness = Readiness(bus)
            probes.why_dead, probes.why_unready = readiness.why_dead, readiness.why_unready
            async with service(bus) as routes, background(readiness.watch()):
                app.routes.extend(routes or ())
                _collect_garbage_less_often()
                probes.serving = True
                log.info("service.ready", port=settings.port)
                await stopping.wait()
                probes.serving = False
                log.info("service.draining")
                # Clients go to another replica while this one still has its bus.
                server.should_exit = bool(routes)
                while routes and server.server_state.tasks:  # noqa: ASYNC110
                    await asyncio.sleep(0.05)

    with tracing.exporting(name):
        async with listening(app, settings) as server:
            running = asyncio.create_task(run(server))

            def stop() -> None:
                if not probes.serving and not stopping.is_set():
                    running.cancel()
                stopping.set()

            for stop_signal in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(stop_signal, stop)
            await asyncio.wait([running])
            if not running.cancelled():
                running.result()


def _collect_garbage_less_often() -> None:
    """What start-up made lives for ever, and nearly all later garbage goes by reference count."""
    gc.freeze()
    # A closed socket leaves cycles. The default would keep them for 120 young collections.
    gc.set_threshold(20_000, 10, 1)
