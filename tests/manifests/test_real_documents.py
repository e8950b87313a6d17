"""What real documents have: Swagger 2.0, several files, subtypes, and entities that are linked."""

import json
from pathlib import Path

import pytest

from sayso.contracts.manifest import Http, Manifest
from sayso.manifest.authoring.drift import find_drift
from sayso.manifest.authoring.openapi.document import read_api
from sayso.manifest.authoring.openapi.importer import Importer
from sayso.manifest.loading import load_manifest
from sayso.manifest.schema_faults import compile_schema
from tests.benchmarks.importing import linked_entities
from tests.manifests.helpers import NUMBER, TEXT, body, parameter, record, ref, sayso

FORGE = read_api(Path(__file__).with_name("forge.swagger.yaml"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "api").mkdir()
    monkeypatch.chdir(tmp_path / "api")


def write(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))


def imported(paths, schemas=None, **root):
    write(
        "api.json", {"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}} | root
    )
    return Importer(read_api(Path("api.json"))).run()


def accepts(schema, schemas=None):
    result = imported({"/a": {"post": body(record(x=schema))}}, schemas)
    assert result.skipped == {}
    return lambda value: compile_schema(result.tools[0].arguments).is_valid({"x": value})


def test_swagger_parameters_become_arguments_but_for_credentials():
    tool = Importer(FORGE).tool("listTickets")
    texts = {"type": "array", "items": TEXT, "x-in": "query"}
    assert tool.arguments["properties"] == {
        "page": NUMBER | {"minimum": 1, "default": 1, "x-in": "query"},
        "labels": texts,
        "state": texts | {"x-name": "state[]"},
    }
    assert tool.http == Http(base_path="/api/v1", styles={"query": {"labels": "comma"}})
    assert tool.headers == ["X-HasMore", "X-Total-Count", "Link"]


def test_swagger_bodies_and_forms():
    tools = {tool.name: tool for tool in Importer(FORGE).run().tools}
    assert {name: list(tool.arguments["properties"]) for name, tool in tools.items()} == {
        "listTickets": ["page", "labels", "state"],
        "renameBranch": ["name", "body"],
        "addNote": ["text", "tags"],
        "addScan": ["title", "image"],
        "purgeTickets": [],
    }
    assert tools["addNote"].arguments["required"] == ["text"]
    note = tools["renameBranch"].arguments["properties"]["body"]["properties"]["note"]
    assert note == {"type": ["string", "null"]}


def test_a_projection_is_checked_against_a_shared_swagger_response():
    tool = Importer(FORGE).tool("listTickets").model_copy(update={"projection": ["title", "gone"]})
    [drift] = find_drift(Manifest(tools=[tool]), FORGE)
    assert drift.cause == 'the response has no "gone" to project.'


def test_files_may_refer_to_each_other_and_back_to_the_document():
    write("paths/a b.json", {"post": body({"$ref": "../types/pet.yaml"})})
    write("types/pet.yaml", "properties: {owner: {$ref: './all.json#/Person'}}")
    person = record(pet={"$ref": "pet.yaml"}, age={"$ref": "#/Age"})
    write("types/all.json", {"Person": person, "Age": {"$ref": "../api.json" + ref("Age")["$ref"]}})
    [tool] = imported({"/a": {"$ref": "paths/a%20b.json"}}, {"Age": NUMBER}).tools
    validator = compile_schema(tool.arguments)
    assert validator.is_valid({"owner": {"pet": {"owner": {"age": 3}}}})
    assert not validator.is_valid({"owner": {"pet": {"owner": {"age": "old"}}}})


@pytest.mark.parametrize(
    ("reference", "reason"),
    [
        ("../outside.json", "is outside the document's folder"),
        ("%2e%2e/outside.json", "is outside the document's folder"),
        ("link.json", "is outside the document's folder"),
        ("file:///outside.json", "is a URL"),
        ("//127.0.0.1/a.json", "is a URL"),
        ("gone.json", '"gone.json" names no file'),
        ("a\0.json", "names no file"),
        ("notes.txt", "is not a .json, .yaml or .yml file"),
        ("broken.json", "broken.json: line 1, column 2: not valid JSON"),
        ("loop.json", '"loop.json" in loop.json leads back to itself'),
        ("loop.json#/Gone", '"loop.json#/Gone" points to nothing'),
        ("loop.json#Pet", "names an anchor"),
    ],
)
def test_a_file_that_cannot_be_used_costs_only_its_operation(reference, reason):
    write("../outside.json", parameter("a", "query"))
    Path("link.json").symlink_to("../outside.json")
    write("notes.txt", "secret")
    write("broken.json", "{")
    write("loop.json", {"$ref": "loop.json"})
    result = imported({"/a": {"get": {"parameters": [{"$ref": reference}]}, "put": {}}})
    assert [tool.name for tool in result.tools] == ["putA"]
    assert reason in result.skipped["GET /a (getA)"]


def pets(discriminator, **more):
    return {
        "Pet": record(["kind"], kind=TEXT) | {"discriminator": discriminator} | more,
        "Cat": {"allOf": [ref("Pet"), record(["lives"], lives=NUMBER, friend=ref("Pet"))]},
        "Dog": {"allOf": [ref("Pet"), record(["breed"], breed=TEXT)]},
        "Tabby": {"allOf": [ref("Cat"), record(stripes=NUMBER)]},
    }


KIND = {"propertyName": "kind"}
MAPPED = KIND | {"mapping": {"cat": ref("Cat")["$ref"], "dog": "Dog", "old": "Gone"}}


@pytest.mark.parametrize(
    ("schemas", "cat", "dog"),
    [
        (pets("kind"), "Cat", "Dog"),
        (pets(KIND, additionalProperties=False), "Cat", "Dog"),
        (pets(KIND, properties={"kind": {"enum": ["cat", "dog", "tabby"]}}), "cat", "dog"),
        (pets(MAPPED), "cat", "dog"),
        (pets(MAPPED, oneOf=[ref("Cat"), ref("Dog")]), "cat", "dog"),
    ],
)
def test_a_discriminator_keeps_its_subtypes(schemas, cat, dog):
    fits = accepts(ref("Pet"), schemas)
    assert fits({"kind": cat, "lives": 9, "friend": {"kind": dog, "breed": "pug"}})
    assert not fits({"kind": cat, "lives": 9, "friend": {"kind": dog}})
    assert not fits({"kind": cat, "lives": "nine"})
    assert not fits({"kind": dog, "lives": 9})
    assert not fits({"kind": "fish", "lives": 9})
    assert not accepts(ref("Cat"), schemas)({"kind": dog, "breed": "pug"})


def test_a_subtype_may_be_a_grandchild_or_in_another_file():
    assert accepts(ref("Pet"), pets(KIND))({"kind": "Tabby", "lives": 9, "stripes": 2})
    write("pet.json", record(kind=TEXT) | {"discriminator": KIND | {"mapping": {"c": "cat.json"}}})
    write("cat.json", {"allOf": [{"$ref": "pet.json"}, record(lives=NUMBER)]})
    fits = accepts({"$ref": "pet.json"})
    assert fits({"kind": "c", "lives": 9})
    assert not fits({"kind": "c", "livs": 9})


def test_a_tool_does_not_grow_with_the_number_of_linked_entities():
    for count in (50, 200):
        write("api.json", linked_entities(count))
        result = Importer(read_api(Path("api.json"))).run(["postE0"])
        [tool] = result.tools
        assert len(json.dumps(tool.arguments)) < 4000
        assert "only the nearest are described" in result.notes[0]
        validator = compile_schema(tool.arguments)
        assert validator.is_valid({"next": {"next": {"next": {"next": {"field0": "far"}}}}})
        assert not validator.is_valid({"next": {"field0": 1}})


def test_a_large_tree_of_schemas_is_kept_whole():
    parts = {f"P{n}": record(a=TEXT | {"description": "x" * 500}, b=ref("N")) for n in range(60)}
    schemas = parts | {"N": NUMBER, "Whole": record(**{name: ref(name) for name in parts})}
    assert not accepts(ref("Whole"), schemas)({"P59": {"b": "text"}})


def test_a_manifest_of_the_first_release_keeps_its_fingerprints():
    size = parameter("limit", "query", schema=NUMBER | {"default": "20"})
    paths = {"/pets": {"post": body(ref("Pet")) | {"summary": "Remove", "parameters": [size]}}}
    imported(paths, pets(KIND))
    arguments = record(["kind"], limit=size["schema"] | {"x-in": "query"}, kind=TEXT)
    released = {"name": "postPets", "operation": "POST /pets", "description": "Remove"}
    released |= {"risk": "write", "arguments": arguments | {"additionalProperties": False}}
    write("tools.json", {"tools": [released]})
    [before] = load_manifest(Path("tools.json")).tools

    for _ in range(2):
        assert "Kept as an earlier release" in sayso("from-openapi api.json -o tools.json").stderr
        assert load_manifest(Path("tools.json")).tools[0].fingerprint == before.fingerprint
    assert sayso("check tools.json --against api.json").stderr == ""

    size["schema"]["maximum"] = 50
    imported(paths, pets(KIND))
    assert "Changed to match the API" in sayso("from-openapi api.json -o tools.json").stderr


@pytest.mark.parametrize(("count", "search"), [(40, None), (41, True)])
def test_search_is_turned_on_for_many_tools(count, search):
    imported({f"/{n}": {"get": {}} for n in range(count)})
    assert json.loads(sayso("from-openapi api.json").stdout).get("search") is search


def test_running_again_keeps_search_off_and_slashes_on():
    imported({f"/{n}/{{file}}": {"get": {}} for n in range(41)})
    manifest = json.loads(sayso("from-openapi api.json").stdout) | {"search": False}
    manifest["tools"][0]["http"] = {"styles": {"path": {"file": "slashes"}}}
    write("tools.json", manifest)
    imported({f"/{n}/{{file}}": {"get": {}} for n in range(42)})
    sayso("from-openapi api.json -o tools.json")
    again = json.loads(Path("tools.json").read_text())
    assert (again["search"], again["tools"][:41]) == (False, manifest["tools"])


@pytest.mark.parametrize(
    ("method", "words", "risk"),
    [
        ("post", {"summary": "Revoke a list of keys"}, "destructive"),
        ("post", {"operationId": "deleteMany"}, "destructive"),
        ("get", {"summary": "Sends a reminder"}, "write"),
        ("get", {"summary": "Deleted books"}, "read"),
        ("post", {"summary": "Create a remove token"}, "write"),
        ("post", {"summary": "Get a report"}, "write"),
    ],
)
def test_an_operations_words_can_only_raise_its_risk(method, words, risk):
    assert imported({"/a": {method: words}}).tools[0].risk == risk


def test_a_read_that_gives_a_secret_never_runs_without_a_click():
    tools = imported({"/runners/join-token": {"get": {}}, "/tokens": {"get": {}}}).tools
    assert [tool.risk for tool in tools] == ["write", "read"]


@pytest.mark.parametrize(
    ("url", "base"),
    [
        ("https://{region}.test/{v}/", "/v2"),
        ("/api", "/api"),
        ("https://a.test", ""),
        ("{host}", ""),
    ],
)
def test_routes_have_the_servers_path_and_never_its_host(url, base):
    imported({"/a": {"get": {}}}, servers=[{"url": url, "variables": {"v": {"default": "v2"}}}])
    sayso("from-openapi api.json -o tools.json")
    sayso("routes tools.json -o routes.json")
    routes = json.loads(Path("routes.json").read_text())
    assert routes == {"base": base, "tools": {"getA": {"operation": "GET /a"}}}


def test_routes_of_hand_written_tools():
    def tool(name, operation, **fields):
        described = {"name": name, "description": "Acts.", "risk": "read"}
        return described | {"operation": operation, "arguments": record(**fields)}

    version = TEXT | {"x-in": "header", "x-name": "If-Match"}
    tools = [
        tool("find", "GET /a/{id}", id=NUMBER | {"default": 1}, q=TEXT),
        tool("save", "PUT /a", title=TEXT, version=version),
        tool("open", None),
        tool("own", "GET /a/{tenant}"),
        tool("become", "GET /b", Sudo=TEXT | {"x-in": "header"}),
    ]
    write("tools.json", {"tools": tools})
    notes = sayso("routes tools.json --base /api -o routes.json").stderr
    assert json.loads(Path("routes.json").read_text())["tools"] == {
        "find": {"operation": "GET /a/{id}", "path": ["id"], "defaults": {"id": 1}, "query": ["q"]},
        "save": {
            "operation": "PUT /a",
            "fields": ["title"],
            "headers": ["version"],
            "names": {"version": "If-Match"},
        },
    }
    assert notes.splitlines() == [
        'open needs an entry in `tools`: it has no "operation".',
        "own needs an entry in `tools`: no argument fills {tenant}.",
        'become needs an entry in `tools`: the header "Sudo" is not the model\'s to set.',
    ]
