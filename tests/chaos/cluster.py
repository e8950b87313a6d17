"""Three NATS nodes whose routes pass through relays on loopback, so that one can be cut off."""

import json
import socket
import threading
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from itertools import permutations
from socketserver import BaseRequestHandler, ThreadingTCPServer

from tests.support.servers import NatsServer, free_port

_NODES = range(3)


class Node(NatsServer):
    def __init__(self, folder, *arguments, relays):
        super().__init__(folder, *arguments)
        self._relays = relays

    def cut_off(self):
        """Nothing passes between this node and its peers, and nobody is told. Its clients stay."""
        for relay in self._relays:
            relay.flowing.clear()

    def rejoin(self):
        for relay in self._relays:
            relay.flowing.set()

    def monitor(self, page):
        url = f"http://127.0.0.1:{self.monitor_port}/{page}"
        with urllib.request.urlopen(url, timeout=30) as response:
            return json.load(response)

    def has_caught_up(self):
        try:
            return self.monitor("healthz")["status"] == "ok"
        except OSError:
            return False

    def messages_from_peers(self):
        return sum(route["in_msgs"] for route in self.monitor("routez")["routes"])


@contextmanager
def cluster(folder, *arguments):
    ports = [free_port() for _ in _NODES]
    with ExitStack() as running:
        relays = {
            (source, target): running.enter_context(_relay(ports[target]))
            for source, target in permutations(_NODES, 2)
        }
        # Nodes tell each other where their peers listen, and would then connect past the relays.
        # So each advertises a port that is ours, and on which nothing listens.
        dead_end = running.enter_context(socket.socket())
        dead_end.bind(("127.0.0.1", free_port()))

        def node(number):
            routes = [relay.url for (source, _), relay in relays.items() if source == number]
            return Node(
                folder / f"nats-{number}",
                *("--name", f"nats-{number}", "--cluster_name", "chaos"),
                *("--cluster", f"nats://127.0.0.1:{ports[number]}", "--routes", ",".join(routes)),
                *("--cluster_advertise", f"127.0.0.1:{dead_end.getsockname()[1]}", *arguments),
                relays=[relay for ends, relay in relays.items() if number in ends],
            )

        yield [running.enter_context(node(number)) for number in _NODES]


@contextmanager
def _relay(port):
    with ThreadingTCPServer(("127.0.0.1", free_port()), _Connection) as relay:
        relay.daemon_threads, relay.target, relay.flowing = True, port, threading.Event()
        relay.url = f"nats://127.0.0.1:{relay.server_address[1]}"
        relay.flowing.set()
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.flowing.set()
            relay.shutdown()


class _Connection(BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.target)) as peer:
            threading.Thread(target=self._copy, args=(peer, self.request), daemon=True).start()
            self._copy(self.request, peer)

    def _copy(self, source, destination):
        with suppress(OSError):
            destination.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while data := source.recv(65536):
                self.server.flowing.wait()
                destination.sendall(data)
        self.server.flowing.wait()
        with suppress(OSError):
            destination.shutdown(socket.SHUT_RDWR)
