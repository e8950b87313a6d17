"""A `title`, `preview`, `lookups` or `undo` that could not work stops the manifest from loading."""

import json

import pytest

from sayso.contracts.base import SaysoError
from sayso.manifest.authoring.cost import estimated_tokens
from sayso.manifest.authoring.drift import find_drift
from sayso.manifest.authoring.openapi.document import read_api
from sayso.manifest.loading import load_manifest
from tests.manifests.helpers import NUMBER, TEXT, record


def tool(name, risk, arguments, **more):
    return {"name": name, "description": "Acts.", "risk": risk, "arguments": arguments} | more


BY_ID = record(["id"], id=NUMBER)
COVER = record(colour=TEXT) | {"additionalProperties": False}
EDIT = tool("edit", "write", record(["book"], book=NUMBER, title=TEXT, shelf=NUMBER, cover=COVER))
OTHERS = [
    tool("get", "read", BY_ID),
    tool("open", "read", BY_ID, moves_page=True),
    tool("remove", "destructive", BY_ID),
]
PREVIEW = {"tool": "get", "arguments": {"id": "book"}}
LOOKUP = {"tool": "get", "arguments": {"id": "shelf"}, "name": "name"}
REMOVAL = {"tool": "remove", "from_result": {"id": "book.id"}}
WHOLE = {
    "title": "Edit book {book}",
    "preview": PREVIEW
    | {"name": "title", "fields": {"cover.colour": "colour"}, "details": ["shelf.name"]},
    "lookups": {"shelf": LOOKUP},
    "undo": REMOVAL,
}


@pytest.fixture
def load(tmp_path):
    def load(change):
        (tmp_path / "tools.json").write_text(json.dumps({"tools": [EDIT | change, *OTHERS]}))
        return load_manifest(tmp_path / "tools.json")

    return load


def preview(**change):
    return {"preview": PREVIEW | change}


def lookup(**change):
    return {"lookups": {"shelf": LOOKUP | change}}


def removal(**change):
    return {"undo": REMOVAL | change}


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"title": 5}, "title must be 1 to 200 characters"),
        ({"title": " "}, "title is blank."),
        ({"title": "Edit {book"}, "title has a brace without its partner."),
        ({"title": "Edit {bok}"}, 'not an argument of this tool. Did you mean "book"?'),
        ({"preview": "get"}, 'preview must be an object with a "tool"'),
        ({"preview": {}}, "preview.tool is missing. It must be the name of a tool."),
        (preview(feilds={}), 'preview.feilds is not a known key. Did you mean "fields"?'),
        (preview(details=list("abcdefghi")), "preview.details must be a list of up to 8"),
        (preview(details=["a[0]"]), "preview.details[0] must be one dotted path"),
        (preview(name="a..b"), "preview.name must be one dotted path"),
        (preview(tool="gett"), 'is not in the manifest. Did you mean "get"?'),
        (preview(tool="remove"), 'preview.tool must be a read, and "remove" is "destructive".'),
        (preview(tool="open"), 'preview.tool cannot be "open", which moves the page.'),
        (preview(arguments={}), 'preview gives no value for "id", which "get" requires.'),
        (preview(arguments={"id": "x"}), 'arguments.id names "x", which is not an argument of'),
        (preview(arguments={"id": "book", "x": "book"}), 'not an argument of "get".'),
        (preview(fields={"titel": "title"}), 'Did you mean "title"?'),
        (preview(fields={"cover.size": "size"}), '"cover" has no such field.'),
        (preview(fields={"title.text": "title"}), '"title" has no such field.'),
        (preview(fields={"book": "id"}), "picks the object and is no change."),
        (preview() | {"risk": "read"}, "preview is for a tool that changes something"),
        ({"lookups": {"shelf": "get"}}, "lookups must give each argument an object"),
        ({"lookups": {"rack": LOOKUP}}, 'lookups.rack names "rack", which is not an argument'),
        (lookup(name=None), "lookups.shelf.name must be a dotted path"),
        (lookup(tool="edit"), "lookups.shelf.tool must be a read"),
        (lookup(arguments={"id": "book"}), 'arguments must pass "shelf" to the read.'),
        ({"undo": True}, 'undo must be "restore", or an object'),
        ({"undo": "restore"}, 'needs the old values that "preview.fields" names.'),
        (preview() | {"undo": "restore"}, 'needs the old values that "preview.fields" names.'),
        (removal() | {"risk": "read"}, "undo is for a tool that changes something"),
        (removal(fromResult={}), 'undo.fromResult is not a known key. Did you mean "from_result"'),
        (removal(tool="get"), 'undo.tool must remove something, and "get" is a read.'),
        (removal(from_result={}), 'undo gives no value for "id", which "remove" requires.'),
        (removal(arguments={"id": "book"}), 'undo.from_result.id is in "undo.arguments" too.'),
        (removal() | {"projection": ["book.i"]}, 'is "book.id", which "projection" drops.'),
        (removal() | {"projection": []}, 'which "projection" drops.'),
    ],
)
def test_each_fault_is_named_once(load, change, fault):
    with pytest.raises(SaysoError) as raised:
        load(change)
    [line] = str(raised.value).splitlines()
    assert 'tool "edit": ' in line
    assert fault in line


@pytest.mark.parametrize("projection", [None, ["book"], ["book.id"]])
def test_sound_ones_load_and_cost_no_tokens(load, projection):
    edit = load(WHOLE | {"projection": projection}).tools[0]
    assert edit.related_tools == ["get", "remove"]
    assert estimated_tokens(edit) == estimated_tokens(load({}).tools[0])


def test_drift_names_the_paths_that_a_response_has_lost(load, tmp_path):
    def operation(name, **fields):
        content = {"application/json": {"schema": record(**fields)}}
        return {"operationId": name, "responses": {"200": {"content": content}}}

    paths = {
        "/a": {
            "get": operation("get", title=TEXT, shelf=record(id=NUMBER)),
            "post": operation("edit", book=record(number=NUMBER)),
        }
    }
    (tmp_path / "api.json").write_text(json.dumps({"openapi": "3.1.0", "paths": paths}))
    found = find_drift(load(WHOLE), read_api(tmp_path / "api.json"))
    assert [d.cause for d in found if d.breaks_calls and "response" in d.cause] == [
        'the response of "get" has no "colour" for the preview.',
        'the response of "get" has no "shelf.name" for the preview.',
        'the response of "get" has no "name" for the lookup of "shelf".',
        'the response of "edit" has no "book.id" for the undo.',
    ]
