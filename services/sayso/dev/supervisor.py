"""Starts the children stage by stage, restarts one that dies, and stops them all in reverse."""

import asyncio
import signal
import subprocess
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from textwrap import indent
from typing import Self

import httpx2

from sayso.contracts.base import SaysoError
from sayso.dev import terminal
from sayso.dev.children import Child, Stage
from sayso.dev.ports import LOOPBACK

# A shell that waits on a pipe from this process, and kills its whole group when the pipe closes.
# The kernel closes the pipe however this process exits.
_GUARD = ["/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0", "sayso-dev-guard"]

START_SECONDS = 120
STOP_SECONDS = 8
RESTART_ATTEMPTS = 3
RETRY_SECONDS = 1
_LONGEST_LINE = 1024 * 1024


class ProcessGroup:
    """A group whose members cannot outlive this process, even if it is killed outright.

    It is not the terminal's group, so Ctrl-C reaches only us and we choose who stops first.
    """

    def __init__(self) -> None:
        self._guard: subprocess.Popen[bytes] | None = None

    @property
    def id(self) -> int:
        if self._guard is None or self._guard.poll() is not None:
            self._guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0)
        return self._guard.pid

    def close(self) -> None:
        if self._guard is not None:
            self._guard.communicate()


async def _answers(http: httpx2.AsyncClient, child: Child) -> bool:
    with suppress(OSError, httpx2.HTTPError):
        if child.has_readyz:
            return (await http.get(f"http://{LOOPBACK}:{child.port}/readyz")).is_success
        _, writer = await asyncio.open_connection(LOOPBACK, child.port)
        writer.close()
        return True
    return False


class Process:
    """One run of one child."""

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


def _how(code: int) -> str:
    return f"exited with status {code}" if code >= 0 else f"was ended by signal {-code}"


def _failure(child: Child, what: str, process: Process) -> SaysoError:
    output = process.held_output
    return SaysoError(f"{child.name} {what}" + (f":\n{indent(output, '  ')}" if output else "."))


class _Supervisor:
    def __init__(self) -> None:
        self._group = ProcessGroup()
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
        self._group.close()
        # Wait for the output pipes to close, which a child's own children may have kept open.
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
            await asyncio.sleep(RETRY_SECONDS)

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
    supervisor = _Supervisor()
    running = asyncio.create_task(supervisor.run(stages, on_ready))
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop_signal, running.cancel)
    await asyncio.wait([running])
    await supervisor.stop(stages)
    if not running.cancelled():
        running.result()
