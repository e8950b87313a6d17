"""One run of one child."""

import asyncio
import signal
from collections import deque
from contextlib import suppress
from typing import Self

import httpx2

from sayso.dev import terminal
from sayso.dev.children import Child
from sayso.dev.ports import LOOPBACK

STOP_SECONDS = 8
_LONGEST_LINE = 1024 * 1024


async def _answers(http: httpx2.AsyncClient, child: Child) -> bool:
    with suppress(OSError, httpx2.HTTPError):
        if child.has_readyz:
            return (await http.get(f"http://{LOOPBACK}:{child.port}/readyz")).is_success
        _, writer = await asyncio.open_connection(LOOPBACK, child.port)
        writer.close()
        return True
    return False


class Process:
    def __init__(self, child: Child, process: asyncio.subprocess.Process) -> None:
        self._child = child
        self._process = process
        self._showing = False
        self._unshown: deque[str] = deque(maxlen=200)
        self._reading = asyncio.create_task(self._read())

    @classmethod
    async def start(cls, child: Child, group: int) -> Self:
        process = await asyncio.create_subprocess_exec(
            *child.command,
            env=child.environment,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            process_group=group,
            limit=_LONGEST_LINE,
        )
        return cls(child, process)

    async def _read(self) -> None:
        output = self._process.stdout
        assert output is not None
        while not output.at_eof():
            with suppress(ValueError):  # A line over the limit is dropped.
                if line := (await output.readline()).decode(errors="replace").rstrip():
                    self._unshown.append(line)
                    self._flush()

    def _flush(self) -> None:
        while self._showing and self._unshown:
            terminal.log(self._child.name, self._unshown.popleft())

    @property
    def held_output(self) -> str:
        """Output is held back during start-up, so that a failure is reported once, in one piece."""
        return "\n".join(line.removeprefix("sayso: ") for line in list(self._unshown)[-30:])

    async def becomes_ready(self) -> bool:
        """False if it exits first. A job is ready when it has succeeded."""
        if self._child.port is None:
            return await self.exit_code() == 0
        async with httpx2.AsyncClient(trust_env=False) as http:
            while self._process.returncode is None:
                if await _answers(http, self._child):
                    self._showing = not self._child.quiet
                    self._flush()
                    return True
                await asyncio.sleep(0.1)
        return False

    async def exit_code(self) -> int:
        code = await self._process.wait()
        await asyncio.wait([self._reading])
        return code

    async def wait_briefly(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.exit_code(), STOP_SECONDS)

    async def stop(self) -> None:
        self._showing = False
        for how in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError):
                self._process.send_signal(how)
            await self.wait_briefly()
