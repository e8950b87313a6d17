"""`sayso serve NAME`: start the probes, then the bus, then the service, and run until SIGTERM."""

import asyncio
import gc
import importlib
import signal
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from functools import partial
from typing import Annotated, Literal, get_type_hints

import structlog
import typer
import uvloop
from starlette.routing import BaseRoute, Router

from sayso.manifest.loading import load_manifest
from sayso.messaging.bus import Bus, connect
from sayso.messaging.readiness import Readiness
from sayso.runtime import tracing
from sayso.runtime.logs import configure_logs
from sayso.runtime.probes import METRICS, Probes
from sayso.runtime.settings import BusSettings, ProcessSettings, load
from sayso.runtime.tasks import background
from sayso.runtime.web_server import WebServer, listening

app = typer.Typer(add_completion=False)


Name = Literal["chat-agent", "proposal-validator", "decorator", "gateway"]

log = structlog.get_logger()

Service = Callable[[Bus], AbstractAsyncContextManager[Sequence[BaseRoute] | None]]
"""Runs for as long as its context is open, and may yield routes to serve."""


@app.command()
def run(name: Annotated[Name, typer.Argument(help="The service.")]) -> None:
    """Run one service until SIGTERM. Its settings are SAYSO_* variables."""
    service = importlib.import_module(f"sayso.{name.replace('-', '_')}.service")
    # Each service's `running` names the class of its settings in its signature.
    settings = load(get_type_hints(service.running)["settings"])
    if manifest := getattr(settings, "manifest", None):
        load_manifest(manifest)  # Fail on a bad manifest now, without waiting for NATS.
    running = partial(service.running, settings=settings)
    uvloop.run(_serve(name, running, load(ProcessSettings), load(BusSettings)))


async def _serve(
    name: str, service: Service, settings: ProcessSettings, bus_settings: BusSettings
) -> None:
    configure_logs(name, settings)
    probes, stopping = Probes(), asyncio.Event()
    app = Router(probes.routes)

    async def run(server: WebServer) -> None:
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
                if routes:
                    await server.stop()

    async with AsyncExitStack() as started:
        started.enter_context(tracing.exporting(name))
        if settings.metrics_port and settings.metrics_port != settings.port:
            metrics = listening(Router([METRICS]), settings.host, settings.metrics_port)
            await started.enter_async_context(metrics)
        else:
            app.routes.append(METRICS)
        server = await started.enter_async_context(listening(app, settings.host, settings.port))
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
    """Objects from start-up never die, and reference counting frees nearly all later ones."""
    gc.freeze()
    # A closed socket leaves reference cycles. By default a full collection, which frees them,
    # comes only after about 120 collections of the youngest objects.
    gc.set_threshold(20_000, 10, 1)
