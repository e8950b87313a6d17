import json
from pathlib import Path

import jsonschema_rs
import pytest

from sayso.contracts.base import SaysoError
from sayso.contracts.manifest import Tool
from sayso.manifest.documents import Document, read_document
from sayso.manifest.loading import load_manifest

REPOSITORY = Path(__file__).parents[2]
TOOL = {"name": "lend", "description": "Lend a book.", "risk": "write"}


@pytest.fixture
def load(tmp_path):
    def load(content, name="tools.json", encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return load_manifest(tmp_path / name)

    return load


@pytest.fixture
def faults(load, tmp_path):
    def faults(content, name="tools.json"):
        with pytest.raises(SaysoError) as raised:
            load(content, name)
        lines = str(raised.value).splitlines()
        assert all(line.startswith(f"{tmp_path / name}: ") for line in lines)
        return [line.removeprefix(f"{tmp_path / name}: ") for line in lines]

    return faults


def taking(**keywords):
    return {"arguments": {"type": "object", **keywords}}


def field(**keywords):
    return taking(properties={"x": keywords})


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"projecton": ["id"]}, 'projecton is not a known key. Did you mean "projection"?'),
        ({"parameters": {}}, "parameters is not a known key. The keys are name, description,"),
        ({"risk": "Read"}, 'risk must be "read", "write" or "destructive".'),
        ({"description": " \n"}, "description must be text"),
        ({"description": "\ud800"}, "holds half of a surrogate pair"),
        ({"description": "x" * 140_000}, "takes 140,047 bytes, and the limit is 131,072."),
        ({"projection": "id"}, "projection must be a list of dotted paths"),
        ({"projection": ["id", "items[].id"]}, "projection[1] must be one dotted path"),
        ({"projection": ["id, name"]}, "projection[0] must be one dotted path"),
        ({"operation": "/loans"}, "operation must be a method and a path"),
        ({"arguments": None}, "arguments must be a JSON Schema"),
        ({"arguments": {"type": "array"}}, 'arguments must have "type": "object"'),
        (taking(anyOf=[{}]), "arguments.anyOf is refused by Bedrock at the top level."),
        (taking(properties={"a[b]": {}}), 'arguments.properties["a[b]"] must be named with'),
        (taking(properties={"__proto__": {}}), "arguments.properties.__proto__ must be named"),
        (taking(requried=[]), 'requried is not a JSON Schema keyword. Did you mean "required"?'),
        (taking(properties={"days": {}}, required=["day"]), 'could pass. Did you mean "days"?'),
        (taking(**{"$schema": "urn:draft-07"}), "must be draft 2020-12"),
        (field(type="int"), "arguments.properties.x.type must be string, number, integer,"),
        (field(required=True), "x.required must be a list of names"),
        (field(minimum="1"), 'x.minimum is not valid JSON Schema 2020-12: "1" is not of type'),
        (field(maximum=float("inf")), "x.maximum is not a finite number."),
        (field(nullable=True), 'x.nullable is not supported: add "null" to "type".'),
        (field(type="string", enum=[2025, 2026]), 'x.enum has no value of its "type"'),
        (field(format="url"), 'Use "uri".'),
        (field(pattern="(?i)a"), "is not a JavaScript regular expression"),
        (field(pattern=r"\_"), "is not a JavaScript regular expression"),
        (field(pattern="(?P<a>b)"), "is not a JavaScript regular expression"),
        (field(patternProperties={"(": {}}), "is not a JavaScript regular expression"),
        (field(pattern="^(a+)+$"), "could freeze the page"),
        (field(pattern=r"^id-(\w+\s?)*$"), "could freeze the page"),
        (field(**{"$id": "other.json"}), "x.$id is not supported"),
        (field(**{"$ref": "#/$defs/Gone"}), "points to no schema"),
        (field(**{"$ref": "#/properties"}), "points to no schema"),
        (field(anyOf=[{"$ref": "#/properties/x"}]), "leads back to itself"),
        (field(items=json.loads('{"items":' * 120 + "{}" + "}" * 120)), "more than 100 levels"),
    ],
)
def test_a_fault_names_the_tool_and_the_cause(faults, change, fault):
    [found] = faults({"tools": [TOOL | change]})
    assert found.startswith('tool "lend": ')
    assert fault in found


def test_a_reference_to_another_file_is_not_followed(faults, tmp_path):
    (other := tmp_path / "days.json").write_text('{"type": "integer"}')
    [found] = faults({"tools": [TOOL | field(**{"$ref": other.as_uri()})]})
    assert "is never fetched" in found


