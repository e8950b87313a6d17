"""A NATS server with the account that the chart ships."""

import json
import os
import urllib.request
from contextlib import asynccontextmanager

import nats

from sayso.contracts import subjects
from tests.deploy.chart import CHART
from tests.support.servers import NatsServer
from tests.support.stack import SERVICES, Stack

ACCOUNT = CHART / "files/nats-account.conf"
USERS = (*SERVICES, "operator", "subscriber")


def password(user):
    """NATS would read it as a malformed number, but for the quotes that the file asks for."""
    return f"1234k-{user}"


def credentials(user):
    return {"nats_user": user, "nats_password": password(user)}


def operator_env(server):
    settings = credentials("operator") | {"nats_url": server.url}
    return {f"SAYSO_{name.upper()}": value for name, value in settings.items()}


def account_server(folder, *arguments, config=ACCOUNT):
    server = NatsServer(folder, "--config", config, *arguments)
    server.env = os.environ | {
        f"NATS_{user.upper().replace('-', '_')}_PASSWORD": f'"{password(user)}"' for user in USERS
    }
    return server


class LeastPrivilegeStack(Stack):
    """Each service signs in as its own user, and commands run as the operator."""

    def __init__(self, folder, server, **options):
        super().__init__(folder, nats_url=server.url, **credentials("operator"), **options)

    def start(self, name, **settings):
        return super().start(name, **credentials(name), **settings)


@asynccontextmanager
async def signed_in(server, user, **options):
    options.setdefault("inbox_prefix", subjects.inbox_prefix(user))
    client = await nats.connect(server.url, user=user, password=password(user), **options)
    try:
        yield client
    finally:
        await client.close()


def store_limit(config, **env):
    """The bytes that a server which starts with this configuration file allows."""
    server = account_server(config.parent / "nats", config=config)
    server.env |= env
    with server, urllib.request.urlopen(f"http://127.0.0.1:{server.monitor_port}/jsz") as response:
        return json.load(response)["config"]["max_storage"]
