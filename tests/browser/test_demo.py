"""The demo in Chromium, against every real process. Only the model is a stand-in."""

import json
import re
import socket
import threading
from urllib.parse import urlsplit

import httpx2
import pytest
from playwright.sync_api import expect
from pydantic_core import to_json

from sayso.contracts.limits import RESULT_BYTES
from sayso.testing import BedrockStandIn, Call, offline_model
from tests.browser.visitor import Visitor
from tests.demo.dev_process import Dev
from tests.support.servers import wait_until

THIS_PAGE = "/projects/san-jose-multi-file3/files/2/pages/3/preview"
SECTION = (
    "https://codes.iccsafe.org/content/CABC2022P4/chapter-10-means-of-egress"
    "#CABC2022P4_Ch10_Sec1013.4"
)
INVALID = "never-shown-to-anyone"


class Script:
    """The offline model, which can also be told what to say or to make a mistake first."""

    def __init__(self):
        self.results = []

    def __call__(self, request):
        self.results += request.results
        if request.text.startswith("Say: "):
            return request.text.removeprefix("Say: ")
        if request.text == "Get it wrong":
            if request.starts_turn:
                return Call("listFindings", {"projectId": "san-jose-multi-file3", "page": INVALID})
            if request.results[0].status == "rejected":
                return Call("getCurrentUser")
        return offline_model(request)


@pytest.fixture(scope="module")
def script():
    return Script()


@pytest.fixture(scope="module")
def model(script):
    with BedrockStandIn(script) as model:
        yield model
    assert model.refusals == []


@pytest.fixture(scope="module")
def dev(tmp_path_factory, model):
    talkative = {"SAYSO_LOG_LEVEL": "debug", "SAYSO_LOG_CONTENT": "true"}
    env = model.env | talkative | {"SAYSO_LOG_FORMAT": "json"}
    with Dev(tmp_path_factory.mktemp("dev"), "--model", "bedrock", env=env) as dev:
        yield dev


@pytest.fixture
def visitor(page, dev):
    visitor = Visitor(page, dev.url)
    expect(visitor.element.get_by_role("button", name="Who am I?")).to_be_visible()
    yield visitor
    assert visitor.violations == []
    assert all(request.url.startswith(dev.url) for request in visitor.requests)


@pytest.fixture
def calls(dev):
    """The calls of one operation that the API itself has recorded during this test."""
    with httpx2.Client(base_url=f"{dev.url}/api", timeout=60) as api:
        api.headers["Authorization"] = f"Bearer {api.post('/session').json()['accessToken']}"
        before = len(api.get("/calls").json())
        yield lambda name: [c for c in api.get("/calls").json()[before:] if c["operation"] == name]


@pytest.fixture
def bus_traffic(dev):
    """Every byte of every message on the bus, with its subject and headers."""
    traffic = bytearray()

    def listen():
        while data := tap.recv(65536):
            traffic.extend(data)

    address = urlsplit(dev.nats_url)
    with socket.create_connection((address.hostname, address.port)) as tap:
        listener = threading.Thread(target=listen)
        listener.start()
        tap.sendall(b'CONNECT {"headers":true}\r\nSUB > 1\r\nPING\r\n')
        wait_until(lambda: b"PONG" in traffic, "the subscription")
        yield traffic
        tap.shutdown(socket.SHUT_RDWR)
        listener.join()


def test_approve_makes_one_call_through_the_sdk_and_the_answer_uses_it(calls, visitor):
    visitor.say("Who am I?")
    expect(visitor.card("getCurrentUser")).to_contain_text("No arguments")
    assert visitor.sent("GET", "/api/me") == calls("getCurrentUser") == []

    visitor.click("Approve")
    visitor.sees("You are Sam Sample (Plan reviewer).")
    (request,) = visitor.sent("GET", "/api/me")
    (call,) = calls("getCurrentUser")
    assert request.headers["authorization"].startswith("Bearer demo_")
    assert (call["status"], call["traceId"]) == (200, request.headers["x-trace-id"])


