"""The demo's REST API, ticket endpoint and gRPC service, over real sockets."""

import json
import os
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import grpc
import httpx2
import jwt
import pytest
from typer.testing import CliRunner

from sayso.cli.main import app
from sayso.contracts.limits import RESULT_BYTES
from sayso.contracts.plans import plans_pb2, plans_pb2_grpc
from sayso.contracts.projections import project
from sayso.demo import files, sample
from sayso.demo.api import OPENAPI
from sayso.demo.operations import OPERATIONS
from sayso.demo.store import Store
from sayso.manifest.loading import load_manifest
from tests.support.servers import Process, free_port

PROJECT = {"projectId": "san-jose-multi-file3"}
PAGE = PROJECT | {"fileId": "2", "page": 3}
SECRET = "a secret that only this test knows"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("demo"), free_port()
    env = os.environ | {
        "SAYSO_PORT": str(port),
        "SAYSO_TICKET_ISSUER": "test",
        "SAYSO_TICKET_SECRET": SECRET,
        "SAYSO_DEMO_GATEWAY_URL": "ws://127.0.0.1:1/ws",
        "SAYSO_DEMO_GRPC_PORT": str(free_port()),
        "SAYSO_DEMO_DATABASE": str(folder / "demo.sqlite"),
    }
    with Process([sys.executable, "-m", "sayso.demo"], port, folder / "log", env) as demo:
        yield demo


@pytest.fixture(scope="module")
def api(demo):
    with httpx2.Client(base_url=f"http://127.0.0.1:{demo.port}/api", timeout=60) as api:
        api.headers["Authorization"] = f"Bearer {api.post('/session').json()['accessToken']}"
        yield api


