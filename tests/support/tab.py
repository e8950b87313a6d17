"""A browser tab, reduced to its socket."""

import asyncio
import json
import secrets
from contextlib import asynccontextmanager

from websockets.asyncio.client import connect

from tests.support.stack import ticket as mint

PATIENCE = 45
RESEND_SECONDS = 3


class Tab:
    def __init__(self, socket, conversation):
        self.socket, self.conversation = socket, conversation
        self.nonce = secrets.token_hex(16)
        self.frames, self.events, self.cursor, self.mark = [], [], 0, None

    async def write(self, type, **fields):
        await self.socket.send(json.dumps({"type": type, **fields}))

    async def read(self):
        frame = json.loads(await self.socket.recv())
        self.frames.append(frame)
        if frame["type"] == "events":
            self.events += frame["events"]
            self.cursor, self.mark = frame["cursor"], frame.get("mark")
        if frame["type"] == "reset":
            self.events.clear()
            self.cursor, self.mark = 0, None

    async def _first(self, items, type, fields):
        async with asyncio.timeout(PATIENCE):
            while not (found := _matching(items, type, fields)):
                await self.read()
        return found[0]

    async def frame(self, type, **fields):
        """The first such frame, past or to come."""
        return await self._first(self.frames, type, fields)

    async def event(self, type, **fields):
        """The first such event, past or to come."""
        return await self._first(self.events, type, fields)

    def seen(self, type, **fields):
        return _matching(self.events, type, fields)

    async def ask(self, type, answer, **fields):
        """Send a frame, and wait for a new frame of the type `answer`."""
        known = len(self.frames)
        await self.write(type, **fields)
        async with asyncio.timeout(PATIENCE):
            while not (found := _matching(self.frames[known:], answer, {})):
                await self.read()
        return found[0]

    async def command(self, type, *, id=None, **fields):
        """Resend until the reply comes, as the browser package does."""
        id, known = id or secrets.token_hex(8), len(self.frames)
        for _ in range(PATIENCE // RESEND_SECONDS):
            await self.write("command", id=id, command={"type": type, **fields})
            try:
                async with asyncio.timeout(RESEND_SECONDS):
                    while not (found := _matching(self.frames[known:], "reply", {"id": id})):
                        await self.read()
                return found[0]
            except TimeoutError:
                continue
        raise AssertionError(f"No reply to {type}")

    async def send(self, text, **fields):
        """Start a turn, and return its number."""
        reply = await self.command("send", text=text, **fields)
        assert reply["refusal"] is None
        return (await self.event("turn.started", message=reply["id"]))["turn"]

    async def card(self, text, **fields):
        return await self.event("call.validated", turn=await self.send(text, **fields))

    async def approve(self, card, **fields):
        return await self.command(
            "approve", call=card["call"], revision=card["revision"], nonce=self.nonce, **fields
        )

    async def run(self, card, body):
        assert (await self.approve(card))["grant"]
        return await self.command("report", call=card["call"], status="ok", body=body)

    async def answer(self, turn):
        """The last text of a turn that must complete."""
        ended = await self.event("turn.ended", turn=turn)
        assert ended["outcome"] == "completed", ended
        return self.seen("answer.completed", turn=turn)[-1]["text"]

    async def chat(self, text, **fields):
        return await self.answer(await self.send(text, **fields))


def _matching(items, type, fields):
    return [i for i in items if i["type"] == type and all(i.get(k) == v for k, v in fields.items())]


@asynccontextmanager
async def open_tab(url, conversation=None, *, cursor=0, mark=None, ticket=None, **socket_options):
    async with connect(url, max_size=None, proxy=None, close_timeout=1, **socket_options) as socket:
        tab = Tab(socket, conversation or secrets.token_hex(8))
        tab.cursor, tab.mark = cursor, mark
        hello = {"ticket": ticket or mint(), "conversation": tab.conversation, "cursor": cursor}
        await tab.write("hello", **hello, mark=mark)
        await tab.frame("ready")
        yield tab
