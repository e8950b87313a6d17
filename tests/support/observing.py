"""Looking at what the services did, from outside them."""

import asyncio

from sayso.event_store.stored import scan


async def stored(bus, stream, subject=">"):
    return [message async for message in scan(bus, stream, subject)]


async def eventually(condition, seconds=60):
    """`condition` may be a coroutine function."""
    async with asyncio.timeout(seconds):
        while True:
            result = condition()
            if result := (await result if asyncio.iscoroutine(result) else result):
                return result
            await asyncio.sleep(0.05)