@pytest.mark.parametrize(
    "change",
    [
        field(pattern="^[a-z]+(-[a-z]+)*$"),
        field(pattern=r"^(?=.*\d)\p{L}.{7,}$"),
        field(items={"$ref": "#"}),
        field(default={"$ref": "not a reference", "anything": 1}),
        taking(properties={"items": {"x-widget": "date"}, "pattern": True}),
    ],
)
def test_a_sound_schema_is_loaded_as_written(load, change):
    assert load({"tools": [TOOL | change]}).tools[0].arguments == change["arguments"]


def test_every_fault_is_listed_at_once(faults):
    tools = [TOOL, TOOL, {"description": "Nameless.", "risk": "read"}, "lend"]
    assert faults({"version": 2, "tool": [], "tools": tools}) == [
        "version must be the number 1. A higher one needs a newer Sayso.",
        'tool is not a known key. Did you mean "tools"?',
        "tool number 3: name is missing. It must be 1 to 64 of a-z, A-Z, 0-9, _ and -, "
        "as Bedrock requires.",
        "tool number 4: must be an object with a name, a description and a risk.",
        'tool "lend": 2 tools have this name.',
    ]


@pytest.mark.parametrize("name", ["tools.json", "tools.yaml"])
def test_a_repeated_key_is_not_resolved_silently(faults, name):
    text = '{"tools": [{"name": "a", "description": "A.", "risk": "write", "risk": "read"}]}'
    assert faults(text, name) == ['tool "a": risk is given more than once.']


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
LONG_BOMB = f"a: &a {'x' * 25_000}\ntools: [{{name: a, arguments: [{'*a, ' * 6_000}]}}]"


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("a.json", " \n", "the file is empty."),
        ("a.json", "[]", 'a manifest is an object with a list of "tools".'),
        ("a.json", '{"openapi": "3.1.0"}', "Make a manifest with `sayso manifest from-openapi`."),
        ("a.json", '{"tools": [],\n}', "a comma is left over."),
        ("a.json", '{\n// mine\n"tools": []}', "line 2, column 1: not valid JSON: JSON has no com"),
        ("a.json", "{“tools”: []}", "JSON needs straight double quotes"),
        ("a.json", "[" * 100_000, "nested too deeply."),
        ("a.yaml", "tools:\n\t- name: a", "line 2, column 1: not valid YAML: it is indented with"),
        ("a.json", '```json\n{"tools": []}\n```', "this is a Markdown code fence."),
        ("a.yaml", "```yaml\ntools: []\n```", "this is a Markdown code fence."),
        ("a.yaml", "version:\xa01\ntools: []", "line 1, column 9: not valid YAML: this is a no-br"),
        ("a.yaml", "tools: []\n---\ntools: []", "a second document starts here"),
        ("a.yaml", "tools: !include other.yaml", "the tag !include is not supported"),
        ("a.yaml", "tools: &t [*t]", "*t names no anchor that ends before it"),
        ("a.yaml", "tools: " + "[" * 300 + "]" * 300, "nested more than 200 levels deep"),
        ("a.yaml", "tools: \0", "not JSON or YAML"),
        ("a.yaml", BOMB, "aliases repeat more than 2,000,000 values"),
        ("a.yaml", LONG_BOMB, "line 1, column 4: not valid YAML: aliases repeat more than 20,000"),
        ("a.yaml", f"a: &a {{? {'x' * 25_000}: 1}}\nb: [{'{<<: *a},' * 900}]", "20,000,000 bytes"),
        ("a.yaml", "tools: *gone", "line 1, column 8: not valid YAML: found undefined alias"),
        ("a.yaml", "tools: {<<: 1}", "<< can only merge mappings"),
        ("a.yaml", "tools: {[a]: 1}", "a key must be text"),
        ("a.yaml", "tools: !!bool 1", "not JSON or YAML"),
        ("a.yaml", 'tools: "\\UFFFFFFFF"', "not JSON or YAML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_read_says_why(faults, name, text, fault):
    [found] = faults(text, name)
    assert fault in found


YAML = """\
tools:
  - &lend {name: lend, description: Prêter un livre., risk: write}
  - <<: *lend
    name: renew
    arguments:
      type: object
      properties:
        on: {enum: [no, NO, 2026-01-31, 1:30, "1", 1, 1e3, 0x10, ~, True]}
        200: {}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_yaml_means_what_it_says_however_it_was_saved(load, encoding):
    renew = load(YAML.replace("\n", "\r\n"), "tools.YML", encoding).tools[1]
    assert (renew.name, renew.description) == ("renew", "Prêter un livre.")
    assert renew.arguments["properties"] == {
        "on": {"enum": ["no", "NO", "2026-01-31", "1:30", "1", 1, 1000.0, 16, None, True]},
        "200": {},
    }


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (
            "[2026_01, 0b1, .inf, =, 010, http://a/b?c]",
            ["2026_01", "0b1", ".inf", "=", 10, "http://a/b?c"],
        ),
        ("a:\tb\tc\t# note\n \t\nd: |\t\n  e\tf\n  \tg\n", {"a": "b\tc", "d": "e\tf\n\tg\n"}),
        (
            "%YAML 1.1\n---\n[no, 010, !!str 1, !!timestamp 2026-01-31]",
            ["no", 10, "1", "2026-01-31"],
        ),
        ("[&a 1, &a 2, *a]\n---\n", [1, 2, 2]),
        ("{a: 1, <<: [{a: 2, b: 2}, {b: 3}], <<: {c: 4}}", {"a": 1, "b": 2, "c": 4}),
    ],
)
def test_yaml_is_read_as_the_first_release_read_it(tmp_path, text, value):
    (tmp_path / "a.yaml").write_text(text)
    assert read_document(tmp_path / "a.yaml") == Document(value, duplicate_keys=[])


def test_a_manifest_may_have_no_tools_and_name_its_schema(load):
    assert load({"$schema": "./manifest.schema.json", "tools": []}).tools == []


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SaysoError, match=r"gone\.json: No such file"):
        load_manifest(tmp_path / "gone.json")


def test_in_an_event_a_tool_may_have_fields_of_a_later_release():
    assert Tool.model_validate(TOOL | {"later": 1}) == Tool(**TOOL)


def test_an_editor_marks_a_mistyped_key():
    schema = json.loads((REPOSITORY / "contracts/schemas/manifest.schema.json").read_text())
    editor = jsonschema_rs.validator_for(schema, offline=True)
    assert editor.is_valid({"$schema": "schema.json", "tools": [TOOL]})
    assert not editor.is_valid({"tools": [TOOL | {"projecton": []}]})


def test_the_manifest_in_the_docs_loads(load):
    page = (REPOSITORY / "docs/manifest.md").read_text(encoding="utf-8")
    [tool] = load(page.split("```yaml")[1].split("```")[0], "tools.yaml").tools
    assert (tool.name, tool.projection) == ("lendBook", ["dueOn", "book.title"])


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"search": "yes"}, "search must be true or false."),
        ({"instructions": ["Be brief."]}, "instructions must be text."),
        ({"pinned": "lend"}, "pinned must be a list of tool names or patterns"),
        ({"pinned": ["lends"]}, 'pinned has "lends", which fits no tool. Did you mean "lend"?'),
        ({"assistants": ["a"]}, "assistants must give each assistant's name"),
        ({"assistants": {"a b": {}}}, "assistants must give each assistant's name"),
        ({"assistants": {"a": None}}, "assistants must give each assistant's name"),
        ({"assistants": {"a": {"tool": []}}}, "assistants.a.tool is not a known key. Did you"),
        ({"assistants": {"a": {"tools": "*"}}}, "assistants.a.tools must be a list of tool names"),
        ({"pinned": ["*", "!lend", "!x*"]}, 'pinned has "!x*", which fits no tool.'),
        ({"assistants": {"a": {"tools": ["x*"]}}}, 'assistants.a.tools has "x*", which fits no'),
        ({"tools": [TOOL | {"name": "sayso_call"}]}, "name is that of one of Sayso's own tools."),
        ({"tools": [TOOL | {"moves_page": True, "risk": "destructive"}]}, "without a card."),
    ],
)
def test_a_fault_in_who_may_use_what_is_named(faults, fields, fault):
    [found] = faults({"tools": [TOOL]} | fields)
    assert fault in found


def test_a_fingerprint_takes_in_a_later_field_only_if_it_is_set():
    plain = Tool(**TOOL)
    assert Tool(**TOOL, moves_page=False, headers=[]).fingerprint == plain.fingerprint
    for field, value in {"moves_page": True, "headers": ["Link"], "result_bytes": 8192}.items():
        assert Tool(**TOOL, **{field: value}).fingerprint != plain.fingerprint
        assert field not in plain.model_dump()
