"""Work that runs for as long as a block does."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager


@asynccontextmanager
async def background(work: Coroutine[None, None, None]) -> AsyncIterator[None]:
    """Run `work` until the block ends. If either fails, the other ends and the error is raised."""
    try:
        async with asyncio.TaskGroup() as group:
            task = group.create_task(work)
            try:
                yield
            finally:
                cancel(task)
    except BaseExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__


def cancel(task: asyncio.Task[None]) -> None:
    """Cancel a task, and again each second until it has ended.

    nats-py awaits replies with `asyncio.wait_for`, which before Python 3.12 drops a cancellation
    that comes together with the reply.
    """
    if task.cancel():
        again = task.get_loop().call_later(1, cancel, task)
        task.add_done_callback(lambda _: again.cancel())
