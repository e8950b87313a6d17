"""Two replicas of each service, a three-node NATS cluster, Redis and the demo app."""

import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from sayso.demo import sample
from tests.chaos.cluster import Node, cluster
from tests.chaos.demo_app import DemoApp
from tests.chaos.users import script
from tests.support.servers import RedisServer
from tests.support.stack import SERVICES, Stack


@dataclass
class World:
    stack: Stack
    nodes: list[Node]
    redis: RedisServer
    demo: DemoApp

    @property
    def victims(self):
        replicas = {
            f"{name}-{number}": service
            for name, services in self.stack.replicas.items()
            for number, service in enumerate(services)
        }
        nodes = {f"nats-{number}": node for number, node in enumerate(self.nodes)}
        return {**replicas, **nodes, "redis": self.redis}


@contextmanager
def world(folder, *, compare_and_set):
    with ExitStack() as running:
        nodes = running.enter_context(cluster(folder))
        redis = running.enter_context(RedisServer(folder / "redis"))
        demo = running.enter_context(DemoApp(folder))
        stack = Stack(
            folder,
            script,
            services=(),
            nats_url=",".join(node.url for node in nodes),
            stream_replicas=3,
            redis_url=redis.url,
            source_address=f"127.0.0.1:{demo.grpc_port}",
            books=sample.BOOK.id,
            always_allow=True,
            # A user whose tab is lost with its grant waits this long.
            result_timeout=15,
            turns_per_minute=10**6,
            frames_per_minute=10**6,
        )
        running.enter_context(stack)
        sabotaged = [sys.executable, "-m", "tests.chaos.without_compare_and_set"]
        services = [
            stack.start(name, program=None if compare_and_set else sabotaged)
            for name in SERVICES * 2
        ]
        for service in services:
            service.ready()
        yield World(stack, nodes, redis, demo)
