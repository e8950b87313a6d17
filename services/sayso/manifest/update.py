"""Writes imported tools to a manifest file that may already exist."""

import re
from collections.abc import Sequence
from pathlib import Path

from sayso.contracts.manifest import Manifest, Tool
from sayso.manifest.documents import is_yaml
from sayso.manifest.loading import load_manifest
from sayso.manifest.openapi.document import Api
from sayso.manifest.operations import route
from sayso.manifest.refresh import refresh
from sayso.manifest.writing import render, save
from sayso.runtime.files import read_text

_YAML_COMMENT = re.compile(r"(?:^|\s)#.*", re.MULTILINE)


def update_file(path: Path, tools: Sequence[Tool], api: Api) -> tuple[Manifest, list[str]]:
    """The manifest as saved, and what its author should know. A faulty file is left as it is."""
    before = read_text(path) if path.is_file() else ""
    if not before.strip():
        save(path, render(manifest := Manifest(tools=list(tools)), as_yaml=is_yaml(path)))
        return manifest, []

    existing = load_manifest(path)
    refreshed = refresh(existing.tools, tools, {route(str(each)) for each in api.operations})
    manifest = existing.model_copy(update={"tools": refreshed.tools})
    lists = {
        "Added": refreshed.added,
        "Changed to match the API": refreshed.changed,
        "Kept, but no longer in the API": refreshed.gone,
    }
    notes = [f"{heading}: {', '.join(names)}." for heading, names in lists.items() if names]
    if manifest != existing:
        after = render(manifest, as_yaml=is_yaml(path))
        if is_yaml(path) and _loses_comments(before, after):
            save(copy := path.with_name(f"{path.name}.bak"), before)
            notes.append(f"Comments are not carried over. The file as it was is {copy}.")
        save(path, after)
    return manifest, notes


def _loses_comments(before: str, after: str) -> bool:
    return any(comment.strip() not in after for comment in _YAML_COMMENT.findall(before))
