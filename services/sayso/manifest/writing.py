"""Writes a manifest as JSON or YAML."""

import json
import shutil
from pathlib import Path
from typing import Any

from sayso.contracts.base import SaysoError
from sayso.contracts.manifest import Manifest, Tool
from sayso.manifest.yaml_format import write_yaml


def render(manifest: Manifest, *, as_yaml: bool) -> str:
    editor = {"$schema": manifest.editor_schema} if manifest.editor_schema else {}
    root = editor | {"version": manifest.version, "tools": list(map(_fields, manifest.tools))}
    text = json.dumps(root, indent=2, ensure_ascii=False) + "\n"
    # By way of JSON, so that an object that two tools share is written twice and not as an alias.
    return write_yaml(json.loads(text)) if as_yaml else text


def save(path: Path, text: str) -> None:
    """By way of a second file, so that a full disk does not cost the first."""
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


def _fields(tool: Tool) -> dict[str, Any]:
    """What people edit comes before the long schema."""
    keys = ("name", "operation", "description", "risk", "projection", "arguments")
    return {key: value for key in keys if (value := getattr(tool, key)) is not None}
