"""`sayso dev` from start to end: check, start, say how to use it, supervise."""

import asyncio
import os

from sayso.dev import snippets, terminal
from sayso.dev.children import stages
from sayso.dev.data_dir import DataDir, holding
from sayso.dev.environment import Environment, remote_servers, shared_environment
from sayso.dev.options import Model, Options
from sayso.dev.ports import LOOPBACK, pick_ports
from sayso.dev.supervisor import supervise
from sayso.manifest.loading import load_manifest


def _print_summary(options: Options, ready: str, data: DataDir, environment: Environment) -> None:
    terminal.say(f"\n{ready}\n", bold=True)
    if options.model is Model.offline:
        rules = options.script or "a few rules"
        terminal.say(f"  Model  an offline stand-in that follows {rules}, not a language model.")
        terminal.say(
            "         For a real one, pass --model bedrock, gemini, vertex, azure or openai."
        )
    else:
        terminal.say(f"  Model  {options.model}")
    if options.manifest:
        terminal.say(f"  Tools  {options.manifest} (restart after you change it)")
    terminal.say(f"  Data   {data.path}")
    terminal.say(f"  Bus    SAYSO_NATS_URL={environment['SAYSO_NATS_URL']}")
    terminal.say("\nPress Ctrl-C to stop.\n")


def run(options: Options) -> None:
    manifest = load_manifest(options.manifest) if options.manifest else None
    with holding(options.data_dir) as data:
        public = "gateway" if manifest else "demo"
        ports = pick_ports(public, options.port, last_gateway=data.gateway_port)
        if not manifest:
            data.remember_gateway_port(ports.gateway)
        environment = shared_environment(options, ports, data.secret, os.environ)
        children = stages(options, ports, data, environment)
        if options.model is Model.offline:
            for name in remote_servers(os.environ):
                terminal.note(f"{name} is ignored: offline, nothing leaves this machine.")
        terminal.note(f"Starting {', '.join(child.name for stage in children for child in stage)}.")

        def announce() -> None:
            if manifest and options.manifest:
                gateway = f"{snippets.gateway_host(options.origins[0])}:{ports.gateway}"
                snippets.print_all(manifest, options.manifest, gateway, data, environment)
                ready = f"Sayso is ready at ws://{gateway}/ws for {', '.join(options.origins)}"
            else:
                ready = f"The demo is ready at http://{LOOPBACK}:{ports.demo}/"
            _print_summary(options, ready, data, environment)

        asyncio.run(supervise(children, announce))
