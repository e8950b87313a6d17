"""The processes that `sayso dev` runs, and in which order."""

import os
import shutil
import sys
from dataclasses import dataclass

from sayso.contracts.base import SaysoError
from sayso.demo import files
from sayso.dev.data_dir import DataDir
from sayso.dev.environment import Environment
from sayso.dev.options import Model, Options
from sayso.dev.ports import LOOPBACK, Ports


@dataclass(frozen=True)
class Child:
    name: str
    command: list[str]
    environment: Environment
    port: int | None = None
    """None for a job, which is done when it exits."""
    has_readyz: bool = False
    """Otherwise it is ready when its port accepts a connection."""
    quiet: bool = False
    """Its output is shown only if it fails."""


Stage = list[Child]
"""Children that start together, once the stage before is ready. Stages stop in reverse."""


def _program(name: str, formula: str) -> str:
    # Debian puts nats-server in /usr/sbin, which is not on an ordinary user's PATH.
    if found := shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])):
        return found
    install = f"brew install {formula}" if sys.platform == "darwin" else f"sudo apt install {name}"
    raise SaysoError(f"{name} is not on PATH. Install it, for example with `{install}`.")


def _sayso(*arguments: str) -> list[str]:
    return [sys.executable, sys.argv[0], *arguments]


def _module(name: str, *arguments: str) -> list[str]:
    # -P keeps the files of the user's own project off the import path.
    return [sys.executable, "-P", "-m", name, *arguments]


def _server(name: str, command: list[str], environment: Environment, port: int) -> Child:
    return Child(name, command, environment | {"SAYSO_PORT": str(port)}, port, has_readyz=True)


def _stores(ports: Ports, data: DataDir, environment: Environment) -> Stage:
    nats = [_program("nats-server", "nats-server"), "--jetstream", "--store_dir", str(data.path)]
    nats += ["--addr", LOOPBACK, "--port", str(ports.nats)]
    redis = [_program("redis-server", "redis"), "--save", "", "--dir", str(data.path)]
    redis += ["--bind", LOOPBACK, "--port", str(ports.redis)]
    return [
        Child("nats", nats, environment, ports.nats, quiet=True),
        Child("redis", redis, environment, ports.redis, quiet=True),
    ]


def _stand_in(options: Options, ports: Ports, environment: Environment) -> Child:
    command = _module("sayso.testing", "--port", str(ports.model))
    if options.script:
        command.remove("-P")  # The script is one of the user's own files.
        command += ["--script", options.script]
    return Child("stand-in", command, environment, ports.model, quiet=True)


def _demo(options: Options, ports: Ports, data: DataDir, environment: Environment) -> Child:
    files.page()  # Raises if it is not built, before anything has started.
    own = {
        "SAYSO_DEMO_GATEWAY_URL": f"ws://{LOOPBACK}:{ports.gateway}/ws",
        "SAYSO_DEMO_GRPC_PORT": str(ports.plans),
        "SAYSO_DEMO_DATABASE": str(data.path / "demo.sqlite"),
        "SAYSO_DEMO_MODEL": options.model.value,
    }
    return _server("demo", _module("sayso.demo"), environment | own, ports.demo)


def stages(options: Options, ports: Ports, data: DataDir, environment: Environment) -> list[Stage]:
    stores = _stores(ports, data, environment)
    supports = [Child("provision", _sayso("provision"), environment, quiet=True)]
    if options.model is Model.offline:
        supports.append(_stand_in(options, ports, environment))
    if options.manifest is None:
        supports.append(_demo(options, ports, data, environment))
        defaults = {"SAYSO_MANIFEST": str(files.manifest())}
        if "SAYSO_SOURCE_FOLDER" not in environment:
            defaults["SAYSO_SOURCE_ADDRESS"] = f"{LOOPBACK}:{ports.plans}"
        environment = defaults | environment
    services = {
        "chat-agent": ports.agent,
        "proposal-validator": ports.validator,
        "decorator": ports.decorator,
        "gateway": ports.gateway,
    }
    return [
        stores,
        supports,
        [
            _server(name, _sayso("serve", name), environment, port)
            for name, port in services.items()
        ],
    ]
