"""What both peers share: a bare HTTP endpoint, and all the tuning that Sayso's chat-agent has."""

import asyncio
import gc
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import boto3
from anyio.to_thread import current_default_thread_limiter
from botocore.config import Config
from pydantic_core import from_json, to_json

SETTINGS = SimpleNamespace(**json.loads(os.environ["PEER_SETTINGS"]))
TOOLS = json.loads(Path(SETTINGS.manifest).read_bytes())["tools"]


def bedrock_client(service="bedrock-runtime"):
    return boto3.client(
        service,
        region_name="us-east-1",
        endpoint_url=SETTINGS.model_url,
        aws_access_key_id="stand-in",
        aws_secret_access_key="stand-in",
        config=Config(**SETTINGS.boto3),
    )


def remember(cache, key, value):
    """Keeps as many conversations in memory as a chat-agent does, and forgets the oldest."""
    cache[key] = value
    if len(cache) > SETTINGS.cached_conversations:
        del cache[next(iter(cache))]


class Reply:
    """Lines of JSON. As in Sayso, text after a pause is sent at once, and faster text is joined."""

    def __init__(self, send):
        self._send, self._unsent, self._pausing = send, "", None

    async def say(self, text):
        self._unsent += text
        if self._unsent and self._pausing is None:
            self._pausing = asyncio.create_task(self._send_between_pauses())
            await self._write(self._take_text(), more=True)

    async def end(self, calls):
        if self._pausing:
            self._pausing.cancel()
        await self._write(self._take_text() + to_json({"calls": calls}), more=False)

    async def _send_between_pauses(self):
        await asyncio.sleep(SETTINGS.coalesce_seconds)
        while self._unsent:
            await self._write(self._take_text(), more=True)
            await asyncio.sleep(SETTINGS.coalesce_seconds)
        self._pausing = None

    def _take_text(self):
        text, self._unsent = self._unsent, ""
        return to_json({"text": text}) + b"\n" if text else b""

    async def _write(self, body, *, more):
        await self._send({"type": "http.response.body", "body": body, "more_body": more})


def _tune():
    """A thread for every model call, and the garbage collector's settings in Sayso's services."""
    threads = SETTINGS.boto3["max_pool_connections"]
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(threads))
    current_default_thread_limiter().total_tokens = threads
    gc.freeze()
    gc.set_threshold(20_000, 10, 1)


def streaming(respond, start=None):
    """An ASGI app for `respond(request, say)`, which says its text and returns its calls.

    It has no framework, routing or authentication, so that only the library is measured.
    """

    async def app(scope, receive, send):
        if scope["type"] == "lifespan":
            await receive()
            if start:
                await start()
            _tune()
            await send({"type": "lifespan.startup.complete"})
            await receive()
            return
        body, more = b"", True
        while more:
            message = await receive()
            body, more = body + message["body"], message["more_body"]
        await send({"type": "http.response.start", "status": 200})
        reply = Reply(send)
        await reply.end(await respond(from_json(body), reply.say))

    return app
