"""`make chaos`: approval cycles under faults, then the checker. Exits 1 on any violation."""

import argparse
import asyncio
import random
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx2

from sayso.contracts import subjects
from sayso.messaging.bus import Outage, connect
from sayso.runtime.settings import BusSettings
from tests.chaos.checker import check
from tests.chaos.faults import Saboteur, schedule
from tests.chaos.users import STUCK_AFTER, StubbornTab, cycle
from tests.chaos.world import world as start_world
from tests.support.observing import stored
from tests.support.offline import go_offline

USERS = 10
SETTLE_SECONDS = 60


async def storm(world, api, options, acknowledged):
    """Returns how many cycles a user never saw the end of, and how many tabs disagree."""
    chance, cycles, started = random.Random(options.seed), asyncio.Queue(), time.monotonic()
    faults = schedule(chance, world.victims, options.faults)
    gateways = [gateway.ws_url for gateway in world.stack.replicas["gateway"]]
    users = [
        [StubbornTab(f"user-{n}", gateways, acknowledged, chance) for _ in range(2)]
        for n in range(USERS)
    ]
    tabs, unfinished = [tab for user in users for tab in user], []

    async def work(user):
        while number := await cycles.get():
            try:
                await asyncio.wait_for(cycle(user, number, api), options.stuck_after)
            except TimeoutError:
                unfinished.append(number)
            cycles.task_done()

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(tab.stay_connected()) for tab in tabs]
        tasks += [group.create_task(work(user)) for user in users]
        saboteur = Saboteur(world, tabs)
        for count, fault in enumerate(faults):
            batch = range(1 + count, 1 + options.cycles, len(faults))

            async def start_cycles(batch=batch):
                while not cycles.empty():  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
                for number in batch:
                    cycles.put_nowait(number)

            await saboteur.strike(fault, start_cycles)
            elapsed = time.monotonic() - started
            print(f"{elapsed:5.0f} s  fault {count + 1}: {fault.kind} {fault.victim}", flush=True)
        await saboteur.relent()
        await cycles.join()
        for task in tasks:
            task.cancel()
    return {
        "cycles that a user never saw end": len(unfinished),
        "users whose tabs disagree": sum(
            any(a != b for a, b in zip(one.events, two.events, strict=False)) for one, two in users
        ),
    }


async def run(world, options):
    acknowledged = set()
    async with httpx2.AsyncClient(base_url=world.demo_url, trust_env=False, timeout=60) as api:
        token = (await api.post("/api/session")).json()["accessToken"]
        api.headers["Authorization"] = f"Bearer {token}"
        seen_by_users = await storm(world, api, options, acknowledged)
        api_calls = (await api.get("/api/calls")).json()

    # Work that a dead worker held, such as a last decoration, may still be on its way.
    deadline, result = time.monotonic() + min(SETTLE_SECONDS, options.stuck_after), None
    async with connect(BusSettings(nats_url=world.stack.settings["nats_url"]), "test") as bus:
        while result is None or (any(result[1].values()) and time.monotonic() < deadline):
            with suppress(*Outage):
                log = await stored(bus, subjects.LOG_STREAM)
                announced = await stored(bus, subjects.EVENT_STREAM)
                result = check(log, announced, api_calls, acknowledged)
            assert time.monotonic() < deadline + STUCK_AFTER, "The streams cannot be read."
            await asyncio.sleep(1)
    done, violations = result
    return done, violations | seen_by_users


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cycles", type=int, default=1000)
    parser.add_argument("--faults", type=int, default=110)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--stuck-after", type=float, default=STUCK_AFTER, metavar="SECONDS")
    parser.add_argument("--without-compare-and-set", action="store_true")
    options = parser.parse_args()

    go_offline()
    folder = Path("build/chaos").absolute()
    shutil.rmtree(folder, ignore_errors=True)
    with start_world(folder, compare_and_set=not options.without_compare_and_set) as world:
        done, violations = asyncio.run(run(world, options))
        violations["requests that the stand-in refused"] = len(world.stack.model.refusals)

    print(f"\n{options.cycles} cycles, {options.faults} faults, seed {options.seed}")
    for name, count in [*done.items(), ("", ""), *violations.items()]:
        print(f"{count:>6} {name}")
    if any(violations.values()):
        sys.exit(f"FAILED. The logs are in {folder}.")


if __name__ == "__main__":
    main()
