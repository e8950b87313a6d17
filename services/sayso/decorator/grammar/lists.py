"""Loads the lists of words and phrases in vocabulary/. `phrases.py` explains their notation."""

import tomllib
from importlib.resources import files

_FILES = ("english", "documents", "drawings", "citations", "works")

LISTS: dict[str, list[str]] = {
    name: phrases
    for file in _FILES
    for name, phrases in tomllib.loads(
        files(__package__).joinpath(f"vocabulary/{file}.toml").read_text(encoding="utf-8")
    ).items()
}
