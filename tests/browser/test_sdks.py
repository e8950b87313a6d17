"""What model and user hear of an API's answer, through real SDKs in Chromium.

"swagger" and "hey" are SDKs that swagger-typescript-api and @hey-api/openapi-ts generate here.
"""

import json
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sayso.testing import Call
from tests.browser.chat import Chat
from tests.browser.host import ACCESS_TOKEN, FILES, Raw

FORM_TOKEN = "form-token-of-the-page"
PAGE = f'<!DOCTYPE html><form><input name="_csrf" value="{FORM_TOKEN}"></form>'.encode()
HTML = {"Content-Type": "text/html; charset=utf-8"}
JSON = {"Content-Type": "application/json"}
PDF = Raw(200, {"Content-Type": "application/pdf"}, b"%PDF-1.7\n" + bytes(range(256)) * 20)
BIG_ID = Raw(201, JSON, b'{"id": 1790000000000000123}')
TAKEN = (422, {"detail": [{"loc": ["body", "desk"], "msg": "Taken"}]})
ELSEWHERE = {
    "GET /api/login": Raw(200, HTML, PAGE),
    "GET /api/welcome": Raw(200, HTML, PAGE),
    "GET /api/sign_in": (200, {"csrf": FORM_TOKEN}),
    "GET /api/notes/2": (200, {"id": 2}),
    "GET /api/notes/3": (403, {"message": "Private"}),
    "POST /api/notes/": (201, {"id": 2}),
}


def redirect(status, path):
    return Raw(status, {"Location": f"/api/{path}"}, b"")


def ok(body):
    return {"status": "ok", "body": body}


def error(message, status=None):
    return {"status": "error", "error": {"status": status, "message": message}}


def unknown(message, status=None):
    return error(message, status) | {"status": "unknown"}


SIGN_IN = "The request was redirected to a sign-in page. The session may have expired."
WEB_PAGE = "A web page came back instead of the API's answer. The session may have expired."
NOT_FOLLOWED = (
    "The request was redirected, and the redirect was not followed. The session may have expired."
)
NOT_JSON = "The response is not JSON."
NOT_ALLOWED = "This is not allowed."
ROUNDED = ok({"id": "about 1.79000000000000e+18 (exact digits lost)"})
MANUAL = {"fetch, manual redirect": unknown(NOT_FOLLOWED)}

# The answer to a write, what is heard of it, and the SDKs that keep back something that it needs:
# - openapi-fetch throws a bare SyntaxError for a success that is not JSON.
# - hey, when it throws, throws only the body, without the status.
# - Axios's fetch adapter does not tell where a redirect led.
WRITES = {
    "created": ((201, {"id": 2}), ok({"id": 2}), {}),
    "empty 204": (Raw(204, JSON, b""), ok(None), {"hey": ok({}), "hey, throwing": ok({})}),
    "empty 403": (
        Raw(403, JSON, b""),
        error(NOT_ALLOWED, 403),
        {"hey, throwing": unknown("The call failed.")},
    ),
    "FastAPI's 422": (
        TAKEN,
        error("body.desk: Taken", 422),
        {"hey, throwing": unknown("body.desk: Taken")},
    ),
    "text that quotes the token": (
        Raw(401, {"Content-Type": "text/plain"}, f"Bad Bearer {ACCESS_TOKEN}".encode()),
        error("Bad [credential]", 401),
        {"hey, throwing": unknown("Bad [credential]")},
    ),
    "an error page": (
        Raw(403, HTML, PAGE),
        error(NOT_ALLOWED, 403),
        {"hey, throwing": unknown(WEB_PAGE)},
    ),
    "a server's failure": (
        (500, {"message": "No mail sent"}),
        error("No mail sent", 500),
        {"hey, throwing": unknown("No mail sent")},
    ),
    "a sign-in page": (
        redirect(302, "login"),
        unknown(SIGN_IN),
        MANUAL | {"openapi-fetch": unknown(NOT_JSON), "axios, fetch adapter": unknown(WEB_PAGE)},
    ),
    "another page": (
        redirect(302, "welcome"),
        unknown(WEB_PAGE),
        MANUAL | {"openapi-fetch": unknown(NOT_JSON)},
    ),
    "a sign-in address with JSON": (
        redirect(302, "sign_in"),
        unknown(SIGN_IN),
        MANUAL | {"axios, fetch adapter": ok({"csrf": FORM_TOKEN})},
    ),
    "303 to the new note": (redirect(303, "notes/2"), ok({"id": 2}), MANUAL),
    "303 to a note that is private": (
        redirect(303, "notes/3"),
        unknown("Private", 403),
        MANUAL
        | {"hey, throwing": unknown("Private"), "axios, fetch adapter": error("Private", 403)},
    ),
    "307 to the same API": (redirect(307, "notes/"), ok({"id": 2}), MANUAL),
    "a large id": (
        BIG_ID,
        ok({"id": "1790000000000000123"}),
        dict.fromkeys(["axios, fetch adapter", "openapi-fetch", "hey", "hey, throwing"], ROUNDED),
    ),
    "a PDF": (
        PDF,
        ok("A file of 5129 bytes (application/pdf)."),
        dict.fromkeys(["axios", "axios, fetch adapter"], ok("A file (application/pdf)."))
        | {"openapi-fetch": unknown(NOT_JSON)},
    ),
}

