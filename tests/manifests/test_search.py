import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from sayso.cli.manifest import app
from sayso.contracts.base import SaysoError
from sayso.contracts.manifest import Manifest, Tool
from sayso.manifest.search import ToolSearch


def tool(name, operation, description, *arguments, risk=None):
    risk = risk or {"GET": "read", "DELETE": "destructive"}.get(operation.split()[0], "write")
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in arguments}}
    return Tool(
        name=name, operation=operation, description=description, risk=risk, arguments=schema
    )


SHOP = [
    tool("listOrders", "GET /orders", "List purchase orders"),
    tool("getOrder", "GET /orders/{id}", "Get a purchase order"),
    tool("dropOrder", "DELETE /orders/{id}", "Delete a purchase order"),
    tool("refund", "POST /orders/{id}/refund", "Refund"),
    tool("listParcels", "GET /orders/{id}/parcels", "List parcels"),
    tool("reroute", "POST /parcels/{parcel_id}/reroute", "Reroute"),
    tool("listCouriers", "GET /couriers", "List couriers"),
    tool("recall", "POST /couriers/{courier_name}/recall", "Recall"),
    tool("dispatch", "POST /dispatch", "Dispatch", "courierId"),
    tool("search", "GET /search", "Search the catalogue for products", "q"),
    tool("restock", "POST /products/{id}/restock", "Restock"),
    tool("profile", "GET /me", "Profile"),
    tool("subscribe", "POST /users/{user_id}/newsletter", "Subscribe"),
    tool("basket", "GET /basket", "Contents"),
    tool("discard", "DELETE /basket", "Empty", "items"),
    tool("invoices", "GET /invoices", "請求書の一覧を表示する"),
    tool("balance", "GET /balance", "Показать баланс. Solde du crédit"),
]
find = ToolSearch(SHOP).find


@pytest.mark.parametrize(
    ("text", "found"),
    [
        pytest.param("refund it", ["refund", "listOrders"], id="the collection above the id"),
        pytest.param("reroute it", ["reroute", "listParcels"], id="a list elsewhere"),
        pytest.param("dispatch it", ["dispatch", "listCouriers"], id="an id in the body"),
        pytest.param("recall him", ["recall", "listCouriers"], id="a name that serves as an id"),
        pytest.param("restock it", ["restock", "search"], id="a search"),
        pytest.param("subscribe", ["subscribe", "profile"], id="the user's own id"),
        pytest.param("empty it", ["discard", "basket"], id="removal from a collection"),
    ],
)
def test_a_tool_brings_the_read_that_finds_its_id(text, found):
    assert find(text, 10) == found


def test_a_manifest_without_operations_is_read_by_its_names():
    written = [t.model_copy(update={"operation": None}) for t in SHOP]
    assert ToolSearch(written).find("dispatch it", 10) == ["dispatch", "listCouriers"]


def test_a_verb_suggests_a_method():
    assert find("erase that purchase", 1) == ["dropOrder"]
    assert "dropOrder" not in find("show that purchase", 2)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        pytest.param("I want my money back", "refund", id="a phrase"),
        pytest.param("what is in my cart?", "basket", id="a noun"),
        pytest.param("Could you get rid of that purchase", "dropOrder", id="a verb"),
    ],
)
def test_everyday_words_stand_for_those_of_the_api(text, name):
    assert find(text, 1) == [name]


TRACKER = [
    tool("one", "GET /tickets", "List tickets"),
    tool("two", "POST /tickets", "Create a ticket"),
    tool("three", "PATCH /tickets/{id}", "Update a ticket"),
    tool("four", "DELETE /tickets/{id}", "Delete a ticket"),
    tool("five", "POST /files", "Create a file"),
    tool("six", "GET /files", "List files"),
    tool("seven", "DELETE /files/{id}", "Delete a file"),
]


def test_a_word_is_a_verb_only_at_the_start_of_a_clause():
    search = ToolSearch(TRACKER)
    assert search.find("file a bug", 1) == ["two"]
    assert search.find("which file is it?", 1) == ["six"]


def test_each_clause_gets_its_own_tool():
    found = ToolSearch(TRACKER).find("rename the ticket, then erase the file", 2)
    assert set(found) == {"three", "seven"}


def test_the_last_of_many_clauses_is_kept():
    assert "seven" in ToolSearch(TRACKER).find("Show tickets. " * 9 + "Erase the file", 2)


