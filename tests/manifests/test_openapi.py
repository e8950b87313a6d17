import json
from copy import deepcopy
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso.contracts.base import SaysoError
from sayso.contracts.manifest import Manifest
from sayso.manifest.authoring.drift import find_drift
from sayso.manifest.authoring.openapi.document import read_api
from sayso.manifest.authoring.openapi.importer import Importer
from sayso.manifest.authoring.routes import render_routes
from sayso.manifest.authoring.typescript import typescript
from sayso.manifest.authoring.update import new_manifest
from sayso.manifest.documents import read_document
from sayso.manifest.schema_faults import compile_schema
from sayso.runtime.json_tree import descend
from tests.manifests.helpers import JUNK, NUMBER, TEXT, body, parameter, record, ref

LIBRARY = read_api(Path(__file__).with_name("library.openapi.yaml"))


@pytest.fixture
def imported(tmp_path):
    def imported(paths, **schemas):
        document = {"openapi": "3.1.0", "paths": paths, "components": {"schemas": schemas}}
        (tmp_path / "api.json").write_text(json.dumps(document))
        return Importer(read_api(tmp_path / "api.json")).run()

    return imported


@pytest.fixture
def arguments(imported):
    def arguments(operation, path="/things", **schemas):
        result = imported({path: {"post": operation}}, **schemas)
        assert result.skipped == {}
        return result.tools[0].arguments

    return arguments


def test_each_operation_gets_a_name_a_description_and_a_risk():
    result = Importer(LIBRARY).run()
    assert [(tool.name, tool.description, tool.risk) for tool in result.tools] == [
        ("listBooks", "List the books", "read"),
        ("booksAddToShelf", "Shelve a book. Café tables do not count as shelves.", "write"),
        ("deleteBooksById", "DELETE /books/{id}", "destructive"),
    ]
    reason = "its body is application/xml, not JSON, a form, text or a file"
    assert result.skipped == {"PUT /books/{id}/cover (setCover)": reason}


def test_openapi_3_2_is_read_and_what_only_it_can_say_is_skipped_by_name(tmp_path):
    whole_query = {"parameters": [{"name": "filter", "in": "querystring"}]}
    item = {"delete": {}, "get": whole_query, "query": {}, "additionalOperations": {"COPY": {}}}
    (tmp_path / "api.json").write_text(json.dumps({"openapi": "3.2.0", "paths": {"/a": item}}))
    result = Importer(read_api(tmp_path / "api.json")).run()
    assert [tool.operation for tool in result.tools] == ["DELETE /a"]
    assert set(result.skipped) == {"GET /a (getA)", "query /a", "additionalOperations /a"}


@pytest.mark.parametrize(
    ("response", "projection"),
    [
        (record(token=TEXT), []),
        (record(accessToken=TEXT, expires_in=NUMBER), ["expires_in"]),
        (record(data=record(id=NUMBER, client_secret=TEXT), meta=record()), ["data.id", "meta"]),
        ({"type": "array", "items": record(name=TEXT, apiKey=TEXT)}, ["name"]),
        (record(items={"type": "array"}, token=TEXT), None),
        (record(next_page_token=TEXT, secret={"type": "boolean"}), None),
    ],
)
def test_a_credential_in_a_response_is_dropped_by_a_projection(imported, response, projection):
    content = {"application/json": {"schema": response}}
    result = imported({"/things": {"post": {"responses": {"200": {"content": content}}}}})
    assert result.tools[0].projection == projection


def test_credentials_are_never_arguments():
    assert Importer(LIBRARY).tool("listBooks").arguments["properties"] == {
        "filterYear": {**NUMBER, "minimum": 1450, "x-in": "query", "x-name": "filter[year]"}
    }


def test_headers_and_cookies_are_left_to_the_sdk(imported):
    parameters = [
        parameter("If-Match", "header", required=True),
        parameter("session", "cookie"),
        parameter("access_token", "query"),
    ]
    result = imported({"/a": {"get": {"parameters": parameters}}})
    assert result.tools[0].arguments["properties"] == {}
    assert result.notes == ['getA: your SDK must set the header "If-Match" itself.']


