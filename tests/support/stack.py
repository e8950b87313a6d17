"""Sayso as real processes on loopback, with a scripted Bedrock stand-in for its model."""

import json
import os
import subprocess
import sys
import urllib.request
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from typer.testing import CliRunner

from sayso.cli import provision
from sayso.testing import BedrockStandIn, offline_model
from sayso.tickets import mint_ticket
from tests.support.servers import NatsServer, Process, free_port

SAYSO = str(Path(sys.executable).with_name("sayso"))
MANIFEST = Path(__file__).parents[2] / "manifests" / "plan-review.json"
SERVICES = ("chat-agent", "proposal-validator", "decorator", "gateway")
WITHOUT_DECORATOR = ("chat-agent", "proposal-validator", "gateway")

SHARED = {"result_timeout": 3600}
"""Settings for a stack that tests share. A call that one test leaves running would otherwise time
out during another, and the next step of its turn would take a reply from that test's script."""

ISSUER = "https://app.test"
SECRET = "a-secret-for-tests-only-0123456789"
ORIGIN = "https://app.test"
PROJECT = "san-jose-multi-file3"


def ticket(subject="sample-user", *, projects=(PROJECT,), **claims):
    return mint_ticket(subject, key=SECRET, issuer=ISSUER, projects=projects, **claims)


class Service(Process):
    def __init__(self, name, env, folder, program=None):
        port = free_port()
        env = {**env, "SAYSO_PORT": str(port)}
        command = [*(program or [SAYSO]), "serve", name]
        super().__init__(command, port, folder / f"{name}-{port}.log", env)
        self.http_url, self.ws_url = f"http://127.0.0.1:{port}", f"ws://127.0.0.1:{port}/ws"

    def get(self, path):
        with urllib.request.urlopen(self.http_url + path, timeout=5) as response:
            return response.read().decode()

    def is_ready(self):
        try:
            return self.get("/readyz") == "ok"
        except OSError:
            return False

    @property
    def log_lines(self):
        return [json.loads(line) for line in self.log.splitlines()]


class Model(BedrockStandIn):
    """A stand-in whose script can change, so that several tests can share one stack."""

    def __init__(self, script=offline_model):
        super().__init__(self._follow)
        self.play(script)

    def play(self, script):
        self._lines = script if callable(script) else list(script)
        self.requests.clear()
        self.refusals.clear()
        self.heard = []

    @property
    def statuses(self):
        """Of the results in the latest request."""
        return [result.status for result in self.heard[-1].results]

    def _follow(self, request):
        self.heard.append(request)
        return self._lines(request) if callable(self._lines) else self._lines.pop(0)


class Stack:
    """`settings` are SAYSO_* variables, in lower case and without the prefix.

    Name a service twice in `services` for two replicas. Without `nats_url` it starts its own NATS.
    """

    def __init__(self, folder, script=offline_model, *, services=SERVICES, **settings):
        self.folder, self.model, self._names = folder, Model(script), services
        self.settings = {
            "manifest": MANIFEST,
            "ticket_issuer": ISSUER,
            "ticket_secret": SECRET,
            "allowed_origins": ORIGIN,
            **settings,
        }
        self.replicas = defaultdict(list)

    def __enter__(self):
        with ExitStack() as self._running:
            self._running.enter_context(self.model)
            if "nats_url" not in self.settings:
                self.nats = self._running.enter_context(NatsServer(self.folder / "nats"))
                self.settings["nats_url"] = self.nats.url
            services = [self.start(name) for name in self._names]
            self.provision()
            for service in services:
                service.ready()
            self._running = self._running.pop_all()
        return self

    def __exit__(self, *_):
        self._running.close()

    def __getitem__(self, name):
        return self.replicas[name][0]

    @property
    def url(self):
        return self["gateway"].ws_url

    def env(self, **settings):
        chosen = {**self.settings, **settings}
        named = {f"SAYSO_{key.upper()}": str(v) for key, v in chosen.items() if v is not None}
        return {**os.environ, **self.model.env, **named}

    def start(self, name, *, program=None, **settings):
        """One more replica. Call `.ready()` on it to wait."""
        service = Service(name, self.env(**settings), self.folder, program).start()
        self._running.callback(service.kill)
        self.replicas[name].append(service)
        return service

    def provision(self):
        """In this process, which is a second quicker, and in a thread, for its own event loop."""
        with ThreadPoolExecutor() as thread:
            invoking = thread.submit(CliRunner().invoke, provision.app, "--wait 60", env=self.env())
        assert invoking.result().exit_code == 0, invoking.result().exception

    def sayso(self, *arguments):
        done = subprocess.run([SAYSO, *arguments], env=self.env(), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout
