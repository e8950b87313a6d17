"""Each job of the stand-in, in Chromium. What is expected comes from Gitea's own API."""

import json
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import psutil
import pytest
from playwright.sync_api import expect

from tests.examples.gitea.conftest import REPOSITORY
from tests.support.files import noise

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(400)]


def lines(chat):
    return chat.answers.last.get_by_role("listitem")


def waiting(chat):
    return chat.page.locator("[part~=card][part~=waiting]")


def test_the_manifest_has_the_whole_api(gitea):
    manifest = Path(gitea.printed("Tools"))
    document = json.loads(manifest.with_name("swagger.v1.json").read_text())
    operations = {
        f"{method.upper()} {path}"
        for path, methods in document["paths"].items()
        for method in methods
    }
    assert len(operations) > 450
    assert {tool["operation"] for tool in json.loads(manifest.read_text())["tools"]} == operations


def test_it_counts_across_sixty_issues(gitea, sign_in):
    issues = gitea.issues(state="all")
    assert len(issues) == 60
    assert all(1000 <= len(issue["body"]) <= 2000 for issue in issues)
    counts = Counter(label["name"] for issue in issues for label in issue["labels"])

    chat = sign_in("reader")
    chat.say("Count the issues by label")
    chat.expect_answer(re.compile(f"There are {len(issues)} issues"))
    expect(lines(chat)).to_have_text([f"{name}: {counts[name]}" for name in sorted(counts)])


def test_it_reports_the_last_comment_of_a_long_thread(gitea, sign_in):
    number = max(gitea.issues(), key=lambda issue: issue["comments"])["number"]
    response = gitea.api(f"{REPOSITORY}/issues/{number}/comments")
    assert len(response.content) > 30_000
    *earlier, last = response.json()

    chat = sign_in("reader")
    chat.say(f"What is the last comment on issue {number}?")
    by = last["user"]["login"]
    chat.expect_answer(f"The last of {len(earlier) + 1} comments is by {by}: {last['body']}")
    assert earlier[-1]["body"] not in "".join(chat.frames), "The thread stays in the page."


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Los_Angeles"])
def test_it_finds_what_is_due_this_week_where_the_user_is(gitea, sign_in, zone):
    def due_this_week(zone):
        week = datetime.now(zone).isocalendar()[:2]
        return [
            f"{due:%A}: #{issue['number']} {issue['title']}"
            for issue in sorted(dated, key=lambda issue: issue["due_date"])
            if (due := datetime.fromisoformat(issue["due_date"]).astimezone(zone))
            and due.isocalendar()[:2] == week
        ]

    dated = [issue for issue in gitea.issues(state="open") if issue["due_date"]]
    expected = due_this_week(ZoneInfo(zone))
    assert expected != due_this_week(UTC)

    chat = sign_in("reader", timezone_id=zone)
    chat.say("What is due this week?")
    chat.expect_answer(re.compile(rf"\b{len(expected)} open issues"))
    expect(lines(chat)).to_have_text(expected)


def test_a_reader_is_refused_an_admin_tool_that_an_admin_gets(gitea, sign_in):
    guest = {"username": "guest", "email": "guest@example.com", "password": "not-for-long"}
    gitea.api("/admin/users", "POST", json=guest).raise_for_status()

    reader = sign_in("reader")
    reader.say("Delete the user guest")
    reader.expect_answer(re.compile("I have no tool for that"))
    reader.say('Call adminDeleteUser with {"username": "guest"}')
    reader.expect_answer(re.compile("adminDeleteUser did not succeed.*no (such )?tool"))
    expect(reader.page.locator("[part~=card]")).to_have_count(0)
    assert gitea.api("/users/guest").status_code == 200

    admin = sign_in("admin")
    admin.say("Delete the user guest")
    admin.click("Approve")
    admin.expect_answer("I deleted guest.")
    assert gitea.api("/users/guest").status_code == 404


def test_a_milestone_is_renamed_across_a_full_page_load(gitea, sign_in):
    def titles():
        return {each["id"]: each["title"] for each in gitea.api(f"{REPOSITORY}/milestones").json()}

    before = titles()
    chosen = max(before)
    chat = sign_in("writer")
    chat.say(f"Rename milestone {before[chosen]} to Some day")
    expect(waiting(chat)).to_contain_text(f"{before[chosen]} → Some day")

    with chat.page.expect_event("load"):
        chat.page.get_by_role("main").get_by_role("link", name="Milestones", exact=True).click()
    expect(waiting(chat)).to_contain_text(f"{before[chosen]} → Some day")
    assert titles() == before
    chat.click("Approve")
    chat.expect_answer("The milestone is now called Some day.")
    assert titles() == before | {chosen: "Some day"}

    chat.click("Undo")
    expect(waiting(chat)).to_contain_text(f"Some day → {before[chosen]}")
    chat.click("Approve")
    expect(chat.log).to_contain_text("Undone")
    assert titles() == before


