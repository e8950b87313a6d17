"""Reads a manifest from a JSON or YAML file."""

from pathlib import Path

from sayso.contracts.base import SaysoError
from sayso.contracts.manifest import Manifest
from sayso.manifest.documents import read_document
from sayso.manifest.faults import manifest_faults


def load_manifest(path: Path) -> Manifest:
    """Raises one `SaysoError` that lists every fault, a line each."""
    document = read_document(path)
    if faults := manifest_faults(document):
        raise SaysoError("\n".join(f"{path}: {fault}" for fault in faults))
    return Manifest.model_validate(document.root)
