"""The peers: uvicorn processes from their own virtual environment, and a client for them."""

import asyncio
import json
import os
import secrets
import sqlite3
import time
from contextlib import ExitStack, asynccontextmanager, closing
from itertools import cycle
from pathlib import Path

import httptools
from redis import Redis

from sayso.chat_agent import drafts
from sayso.chat_agent.models.bedrock.model import client_config
from sayso.chat_agent.models.bedrock.request import model_id
from sayso.chat_agent.settings import AgentSettings
from tests.benchmarks import workload
from tests.benchmarks.load import Step
from tests.benchmarks.workload import expect
from tests.support.servers import Process, RedisServer, free_port
from tests.support.stack import MANIFEST

ROOT = Path(__file__).parents[2]
PYTHON = ROOT / ".tools" / "peers" / "bin" / "python"

NO_TELEMETRY = {
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
}


class _Response:
    """What httptools calls as it parses."""

    def __init__(self):
        self.body, self.complete = bytearray(), False
        self.began_at = None

    def on_body(self, chunk):
        self.began_at = self.began_at or time.perf_counter()
        self.body += chunk

    def on_message_complete(self):
        self.complete = True


class Conversation:
    """Two requests a cycle on one connection, as the approval travels with the result."""

    def __init__(self, reader, writer):
        self._reader, self._writer = reader, writer
        self._id, self._turn = secrets.token_hex(8), 0

    async def _post(self, wanted_text, **fields):
        """Checks the text that comes back. Returns how it arrived, and the calls after it."""
        started = time.perf_counter()
        body = json.dumps({"conversation": self._id, **fields}).encode()
        head = b"POST / HTTP/1.1\r\nHost: peer\r\nContent-Length: %d\r\n\r\n" % len(body)
        self._writer.write(head + body)
        response = _Response()
        parser = httptools.HttpResponseParser(response)
        while not response.complete:
            if not (data := await self._reader.read(65536)):
                raise ConnectionError("The peer failed in mid-answer.")
            parser.feed_data(data)
        expect(parser.get_status_code(), 200)
        *pieces, ending = json.loads(b"[%b]" % b",".join(response.body.splitlines()))
        expect("".join(piece["text"] for piece in pieces), wanted_text)
        return Step(1000 * (response.began_at - started), len(pieces)), ending["calls"]

    async def cycle(self, question):
        self._turn += 1
        mark = secrets.token_hex(8)
        first, [call] = await self._post(workload.OPENING, text=question)
        expect([call["tool"], call["arguments"]], [workload.TOOL, workload.ARGUMENTS])
        answer = workload.answer(mark, self._turn)
        second, _ = await self._post(answer, call=call["call"], result=workload.result(mark))
        return first, second


class PeerSide:
    """Conversations are dealt out to the workers in turn, so a peer can use every core."""

    def __init__(self, workers, others, stored_bytes):
        servers = {f"uvicorn-{n}": worker for n, worker in enumerate(workers, 1)} | others
        self.processes = {name: server.child.pid for name, server in servers.items()}
        self._workers, self._stored_bytes = cycle(workers), stored_bytes

    @asynccontextmanager
    async def conversation(self):
        reader, writer = await asyncio.open_connection("127.0.0.1", next(self._workers).port)
        with closing(writer):
            yield Conversation(reader, writer)

    async def settle(self):
        """A peer has stored everything by the end of its response."""

    async def stored_bytes(self):
        return self._stored_bytes()


@asynccontextmanager
async def pydantic_ai_side(folder, model_url, workers):
    with RedisServer(folder) as redis, Redis.from_url(redis.url) as client, ExitStack() as running:
        servers = _start(running, "with_pydantic_ai", folder, model_url, [redis.url] * workers)
        yield PeerSide(servers, {"redis": redis}, lambda: _list_bytes(client))


@asynccontextmanager
async def langgraph_side(folder, model_url, workers):
    folder.mkdir()
    # A database for each worker, so that none waits for another's lock.
    files = [folder / f"checkpoints-{n}.sqlite" for n in range(workers)]
    with ExitStack() as running:
        servers = _start(running, "with_langgraph", folder, model_url, files)
        yield PeerSide(servers, {}, lambda: sum(map(_database_bytes, files)))


def _start(running, module, folder, model_url, stores):
    workers = []
    for store in stores:
        port = free_port()
        command = [PYTHON, "-m", "uvicorn", f"tests.benchmarks.peers.{module}:app"]
        command += ["--app-dir", ROOT, "--port", str(port), "--loop", "uvloop"]
        command += ["--http", "httptools", "--ws", "none", "--no-access-log"]
        command += ["--no-proxy-headers", "--timeout-keep-alive", "3600"]
        settings = json.dumps(settings_of_sayso(model_url) | {"store": str(store)})
        env = os.environ | NO_TELEMETRY | {"PEER_SETTINGS": settings}
        workers.append(Process(command, port, folder / f"{module}-{port}.log", env).start())
        running.callback(workers[-1].kill)
    return [worker.ready() for worker in workers]


def settings_of_sayso(model_url):
    """Read from the chat-agent's own code, so that no side can be tuned without the others."""
    agent = AgentSettings(manifest=MANIFEST, model_endpoint=model_url)
    return {
        "model_url": model_url,
        "model_id": model_id(agent),
        "max_tokens": agent.model_max_output_tokens,
        "prompt": agent.system_prompt,
        "manifest": str(MANIFEST),
        "boto3": client_config(agent, connections=2 * agent.model_concurrency),
        "cached_conversations": agent.cached_conversations,
        "coalesce_seconds": drafts.COALESCE_SECONDS,
    }


def _list_bytes(redis):
    return sum(len(item) for key in set(redis.scan_iter()) for item in redis.lrange(key, 0, -1))


def _database_bytes(file):
    with closing(sqlite3.connect(file)) as database:
        query = "select page_count * page_size from pragma_page_count, pragma_page_size"
        return database.execute(query).fetchone()[0]
