"""What outlives a run: conversations, the demo's findings and the ticket secret."""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sayso.contracts.base import SaysoError, digest
from sayso.runtime.files import read_text


@dataclass(frozen=True)
class DataDir:
    path: Path

    @property
    def secret_file(self) -> Path:
        return self.path / "ticket-secret"

    @property
    def secret(self) -> str:
        return read_text(self.secret_file).strip()

    @property
    def gateway_port(self) -> int:
        """The last run's, or 0. With the same port, a page that was left open reconnects."""
        file = self.path / "gateway-port"
        text = read_text(file).strip() if file.exists() else ""
        return int(text) if text.isdecimal() and int(text) < 2**16 else 0

    def remember_gateway_port(self, port: int) -> None:
        (self.path / "gateway-port").write_text(str(port))


def default_data_dir(manifest: Path | None) -> Path:
    """Never inside the user's own app, whose dev server would hand the secret to anyone."""
    if manifest is None:
        return Path(".sayso")
    app = Path.cwd()
    return Path.home() / ".sayso" / f"{app.name}-{digest(str(app))[:8]}"


@contextmanager
def holding(path: Path) -> Iterator[DataDir]:
    """Two NATS servers on one store would corrupt it, so only one run may hold the folder."""
    data = DataDir(path.expanduser().resolve())
    with ExitStack() as stack:
        try:
            if not data.path.exists():
                data.path.mkdir(mode=0o700, parents=True)
                (data.path / ".gitignore").write_text("*\n")
            lock = stack.enter_context((data.path / "lock").open("w"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not data.secret_file.exists() or not data.secret:
                data.secret_file.touch(mode=0o600)
                data.secret_file.write_text(secrets.token_urlsafe(48))
        except BlockingIOError:
            raise SaysoError(
                f"Another `sayso dev` is using {path}. Stop it, or pass another --data-dir."
            ) from None
        except OSError as error:
            raise SaysoError(f"{path}: {error.strerror}. Pass another --data-dir.") from None
        yield data
