"""A changed fingerprint would cancel every waiting card of that tool, and end its allowances."""

import json

import pytest

from sayso.manifest.loading import load_manifest
from tests.compatibility.release import RELEASE, RELEASED_PYTHON, RELEASED_SAYSO, run

pytestmark = pytest.mark.heavy

PRINT_FINGERPRINTS = """
import json, pathlib, sys
from sayso.runtime.manifest_file import load_manifest
tools = load_manifest(pathlib.Path(sys.argv[1])).tools
print(json.dumps({tool.name: tool.fingerprint for tool in tools}))
"""


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("services/sayso/demo/openapi.yaml", "demo.json"),
        ("tests/manifests/library.openapi.yaml", "library.json"),
        ("tests/manifests/library.openapi.yaml", "library.yaml"),
    ],
)
def test_what_the_released_importer_wrote_loads_with_the_same_fingerprints(tmp_path, spec, name):
    manifest = tmp_path / name
    run(RELEASED_SAYSO, "manifest", "from-openapi", RELEASE / spec, "-o", manifest)
    released = json.loads(run(RELEASED_PYTHON, "-c", PRINT_FINGERPRINTS, manifest))
    assert len(released) >= 3
    assert {tool.name: tool.fingerprint for tool in load_manifest(manifest).tools} == released