def test_gitea_refuses_a_readers_write(gitea, sign_in):
    [milestone, *_] = before = gitea.api(f"{REPOSITORY}/milestones").json()
    chat = sign_in("reader")
    chat.say(f"Rename milestone {milestone['title']} to Mine")
    chat.click("Approve")
    chat.expect_answer(re.compile("did not succeed.*403"))
    assert gitea.api(f"{REPOSITORY}/milestones").json() == before


def test_fifteen_issues_are_closed_with_one_click_and_reopened_by_undo(gitea, sign_in):
    def open_numbers(**filters):
        return {issue["number"] for issue in gitea.issues(state="open", **filters)}

    before, stale = open_numbers(), open_numbers(labels="stale")
    assert len(stale) == 15

    chat = sign_in("writer")
    chat.say("Close the issues labelled stale")
    expect(chat.button("Approve 15")).to_be_visible()
    for issue in gitea.issues(state="open", labels="stale"):
        expect(chat.log.get_by_text(issue["title"]).first).to_be_visible()
    assert open_numbers() == before
    chat.click("Approve 15")
    chat.expect_answer("I closed 15 of 15 issues.")
    assert open_numbers() == before - stale

    chat.reload()
    chat.click("Undo all")
    chat.click("Approve 15")
    expect(chat.log).to_contain_text("15 undone")
    assert open_numbers() == before


def test_giteas_token_never_reaches_sayso(sign_in):
    chat, tokens = sign_in("reader"), []
    chat.page.on("request", lambda sent: tokens.append(sent.headers.get("authorization")))
    chat.say("Call userGetCurrent with {}")
    chat.expect_answer(re.compile('"login": "reader"'))
    [token] = filter(None, tokens)
    assert chat.frames
    assert token.removeprefix("Bearer ") not in "".join(chat.frames)


def test_every_socket_is_on_loopback_and_gitea_is_not_root(gitea):
    launcher = psutil.Process(gitea.child.pid)
    processes = [launcher, *launcher.children(recursive=True)]
    [server] = (each for each in launcher.children() if each.name() == "gitea")
    assert server.uids().effective != 0
    sockets = [each for process in processes for each in process.net_connections()]
    assert gitea.port in {each.laddr.port for each in sockets}
    assert {each.laddr.ip for each in sockets} <= {"127.0.0.1", "::ffff:127.0.0.1"}


def test_issues_milestones_and_repositories_are_links_to_real_pages(gitea, sign_in):
    issue = gitea.api(f"{REPOSITORY}/issues/30").json()
    title, milestone = issue["title"], issue["milestone"]["title"]
    chat = sign_in("reader")
    links = chat.answers.last.get_by_role("link")
    chat.say("Tell me about issue 30")
    headings = {"#30": title, "acme/shop": "shop", milestone: milestone}
    for name, heading in headings.items():
        link = links.filter(has_text=name)
        expect(link).to_have_attribute("title", heading)
        with chat.page.expect_navigation() as navigation:
            link.click()
        assert navigation.value.status == 200
        expect(chat.page).to_have_title(re.compile(re.escape(heading)))

    chat.say("Tell me about issue 9999")
    chat.expect_answer("There is no issue #9999 in acme/shop.")
    expect(links).to_have_text(["acme/shop"])


def test_issues_that_the_digest_left_out_are_links(gitea, sign_in):
    chat = sign_in("reader")
    chat.say("What is due this week?")
    chat.expect_answer(re.compile("open issues are due"))
    assert lines(chat).count() > 5
    for line in lines(chat).all():
        number = re.search(r"#(\d+)", line.inner_text())[1]
        url = f"{gitea.url}/acme/shop/issues/{number}"
        expect(line.get_by_role("link").first).to_have_attribute("href", url)


def test_it_files_a_bug_with_a_screenshot(gitea, sign_in):
    screenshot = noise(300)
    chat = sign_in("writer")
    chat.attach(checkout_png=screenshot)
    chat.say("File a bug with this screenshot")
    chat.click("Approve")
    expect(waiting(chat).locator("canvas")).to_be_visible()
    chat.click("Approve")
    chat.expect_answer(re.compile(r"I filed #\d+, and attached checkout.png"))

    issue = max(gitea.issues(), key=lambda issue: issue["number"])
    [asset] = issue["assets"]
    assert (issue["title"], asset["name"]) == ("Bug shown in checkout.png", "checkout.png")
    assert chat.page.request.get(asset["browser_download_url"]).body() == screenshot
    gitea.api(f"{REPOSITORY}/issues/{issue['number']}", "DELETE").raise_for_status()


def test_what_is_typed_in_the_chat_fires_none_of_giteas_shortcuts(sign_in):
    chat = sign_in("reader")
    chat.box.press_sequentially("Move the 3/4 inch valves")
    expect(chat.box).to_have_value("Move the 3/4 inch valves")
    expect(chat.box).to_be_focused()
