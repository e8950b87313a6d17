"""Looking at what the services did, from outside them."""

import asyncio
import json

from sayso.contracts import subjects
from sayso.event_store.stored import scan


async def stored(bus, stream, subject=">"):
    return [message async for message in scan(bus, stream, subject)]


async def announced(bus, *types):
    """The data of the public events of these types."""
    events = [json.loads(each.payload)["data"] for each in await stored(bus, subjects.EVENT_STREAM)]
    return [event for event in events if event["type"] in types]


async def eventually(condition, seconds=60):
    """`condition` may be a coroutine function."""
    async with asyncio.timeout(seconds):
        while True:
            result = condition()
            if result := (await result if asyncio.iscoroutine(result) else result):
                return result
            await asyncio.sleep(0.05)