@pytest.mark.parametrize(
    ("change", "fits"),
    [
        ({}, True),
        ({"language": "no"}, True),
        ({"language": None}, True),
        ({"sequel": {"title": "II", "sequel": {"title": "III"}}}, True),
        ({"sequel": {"title": "II", "sequel": {}}}, False),
        ({"sequel": {"title": "II", "owner": "me"}}, False),
        ({"id": 1}, False),
        ({"shelf": ".."}, False),
        ({"shelf": ""}, False),
    ],
)
def test_path_and_body_are_one_object(change, fits):
    schema = compile_schema(Importer(LIBRARY).tool("booksAddToShelf").arguments)
    assert schema.is_valid({"shelf": "A1", "title": "I"} | change) == fits


SCHEMAS = {
    "Base": record(["id"], id=NUMBER, parent=ref("Base")) | {"additionalProperties": False},
    "Child": {"allOf": [ref("Base"), record(name=TEXT, parent=ref("Child"))]},
    "Pet": record(["kind"], kind=TEXT)
    | {"oneOf": [ref("Cat"), ref("Dog")], "discriminator": {"propertyName": "kind"}},
    "Cat": {"allOf": [ref("Pet"), record(["lives"], lives=NUMBER)]},
    "Dog": {"allOf": [ref("Pet"), record(["breed"], breed=TEXT)]},
    "Stamp": TEXT | {"readOnly": True},
    "a/b c": NUMBER,
}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (ref("Child"), {"id": 1, "name": "a", "parent": {"id": 2, "name": "b"}}, {"name": "a"}),
        (ref("Pet"), {"kind": "cat", "lives": 9}, {"kind": "cat"}),
        (ref("Cat"), {"kind": "cat", "lives": 9}, {"kind": "dog", "breed": "pug"}),
        (ref("a~1b%20c"), 1, "1"),
        (ref("Base") | TEXT, {"id": 1}, "1"),
        ({"allOf": [ref("Base")], "nullable": True}, None, {}),
        ({"oneOf": [TEXT, NUMBER], "nullable": True}, None, []),
        ({"type": ["string", None]}, None, 1),
        ({"oneOf": [NUMBER, {"type": "number"}]}, 1, "1"),
        ({"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}, {"a": 1}, {"a": 1, "b": 1}),
        (record(a=TEXT) | {"anyOf": [record(["b"], b=TEXT)]}, {"a": "", "b": ""}, {"a": ""}),
        ({"allOf": [{"type": "number", "maximum": 9}, NUMBER | {"maximum": 5}]}, 5, 6),
        ({"allOf": [{"pattern": "^a"}, {"pattern": "z$"}]}, "az", "a"),
        ({"allOf": [{"enum": [1, 2]}, {"enum": [2, 3]}]}, 2, 3),
        ({"minimum": 0, "exclusiveMinimum": True}, 1, 0),
        ({"minimum": 0, "exclusiveMinimum": False}, 0, -1),
        (record(["at"], a=TEXT, at=ref("Stamp")), {}, {"at": "now"}),
        (record(["b"], a=TEXT), {"b": 1}, {"b": 1, "c": 1}),
        ({"properties": {"a": {"required": True}}}, {"a": 1}, {}),
        (record(**{"$ref": TEXT, "nullable": NUMBER}), {"$ref": "a"}, {"nullable": True}),
        ({"additionalProperties": NUMBER}, {"any": 1}, {"any": "1"}),
        ({"pattern": r"^[\w-.]+\_\d\-$"}, "a.b_1-", "a b_1-"),
        (TEXT | {"enum": [2026, True]}, "true", True),
        (NUMBER | {"enum": ["1", "2"]}, "1", "3"),
        ({"type": "array", "enum": ["a", "b"]}, ["a"], ["c"]),
        (NUMBER | {"maximum": "50", "minimum": " -1.5 "}, 50, 51),
        ({"minimum": "0", "exclusiveMinimum": "true"}, 1, 0),
        ({"maxLength": "1", "nullable": "True", "type": "string"}, None, "ab"),
        ({"uniqueItems": "true", "deprecated": "false"}, [1, 2], [1, 1]),
        (record(a=TEXT) | {"additionalProperties": "true"}, {"b": 1}, {"a": 1}),
        ({"properties": {"a": {"required": "true"}}}, {"a": 1}, {}),
        (TEXT | {"enum": ["true", "50"]}, "50", 50),
        ({"format": "url"}, "app:home", "home"),
    ],
)
def test_a_schema_keeps_its_meaning(arguments, schema, good, bad):
    validator = compile_schema(arguments(body(record(x=schema)), **SCHEMAS))
    assert validator.is_valid({"x": good})
    assert not validator.is_valid({"x": bad})


def test_a_pattern_that_a_browser_cannot_run_is_left_out_with_a_note(imported):
    result = imported({"/a": {"post": body(record(x=TEXT | {"pattern": r"\Aa\z"}))}})
    assert result.tools[0].arguments["properties"]["x"] == TEXT
    assert "is left out: it is not a JavaScript regular expression" in result.notes[0]


@pytest.mark.parametrize(
    "schema",
    [
        record(id=TEXT),
        record(**{"@type": TEXT}),
        {"type": "array", "items": TEXT},
        {"oneOf": [record(a=TEXT), record(b=TEXT)]},
        {"type": "object", "additionalProperties": TEXT},
    ],
)
def test_a_body_that_cannot_be_spread_is_one_argument(arguments, schema):
    merged = arguments(body(schema), "/things/{id}")
    assert {name: value["x-in"] for name, value in merged["properties"].items()} == {
        "id": "path",
        "body": "body",
    }
    assert merged["required"] == ["id", "body"]


def test_parameters_of_one_name_are_both_kept(arguments):
    properties = arguments({"parameters": [parameter("id", "query")]}, "/{id}")["properties"]
    assert properties["id"]["x-in"] == "path"
    assert properties["queryId"] == TEXT | {"x-in": "query", "x-name": "id"}


BINARY = TEXT | {"format": "binary"}
FILE = TEXT | {"x-file": True}
NAMED = {"description": "The name of a file that the user attached."}


def test_the_files_of_a_form_are_arguments_that_name_attachments(imported):
    form = record(["scan"], note=TEXT, scan=BINARY, more={"type": "array", "items": BINARY})
    [tool] = imported({"/a": {"post": body(form, "multipart/form-data")}}).tools
    assert tool.arguments["properties"] == {
        "note": TEXT,
        "scan": FILE | NAMED,
        "more": {"type": "array", "items": FILE} | NAMED,
    }
    assert tool.arguments["required"] == ["scan"]
    assert "scan: File;" in typescript(Manifest(tools=[tool]))
    assert "more?: File[];" in typescript(Manifest(tools=[tool]))


def test_a_file_is_marked_in_a_form_that_stays_one_argument(arguments):
    upload = body(record(id=TEXT, scan=BINARY), "multipart/form-data")
    assert arguments(upload, "/{id}")["properties"]["body"]["properties"]["scan"] == FILE | NAMED


@pytest.mark.parametrize(
    ("content", "sent_as"),
    [
        ({"application/octet-stream": {}}, "application/octet-stream"),
        ({"image/png": {}, "image/jpeg": {}}, "*/*"),
        ({"*/*": {"schema": BINARY}}, "*/*"),
        ({"text/csv": {"schema": BINARY}}, "text/csv"),
    ],
)
def test_a_body_can_be_one_file(imported, content, sent_as):
    [tool] = imported({"/a": {"put": {"requestBody": {"content": content}}}}).tools
    assert tool.arguments["properties"] == {"body": FILE | NAMED | {"x-in": "body"}}
    assert tool.http.body_type == sent_as


def test_shared_schemas_are_not_multiplied(arguments):
    levels = {f"L{n}": record(a=ref(f"L{n + 1}"), b=ref(f"L{n + 1}")) for n in range(40)}
    assert len(json.dumps(arguments(body(ref("L0")), **levels, L40=TEXT))) < 10_000


