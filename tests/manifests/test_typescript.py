import json
import shutil
import subprocess
from pathlib import Path

from sayso.contracts.manifest import Manifest, Tool
from sayso.manifest.authoring.typescript import typescript

WEB = Path(__file__).parents[2] / "web"
TEXT = {"type": "string"}
DEFINITIONS = {
    "Tree": {"type": "object", "additionalProperties": {"$ref": "#/$defs/Tree"}},
    "Named": {"properties": {"name": TEXT}, "required": ["name"]},
}

# A schema, a value of its type, and a value that must not compile.
CASES = [
    ({"type": ["integer", "null"]}, None, "1"),
    ({"enum": ["a'\"\\", 1]}, "a'\"\\", "b"),
    ({"const": {"a": [1]}}, {"a": [1]}, {"a": [2]}),
    ({"type": "array", "items": {"type": ["string", "boolean"]}}, ["a", True], "a"),
    ({"type": "array", "prefixItems": [TEXT, TEXT], "minItems": 1, "items": False}, ["a"], []),
    ({"properties": {"a-b": TEXT}, "required": ["a-b"]}, {"a-b": ""}, {}),
    ({"properties": {"a": TEXT}, "additionalProperties": True}, {"b": 1}, {"a": 1}),
    ({"$ref": "#/$defs/Tree"}, {"a": {"b": {}}}, {"a": {"b": 1}}),
    ({"$ref": "#"}, {}, {"x": 1}),
    ({"anyOf": [{"$ref": "#/$defs/Named"}, {"type": "null"}]}, {"name": ""}, {}),
    (
        {"$ref": "#/$defs/Named", "oneOf": [{"properties": {"a": TEXT}}, {"type": "null"}]},
        {"name": "", "a": ""},
        None,
    ),
    (TEXT | {"description": "Ends */ early?\u2028\nNo."}, "", 1),
]


def tool(name, **properties):
    arguments = {"type": "object", "properties": properties, "$defs": DEFINITIONS}
    return Tool(name=name, description="Acts. */", risk="read", arguments=arguments)


def assert_compiles(folder, tools, source):
    (folder / "tools.ts").write_text(typescript(Manifest(tools=tools)), encoding="utf-8")
    shutil.copytree(WEB / "dist", folder, dirs_exist_ok=True)
    (folder / "app.ts").write_text(f'import type {{ Tools }} from "./tools";\n{source}')
    command = [WEB / "node_modules/.bin/tsc", "--strict", "--noEmit", "--noUnusedLocals", "app.ts"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


def test_a_type_takes_what_its_schema_takes(tmp_path):
    tools = [tool(f"{n}-act", x=schema) for n, (schema, _, _) in enumerate(CASES)]
    source = "".join(
        f'export const good{n}: Tools["{n}-act"] = {json.dumps({"x": good})};\n'
        "// @ts-expect-error\n"
        f'export const bad{n}: Tools["{n}-act"] = {json.dumps({"x": bad})};\n'
        for n, (_, good, bad) in enumerate(CASES)
    )
    assert_compiles(tmp_path, tools, source)


def test_a_missing_or_mistyped_registry_entry_fails_the_build(tmp_path):
    source = """
        import type { Registry } from "./registry";
        const whoAmI = () => null;
        export const whole: Registry<Tools> = { whoAmI, find: ({ title }) => title?.trim() };
        // @ts-expect-error
        export const missing: Registry<Tools> = { whoAmI };
        // @ts-expect-error
        export const mistyped: Registry<Tools> = { whoAmI, find: (args: { title: 1 }) => args };
        // @ts-expect-error
        export const misspelled: Registry<Tools> = { whoAmI, find: ({ titel }) => titel };
    """
    assert_compiles(tmp_path, [tool("whoAmI"), tool("find", title=TEXT)], source)
