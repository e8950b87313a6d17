"""`make bench-scale`: streaming delay, idle sockets, a large store, and memory over time."""

import argparse
import asyncio
import json
import resource
import signal
import time
from contextlib import AsyncExitStack
from statistics import median

import psutil
import uvloop

from tests.benchmarks.compare import progress, scratch_folder
from tests.benchmarks.filler import fill, stored_messages
from tests.benchmarks.load import first_turns, more_turns, timed_cycle
from tests.benchmarks.peer_side import ROOT
from tests.benchmarks.sayso_side import sayso_side
from tests.benchmarks.streaming import streaming
from tests.benchmarks.workload import StandIn
from tests.support.offline import go_offline
from tests.support.stack import SERVICES

AT_ONCE = 50
ROUNDS = 5


def megabytes(side, name):
    return round(psutil.Process(side.processes[name]).memory_info().rss / 1e6, 1)


def p50(cycles):
    return median(cycle.ms for cycle in cycles)


async def cycle_p50(side, seconds):
    return p50(await first_turns(side, at_once=1, seconds=seconds))


async def repeat(count, action):
    numbers = iter(range(count))

    async def user():
        for _ in numbers:
            await action()

    await asyncio.gather(*(user() for _ in range(AT_ONCE)))


async def idle_sockets(folder, model):
    """The turns' timers keep their default interval, and all fire once while we measure."""
    async with AsyncExitStack() as running:
        quiet, crowded = [
            await running.enter_async_context(sayso_side(folder / n, model.url, result_timeout=60))
            for n in ("quiet", "crowded")
        ]

        async def wait_at_a_card():
            conversation = await running.enter_async_context(crowded.conversation())
            await conversation.card()

        await first_turns(quiet, at_once=AT_ONCE, seconds=2)
        await repeat(10_000, wait_at_a_card)
        progress("10,000 sockets are open")
        times = {quiet: [], crowded: []}
        for _ in range(3 * ROUNDS):
            times[crowded] += await first_turns(crowded, at_once=1, seconds=4)
            # The crowded side's own upkeep must not slow the side that it is compared with.
            times[quiet] += await while_frozen(crowded, first_turns(quiet, at_once=1, seconds=1))
        assert "sayso_sockets 1000" in crowded.stack["gateway"].get("/metrics")
        return {
            "gateway_mb": megabytes(crowded, "gateway"),
            "cycle_ms": p50(times[crowded]),
            "cycle_ratio": p50(times[crowded]) / p50(times[quiet]),
        }


async def while_frozen(side, work):
    processes = [psutil.Process(pid) for pid in side.processes.values()]
    for process in processes:
        process.suspend()
    try:
        return await work
    finally:
        for process in processes:
            process.resume()


async def reconnect_p50(side):
    """From the handshake to `ready`, with five old turns to replay."""
    times = []
    for _ in range(40):
        started = time.perf_counter()
        async with side.conversation("returning", "old"):
            times.append(1000 * (time.perf_counter() - started))
    return median(times)


async def large_store(folder, model):
    async with AsyncExitStack() as running:
        sides = {}
        for events in (10_000, 1_000_000):
            side = await running.enter_async_context(sayso_side(folder / str(events), model.url))
            async with side.conversation("returning", "old") as conversation:
                await more_turns([conversation], 1)
                one_cycle = await stored_messages(side)
                await more_turns([conversation], 4)
            progress(f"storing {events:,} events")
            await fill(side, one_cycle, events)
            await first_turns(side, at_once=AT_ONCE, seconds=1)
            await side.settle()
            sides[side] = []
        for _ in range(ROUNDS):
            for side, samples in sides.items():
                samples.append((await cycle_p50(side, 3), await reconnect_p50(side)))
                await side.settle()
    small, large = ([median(figure) for figure in zip(*s, strict=True)] for s in sides.values())
    return {
        "cycle_ms": large[0],
        "cycle_ratio": large[0] / small[0],
        "reconnect_ms": large[1],
        "reconnect_ratio": large[1] / small[1],
    }


async def memory(folder, model):
    """Resident megabytes after every 2,500 cycles, each of a new user and conversation."""
    async with sayso_side(folder / "memory", model.url) as side:

        async def cycle():
            async with side.conversation() as conversation:
                await timed_cycle(conversation)

        sizes = {name: [] for name in (*SERVICES, "nats")}
        for done in range(2_500, 20_001, 2_500):
            await repeat(2_500, cycle)
            progress(f"{done:,} cycles")
            for name, series in sizes.items():
                series.append(megabytes(side, name))
        return sizes


ROWS = {row.__name__: row for row in (streaming, idle_sockets, large_store, memory)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--row", action="append", choices=ROWS, help="only this; may be repeated")
    rows = parser.parse_args().row or ROWS
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    go_offline()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    report = {}
    for name in rows:
        progress(name)
        with scratch_folder() as folder, StandIn(folder) as model:
            report[name] = uvloop.run(ROWS[name](folder, model))
        for figure, value in report[name].items():
            print(f"{name:13} {figure:19} {round(value, 2) if isinstance(value, float) else value}")
    output = ROOT / "build" / "bench-scale.json"
    output.parent.mkdir(exist_ok=True)
    output.write_text(json.dumps(report, indent=2) + "\n")


if __name__ == "__main__":
    main()
