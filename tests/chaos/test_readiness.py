"""A service that cannot do its work says so at `/readyz`, and leaves a server that is cut off."""

import asyncio
import urllib.error

import pytest
from websockets.exceptions import WebSocketException

from sayso.contracts import subjects
from sayso.messaging.bus import connect
from sayso.runtime.settings import BusSettings
from tests.chaos.cluster import cluster
from tests.support.observing import eventually
from tests.support.stack import SERVICES, Stack
from tests.support.tab import open_tab

pytestmark = pytest.mark.slow

PATIENCE = 30
"""Twice what it should take, to allow for a busy machine."""


def readiness(service):
    try:
        service.get("/readyz")
    except urllib.error.HTTPError as error:
        return error.code
    return 200


async def all_answer(status, services):
    await eventually(lambda: {readiness(service) for service in services} == {status}, PATIENCE)


def node_of(client, nodes):
    """The node to which the client of this name is connected, if any."""
    for node in nodes:
        if client in (each.get("name") for each in node.monitor("connz")["connections"]):
            return node
    return None


async def test_without_streams_no_service_is_ready(tmp_path):
    with Stack(tmp_path) as stack:
        services = [stack[name] for name in SERVICES]
        async with connect(BusSettings(nats_url=stack.nats.url), "test") as bus:
            for stream in {subjects.LOG_STREAM, *(each.stream for each in subjects.CONSUMERS)}:
                await bus.js.delete_stream(stream)
        await all_answer(503, services)

        await asyncio.to_thread(stack.sayso, "provision")
        await all_answer(200, services)


@pytest.fixture
def nodes(tmp_path):
    # Clients are not told of the other nodes, so a test can hold one to a single node.
    with cluster(tmp_path, "--no_advertise") as nodes:
        yield nodes


async def test_on_a_node_that_is_cut_off_and_then_without_a_quorum(tmp_path, nodes):
    everywhere = ",".join(node.url for node in nodes)
    roaming = ["gateway", "chat-agent"]
    with Stack(
        tmp_path, lambda _: "Hello.", services=roaming, nats_url=everywhere, stream_replicas=3
    ) as stack:
        gateway = stack["gateway"]
        isolated = node_of("sayso-gateway", nodes)
        majority = [node for node in nodes if node is not isolated]
        held = stack.start("proposal-validator", nats_url=isolated.url).ready()

        async def is_served():
            try:
                async with open_tab(gateway.ws_url) as tab:
                    return await tab.chat("Hello?") == "Hello."
            except WebSocketException:
                return False

        isolated.cut_off()
        await asyncio.gather(all_answer(503, [held]), eventually(is_served, PATIENCE))
        assert node_of("sayso-gateway", majority)
        await all_answer(200, [gateway])

        majority[0].kill()
        await all_answer(503, [stack[name] for name in roaming])
