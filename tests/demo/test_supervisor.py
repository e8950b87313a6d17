"""The supervisor, with small real processes that misbehave."""

import asyncio
import os
import signal
import sys

import psutil
import pytest

from sayso.contracts.base import SaysoError
from sayso.dev import supervisor
from sayso.dev.children import Child
from sayso.dev.supervisor import RESTART_ATTEMPTS, supervise
from tests.demo.dev_process import is_alive
from tests.support.servers import free_port, wait_until

LISTEN = "listener = socket.create_server(('127.0.0.1', {port})); listener.accept()"


def child(name, script):
    port = free_port()
    source = "import os, signal, socket, subprocess, sys, time\n" + script.format(port=port)
    return Child(name, [sys.executable, "-uc", source], dict(os.environ), port)


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


def test_a_child_that_no_longer_starts_ends_the_run_with_its_message(tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "RETRY_SECONDS", 0)
    runs = tmp_path / "runs"
    script = f"""
print("run", file=open({str(runs)!r}, "a"), flush=True)
if len(open({str(runs)!r}).readlines()) > 1: sys.exit("sayso: the file is broken")
{LISTEN}
time.sleep(0.5)
"""
    with pytest.raises(SaysoError, match=r"fragile could not start .*:\n  the file is broken$"):
        asyncio.run(supervise([[child("fragile", script)]], lambda: None))
    assert len(runs.read_text().splitlines()) == 1 + RESTART_ATTEMPTS


def test_a_child_that_ignores_sigterm_is_killed_with_its_own_children(monkeypatch):
    monkeypatch.setattr(supervisor, "STOP_SECONDS", 1)
    script = f"""
signal.signal(signal.SIGTERM, signal.SIG_IGN)
subprocess.Popen(["sleep", "120"])
print("x" * 3_000_000)
{LISTEN}
time.sleep(120)
"""
    before, started = set(psutil.Process().children(recursive=True)), set()

    def ready():
        started.update(set(psutil.Process().children(recursive=True)) - before)
        press_ctrl_c()

    async def tasks_left():
        await supervise([[child("stubborn", script)]], ready)
        return asyncio.all_tasks() - {asyncio.current_task()}

    assert asyncio.run(tasks_left()) == set()
    assert len(started) == 3  # The guard, the child and its `sleep`.
    wait_until(lambda: not any(map(is_alive, started)), "every process to end")
