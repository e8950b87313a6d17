"""Real NATS and Redis servers on loopback, which a test can kill and start again."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack

# The system picks ports above these for outgoing connections and for servers on port 0, so it
# cannot give one of them away before a test's server has bound it, or while that server restarts.
_BLOCKS = [range(first, first + 100) for first in range(20_000, 32_000, 100)]


def _binds(endpoint, port):
    try:
        endpoint.bind(("127.0.0.1", port))
    except OSError:
        return False
    return True


def _own_ports():
    """A UDP socket on the first port of a block keeps other test processes out of that block."""
    with ExitStack() as claims:
        for block in _BLOCKS:
            claim = claims.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            if _binds(claim, block[0]):
                yield from block


_unused_ports = _own_ports()


def free_port():
    """A port that no other call returns, in this test process or in one that runs beside it."""
    for port in _unused_ports:
        with socket.socket() as probe:
            if _binds(probe, port):
                return port
    raise AssertionError("The tests have used up their ports.")


def wait_until(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Timed out waiting for {what}"
        time.sleep(0.05)
    return result


def program(name):
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    assert path, f"{name} is not on PATH. The make target of these tests installs it."
    return path


class Process:
    """A child process with a port and a log file."""

    def __init__(self, command, port, log_file, env=None):
        self.command, self.port, self.log_file, self.env = command, port, log_file, env
        self.child = None

    def start(self):
        with self.log_file.open("ab") as log:
            self.child = subprocess.Popen(
                self.command, env=self.env, stdout=log, stderr=log, stdin=subprocess.DEVNULL
            )
        return self

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def ready(self):
        def ready_or_dead():
            assert self.child.poll() is None, (
                f"{self.command} exited with {self.child.returncode}:\n{self.log}"
            )
            return self.is_ready()

        wait_until(ready_or_dead, f"{self.command} to be ready")
        return self

    @property
    def log(self):
        return self.log_file.read_text()

    def kill(self):
        self.child.kill()
        self.child.wait()

    def terminate(self):
        self.child.terminate()
        return self.child.wait(60)

    def freeze(self):
        self.child.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.child.send_signal(signal.SIGCONT)

    def __enter__(self):
        return self.start().ready()

    def __exit__(self, *_):
        self.kill()


class NatsServer(Process):
    def __init__(self, folder, *arguments):
        folder.mkdir(parents=True, exist_ok=True)
        port, self.monitor_port = free_port(), free_port()
        command = [program("nats-server"), "-js", "-sd", folder, "-a", "127.0.0.1"]
        command += ["-p", port, "-m", self.monitor_port, *arguments]
        super().__init__(list(map(str, command)), port, folder / "nats.log")
        self.url = f"nats://127.0.0.1:{port}"


class RedisServer(Process):
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        port = free_port()
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port)]
        super().__init__([*command, "--save", "", "--dir", str(folder)], port, folder / "redis.log")
        self.url = f"redis://127.0.0.1:{port}"
