"""Reads and writes the text files that people name."""

import shutil
from pathlib import Path

from bs4.dammit import UnicodeDammit

from sayso.contracts.base import SaysoError


def decode(data: bytes) -> str:
    """By its byte-order mark, else as UTF-8, else as Windows saves Western text."""
    if not data:
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise SaysoError(f"{path}: {error.strerror}.") from None


def write_text(path: Path, text: str) -> None:
    """Writes a new file and then renames it, so that a full disk does not destroy the old one."""
    if path.exists() and not path.is_file():
        raise SaysoError(f"{path}: not a regular file. Without -o, it goes to standard output.")
    target = path.resolve()
    draft = target.with_name(f".{target.name}.new")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8", newline="\n")
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise SaysoError(f"{path}: {error.strerror}.") from None
