import json
import os
from pathlib import Path

import pytest
import yaml

from sayso.contracts.base import SaysoError
from sayso.contracts.manifest import Manifest, Tool
from sayso.manifest.authoring.update import render
from sayso.manifest.loading import load_manifest
from sayso.testing import check_bedrock_request
from tests.manifests.helpers import sayso

LIBRARY = Path(__file__).with_name("library.openapi.yaml").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def library(in_tmp_path):
    change_api("", "")


def change_api(old, new):
    assert old in LIBRARY
    Path("api.yaml").write_text(LIBRARY.replace(old, new), encoding="utf-8")


def edit(index, **fields):
    manifest = json.loads(Path("tools.json").read_bytes())
    manifest["tools"][index] |= fields
    Path("tools.json").write_text(json.dumps(manifest))


def tools(file="tools.json"):
    return load_manifest(Path(file)).tools


def test_standard_output_is_only_the_manifest_and_bedrock_accepts_it():
    result = sayso("from-openapi api.yaml")
    assert "Skipped PUT /books/{id}/cover (setCover): its body is application/xml" in result.stderr
    specs = [
        {"toolSpec": {"name": tool["name"], "inputSchema": {"json": tool["arguments"]}}}
        for tool in json.loads(result.stdout)["tools"]
    ]
    assert len(specs) == 3
    messages = [{"role": "user", "content": [{"text": "Hello"}]}]
    check_bedrock_request({"messages": messages, "toolConfig": {"tools": specs}})


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ("--only 'listBooks, books/add-to-shelf'", ["listBooks", "booksAddToShelf"]),
        ("--tag admin", ["deleteBooksById"]),
        ("--tag admin --only booksAddToShelf", ["booksAddToShelf", "deleteBooksById"]),
    ],
)
def test_operations_can_be_selected(flags, names):
    sayso(f"from-openapi api.yaml {flags} -o tools.json")
    assert [tool.name for tool in tools()] == names


@pytest.mark.parametrize(
    ("flags", "fault"),
    [
        ("--only listbook", 'no operation has the id "listbook". Did you mean "listBooks"'),
        ("--tag Books", 'no operation has the tag "Books". Did you mean "books"'),
        ("--only ''", "--only names no operation"),
        ("--only setCover", "no operation could be made a tool"),
    ],
)
def test_a_selection_that_gives_nothing_writes_nothing(flags, fault):
    with pytest.raises(SaysoError, match=fault):
        sayso(f"from-openapi api.yaml {flags} -o tools.json")
    assert not Path("tools.json").exists()


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("openapi: 3.0.3", "swagger: '1.2'", 'OpenAPI "1.2" is not supported'),
        ("3.0.3", "3.10.0", 'OpenAPI "3.10.0" is not supported'),
        ("openapi: 3.0.3", "", "not an OpenAPI document"),
        ("/books/{id}:", "/books:", r'paths\["/books"\] is given more than once'),
    ],
)
def test_a_document_that_cannot_be_used_says_why(old, new, fault):
    change_api(old, new)
    with pytest.raises(SaysoError, match=f"api.yaml: {fault}"):
        sayso("from-openapi api.yaml")


def test_running_again_follows_the_api_and_keeps_edits():
    sayso("from-openapi api.yaml --tag books -o tools.json")
    arguments = tools()[0].arguments
    arguments["properties"]["filterYear"]["title"] = "Year"
    edits = {"name": "search", "description": "Mine.", "risk": "write", "projection": ["title"]}
    edit(0, **edits, arguments=arguments)
    edit(1, name="openPage", operation=None)
    change_api("minimum: 1450", "minimum: 1500")

    result = sayso("from-openapi api.yaml --only listBooks,deleteBooksById -o tools.json")

    search, by_hand, added = tools()
    assert search.model_dump(include=set(edits)) == edits
    assert search.arguments["properties"]["filterYear"].items() >= {
        ("title", "Year"),
        ("minimum", 1500),
    }
    assert (by_hand.name, added.name) == ("openPage", "deleteBooksById")
    assert "Added: deleteBooksById.\nChanged to match the API: search.\n" in result.stderr


def test_a_renamed_tool_stays_with_its_operation():
    sayso("from-openapi api.yaml --only booksAddToShelf -o tools.json")
    edit(0, name="listBooks")
    sayso("from-openapi api.yaml --only listBooks -o tools.json")
    assert [(tool.name, tool.operation) for tool in tools()] == [
        ("listBooks", "POST /shelves/{shelf}/books"),
        ("listBooks_2", "GET /books"),
    ]


def test_only_a_regular_file_is_replaced():
    os.mkfifo("pipe")
    with pytest.raises(SaysoError, match="pipe: not a regular file"):
        sayso("from-openapi api.yaml -o pipe")


def test_an_address_in_place_of_a_file_is_explained():
    with pytest.raises(SaysoError, match="Download it"):
        sayso("from-openapi http://127.0.0.1/openapi.json")


def test_a_read_that_became_a_post_is_no_longer_a_read():
    sayso("from-openapi api.yaml -o tools.json")
    change_api("    get:", "    post:")
    sayso("from-openapi api.yaml -o tools.json")
    assert (tools()[0].operation, tools()[0].risk) == ("POST /books", "write")


