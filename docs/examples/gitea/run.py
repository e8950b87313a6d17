"""Starts a new Gitea with Sayso in it. Other arguments, such as --model, go to `sayso dev`."""

import argparse
import os
import secrets
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from httpx2 import Client
from seed import PASSWORD, REPOSITORY, USERS, authorize, register_app, seed
from servers import HERE, LOOPBACK, free_port, gitea_server, install, running, ticket_server
from ticket import sign_in

SAYSO = Path(sys.executable).with_name("sayso")


def write_manifest(gitea: Client, folder: Path, assets: Path) -> Path:
    """Gitea's whole API as it describes it, and the routes that the page needs for it."""
    document, manifest = folder / "swagger.v1.json", folder / "tools.json"
    document.write_bytes(gitea.get("/swagger.v1.json").raise_for_status().content)
    options = ["--links", HERE / "links.yaml", "-o", manifest]
    subprocess.run([SAYSO, "manifest", "from-openapi", document, *options], check=True)
    subprocess.run([SAYSO, "manifest", "routes", manifest, "-o", assets / "routes.js"], check=True)
    return manifest


def start(stack: ExitStack, program: Path, port: int, model: str, dev_arguments: list[str]) -> None:
    url = f"http://{LOOPBACK}:{free_port(port)}"
    home = Path(stack.enter_context(TemporaryDirectory(prefix="gitea-")))
    folder = Path(stack.enter_context(TemporaryDirectory(prefix="sayso-")))
    assets, key = home / "custom/public/assets", secrets.token_urlsafe(48)

    print("Starting Gitea, and filling it.", flush=True)
    stack.enter_context(gitea_server(program, home, port, admin=(USERS[0], PASSWORD)))
    gitea = stack.enter_context(Client(base_url=url, trust_env=False, timeout=60))
    seed(gitea)
    manifest = write_manifest(gitea, folder, assets)

    ticket_port = free_port()
    app = register_app(gitea, f"http://{LOOPBACK}:{ticket_port}/")
    endpoint = partial(sign_in, gitea=gitea, app=app, key=key)
    stack.enter_context(ticket_server(ticket_port, url, endpoint))
    asking = {"client_id": app["client_id"], "redirect_uri": app["redirect_uri"]}
    sign_in_url = f"/login/oauth/authorize?response_type=code&{urlencode(asking)}"
    authorize(gitea, sign_in_url, app)

    print("Starting Sayso.", flush=True)
    gateway_port = free_port()
    dev = [SAYSO, "dev", "--manifest", manifest, "--allow-origin", url, "--port", str(gateway_port)]
    dev += ["--data-dir", folder / "data", "--model", model, *dev_arguments]
    dev += ["--script", "jobs:script"] if model == "offline" else []
    defaults = {"SAYSO_AUTO_APPROVE_READS": "true", "SAYSO_ATTACHMENTS": "true"}
    env = {**defaults, **os.environ, "SAYSO_TICKET_SECRET": key}
    ready_url = f"http://{LOOPBACK}:{gateway_port}/readyz"
    stack.enter_context(running(dev, ready_url, folder / "sayso.log", env=env, cwd=HERE))
    # Cookies ignore ports. Under another host name, the gateway gets none of Gitea's.
    install("assistant.js", assets, GATEWAY=f"localhost:{gateway_port}", SIGN_IN=sign_in_url)

    stand_in = "a scripted stand-in, not a language model. Say hello to see what it can do"
    print(f"\nGitea is ready at {url}/user/login?redirect_to=/{REPOSITORY}/issues\n")
    print(f"  Users  {', '.join(USERS)}, each with the password {PASSWORD}")
    print(f"  Model  {stand_in if model == 'offline' else model}")
    print(f"  Tools  {manifest}")
    print(f"  Logs   {folder / 'sayso.log'}, {home / 'gitea.log'}")
    print("\nPress Ctrl-C to stop. Nothing is kept.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("gitea", type=Path, help="Gitea's program")
    parser.add_argument("--port", type=int, default=3000, help="Gitea's port")
    parser.add_argument("--model", type=str.lower, default="offline", help="as for `sayso dev`")
    given, dev_arguments = parser.parse_known_args()
    for stop in signal.SIGTERM, signal.SIGHUP:
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        start(stack, given.gitea.resolve(), given.port or free_port(), given.model, dev_arguments)
        signal.pause()


if __name__ == "__main__":
    main()
