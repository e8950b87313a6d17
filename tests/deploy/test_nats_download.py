"""`nats-server.sh` takes what Debian has now. A stand-in for apt-get hands it a made-up package."""

import os
import shutil
import subprocess

import pytest

from tests.deploy.chart import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="needs Debian's tools")


def script(path, text):
    path.parent.mkdir(parents=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("offered", "is_taken"),
    [("2.15.0", True), ("2.16.3", True), ("2.100.0", True), ("3.0.0", True), ("2.9.10", False)],
)
def test_any_server_from_2_15_on_will_do(tmp_path, offered, is_taken):
    package = tmp_path / "package"
    script(package / "usr/sbin/nats-server", f"#!/bin/sh\necho nats-server: v{offered}\n")
    control = "Package: nats-server\nVersion: 1\nArchitecture: all\n"
    script(package / "DEBIAN/control", control).parent.chmod(0o755)
    download = f"dpkg-deb --build '{package}' nats-server_1.deb"
    apt = script(tmp_path / "bin/apt-get", f"#!/bin/sh\n{download}\n")
    tool = shutil.copytree(ROOT / "deploy/tools", tmp_path / "deploy/tools") / "nats-server.sh"
    env = {"PATH": f"{apt.parent}:{os.environ['PATH']}", "DEBIAN_MIRROR": "file:/unused"}

    done = subprocess.run([tool, "2.15"], env=env, capture_output=True, text=True)

    if is_taken:
        assert shutil.which("nats-server", path=done.stdout.strip()), done.stderr
    else:
        assert (done.returncode, done.stdout) == (1, "")
        assert "older than 2.15" in done.stderr
