"""Users who complete one approval cycle after another, while a test changes the cluster."""

import asyncio
import random
from contextlib import asynccontextmanager
from functools import partial

from tests.chaos.evidence import Evidence
from tests.chaos.tabs import Tab
from tests.chaos.users import User, approve_in_both_tabs, decline, edit

_MOVES = (approve_in_both_tabs, approve_in_both_tabs, edit, decline)
_USERS = 2
_PAUSE = 3
"""Between one user's cycles. The emulated node needs most of its time to start pods."""
_PATIENCE = 600


class Traffic:
    def __init__(self, gateway, api, tasks):
        self.evidence, self.cycles = Evidence(), 0
        self._chance, self._tasks, self._users = random.Random(1), tasks, []
        self._new_tab = partial(
            Tab, gateways=[gateway], api=api, evidence=self.evidence, chance=self._chance
        )
        self._is_over = False
        self._workers = [tasks.create_task(self._work(self.new_user())) for _ in range(_USERS)]

    def new_user(self):
        new_tab = partial(self._new_tab, f"user-{len(self._users)}")
        self._users.append(User(new_tab, self._tasks, self._chance))
        return self._users[-1]

    async def _work(self, user):
        while not self._is_over:
            async with asyncio.timeout(_PATIENCE):
                await self._chance.choice(_MOVES)(user)
            self.cycles += 1
            await asyncio.sleep(_PAUSE)

    async def goes_on(self):
        """Returns when a cycle that began after this call has ended."""
        due = self.cycles + _USERS + 1
        while self.cycles < due:  # noqa: ASYNC110
            await asyncio.sleep(0.2)

    async def finish(self):
        self._is_over = True
        await asyncio.gather(*self._workers)
        for user in self._users:
            user.leave()


@asynccontextmanager
async def running_traffic(gateway, demo):
    async with demo.signed_in() as api:
        async with asyncio.TaskGroup() as tasks:
            traffic = Traffic(gateway, api, tasks)
            yield traffic
            await traffic.finish()
        traffic.evidence.api_calls = (await api.get("/api/calls")).json()