def test_decline_calls_nothing_and_is_acknowledged(calls, visitor):
    visitor.click("Who am I?")
    visitor.click("Decline")
    visitor.sees("You declined getCurrentUser, so I did not run it.")
    assert visitor.sent("GET", "/api/me") == calls("getCurrentUser") == []


def test_a_finding_is_added_as_shown_and_then_deleted(calls, visitor, page):
    findings = page.get_by_role("region", name="Findings")
    visitor.click("Add a finding: exit sign missing")
    expect(visitor.card("createFinding")).to_contain_text("exit sign missing")
    visitor.click("Approve")
    expect(findings).to_contain_text("exit sign missing")
    visitor.sees("I added finding")
    (call,) = calls("createFinding")
    place = {"projectId": "san-jose-multi-file3", "fileId": "2", "page": 3}
    assert call["arguments"] == place | {"text": "exit sign missing"}

    number = re.search(r"I added finding (\d+)", visitor.log.inner_text())[1]
    visitor.say(f"Delete finding {number}")
    visitor.click("Approve")
    visitor.sees(f"I deleted finding {number}.")
    expect(findings).not_to_contain_text("exit sign missing")


def finding(visitor, words):
    return visitor.page.get_by_role("region", name="Findings").locator("li", has_text=words)


def test_a_change_shows_its_before_and_after_and_a_move_is_undone(visitor):
    visitor.page.get_by_role("button", name="Reword finding 1").click()
    expect(visitor.log.locator("ins")).to_contain_text("either")
    visitor.click("Edit")
    expect(visitor.log.get_by_label("Finding", exact=True)).to_be_focused()
    visitor.click("Cancel")
    visitor.click("Decline")
    visitor.sees("You declined")

    visitor.say("Move finding 3 to Sheet A1.0, so I can try Undo")
    for name in ("Alder Street Library", "second door", "Lighting Plan", "Floor Plan"):
        expect(visitor.log.locator("[part~=waiting]")).to_contain_text(name)
    visitor.click("Approve")
    visitor.sees("I moved finding 3 to Sheet A1.0.")
    expect(finding(visitor, "second door")).to_have_count(0)

    visitor.reload()
    visitor.log.get_by_role("button", name=re.compile("^Undo")).click()
    visitor.click("Approve")
    expect(finding(visitor, "second door")).to_be_visible()


def test_a_batch_takes_one_click_and_its_undo_and_every_tab_follows(calls, visitor, context, dev):
    visitor.click("Resolve all findings on this page")
    visitor.click("Approve")
    visitor.sees("The corridor has no emergency lighting")
    other = Visitor(context.new_page(), dev.url)
    visitor.click("Approve 5")
    for tab in (visitor, other):
        expect(finding(tab, "Resolved")).to_have_count(5)
    visitor.sees("I resolved finding 40.")

    other.click("Undo all")
    other.click("Approve 5")
    for tab in (visitor, other):
        expect(finding(tab, "Resolved")).to_have_count(0)
    statuses = [call["arguments"]["status"] for call in calls("updateFinding")]
    assert statuses == ["resolved"] * 5 + ["open"] * 5


def test_a_delete_names_what_goes_and_shows_its_default(visitor, context, dev):
    visitor.click("Delete finding 2")
    card = visitor.log.locator("[part~=waiting]")
    expect(card).to_contain_text("The corridor has no emergency lighting")
    expect(card).to_contain_text("corridor-markup.pdf")
    expect(card).to_contain_text(re.compile(r"Also erase its files\s*Yes\s*default"))
    other = Visitor(context.new_page(), dev.url)
    expect(finding(other, "no emergency lighting")).to_be_visible()
    visitor.click("Approve")
    other.sees("I deleted finding 2.")
    expect(finding(other, "no emergency lighting")).to_have_count(0)