def sayso_manifest(command, file):
    done = CliRunner().invoke(app, ["manifest", command, str(file)], catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return done.stdout


def texts(api):
    return [finding["text"] for finding in api.get("/findings", params=PAGE).json()]


def test_every_documented_operation_but_signing_in_needs_the_access_token(api):
    ticket = api.post("/chat-ticket").json()["ticket"]
    for path, methods in api.get("/openapi.json").json()["paths"].items():
        for method in methods:
            for wrong in ["", "Bearer guess", f"Bearer {ticket}"]:
                url = path.format(findingId=1, sheetId="E1.0", **PAGE)
                response = api.request(method, url, headers={"Authorization": wrong})
                assert response.status_code == (200 if path == "/session" else 401), path


def test_signing_in_sets_no_cookie(api):
    assert "set-cookie" not in api.post("/session").raise_for_status().headers


def test_the_ticket_is_for_the_chat_and_this_project(api):
    ticket = api.post("/chat-ticket").json()["ticket"]
    claims = jwt.decode(ticket, SECRET, ["HS256"], audience="sayso", issuer="test")
    assert (claims["sub"], claims["projects"]) == ("sample-user", [PROJECT["projectId"]])


def test_the_document_the_code_and_the_manifest_agree(api):
    paths = api.get("/openapi.json").json()["paths"]
    for operation in OPERATIONS:
        documented = paths[operation.path][operation.method.lower()]
        assert documented["operationId"] == operation.id
        assert str(operation.status) in documented["responses"]
    accepted = {each.id: each.arguments.model_json_schema() for each in OPERATIONS}
    for tool in load_manifest(files.manifest()).tools:
        assert tool.arguments["properties"].keys() == accepted[tool.name]["properties"].keys()
        assert tool.arguments.get("required") == accepted[tool.name].get("required")


def test_the_whole_list_is_over_the_result_limit_and_one_page_is_not(api):
    fields = load_manifest(files.manifest()).tools[1].projection

    def size(params):
        kept = project(api.get("/findings", params=params).json(), fields)
        return len(json.dumps(kept, separators=(",", ":")))

    assert size(PAGE) < RESULT_BYTES < size(PROJECT)


def test_a_finding_is_added_and_deleted(api):
    created = api.post("/findings", json=PAGE | {"text": " <b>Tür</b> "})
    assert (created.status_code, created.json()["sheet"]) == (201, "E1.0")
    assert "<b>Tür</b>" in texts(api)

    path = f"/findings/{created.json()['id']}"
    assert [api.delete(path, params=PROJECT).status_code for _ in range(2)] == [204, 404]
    assert "<b>Tür</b>" not in texts(api)


def test_a_change_touches_only_its_fields_and_can_be_put_back(api):
    def patch(change):
        return api.patch("/findings/1", params=PROJECT, json=change)

    before = api.get("/findings/1", params=PROJECT).json()
    change = {"status": "resolved", "sheet": "A1.0", "dueOn": "2030-01-31", "trades": ["architect"]}
    assert patch(change).json() == before | change | {"fileId": "1"}
    assert patch({"sheet": None}).json()["page"] is None
    refused = [{"sheet": "Z9"}, {"text": None}, {"status": "gone"}, {"dueOn": "soon"}]
    assert [patch(each).status_code for each in refused] == [404, 422, 422, 422]
    assert patch({name: before[name] for name in change}).json() == before


def test_a_delete_erases_the_findings_files_unless_told_not_to(api):
    assert api.get("/findings/2", params=PROJECT).json()["files"]
    api.delete("/findings/2", params=PROJECT).raise_for_status()
    api.delete("/findings/1", params=PROJECT | {"eraseFiles": False}).raise_for_status()
    assert api.get(f"/projects/{PROJECT['projectId']}").json()["keptFiles"] == ["east-door.jpg"]


def test_a_database_of_the_first_version_keeps_its_findings(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old")) as old:
        old.executescript("""
            CREATE TABLE findings (id INTEGER PRIMARY KEY, text, section, fileId, page, x, y);
            INSERT INTO findings (id, text) VALUES (7, 'Mine');
            PRAGMA user_version = 1;
        """)
    with closing(Store(tmp_path / "old")) as store:
        found = [(f["id"], f["text"], f["status"], f["files"]) for f in store.findings(None, None)]
    assert found == [(7, "Mine", "open", [])]


def test_the_manifest_only_adds_to_what_the_importer_infers_for_its_writes():
    written = sayso_manifest("from-openapi", OPENAPI)
    inferred = {tool["name"]: tool for tool in json.loads(written)["tools"]}
    tools = json.loads(files.manifest().read_bytes())["tools"]
    for tool in (tool for tool in tools if tool["risk"] != "read"):
        guess = inferred[tool["name"]]
        assert tool["title"] == guess["title"]
        assert tool.get("undo") == guess.get("undo", tool.get("undo"))
        assert tool["lookups"].items() >= guess.get("lookups", {}).items()
        for key in guess.get("preview", {}).keys() - {"details"}:
            assert tool["preview"][key] == guess["preview"][key]


def test_a_key_runs_its_call_once_even_across_a_crash(api, demo):
    def create(_=None):
        headers = {"Idempotency-Key": "once", "X-Trace-Id": "trace"}
        response = api.post("/findings", json=PAGE | {"text": "once"}, headers=headers)
        return response.status_code, response.text

    with ThreadPoolExecutor(4) as pool:
        replies = set(pool.map(create, range(4)))
    demo.kill()
    demo.start().ready()

    assert replies == {create()}
    assert texts(api).count("once") == 1
    calls = [call for call in api.get("/calls").json() if call["idempotencyKey"] == "once"]
    assert [call["replayed"] for call in calls] == [False, True, True, True, True]
    assert (calls[0]["arguments"], calls[0]["traceId"]) == (PAGE | {"text": "once"}, "trace")


def test_a_key_is_refused_for_another_request(api):
    responses = [
        api.post("/findings", json=PAGE | {"text": text}, headers={"Idempotency-Key": "twice"})
        for text in ["first", "second"]
    ]
    assert [response.status_code for response in responses] == [201, 409]
    assert "second" not in texts(api)


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        ({"projectId": "other", "text": "x"}, 404, "project"),
        (PROJECT | {"text": "x", "fileId": "9"}, 404, "file"),
        (PAGE | {"text": "x", "page": 9}, 404, "page"),
        (PAGE | {"text": "x", "page": 10**30}, 422, "page"),
        (PROJECT | {"text": "x", "page": 3}, 422, "fileId"),
        (PAGE | {"text": " "}, 422, "text"),
        (PAGE | {"text": "x" * 501}, 422, "text"),
        (PAGE | {"text": "x", "colour": "red"}, 422, "colour"),
        ([], 400, "body"),
    ],
)
def test_a_bad_finding_is_refused_with_the_cause(api, body, status, named):
    response = api.post("/findings", json=body)
    assert response.status_code == status
    assert named in response.json()["message"]


def test_the_plan_and_its_book_are_served_over_grpc(demo):
    with grpc.insecure_channel(f"127.0.0.1:{demo.env['SAYSO_DEMO_GRPC_PORT']}") as channel:
        plans = plans_pb2_grpc.PlanServiceStub(channel)
        plan = plans.GetArchitecturalPlan(
            plans_pb2.GetArchitecturalPlanRequest(architectural_plan_id=PROJECT["projectId"])
        )
        book = plans.GetIccBookTableOfContents(
            plans_pb2.GetIccBookTableOfContentsRequest(icc_book_id=plan.books[0])
        )
        with pytest.raises(grpc.RpcError) as unknown:
            plans.GetArchitecturalPlan(plans_pb2.GetArchitecturalPlanRequest())

    assert unknown.value.code() is grpc.StatusCode.NOT_FOUND
    pages = {(page.file_id, page.page_number) for page in plan.pages}
    sections = {section.number for chapter in book.chapters for section in chapter.sections}
    for finding in json.loads(sample.FINDINGS):
        assert (finding["fileId"], finding["page"]) in pages
        assert finding["section"] in sections


def test_the_pages_tool_types_are_those_of_the_manifest():
    written = sayso_manifest("types", files.manifest())
    assert written == (Path(__file__).parents[2] / "web/demo/src/tools.generated.ts").read_text()
