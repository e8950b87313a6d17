import json
import os
from typing import NamedTuple
from unittest.mock import patch

import pytest
import structlog
from typer.testing import CliRunner

from sayso.cli.main import app
from tests.support.stack import Model

ID = {"type": "integer"}


def tool(name, risk, properties, **more):
    arguments = {"type": "object", "properties": properties, "additionalProperties": False}
    return {"name": name, "description": f"{name}.", "risk": risk, "arguments": arguments} | more


SHOP = {
    "version": 1,
    "tools": [
        tool("listOrders", "read", {"state": {"type": "string"}}, projection=["id", "paid"]),
        tool("getOrder", "read", {"id": ID}),
        tool("refundOrder", "write", {"id": ID, "note": {"type": "string"}}),
    ],
    "assistants": {"viewer": {"instructions": "Only look.", "tools": ["getOrder"]}},
}


class Outcome(NamedTuple):
    code: int
    text: str


@pytest.fixture(scope="module")
def stand_in():
    with Model() as model:
        yield model


@pytest.fixture
def model(stand_in):
    stand_in.play([])
    yield stand_in
    assert stand_in.refusals == []


@pytest.fixture
def sayso():
    def invoke(*arguments, env):
        logging = structlog.get_config()
        with patch.dict(os.environ, env):
            result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        structlog.configure(**logging)
        return Outcome(result.exit_code, result.output)

    return invoke


@pytest.fixture
def evaluate(sayso, model, tmp_path):
    """Runs `sayso eval` on a YAML file's bytes or text, or on the keys of one case."""

    def run(cases, *flags, manifest=None, env=None):
        file, manifest_file = tmp_path / "cases.yaml", tmp_path / "manifest.json"
        if isinstance(cases, dict):
            file = file.with_suffix(".json")
            cases = json.dumps({"cases": [{"name": "A case", "message": "Go."} | cases]})
        file.write_bytes(cases.encode() if isinstance(cases, str) else cases)
        manifest_file.write_text(json.dumps(SHOP | (manifest or {})))
        flags = "--manifest", manifest_file, *flags
        return sayso("eval", file, *flags, env=model.env | (env or {}))

    return run