def test_what_is_quoted_asks_for_nothing():
    assert ToolSearch(TRACKER).find('Report a bug "Crash. Delete a file"', 1) == ["two"]


@pytest.mark.parametrize(
    "other",
    [
        pytest.param(tool("old", "GET /notes", "Deprecated. List notes"), id="deprecated"),
        pytest.param(tool("old", "GET /admin/notes", "List notes notes"), id="specialised"),
    ],
)
def test_the_plain_current_route_comes_first(other):
    search = ToolSearch([other, tool("plain", "GET /notes", "List notes")])
    assert search.find("notes", 10) == ["plain", "old"]


@pytest.mark.parametrize(
    "finder",
    [
        pytest.param(tool("finder", "GET /couriers.list", "Everyone"), id="a dotted path"),
        pytest.param(tool("finder", "POST /couriers", "Fetch everyone"), id="a read by POST"),
    ],
)
@pytest.mark.parametrize(
    "fields",
    [
        pytest.param({"courier": {"properties": {"id": {}}}}, id="nested"),
        pytest.param({"by": {"description": "The ID of the courier"}}, id="described"),
        pytest.param({"data": {"$ref": "#/$defs/Job"}}, id="in a definition that holds itself"),
    ],
)
def test_ids_and_their_finders_are_known_in_other_styles_of_api(finder, fields):
    needs = tool("dispatch", "POST /dispatch", "Dispatch")
    job = {"properties": {"courierId": {}}, "anyOf": [{"$ref": "#/$defs/Job"}]}
    arguments = {"type": "object", "properties": fields, "$defs": {"Job": job}}
    needs = needs.model_copy(update={"arguments": arguments})
    assert ToolSearch([needs, finder]).find("dispatch it", 10) == ["dispatch", "finder"]


def test_initials_stand_for_the_words_of_a_summary():
    assert find("show my POs", 1) == ["listOrders"]


def test_a_tool_that_is_not_allowed_is_not_found_and_brings_nothing():
    assert find("refund it", 10, {"refund"}) == ["refund"]
    assert find("refund it", 10, {"listOrders"}) == []


@pytest.mark.parametrize(
    ("text", "name"),
    [("請求書を見せて", "invoices"), ("мой БАЛАНС", "balance"), ("credit", "balance")],
)
def test_other_scripts_match_word_for_word(text, name):
    assert find(text, 10) == [name]


@pytest.mark.parametrize("text", ["", "Hello", "what can you do?", "\ud800", "\0", 'a:"(* AND'])
def test_a_text_that_names_nothing_finds_nothing(text):
    assert find(text, 10) == []


def test_a_request_after_a_long_paste_is_read():
    assert find("lorem " * 50_000 + "refund it", 1) == ["refund"]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(min_size=1), st.text("/{}a?#_1"), st.text())
def test_any_tool_is_indexed_and_any_text_is_searched(description, path, argument):
    search = ToolSearch([tool("odd", f"GET /{path}", description, argument)])
    assert search.find(f"{description} odd", 3) == ["odd"]


def test_the_library_is_not_loaded_until_a_search_is_built():
    code = "import sys, sayso.manifest.search; print('tantivy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.fixture
def command(tmp_path):
    file = tmp_path / "tools.json"
    file.write_text(Manifest(tools=SHOP).model_dump_json(exclude_none=True), encoding="utf-8")
    return lambda *arguments, input=None: CliRunner().invoke(
        app, ["search", str(file), *arguments], input=input, catch_exceptions=False
    )


def test_the_command_lists_names_and_operations(command):
    listed = "refund      POST /orders/{id}/refund\nlistOrders  GET /orders\n"
    assert command("refund it").stdout == command(input="refund it").stdout == listed
    assert command("Hello").stderr == "No tool matches.\n"


def test_each_json_line_gives_a_line(command):
    lines = '\ufeff{"text": "refund it"}\r\n\r\n{"text": "Hello", "id": 2}\r\n'
    printed = command("--jsonl", "--limit", "1", input=lines).stdout.splitlines()
    assert list(map(json.loads, printed)) == [{"tools": ["refund"]}, {"tools": []}]


def test_a_broken_line_is_named(command):
    with pytest.raises(SaysoError, match="standard input: line 2: expected"):
        command("--jsonl", input='{"text": "a"}\n{"query": "b"}\n')
