"""A process group whose members cannot outlive this process, even if it is killed outright."""

import subprocess

# A shell that waits on a pipe from this process, and kills its whole group when the pipe closes.
# The kernel closes the pipe however this process exits.
_GUARD = ["/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0", "sayso-dev-guard"]


class ProcessGroup:
    """It is not the terminal's group, so Ctrl-C reaches only us and we choose who stops first."""

    def __init__(self) -> None:
        self._guard: subprocess.Popen[bytes] | None = None

    @property
    def id(self) -> int:
        if self._guard is None or self._guard.poll() is not None:
            self._guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0)
        return self._guard.pid

    def close(self) -> None:
        if self._guard is not None:
            self._guard.communicate()
