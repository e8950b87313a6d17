"""`from-openapi` infers titles, previews, lookups and undo, and gives none where it is in doubt."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso.manifest.authoring.drift import find_drift
from sayso.manifest.authoring.openapi.document import read_api
from sayso.manifest.authoring.openapi.importer import Importer
from sayso.manifest.authoring.update import update_file
from sayso.manifest.loading import load_manifest
from sayso.runtime.json_tree import descend
from tests.manifests.helpers import (
    BOOK_ID,
    JUNK,
    NUMBER,
    SCHEMAS,
    TEXT,
    body,
    many,
    named,
    parameter,
    record,
    ref,
    returns,
    run,
)

pytestmark = pytest.mark.usefixtures("in_tmp_path")

FLAG = {"type": "boolean"}
BOOK = "/books/{id}"


def library():
    edit = record(title=TEXT, rack=NUMBER, readers=many(TEXT))
    return {
        "/books": {
            "post": named("create", "Create a book")
            | body(record(["title"], title=TEXT, rack_id=NUMBER))
            | returns(ref("Book"), "201")
        },
        "/books/{book_id}": {"get": named("get", "Get a book") | returns(ref("Book"))},
        BOOK: BOOK_ID
        | {"patch": named("edit", "Edit a book") | body(edit), "delete": named("delete")},
        "/books/{id}/loans": BOOK_ID | {"post": named("lend", "Lend a book")},
        "/racks/{id}": {"get": named("getRack") | returns(ref("Rack"))},
    }


def card(tool):
    return {key: tool[key] for key in ("title", "preview", "lookups", "undo") if key in tool}


def update(taken, held, *, method="patch", path=BOOK, **more):
    write = named("edit") | body(taken) | more
    return run({path: {"get": named("get") | returns(held), method: write}})[0]["edit"]


def test_an_ordinary_api_gets_all_four():
    tools, _ = run(library())
    read = {"tool": "get", "arguments": {"book_id": "id"}, "name": "title"}
    fields = {"title": "title", "rack": "rack.id", "readers": "readers.login"}
    assert {name: card(tool) for name, tool in tools.items()} == {
        "create": {
            "title": "Create book {title}",
            "lookups": {
                "rack_id": {"tool": "getRack", "arguments": {"id": "rack_id"}, "name": "name"}
            },
            "undo": {"tool": "delete", "from_result": {"id": "id"}},
        },
        "get": {"title": "Get book {book_id}"},
        "edit": {
            "title": "Edit book {id}",
            "preview": read | {"fields": fields},
            "lookups": {"rack": {"tool": "getRack", "arguments": {"id": "rack"}, "name": "name"}},
            "undo": "restore",
        },
        "delete": {
            "title": "Delete book {id}",
            "preview": read | {"details": ["state", "loan_count"]},
        },
        "lend": {"title": "Lend book {id}", "lookups": {"id": read}},
        "getRack": {"title": "Get rack {id}"},
    }


def test_a_selection_names_no_tool_that_it_left_out():
    tools, _ = run(library(), "--only create,edit")
    assert [list(card(tool)) for tool in tools.values()] == [["title"], ["title"]]


@pytest.mark.parametrize(
    ("operation", "summary", "title"),
    [
        (
            "patch /issues/{number}",
            "Edit an issue. Only the date of `due` counts",
            "Edit issue {number}",
        ),
        ("post /issues/{number}/notes", "Adds a note to an issue", "Add a note to issue {number}"),
        ("delete /repos/{owner}/{repo}", "Delete a repository", "Delete repository {repo}"),
        ("get /pets/{id}", "Returns a single pet by ID", "Get pet {id}"),
        ("get /keys", "List the authenticated user's keys", "List your keys"),
        ("delete /pets/{id}", "This endpoint removes the pet_row", None),
        ("delete /pets/{id}", "DeletePet", "Delete pet {id}"),
        ("delete /pets/{id}", "Unstar the pet if it is starred", None),
        ("post /v1/orders/{id}/cancel", "", "Cancel order {id}"),
        ("get /v1/orders/{id}/line_items", "", "List line items of order {id}"),
        ("post /orders/{id}/refunds/{number}", "", "Update refund {number}"),
        ("patch /pins/{position}", "Move a pin", "Move a pin"),
        ("put /apps/{id}", "Update an app, this includes its secret", "Update app {id}"),
        ("delete /orders/{number}/tags/{id}", "", "Remove tag {id} from an order"),
        ("delete /groups/{number}/repos/{id}", "Remove access" + " of one" * 8, None),
        ("post /orders/{id}/frobnicate", "", None),
        ("post /bücher", "Buch anlegen", "Buch anlegen"),
    ],
)
def test_titles(operation, summary, title):
    method, path = operation.split()
    written = named("it", summary) | ({} if method in {"get", "delete"} else body(record(a=TEXT)))
    assert run({path: {method: written}})[0]["it"].get("title") == title


NAME = record(name=TEXT)
JSON_API = record(data=record(type=TEXT, attributes=NAME))
MAP = {"type": "object", "additionalProperties": TEXT}
NUMBERED = record(id=NUMBER, number=NUMBER)


@pytest.mark.parametrize(
    ("taken", "held", "fields"),
    [
        (NAME, record(data=NAME, meta=record()), {"name": "data.name"}),
        (record(book=NAME), record(book=NAME), {"book.name": "book.name"}),
        (record(id=NUMBER, name=TEXT), NAME, {"body.name": "name"}),
        (record(labels=MAP), record(labels=MAP), {"labels": "labels"}),
        (record(dueOn=TEXT), record(due_on=TEXT), {"dueOn": "due_on"}),
        (record(tag_ids=many(NUMBER)), record(tags=many(ref("Rack"))), {"tag_ids": "tags.id"}),
        (record(a=TEXT), record(a={"anyOf": [TEXT, record(id=TEXT)]}, b=TEXT), {"a": "a"}),
        (record(size=NAME, b=TEXT), record(size=NAME, c=TEXT), {"size": "size"}),
        (
            JSON_API,
            JSON_API,
            {"data.type": "data.type", "data.attributes.name": "data.attributes.name"},
        ),
        (
            record(part=NUMBER | {"description": "The number of the part, or null to remove it."}),
            record(part=NUMBERED, b=TEXT),
            {"part": "part.number"},
        ),
    ],
)
def test_where_old_values_are_found(taken, held, fields):
    tool = update(taken, held)
    assert (tool["preview"]["fields"], tool["undo"]) == (fields, "restore")


@pytest.mark.parametrize(
    ("name", "taken", "held"),
    [
        ("part", NUMBER, NUMBERED),
        ("size", NUMBER, TEXT),
        ("state", {"enum": ["close", "reopen"]} | TEXT, {"enum": ["closed", "open"]} | TEXT),
        ("client_secret", TEXT, TEXT),
        ("pin", TEXT | {"writeOnly": True}, TEXT | {"writeOnly": True}),
        ("lock_version", NUMBER, NUMBER),
        ("tags", many(TEXT) | {"description": "The tags to add."}, many(TEXT)),
        ("plan", TEXT | {"description": "Once set, it cannot be changed."}, TEXT),
        ("metadata", {"type": "object"}, {"type": "object"}),
        ("shipping", {"anyOf": [record(a=TEXT), TEXT | {"enum": [""]}]}, NAME),
        ("reader", TEXT, ref("Reader")),
    ],
)
def test_what_could_not_be_sent_back_has_no_old_value(name, taken, held):
    others = {"readers": many(TEXT)}
    tool = update(record(**others, **{name: taken}), record(**others, **{name: held}))
    assert tool["preview"]["fields"] == {"readers": "readers"}


PAIR = record(name=TEXT, open=FLAG)
UNREAD = record(name=TEXT, note=TEXT)


@pytest.mark.parametrize(
    ("taken", "how", "undo"),
    [
        (PAIR, {"method": "post"}, "restore"),
        (PAIR, {"method": "put"}, "restore"),
        (UNREAD, {}, "restore"),
        (UNREAD, {"method": "put"}, None),
        (UNREAD, {"method": "put", "description": "Other fields remain unchanged."}, "restore"),
        (PAIR, {"summary": "Merge a book"}, None),
        (record(["password"], name=TEXT, password=TEXT), {}, None),
        (PAIR | {"required": ["name"]}, {"path": "/books/{slug}"}, None),
    ],
)
def test_restore_is_inferred_only_where_it_is_true(taken, how, undo):
    tool = update(taken, PAIR, **how)
    assert (tool["preview"]["name"], tool.get("undo")) == ("name", undo)


def test_a_rename_that_moves_the_object_is_not_restored_but_other_changes_are():
    tool = update(record(new_name=TEXT, open=FLAG), PAIR, path="/labels/{name}")
    assert (tool["preview"]["fields"], tool["undo"]) == ({"open": "open"}, "restore")


def test_an_object_without_a_name_is_shown_by_its_details_but_never_by_a_secret():
    hook = record(id=NUMBER, authorization_header=TEXT, api_key=TEXT, value=TEXT, event=TEXT)
    paths = {BOOK: {"get": named("get") | returns(hook), "delete": named("delete")}}
    assert run(paths)[0]["delete"]["preview"]["details"] == ["event"]


@pytest.mark.parametrize(
    "get",
    [
        returns(many(ref("Book"))),
        returns(record(total_count=NUMBER, name=TEXT)),
        returns({"$ref": "#/gone"}),
        returns(NAME) | {"summary": "Send a reminder"},
        returns(NAME) | {"parameters": [parameter("region", "query", required=True)]},
        returns(NAME) | {"parameters": [parameter("ref", "query")]},
    ],
)
def test_a_get_that_may_not_give_this_object_is_no_preview(get):
    edit = named("edit") | body(record(name=TEXT, branch=TEXT))
    assert "preview" not in run({BOOK: {"get": get, "patch": edit}})[0]["edit"]


@pytest.mark.parametrize(
    ("create", "delete", "path", "undo"),
    [
        (returns(record(data=NUMBERED)), {}, "{index}", {"from_result": {"index": "data.number"}}),
        (returns(NUMBERED), {}, "{book_id}", {"from_result": {"book_id": "id"}}),
        (
            body(NAME | {"required": ["name"]}) | returns({}, "201"),
            {},
            "{name}",
            {"arguments": {"name": "name"}},
        ),
        (returns(NAME), {}, "{id}", None),
        (returns(NUMBERED, "200", "201"), {}, "{id}", None),
        (returns(NUMBERED) | {"summary": "Create or update a book"}, {}, "{id}", None),
        (returns(NUMBERED) | body(NUMBERED) | {"summary": "Add a book"}, {}, "{id}", None),
        (returns(NUMBERED), {"summary": "Cancel a book"}, "{id}", None),
        (returns(NUMBERED), {"summary": "Delete a pending book"}, "{id}", None),
        (returns(NUMBERED), body(record(["reason"], reason=TEXT)), "{id}", None),
    ],
)
def test_removals(create, delete, path, undo):
    paths = {
        "/books": {"post": named("create", "Create a book") | create},
        f"/books/{path}": {"delete": named("delete") | delete},
    }
    assert run(paths)[0]["create"].get("undo") == (undo and {"tool": "delete"} | undo)


@pytest.mark.parametrize(("read", "undo"), [("Rack", "delete"), ("Reader", None)])
def test_an_object_may_be_deleted_without_its_parents_id(read, undo):
    paths = {
        "/rooms/{room}/racks": {"post": named("create") | returns(ref("Rack"))},
        "/rooms/racks/{id}": {"get": returns(ref(read)), "delete": named("delete")},
    }
    assert run(paths)[0]["create"].get("undo", {}).get("tool") == undo


@pytest.mark.parametrize(
    "taken", [record(racks=NUMBER), record(rack=TEXT), record(rack_number=NUMBER)]
)
def test_a_count_a_name_or_another_kind_of_id_is_not_looked_up(taken):
    paths = library() | {"/moves": {"post": named("move") | body(taken)}}
    assert "lookups" not in run(paths)[0]["move"]


def test_an_id_is_not_looked_up_at_a_path_that_takes_a_name():
    paths = {
        "/readers/{username}": {"get": returns(ref("Reader"))},
        "/readers/{reader_id}/loans": {"post": named("lend")},
    }
    assert "lookups" not in run(paths)[0]["lend"]


DOCUMENT = {"openapi": "3.1.0", "paths": library(), "components": {"schemas": SCHEMAS}}
PLACES = [place for place, _ in descend(DOCUMENT) if len(place) > 1]


@settings(max_examples=300)
@given(st.sampled_from(PLACES), st.sampled_from(JUNK))
@pytest.mark.slow
def test_a_damaged_document_still_gives_a_sound_manifest(tmp_path_factory, place, junk):
    document, folder = json.loads(json.dumps(DOCUMENT)), tmp_path_factory.mktemp("damaged")
    reduce(getitem, place[:-1], document)[place[-1]] = junk
    (folder / "api.json").write_text(json.dumps(document))
    api = read_api(folder / "api.json")
    update_file(folder / "tools.json", Importer(api).run().tools, api)
    assert list(find_drift(load_manifest(folder / "tools.json"), api)) == []


def rewrite(tools):
    Path("tools.json").write_text(json.dumps({"tools": list(tools.values())}))


def fingerprints():
    return [tool.fingerprint for tool in load_manifest(Path("tools.json")).tools]


def test_existing_tools_gain_nothing_until_that_is_asked_for():
    inferred, _ = run(library())
    rewrite({n: {k: v for k, v in t.items() if k not in card(t)} for n, t in inferred.items()})
    before = fingerprints()
    assert "--infer-missing would give 6 of the tools" in run(library())[1]
    assert fingerprints() == before
    tools, _ = run(library(), "--infer-missing --only edit")
    assert [name for name, tool in tools.items() if card(tool)] == ["edit"]
    assert run(library(), "--infer-missing")[0] == inferred


def test_what_is_written_or_switched_off_outlives_every_import():
    tools, _ = run(library())
    tools["edit"] |= {"title": "Change {id}", "undo": None, "lookups": {}}
    tools["delete"] |= {"title": None, "preview": None}
    rewrite(tools)
    for more in (["/a"], ["/a", "/b"]):
        again, notes = run(library() | {path: {"get": {}} for path in more}, "--infer-missing")
        assert {name: again[name] for name in tools} == tools
        assert "--infer-missing" not in notes


def test_inference_respects_new_names_projections_and_previews():
    tools, _ = run(library())
    tools = {n: {k: v for k, v in t.items() if k not in card(t)} for n, t in tools.items()}
    tools["get"]["name"] = "readBook"
    tools["create"]["projection"] = ["title"]
    own = {"tool": "readBook", "arguments": {"book_id": "id"}, "fields": {"title": "state"}}
    tools["edit"]["preview"] = own
    rewrite(tools)
    tools, _ = run(library(), "--infer-missing")
    assert tools["delete"]["preview"]["tool"] == "readBook"
    assert [name for name, tool in tools.items() if "undo" in tool] == []


def test_what_no_longer_fits_the_api_is_removed_and_quoted():
    tools, _ = run(library())
    tools["edit"]["title"] = "Move to {rack}"
    rewrite(tools)
    paths = library()
    paths[BOOK]["patch"] |= body(record(title=TEXT))
    tools, notes = run(paths)
    assert card(tools["edit"]) == {
        "title": "Edit book {id}",
        "preview": tools["edit"]["preview"] | {"fields": {"title": "title"}},
        "undo": "restore",
    }
    assert 'Removed title: "Move to {rack}"' in notes
    assert 'Removed preview.fields.rack: "rack.id"' in notes