def test_a_tool_whose_operation_is_gone_is_kept_and_named():
    sayso("from-openapi api.yaml -o tools.json")
    change_api("/books/{id}:", "x-retired:")
    result = sayso("from-openapi api.yaml -o tools.json")
    assert "Kept, but no longer in the API: deleteBooksById." in result.stderr
    assert len(tools()) == 3


def test_a_file_that_is_not_a_manifest_is_not_overwritten():
    with pytest.raises(SaysoError, match="this is an OpenAPI document"):
        sayso("from-openapi api.yaml -o api.yaml")
    assert Path("api.yaml").read_text(encoding="utf-8") == LIBRARY


def test_comments_in_yaml_are_not_lost():
    sayso("from-openapi api.yaml --tag books -o tools.yaml")
    commented = b"# Reviewed in March.\n" + Path("tools.yaml").read_bytes()
    Path("tools.yaml").write_bytes(commented)
    sayso("from-openapi api.yaml --tag books -o tools.yaml")
    assert Path("tools.yaml").read_bytes() == commented
    assert "tools.yaml.bak" in sayso("from-openapi api.yaml -o tools.yaml").stderr
    assert Path("tools.yaml.bak").read_bytes() == commented


def test_yaml_that_is_written_reads_the_same_by_either_version():
    values = ["1e3", "09", "0o7", "no", "null", "<<", "1.0", "", "a\nb", 1e-7, 1.0, 1e22, -3, None]
    tool = Tool(name="a", description="é\x85", risk="read", arguments={"type": "object"})
    tool.arguments["x-values"] = values
    Path("tools.yaml").write_text(render(Manifest(tools=[tool]), as_yaml=True), encoding="utf-8")
    assert tools("tools.yaml") == [tool]
    assert (
        yaml.safe_load(Path("tools.yaml").read_bytes())["tools"][0]["arguments"] == tool.arguments
    )


def test_a_fresh_manifest_has_no_drift():
    sayso("from-openapi api.yaml -o tools.json")
    edit(0, projection=["id", "sequel.title"])
    result = sayso("check tools.json --against api.yaml")
    assert result.stdout.startswith("tools.json: 3 tools, about ")
    assert "warning" not in result.output


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("/books/{id}:", "x-retired:", 'deleteBooksById": the API has no DELETE /books/{id}.'),
        ("  /books:", "  /v2/books:", 'listBooks": GET /books is now GET /v2/books.'),
        ("filter[year]", "year", 'listBooks": the API does not take "filterYear".'),
        ("[id, title]", "[title, language]", 'the API requires "language", and the tool does not.'),
        ("maxLength: 200", "maxLength: 99", '"title" allows values that the API does not.'),
        ("id: { type: integer, readOnly", "isbn: { readOnly", 'the response has no "id" to'),
    ],
)
def test_drift_that_breaks_calls_fails_the_check(old, new, fault):
    sayso("from-openapi api.yaml -o tools.json")
    edit(0, projection=["id"])
    change_api(old, new)
    with pytest.raises(SaysoError) as raised:
        sayso("check tools.json --against api.yaml")
    assert str(raised.value).startswith('tools.json: tool "')
    assert fault in str(raised.value)


@pytest.mark.parametrize(
    ("index", "fields", "warning"),
    [
        (0, {"arguments": {"type": "object"}}, 'the API also takes "filterYear".'),
        (
            0,
            {"arguments": {"type": "object", "properties": {"filterYear": {"const": 2000}}}},
            '"filterYear" allows less than the API',
        ),
        (2, {"risk": "read"}, 'its risk is "read", but it is DELETE /books/{id}.'),
        (2, {"name": "openPage", "operation": None}, "the API has no operation of this name."),
    ],
)
def test_a_difference_that_may_be_on_purpose_is_a_warning(index, fields, warning):
    sayso("from-openapi api.yaml -o tools.json")
    edit(index, **fields)
    assert warning in sayso("check tools.json --against api.yaml").stderr


def test_a_large_manifest_is_warned_about():
    sayso("from-openapi api.yaml -o tools.json")
    edit(1, description="word " * 10_000)
    output = sayso("check tools.json").output
    assert "tokens to every model call" in output
    assert "The largest: booksAddToShelf (12," in output


def test_running_again_keeps_assistants_and_what_goes_with_them():
    sayso("from-openapi api.yaml --tag books -o tools.json")
    edit(0, moves_page=True, result_bytes=8192)
    written = {
        "instructions": "Be brief.",
        "search": True,
        "pinned": ["list*"],
        "assistants": {"none": {"tools": []}, "all": {}},
    }
    file = Path("tools.json")
    file.write_text(json.dumps(json.loads(file.read_bytes()) | written))
    change_api("minimum: 1450", "minimum: 1500")
    sayso("from-openapi api.yaml -o tools.json")
    after = json.loads(file.read_bytes())
    assert "1500" in file.read_text()
    assert {key: after[key] for key in written} == written
    assert (after["tools"][0]["moves_page"], after["tools"][0]["result_bytes"]) == (True, 8192)


@pytest.mark.parametrize(("pinned", "warns"), [([], False), (["t*"], True)])
def test_with_search_only_pinned_tools_count_as_cost(pinned, warns):
    many = [{"name": f"t{n}", "description": "Does.", "risk": "read"} for n in range(60)]
    Path("tools.json").write_text(json.dumps({"search": True, "pinned": pinned, "tools": many}))
    output = sayso("check tools.json").output
    assert "60 tools, found by search" in output
    assert ("Pin fewer" in output) == warns
