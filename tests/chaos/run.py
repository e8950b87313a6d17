"""`make chaos`: users' moves under faults, then the checker. Exits 1 on any violation."""

import argparse
import asyncio
import random
import shutil
import sys
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

from sayso.messaging.bus import Outage, connect
from sayso.runtime.settings import BusSettings
from tests.chaos import checker
from tests.chaos.evidence import Evidence, with_streams
from tests.chaos.faults import SECONDS, Saboteur, schedule
from tests.chaos.tabs import Tab
from tests.chaos.users import MOVES, Refused, User, moves
from tests.chaos.world import world as start_world
from tests.support.offline import go_offline

USERS = 20
STUCK_AFTER = 150
SETTLE_SECONDS = 60
EXPECTED = [
    *(f"move: {move.__name__}" for move in MOVES),
    *(f"fault: {kind}" for kind in SECONDS),
    *(f"turns {outcome}" for outcome in ("completed", "stopped", "superseded")),
    *(f"calls {status}" for status in ("ok", "error", "unknown", "declined", "cancelled")),
    *("calls claimed", "late results", "approvals by always_allow", "refusals: not_ready"),
    *("edits accepted", "edits rejected", "conversations erased"),
]
"""A run in which one of these never happened has not tested it, and fails."""


async def storm(world, api, options, evidence):
    """Returns a count of the moves and faults, and the cycles that a user could not finish.

    It prints the slowest cycles too, because a stall can end just in time and still be a fault.
    """
    chance, cycles, started = random.Random(options.seed), asyncio.Queue(), time.monotonic()
    faults, planned = schedule(chance, world.victims, options.faults), moves(chance, options.cycles)
    gateways = [gateway.ws_url for gateway in world.stack.replicas["gateway"]]
    new_tab = partial(Tab, gateways=gateways, api=api, evidence=evidence, chance=chance)
    counts, unfinished, durations = Counter(), [], []

    async def work(user):
        while move := await cycles.get():
            began, cycle = time.monotonic(), f"{user.tab.address} {move.__name__}"
            try:
                async with asyncio.timeout(options.stuck_after):
                    await move(user)
                counts[f"move: {move.__name__}"] += 1
            except (TimeoutError, Refused) as error:
                unfinished.append(f"{cycle}: {error!r}")
                user.start_conversation()
            durations.append((time.monotonic() - began, began - started, cycle))
            cycles.task_done()

    async def start_cycles(batch):
        while not cycles.empty():  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        for move in batch:
            cycles.put_nowait(move)

    async with asyncio.TaskGroup() as tasks:
        users = [User(partial(new_tab, f"user-{n}"), tasks, chance) for n in range(USERS)]
        workers = [tasks.create_task(work(user)) for user in users]
        saboteur = Saboteur(world, users)
        for number, fault in enumerate(faults):
            await saboteur.strike(fault, partial(start_cycles, planned[number :: len(faults)]))
            counts[f"fault: {fault.kind}"] += 1
            elapsed, what = time.monotonic() - started, f"{fault.kind} {fault.victim}"
            print(f"{elapsed:5.0f} s  fault {number + 1}: {what} for {fault.lasts} s", flush=True)
        await saboteur.relent()
        await cycles.join()
        for user, worker in zip(users, workers, strict=True):
            worker.cancel()
            user.leave()
    print("\nThe slowest cycles:")
    for seconds, at, cycle in sorted(durations, reverse=True)[:5]:
        print(f"{seconds:5.0f} s  from {at:.0f} s: {cycle}")
    return counts, unfinished


async def settled(nats, evidence, seconds):
    """Work that a dead worker held, such as a last decoration, may still be on its way."""
    deadline = time.monotonic() + seconds
    async with connect(nats, "operator") as bus:
        while time.monotonic() < deadline + STUCK_AFTER:
            is_last_look = time.monotonic() > deadline
            with suppress(Outage):
                evidence = await with_streams(evidence, bus)
                if is_last_look or not (evidence.queued or checker.violations(evidence)):
                    return evidence
            await asyncio.sleep(1)
    sys.exit("FAILED. The streams cannot be read.")


async def run(world, options):
    evidence = Evidence()
    async with world.demo.signed_in() as api:
        counts, unfinished = await storm(world, api, options, evidence)
        evidence.api_calls = (await api.get("/api/calls")).json()

    nats = BusSettings(nats_url=world.stack.settings["nats_url"])
    evidence = await settled(nats, evidence, min(SETTLE_SECONDS, options.stuck_after))
    counts.update(checker.outcomes(evidence))
    violations = checker.violations(evidence) | {
        "cycles that a user could not finish": unfinished,
        "requests that the stand-in refused": list(world.stack.model.refusals),
        "things that never happened": [name for name in EXPECTED if not counts[name]],
    }
    return counts, {name: places for name, places in violations.items() if places}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cycles", type=int, default=2000)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--stuck-after", type=float, default=STUCK_AFTER, metavar="SECONDS")
    parser.add_argument("--without-compare-and-set", action="store_true")
    options = parser.parse_args()

    go_offline()
    folder, started = Path("build/chaos").absolute(), time.monotonic()
    shutil.rmtree(folder, ignore_errors=True)
    with start_world(folder, compare_and_set=not options.without_compare_and_set) as world:
        counts, violations = asyncio.run(run(world, options))

    seconds = time.monotonic() - started
    print(
        f"\n{options.cycles} cycles, {options.faults} faults, seed {options.seed}, {seconds:.0f} s"
    )
    for name, count in sorted(counts.items()):
        print(f"{count:>6} {name}")
    print("\nViolations:" if violations else "\nNo violation.")
    for name, places in violations.items():
        print(f"{len(places):>6} {name}", *places[:5], sep="\n         ")
    if violations:
        sys.exit(f"FAILED. The logs are in {folder}.")


if __name__ == "__main__":
    main()
