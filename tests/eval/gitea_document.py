"""Saves the Swagger document that a Gitea serves. Usage: PROGRAM FILE"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from docs.examples.gitea.servers import LOOPBACK, free_port, gitea_server


def main():
    program, file = map(Path, sys.argv[1:])
    port = free_port()
    with TemporaryDirectory() as home, gitea_server(program, Path(home), port, ("ann", "x" * 12)):
        served = httpx2.get(f"http://{LOOPBACK}:{port}/swagger.v1.json", trust_env=False)
    file.write_bytes(served.raise_for_status().content)


if __name__ == "__main__":
    main()
