"""`sayso serve NAME`"""

import importlib
from enum import StrEnum
from functools import partial
from typing import Annotated

import typer
import uvloop

from sayso.cli.process import serve
from sayso.manifest.loading import load_manifest
from sayso.runtime.settings import BusSettings, ProcessSettings, load

app = typer.Typer(add_completion=False)


class Name(StrEnum):
    chat_agent = "chat-agent"
    proposal_validator = "proposal-validator"
    decorator = "decorator"
    gateway = "gateway"


_SETTINGS = {
    Name.chat_agent: "AgentSettings",
    Name.proposal_validator: "ValidatorSettings",
    Name.decorator: "DecoratorSettings",
    Name.gateway: "GatewaySettings",
}


@app.command()
def run(name: Annotated[Name, typer.Argument(help="The service.")]) -> None:
    """Run one service until SIGTERM. Its settings are SAYSO_* variables."""
    service = importlib.import_module(f"sayso.{name.name}.service")
    settings = load(getattr(service, _SETTINGS[name]))
    if manifest := getattr(settings, "manifest", None):
        load_manifest(manifest)  # Fail on a bad manifest now, without waiting for NATS.
    running = partial(service.running, settings=settings)
    uvloop.run(serve(name.value, running, load(ProcessSettings), load(BusSettings)))