def test_names_are_legal_and_distinct(imported):
    ids = ["get.a", "getA", "getA", "créer livre", "一覧", "x" * 70 + "1", "x" * 70 + "2"]
    tools = imported({f"/{n}": {"get": {"operationId": id}} for n, id in enumerate(ids)}).tools
    names = [tool.name for tool in tools]
    assert names[:5] == ["getA_2", "getA", "getA_3", "creerLivre", "get4"]
    assert len(set(names)) == len(ids)


@pytest.mark.parametrize(
    ("item", "reason"),
    [
        ({"post": body({"$ref": "https://a.test/a.yaml#/Pet"})}, "is never fetched"),
        ({"$ref": "paths/a.yaml"}, "names no file"),
        ({"post": body(ref("Gone"))}, '"#/components/schemas/Gone" points to nothing'),
        ({"post": body({"$ref": None})}, "one that starts with # needs quotes"),
        ({"post": body(record(["f"], f={"format": "binary"}, a=TEXT))}, "cannot hold one"),
        ({"post": body({"allOf": [TEXT, NUMBER]})}, 'disagree on "type"'),
        ({"post": body(record(x={"nullable": "no"}))}, '"nullable" is "no", not true or false'),
        ({"post": body(record(x={"type": "int"}))}, "x.type must be string, number"),
        ({"get": {"parameters": [parameter("a", "body")]}}, 'parameter "a", "in": input should'),
        ({"get": {"parameters": [{"name": "a", "in": "query", **TEXT}]}}, 'belongs in "schema"'),
        ({"get": {"parameters": [{"$ref": "#/paths/~1a/get/parameters/0"}]}}, "back to itself"),
        ({"psot": {}}, 'Did you mean "post"?'),
    ],
)
def test_what_cannot_be_expressed_is_skipped_with_the_reason(imported, item, reason):
    result = imported({"/a": item, "/b": {"get": {}}})
    assert [tool.name for tool in result.tools] == ["getB"]
    [found] = result.skipped.values()
    assert reason in found


MAPPING = {"propertyName": "kind", "mapping": {"cat": "Cat"}}
DOCUMENTS = [
    read_document(LIBRARY.file).root,
    read_document(LIBRARY.file.with_name("forge.swagger.yaml")).root,
    {
        "openapi": "3.1.0",
        "servers": [{"url": "/{v}", "variables": {"v": {"default": "1"}}}],
        "paths": {"/a": {"post": body(ref("Pet"))}},
        "components": {
            "schemas": SCHEMAS | {"Pet": record(kind=TEXT) | {"discriminator": MAPPING}}
        },
    },
]
PLACES = [place for place, _ in descend(DOCUMENTS) if len(place) > 1]


@settings(max_examples=400)
@given(st.sampled_from(PLACES), st.sampled_from(JUNK))
@pytest.mark.slow
def test_no_damage_to_a_document_causes_a_crash(tmp_path_factory, where, junk):
    document, place = deepcopy(DOCUMENTS[where[0]]), where[1:]
    reduce(getitem, place[:-1], document)[place[-1]] = junk
    (file := tmp_path_factory.getbasetemp() / "damaged.json").write_text(json.dumps(document))
    try:
        api = read_api(file)
    except SaysoError:
        return
    manifest = new_manifest(Importer(api).run().tools, api)
    assert list(find_drift(manifest, api)) == []
    assert "export interface Tools" in typescript(manifest)
    assert "tools" in json.loads(render_routes(manifest, None, as_json=True)[0])


def test_a_tool_that_the_first_release_imported_without_its_file_keeps_its_arguments(tmp_path):
    upload = body(record(note=TEXT, scan=BINARY), "multipart/form-data")
    document = {"openapi": "3.1.0", "paths": {"/a": {"post": upload}}}
    (tmp_path / "api.json").write_text(json.dumps(document))
    importer = Importer(read_api(tmp_path / "api.json"))
    assert list(importer.first_release_arguments("postA")["properties"]) == ["note"]


def test_a_header_that_many_operations_need_gets_one_note(imported):
    item = {"get": {"parameters": [parameter("Tenant", "header", required=True)]}}
    notes = imported(dict.fromkeys(["/a", "/b", "/c"], item)).notes
    assert notes == ['getA and 2 more: your SDK must set the header "Tenant" itself.']
