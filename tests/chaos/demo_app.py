"""The app whose API the scripted users call."""

import os
import sys
from contextlib import asynccontextmanager

import httpx2

from tests.support.servers import Process, free_port
from tests.support.stack import ISSUER, SECRET


class DemoApp(Process):
    """The demo's API, which records the calls that it gets, and its plan service."""

    def __init__(self, folder):
        port, self.grpc_port = free_port(), free_port()
        env = os.environ | {
            "SAYSO_PORT": str(port),
            "SAYSO_TICKET_ISSUER": ISSUER,
            "SAYSO_TICKET_SECRET": SECRET,
            "SAYSO_DEMO_GRPC_PORT": str(self.grpc_port),
            "SAYSO_DEMO_DATABASE": str(folder / "demo.sqlite"),
            "SAYSO_DEMO_GATEWAY_URL": "ws://127.0.0.1/unused",
        }
        super().__init__([sys.executable, "-m", "sayso.demo"], port, folder / "demo.log", env)

    @asynccontextmanager
    async def signed_in(self):
        # The demo closes a connection that is idle for 5 s, which could cut off a request.
        limits = httpx2.Limits(keepalive_expiry=1)
        async with httpx2.AsyncClient(
            base_url=f"http://127.0.0.1:{self.port}", trust_env=False, timeout=60, limits=limits
        ) as api:
            token = (await api.post("/api/session")).json()["accessToken"]
            api.headers["Authorization"] = f"Bearer {token}"
            yield api
