"""Starts the children stage by stage, restarts one that dies, and stops them all in reverse."""

import asyncio
import signal
from collections.abc import Callable, Sequence
from contextlib import closing
from textwrap import indent

from sayso.contracts.base import SaysoError
from sayso.dev import terminal
from sayso.dev.children import Child, Stage
from sayso.dev.process import Process
from sayso.dev.process_group import ProcessGroup

START_SECONDS = 120
RESTART_ATTEMPTS = 3


def _how(code: int) -> str:
    return f"exited with status {code}" if code >= 0 else f"was ended by signal {-code}"


def _failure(child: Child, what: str, process: Process) -> SaysoError:
    output = process.held_output
    return SaysoError(f"{child.name} {what}" + (f":\n{indent(output, '  ')}" if output else "."))


class _Supervisor:
    def __init__(self, group: ProcessGroup) -> None:
        self._group = group
        self._running: dict[str, Process] = {}

    async def run(self, stages: Sequence[Stage], on_ready: Callable[[], None]) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                for stage in stages:
                    starts = [tasks.create_task(self._start(child, 1)) for child in stage]
                    await asyncio.gather(*starts)
                    for child in stage:
                        if child.port is not None:
                            tasks.create_task(self._keep_alive(child))
                on_ready()
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def stop(self, stages: Sequence[Stage]) -> None:
        for stage in reversed(stages):
            started = [self._running.get(child.name) for child in stage]
            await asyncio.gather(*(process.stop() for process in started if process))

    async def drain(self) -> None:
        """Wait for the output pipes to close, which a child's own children may have kept open."""
        await asyncio.gather(*(process.wait_briefly() for process in self._running.values()))

    async def _start(self, child: Child, attempts: int) -> None:
        while True:
            try:
                process = self._running[child.name] = await Process.start(child, self._group.id)
            except OSError as error:
                raise SaysoError(f"Cannot run {child.command[0]}: {error.strerror}.") from None
            try:
                if await asyncio.wait_for(process.becomes_ready(), START_SECONDS):
                    return
            except TimeoutError:
                raise _failure(child, f"was not ready in {START_SECONDS} s", process) from None
            code = await process.exit_code()
            attempts -= 1
            if attempts == 0:
                raise _failure(child, f"could not start (it {_how(code)})", process)
            await asyncio.sleep(1)

    async def _keep_alive(self, child: Child) -> None:
        while True:
            process = self._running[child.name]
            code = await process.exit_code()
            if code > 0:
                for line in process.held_output.splitlines():
                    terminal.log(child.name, line)
            terminal.note(f"{child.name} {_how(code)}. Restarting it.")
            await asyncio.sleep(0.2)
            await self._start(child, RESTART_ATTEMPTS)
            terminal.note(f"{child.name} is back.")


async def supervise(stages: Sequence[Stage], on_ready: Callable[[], None]) -> None:
    """Returns after Ctrl-C or SIGTERM, and raises if a child cannot start."""
    with closing(ProcessGroup()) as group:
        supervisor = _Supervisor(group)
        running = asyncio.create_task(supervisor.run(stages, on_ready))
        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(stop_signal, running.cancel)
        await asyncio.wait([running])
        await supervisor.stop(stages)
    await supervisor.drain()
    if not running.cancelled():
        running.result()