HEAR_FROM_EACH_SDK = """async ([name, risk, headers]) => {
  const { registries, outcomeOf } = await import("/sdks.js");
  const heard = {};
  for (const [sdk, registry] of Object.entries(registries)) {
    const run = () => registry[name]({ text: "Hello" });
    const tool = { risk, projection: null, headers };
    heard[sdk] = await outcomeOf(run, tool, new AbortController().signal);
  }
  return heard;
}"""


@pytest.fixture(scope="module", autouse=True)
def sdks(tmp_path_factory):
    folder, project = tmp_path_factory.mktemp("sdks"), Path(__file__).parents[1] / "sdks"
    subprocess.run(["node", "build.mjs", folder], cwd=project, check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(FILES, "/sdks.js", folder / "sdks.js")
        yield


@pytest.fixture(scope="module")
def sdk_page(browser, host_server):
    """A page of the app's origin, with no chat on it."""
    host_server.reset(None)
    with browser.new_page() as page:
        page.goto(f"{host_server.url}/app.css")
        yield page


@pytest.mark.parametrize(("answer", "usual", "exceptions"), WRITES.values(), ids=WRITES)
def test_the_outcome_of_a_write(sdk_page, host_server, answer, usual, exceptions):
    host_server.replies = ELSEWHERE | {"POST /api/notes": answer}
    heard = sdk_page.evaluate(HEAR_FROM_EACH_SDK, ["addNote", "write"])
    assert heard == dict.fromkeys(heard, usual) | exceptions


def test_listed_headers_are_passed_on_from_every_sdk(sdk_page, host_server):
    sent = JSON | {"x-total-count": "60", "X-Auth-Token": "secret", "X-Unlisted": "1"}
    host_server.replies = {"GET /api/notes": Raw(200, sent, b"[]")}
    listed = ["X-Total-Count", "X-Auth-Token", "Authorization", "Link"]
    heard = sdk_page.evaluate(HEAR_FROM_EACH_SDK, ["listNotes", "read", listed])
    assert heard == dict.fromkeys(heard, ok([]) | {"headers": {"X-Total-Count": "60"}})


def test_a_read_that_gets_a_sign_in_page_has_failed(sdk_page, host_server):
    host_server.replies = ELSEWHERE | {"GET /api/notes": redirect(302, "login")}
    heard = sdk_page.evaluate(HEAR_FROM_EACH_SDK, ["listNotes", "read"])
    assert heard == dict.fromkeys(heard, error(SIGN_IN)) | {
        "fetch, manual redirect": error(NOT_FOLLOWED),
        "openapi-fetch": error(NOT_JSON),
        "axios, fetch adapter": error(WEB_PAGE),
    }


@pytest.mark.parametrize(
    ("sdk", "case", "card"),
    [
        ("fetch", "a sign-in page", "It may have run."),
        ("axios", "a sign-in page", "It may have run."),
        ("axios", "303 to the new note", "Done"),
        ("axios", "FastAPI's 422", "body.desk: Taken (422)"),
        ("axios", "a large id", "1790000000000000123"),
        ("swagger", "empty 403", "This is not allowed. (403)"),
    ],
)
def test_model_and_user_hear_the_outcome(page, host, model, sdk, case, card):
    answer, outcome, _ = WRITES[case]
    host.replies = ELSEWHERE | {"POST /api/notes": answer}
    host.config["bundle"] = "/sdks.js"
    model.play([Call("addNote", {"text": "Call the plumber"}), "Noted."])
    chat = Chat(page, f"{host.url}/?sdk={sdk}")
    chat.say("Remind me")
    chat.click("Approve")
    chat.expect_answer("Noted.")

    expect(chat.card("addNote")).to_contain_text(card)
    [result] = model.heard[-1].results
    assert (result.status, result.json.get("body")) == (outcome["status"], outcome.get("body"))
    if "error" in outcome:
        assert {"status": None} | result.json["error"] == outcome["error"]
    sent = json.dumps([chat.frames, model.requests])
    assert FORM_TOKEN not in sent
    assert ACCESS_TOKEN not in sent
    assert host.routes.count("POST /api/notes") == 1
