"""Builds small OpenAPI documents, and runs `sayso manifest` on them in the current folder."""

import json
from pathlib import Path

from typer.testing import CliRunner

from sayso.cli.manifest import app

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
JUNK = [None, True, 1, "a", [], {}, [None], [[]], {"a": None}, {"$ref": "#"}, {"$ref": []}]


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def record(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def many(items):
    return {"type": "array", "items": items}


def body(schema, media_type="application/json"):
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


def parameter(name, place, **fields):
    return {"name": name, "in": place, "schema": TEXT, **fields}


def returns(schema, *statuses):
    response = {"content": {"application/json": {"schema": schema}}}
    return {"responses": dict.fromkeys(statuses or ["200"], response)}


def named(name, summary="", **more):
    return {"operationId": name, "summary": summary} | more


SCHEMAS = {
    "Reader": record(id=NUMBER, login=TEXT),
    "Rack": record(id=NUMBER, name=TEXT),
    "Book": record(
        id=NUMBER,
        title=TEXT,
        state=TEXT,
        loan_count=NUMBER,
        rack=ref("Rack"),
        readers=many(ref("Reader")),
    ),
}
BOOK_ID = {"parameters": [parameter("id", "path", schema=NUMBER)]}


def sayso(command):
    return CliRunner().invoke(app, command, catch_exceptions=False)


def run(paths, flags=""):
    """The tools as the file has them, and the notes. The file must load, and match its API."""
    document = {"openapi": "3.1.0", "paths": paths, "components": {"schemas": SCHEMAS}}
    Path("api.json").write_text(json.dumps(document))
    notes = sayso(f"from-openapi api.json -o tools.json {flags}").stderr
    assert sayso("check tools.json --against api.json").exit_code == 0
    return {t["name"]: t for t in json.loads(Path("tools.json").read_text())["tools"]}, notes
