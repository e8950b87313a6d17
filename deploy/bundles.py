"""Builds the browser bundles into the Python packages that serve them: `python3 deploy/bundles.py`.

Only the standard library is used, because this runs before anything is installed.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WEB = ROOT / "web"
GATEWAY_STATIC = ROOT / "services/sayso/gateway/static"
DEMO_STATIC = ROOT / "services/sayso/demo/static"
STAMP = DEMO_STATIC / ".sources"
NOT_SOURCES = {"node_modules", "build", "dist", "generated"}


def sources() -> Iterator[Path]:
    yield ROOT / "services/sayso/demo/openapi.yaml"
    for folder, subfolders, names in os.walk(WEB):
        subfolders[:] = set(subfolders) - NOT_SOURCES
        yield from (Path(folder, name) for name in names)


def fingerprint() -> str:
    """By content, because git and Docker do not keep modification times."""
    digest = hashlib.sha256()
    for path in sorted(sources()):
        digest.update(bytes(path.relative_to(ROOT)) + b"\0" + path.read_bytes())
    return digest.hexdigest()


def npm(project: Path, *arguments: str) -> None:
    if shutil.which("npm") is None:
        sys.exit("Sayso's browser bundles are built with npm. Install Node 20.19 or later.")
    command = ["npm", *arguments]
    print(f"{project.relative_to(ROOT)}: {' '.join(command)}", flush=True)
    if subprocess.run(command, cwd=project, check=False).returncode:
        sys.exit(f"`{' '.join(command)}` failed in {project}.")


def build_project(project: Path) -> None:
    installed, locked = project / "node_modules/.package-lock.json", project / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < locked.stat().st_mtime:
        npm(project, "ci", "--include=dev", "--no-audit", "--no-fund")
    npm(project, "run", "build")


def build() -> None:
    """Does nothing if the bundles were made from today's sources."""
    current = fingerprint()
    if (GATEWAY_STATIC / "sayso.js").exists() and STAMP.exists() and STAMP.read_text() == current:
        return
    build_project(WEB)
    GATEWAY_STATIC.mkdir(exist_ok=True)
    for name in ("sayso.js", "sayso-query.js"):
        shutil.copy(WEB / "dist" / name, GATEWAY_STATIC)
    build_project(WEB / "demo")  # Vite writes straight into DEMO_STATIC.
    STAMP.write_text(current)


if __name__ == "__main__":
    build()