def test_the_sdk_retries_a_lost_reply_without_a_second_write(calls, visitor, page):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/api/findings", lose_the_reply, times=1)
    visitor.say("Add a finding: <img src=x> stays text")
    visitor.click("Approve")
    visitor.sees("I added finding")
    assert [call["replayed"] for call in calls("createFinding")] == [False, True]
    expect(page.get_by_role("region", name="Findings").get_by_text("<img src=x>")).to_have_count(1)


def test_an_api_error_reaches_the_model(visitor):
    visitor.say("Delete finding 9999")
    visitor.click("Approve")
    visitor.sees("deleteFinding failed. Status 404: There is no finding 9999.")


def test_invalid_arguments_reach_no_frame_and_the_agent_reroutes(visitor, page, dev):
    visitor.say("Get it wrong")
    expect(visitor.card("getCurrentUser").last).to_be_visible()
    page.reload()
    visitor.click("Approve")
    visitor.sees("You are Sam Sample")
    assert sum('"call.validated"' in frame for frame in visitor.frames) >= 2
    assert not any(INVALID in frame for frame in visitor.frames)
    assert re.search(r"rejected.*proposal-validator|proposal-validator.*rejected", dev.log)


def test_all_findings_covers_every_one_although_the_list_is_over_the_limit(visitor, script):
    visitor.say("List all findings")
    with visitor.page.expect_response(re.compile(r"/findings")) as response:
        visitor.click("Approve")
    ids = [finding["id"] for finding in response.value.json()]
    visitor.sees(f"There are {len(ids)} findings.")
    listed, queried = script.results[-2:]
    assert listed.body[-1] == f"…truncated: {len(ids)} items in all"
    assert len(to_json(listed.body)) <= RESULT_BYTES
    assert [id for id, _ in queried.body["findings"]] == ids


def test_the_access_token_goes_only_to_the_apps_own_api(bus_traffic, visitor, dev, model):
    for prompt, answer in [("Delete finding 9999", "failed."), ("Who am I?", "You are Sam")]:
        visitor.say(prompt)
        visitor.click("Approve")
        visitor.sees(answer)
    visitor.say("Any violations on this page?")
    visitor.click("Approve")
    expect(visitor.link("Sheet E1.0")).to_be_visible()
    token = visitor.sent("GET", "/api/me")[0].headers["authorization"].removeprefix("Bearer ")
    stored = (dev.data_dir / "jetstream").rglob("*.blk")

    # Each place is paired with something that it must hold, to show that it was really recorded.
    places = {
        "frames": ("\n".join(visitor.frames), "Sam Sample"),
        "handshakes": ("\n".join(visitor.handshakes), "Sec-WebSocket-Key"),
        "bus": (bus_traffic.decode(errors="replace"), "Sam Sample"),
        "streams": (str([block.read_bytes() for block in stored]), "Sam Sample"),
        "logs": (dev.log, '"conversation"'),
        "model requests": (json.dumps(model.requests), "Sam Sample"),
    }
    for place, (recorded, expected) in places.items():
        assert expected in recorded, place
        assert token not in recorded, place
    assert not re.search("cookie|authorization", places["handshakes"][0], re.I)


def test_references_become_links(visitor):
    visitor.say("Say: Yes, there are violations on this page (Sheet E1.0).")
    expect(visitor.link("this page")).to_have_attribute("href", THIS_PAGE)
    expect(visitor.link("Sheet E1.0")).to_have_attribute("href", THIS_PAGE)
    markdown = f"Yes, there are violations on [this page]({THIS_PAGE}) ([Sheet E1.0]({THIS_PAGE}))."
    assert any(markdown in frame for frame in visitor.frames)

    visitor.say("Say: Section 1013.4 requires tactile exit signs.")
    expect(visitor.link("Section 1013.4")).to_have_attribute("href", SECTION)


