"""A seeded schedule of faults. NATS loses one node at a time, so that it keeps its quorum."""

import asyncio
from typing import NamedTuple

from tests.support.servers import wait_until

# Twelve seconds outlasts a heartbeat and an election, so the victim comes back overtaken.
SECONDS = {"kill": [0, 1], "freeze": [0.5, 2, 12], "partition": [3, 12, 20], "drop": [0]}
"""How long a fault of each kind can last."""


class Fault(NamedTuple):
    kind: str
    victim: str
    after: float
    """Seconds into the cycles that it is meant to hit."""
    lasts: float


def schedule(chance, victims, count):
    """In rounds. Each hits every victim in every way, and the agents, which write, twice."""
    pairs = [(kind, victim) for kind in ("kill", "freeze") for victim in victims]
    pairs += [pair for pair in pairs if pair[1].startswith("chat-agent")]
    pairs += [("partition", victim) for victim in victims if victim.startswith("nats")]
    pairs += [("drop", "sockets")] * 3
    # One of each kind comes first, so that even a short run has them all.
    chosen = [chance.choice([pair for pair in pairs if pair[0] == kind]) for kind in SECONDS]
    while len(chosen) < count:
        chosen += chance.sample(pairs, len(pairs))
    return [
        Fault(kind, victim, chance.uniform(0, 0.3), chance.choice(SECONDS[kind]))
        for kind, victim in chosen[:count]
    ]


class Saboteur:
    def __init__(self, world, users):
        self._world, self._users = world, users
        self._recoveries = {}

    async def strike(self, fault, start_cycles):
        """Waits until the victim has recovered from its last fault, but not for this one's end."""
        group = "nats" if fault.victim.startswith("nats") else fault.victim
        if recovery := self._recoveries.get(group):
            await recovery
        await start_cycles()
        await asyncio.sleep(fault.after)
        if fault.kind == "drop":
            for user in self._users:
                for tab in user.tabs:
                    tab.drop_socket()
        else:
            self._recoveries[group] = asyncio.create_task(self._harm(fault))

    async def _harm(self, fault):
        victim = self._world.victims[fault.victim]
        if fault.kind == "partition":
            await _partition(victim, fault.lasts)
        else:
            victim.kill() if fault.kind == "kill" else victim.freeze()
            await asyncio.sleep(fault.lasts)
            victim.start() if fault.kind == "kill" else victim.thaw()
        await asyncio.to_thread(victim.ready)
        if victim in self._world.nodes:
            await asyncio.to_thread(wait_until, victim.has_caught_up, fault.victim, 120)

    async def relent(self):
        await asyncio.gather(*self._recoveries.values())


async def _partition(node, seconds):
    node.cut_off()
    # Halfway through, whatever was on its way has arrived.
    await asyncio.sleep(seconds / 2)
    heard = await asyncio.to_thread(node.messages_from_peers)
    await asyncio.sleep(seconds / 2)
    assert await asyncio.to_thread(node.messages_from_peers) <= heard, "A route avoids the relays."
    node.rejoin()
