"""Backups on disk. Each is a folder that is named for its time, and gets that name when whole."""

import fcntl
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, ValidationError

from sayso.contracts.base import Record, SaysoError, digest

DESCRIPTION = "backup.json"
ERASURES = "erased.jsonl"
REWRITTEN = "rewritten.jsonl"

_NAME = re.compile(r"\d{8}T\d{6}\.\d{3}Z")
_UNFINISHED = ".unfinished"


class SavedStream(Record):
    config: dict[str, Any]
    state: dict[str, Any]
    """Both as NATS gave them when the snapshot began."""
    size: int
    """The stream's bytes, with those that it gained during the snapshot."""


class Description(Record):
    version: Literal[1] = 1
    time: AwareDatetime
    nats_version: tuple[int, int]
    open_since: AwareDatetime | None
    """By NATS's clock. What the log held before this had been announced, and its turn had ended."""
    streams: dict[str, SavedStream]
    sha256: dict[str, str]
    """Of each other file."""
    checksum: str = ""
    """Of this description."""

    def with_checksum(self) -> "Description":
        content = self.model_dump_json(exclude={"checksum"})
        return self.model_copy(update={"checksum": digest(content)})


def snapshot_file(backup: Path, stream: str) -> Path:
    return backup / f"{stream}.snapshot"


def name_for(time: datetime) -> str:
    return f"{time:%Y%m%dT%H%M%S}.{time.microsecond // 1000:03}Z"


def backups_in(folder: Path) -> list[Path]:
    """The complete ones, oldest first."""
    return sorted(each for each in folder.iterdir() if _NAME.fullmatch(each.name))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """One run at a time writes to a folder, so it can remove what an interrupted run left."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SaysoError(f"Another backup is being written to {folder}.") from None
        for each in folder.glob(f"*{_UNFINISHED}"):
            if _NAME.fullmatch(each.stem):
                shutil.rmtree(each)
        yield


@contextmanager
def writing(backup: Path) -> Iterator[Path]:
    """A folder to fill. It becomes `backup` once the block has ended and all is on the disk."""
    unfinished = _unfinished(backup)
    unfinished.mkdir(mode=0o700)
    try:
        yield unfinished
        for each in (*unfinished.iterdir(), unfinished):
            _sync(each)
        unfinished.rename(backup)
        _sync(backup.parent)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def remove(backup: Path) -> None:
    """It loses its name first, so that half of it is never taken for a backup."""
    shutil.rmtree(backup.rename(_unfinished(backup)))


def checksums(backup: Path) -> dict[str, str]:
    return {each.name: _sha256(each) for each in sorted(backup.iterdir())}


def find(path: Path) -> Path:
    """`path` if it is a backup, or else the newest backup in it."""
    if path.name.endswith(_UNFINISHED):
        raise SaysoError(f"{path} is what an interrupted backup left. It cannot be restored.")
    if (path / DESCRIPTION).exists() or _NAME.fullmatch(path.name):
        return path
    if path.is_dir() and (found := backups_in(path)):
        return found[-1]
    raise SaysoError(f"{path} is neither a backup nor a folder with a complete one.")


def read_verified(backup: Path) -> Description:
    try:
        description = Description.model_validate_json((backup / DESCRIPTION).read_bytes())
    except FileNotFoundError:
        raise _damaged(backup, f"{DESCRIPTION} is missing") from None
    except ValidationError as error:
        if any(fault["loc"] == ("version",) for fault in error.errors()):
            raise SaysoError(
                f"A later release of Sayso made {backup}. Restore with that."
            ) from None
        raise _damaged(backup, f"{DESCRIPTION} cannot be read") from None
    if description != description.with_checksum():
        raise _damaged(backup, f"{DESCRIPTION} does not match its checksum")
    for name, expected in description.sha256.items():
        if not (backup / name).is_file():
            raise _damaged(backup, f"{name} is missing")
        if _sha256(backup / name) != expected:
            raise _damaged(backup, f"{name} does not match its checksum")
    return description


def _damaged(backup: Path, fault: str) -> SaysoError:
    return SaysoError(f"{backup} is damaged: {fault}. Nothing was changed. Name another backup.")


def _unfinished(backup: Path) -> Path:
    return backup.with_name(backup.name + _UNFINISHED)


def _sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
