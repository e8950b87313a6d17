"""Drives conversations, and measures what they cost.

A side has `processes` (name to pid), `conversation()`, `settle()` and `stored_bytes()`. A
conversation has `cycle(question)`, which checks the answer and returns two `Step`s.
"""

import asyncio
import ctypes
import time
from dataclasses import dataclass
from typing import NamedTuple

from tests.benchmarks.workload import PACED_QUESTION, QUESTION

_libc = ctypes.CDLL(None)


def cpu_seconds(pid):
    """User and system time of all threads. The process's clock is finer than /proc's 10 ms."""
    clock = ctypes.c_int()
    if _libc.clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise ProcessLookupError(f"Process {pid} is gone.")
    return time.clock_gettime(clock.value)


class CpuMeter:
    def __init__(self, processes):
        self._processes = processes
        self._start = {name: cpu_seconds(pid) for name, pid in processes.items()}

    def read(self):
        return {name: cpu_seconds(pid) - self._start[name] for name, pid in self._processes.items()}


async def idle_rates(side, seconds):
    """The share of a core that each process uses with nothing to do but answer `settle`."""
    meter, started = CpuMeter(side.processes), time.perf_counter()
    await asyncio.gather(asyncio.sleep(seconds), side.settle())
    return {name: used / (time.perf_counter() - started) for name, used in meter.read().items()}


class Step(NamedTuple):
    """What the client saw of one model call."""

    first_word_ms: float
    """From the user's action, a message or Approve, until the client has some of the text."""
    pieces: int
    """How many frames or lines brought it new text."""


class Cycle(NamedTuple):
    ms: float
    after_message: Step
    after_approve: Step


@dataclass(frozen=True)
class Sample:
    cycles: list[Cycle]
    cycles_per_second: float
    process_cpu_ms: dict[str, float]
    """Per cycle, like the two that follow."""
    harness_cpu_ms: dict[str, float]
    stored_bytes: float

    @property
    def cpu_ms(self):
        return sum(self.process_cpu_ms.values())


async def measure(side, work, *, idle, harness):
    """Await `work`, which returns its `Cycle`s.

    What a side puts off until after a cycle is counted too, but not its idling while we wait.
    That is an estimate, so it never takes away CPU that was used during the work itself.
    """
    stored = await side.stored_bytes()
    servers, others, started = CpuMeter(side.processes), CpuMeter(harness), time.perf_counter()
    cycles = await work
    finished, worked, harness_cpu = time.perf_counter(), servers.read(), others.read()
    await side.settle()
    used, waited, count = servers.read(), time.perf_counter() - finished, len(cycles)
    return Sample(
        cycles=cycles,
        cycles_per_second=count / (finished - started),
        process_cpu_ms={
            name: 1000 * max(cpu - idle[name] * waited, worked[name]) / count
            for name, cpu in used.items()
        },
        harness_cpu_ms={name: 1000 * cpu / count for name, cpu in harness_cpu.items()},
        stored_bytes=(await side.stored_bytes() - stored) / count,
    )


async def timed_cycle(conversation, question=QUESTION):
    started = time.perf_counter()
    async with asyncio.timeout(60):
        steps = await conversation.cycle(question)
    return Cycle(1000 * (time.perf_counter() - started), *steps)


async def first_turns(side, *, at_once, seconds, paced=False):
    """Each cycle opens a connection and a conversation, which costs CPU but is not in its time."""
    deadline, cycles = time.perf_counter() + seconds, []
    question = PACED_QUESTION if paced else QUESTION

    async def user(number):
        if paced:
            # Users who started together would get their chunks together, which is cheaper.
            await asyncio.sleep(number / at_once)
        while time.perf_counter() < deadline:
            async with side.conversation() as conversation:
                cycles.append(await timed_cycle(conversation, question))

    await asyncio.gather(*map(user, range(at_once)))
    return cycles


async def more_turns(conversations, turns):
    async def user(conversation):
        return [await timed_cycle(conversation) for _ in range(turns)]

    return [each for cycles in await asyncio.gather(*map(user, conversations)) for each in cycles]