def test_following_a_link_opens_its_sheet_and_keeps_the_chat(visitor, page, dev):
    visitor.say("Say: See Sheet A1.0.")
    visitor.link("Sheet A1.0").click()
    expect(page.get_by_role("img", name="Drawing A1.0")).to_be_visible()
    assert page.url == f"{dev.url}/projects/san-jose-multi-file3/files/1/pages/3/preview"
    assert sum(request.is_navigation_request() for request in visitor.requests) == 1

    visitor.say("Any violations on this page?")
    visitor.click("Approve")
    visitor.sees("Yes, there are violations on this page (Sheet A1.0).")
    page.reload()
    visitor.sees("See Sheet A1.0.")
    page.go_back()
    expect(page.get_by_role("img", name="Drawing E1.0")).to_be_visible()


def test_on_a_phone_the_chat_and_the_findings_take_turns(visitor, page):
    page.set_viewport_size({"width": 360, "height": 740})
    expect(visitor.element.get_by_role("textbox", name="Message")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="Findings (").click()
    expect(page.get_by_text("is not on a circuit")).to_be_in_viewport()
    expect(visitor.element).to_be_hidden()


def test_a_small_phone_shows_the_drawing_and_zooms_until_it_is_turned(visitor, page):
    page.set_viewport_size({"width": 375, "height": 553})
    drawing = page.get_by_role("img", name="Drawing E1.0")
    expect(drawing).to_be_in_viewport(ratio=1)
    assert visitor.element.bounding_box()["height"] > 330
    visitor.click("Zoom in")
    assert drawing.bounding_box()["width"] >= 1000
    page.set_viewport_size({"width": 667, "height": 331})
    expect(visitor.button("Zoom in")).to_be_visible()
    expect(drawing).to_be_in_viewport(ratio=1)
    assert visitor.element.bounding_box()["height"] > 250


def test_another_sheet_starts_at_the_top_of_its_findings_and_back_is_not_zoomed(visitor, page):
    page.set_viewport_size({"width": 1280, "height": 520})
    findings = page.get_by_role("region", name="Findings")
    assert findings.evaluate("(list) => (list.scrollTop = 40, list.scrollTop)") == 40
    page.get_by_role("navigation", name="Sheets").get_by_text("A1.0").click()
    assert findings.evaluate(
        "(list) => [list.scrollTop, list.scrollHeight > list.clientHeight]"
    ) == [0, True]
    visitor.click("Zoom in")
    page.go_back()
    expect(visitor.button("Zoom in")).to_be_visible()


def test_a_failed_refresh_of_the_findings_is_said_and_tried_again(visitor, page):
    listing = re.compile(r"/api/findings\?")
    page.route(listing, lambda route: route.fulfill(status=500))
    visitor.say("Add a finding: the refresh fails")
    visitor.click("Approve")
    expect(page.get_by_role("alert")).to_contain_text("could not be refreshed")
    page.unroute(listing)
    expect(finding(visitor, "the refresh fails")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_shortened_address_gets_the_page_and_the_demo_takes_files(page, dev):
    visitor = Visitor(page, f"{dev.url}/projects/san-jose-multi-file3/files")
    expect(page.get_by_text("There is no sheet at this address.")).to_be_visible()
    visitor.attach(notes_txt=b"Exit sign")
    visitor.say("Read this")
    visitor.sees("I got 9 bytes of text/plain.")


@pytest.mark.slow
def test_offline_the_page_says_so_and_a_waiting_card_survives_a_restart(page, tmp_path):
    with Dev(tmp_path) as first:
        visitor = Visitor(page, first.url)
        expect(page.get_by_text("offline stand-in, not a language model")).to_be_visible()
        visitor.say("Who am I?")
        expect(visitor.card("getCurrentUser").last).to_be_visible()
    taken = socket.create_server(("127.0.0.1", int((first.data_dir / "gateway-port").read_text())))
    with taken, Dev(tmp_path, port=first.port):
        visitor.wait_until_online()
        visitor.click("Approve")
        visitor.sees("You are Sam Sample")
