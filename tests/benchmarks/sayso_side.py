"""Sayso as it is deployed: four services, NATS, Redis and the app's plan service."""

import asyncio
import secrets
import sys
import time
from collections import defaultdict, deque
from contextlib import asynccontextmanager

import nats
from picows import WSCloseCode, WSListener, WSMsgType, ws_connect
from pydantic_core import from_json, to_json

from sayso.contracts import subjects
from sayso.demo import sample
from tests.benchmarks import workload
from tests.benchmarks.load import Step
from tests.benchmarks.workload import expect
from tests.support.servers import Process, RedisServer, free_port
from tests.support.stack import SERVICES, Stack, ticket

TIMER_SECONDS = 4
"""A turn's timer can outlive its turn. It fires within this time, so that its cost is counted."""


class Conversation(WSListener):
    """As lean as the peers' client, since both share the servers' cores. It keeps no history."""

    def __init__(self):
        self._nonce, self._turn = secrets.token_hex(16), 0
        self._frames, self._inbox = asyncio.Queue(), defaultdict(deque)
        self._texts = defaultdict(list)
        """For each step, its deltas and then its whole text, with the times when they arrived."""

    def on_ws_connected(self, transport):
        self._socket = transport

    def on_ws_frame(self, transport, frame):
        if frame.msg_type == WSMsgType.TEXT:
            self._frames.put_nowait((time.perf_counter(), from_json(frame.get_payload_as_bytes())))
        elif frame.msg_type == WSMsgType.CLOSE:
            transport.disconnect()

    def on_ws_disconnected(self, transport):
        self._frames.put_nowait((None, {"problem": "The socket closed."}))

    def write(self, type, **fields):
        self._socket.send(WSMsgType.TEXT, to_json({"type": type, **fields}))

    async def next(self, *types):
        """The next frame or event of one of these types."""
        while not (found := [type for type in types if self._inbox[type]]):
            arrived_at, frame = await self._frames.get()
            for item in frame.get("events", [frame]):
                expect(item.get("problem") or item.get("refusal"), None)
                if item["type"] in ("delta", "answer.completed"):
                    self._texts[item["turn"], item["step"]].append((arrived_at, item))
                self._inbox[item["type"]].append(item)
        return self._inbox[found[0]].popleft()

    async def command(self, type, **fields):
        self.write("command", id=secrets.token_hex(8), command={"type": type, **fields})
        return await self.next("reply")

    async def card(self, question=workload.QUESTION):
        self._turn += 1
        await self.command("send", text=question, context=workload.CONTEXT)
        return await self.next("call.validated")

    async def cycle(self, question):
        sent_at = time.perf_counter()
        card, mark = await self.card(question), secrets.token_hex(8)
        first = await self._step(workload.OPENING, since=sent_at)
        call, revision, approved_at = card["call"], card["revision"], time.perf_counter()
        reply = await self.command("approve", call=call, revision=revision, nonce=self._nonce)
        expect(reply["grant"]["definition"]["name"], workload.TOOL)
        expect(reply["grant"]["arguments"], workload.ARGUMENTS)
        await self.command("report", call=call, status="ok", body=workload.result(mark))
        second = await self._step(workload.answer(mark, self._turn), since=approved_at)
        expect((await self.next("turn.ended"))["outcome"], "completed")
        decorations = [await self.next("answer.decorated") for _ in (first, second)]
        expect([link["target"] for d in decorations for link in d["links"]], workload.LINKS)
        self._inbox.clear()
        return first, second

    async def _step(self, text, since):
        """Waits for a step's whole text, and checks it and the deltas that came before."""
        answer = await self.next("answer.completed")
        expect(answer["text"], text)
        known, arrivals = 0, []
        for arrived_at, item in self._texts.pop((answer["turn"], answer["step"])):
            start = item.get("offset", 0)
            end = start + len(item["text"])
            expect(item["text"], text[start:end])
            if end > known:
                known = end
                arrivals.append(arrived_at)
        return Step(1000 * (arrivals[0] - since), len(arrivals))


class SaysoSide:
    def __init__(self, stack, client, others):
        self.stack, self.nats, self.js = stack, client, client.jetstream()
        servers = {
            f"{name}-{number}" if len(replicas) > 1 else name: replica
            for name, replicas in stack.replicas.items()
            for number, replica in enumerate(replicas, 1)
        }
        servers |= {"nats": stack.nats} | others
        self.processes = {name: server.child.pid for name, server in servers.items()}

    @asynccontextmanager
    async def conversation(self, user=None, id=None):
        """By default a new user's first conversation."""
        socket, conversation = await ws_connect(Conversation, self.stack.url)
        try:
            hello = {"ticket": ticket(user or secrets.token_hex(8))}
            conversation.write("hello", **hello, conversation=id or secrets.token_hex(8))
            await conversation.next("ready")
            yield conversation
        finally:
            socket.send_close(WSCloseCode.OK)
            await socket.wait_disconnected()

    async def settle(self):
        """Wait until every turn's timer has fired, and no consumer has work left."""
        await asyncio.sleep(TIMER_SECONDS)
        async with asyncio.timeout(60):
            for consumer in subjects.CONSUMERS:
                while await self._backlog(consumer):  # noqa: ASYNC110
                    await asyncio.sleep(0.2)

    async def _backlog(self, consumer):
        info = await self.js.consumer_info(consumer.stream, consumer.name)
        return info.num_pending + info.num_ack_pending

    async def stored_bytes(self):
        return sum(stream.state.bytes for stream in await self.js.streams_info())


@asynccontextmanager
async def sayso_side(folder, model_url, *, agents=1, **settings):
    plans_port = free_port()
    with RedisServer(folder) as redis:
        defaults = {
            "model_endpoint": model_url,
            "redis_url": redis.url,
            "source_address": f"127.0.0.1:{plans_port}",
            "books": sample.BOOK.id,
            "result_timeout": TIMER_SECONDS,
            "context_budget": 10_000_000,  # No summaries: the peers send their whole history too.
            "turns_per_minute": 1_000_000,
            "frames_per_minute": 1_000_000,
        }
        stack = Stack(
            folder, services=[*SERVICES, *["chat-agent"] * (agents - 1)], **defaults | settings
        )
        with stack, _plan_service(stack, plans_port) as plans:
            async with await nats.connect(stack.nats.url) as client:
                yield SaysoSide(stack, client, {"redis": redis, "plan-service": plans})


def _plan_service(stack, grpc_port):
    env = stack.env(
        port=free_port(),
        demo_grpc_port=grpc_port,
        demo_gateway_url=stack.url,
        demo_database=stack.folder / "demo.sqlite",
    )
    return Process([sys.executable, "-m", "sayso.demo"], grpc_port, stack.folder / "demo.log", env)
