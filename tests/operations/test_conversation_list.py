"""From a bad answer to its trail, and from there to a case."""

import json
import re
from datetime import UTC, datetime

import pytest

from sayso.contracts import subjects
from sayso.event_store.conversation_log import read_head
from sayso.messaging.bus import Outgoing
from sayso.operations.active import read_active
from tests.operations.scenes import address_of, refuse, tab_of


def now():
    return datetime.now(UTC).isoformat()


@pytest.fixture
def chat(stack, name):
    """A conversation of one turn."""

    async def run(text, *, user=name, script=("Yes.",), ratings=()):
        stack.model.play(script)
        async with tab_of(stack, user) as tab:
            await tab.event("turn.ended", turn=await tab.send(text))
            for rating in ratings:
                assert not (await tab.command("feedback", turn=1, rating=rating))["refusal"]
        return tab.conversation

    return run


@pytest.fixture
def titles(sayso):
    async def run(*flags):
        listed = await sayso("conversations", "list", "--json", *flags)
        assert listed.code == 0, listed.err
        return [json.loads(line)["title"] for line in listed.out.splitlines()]

    return run


async def test_a_thumbs_down_leads_to_its_trail_and_to_a_case(stack, sayso, name, tmp_path):
    start = now()
    stack.model.play(["Hello.", "Sheet A2.", "Bye."])
    async with tab_of(stack, name) as tab:
        for text in "Hi", "Where are the exit signs?", "Thanks":
            await tab.chat(text)
        await tab.command("feedback", turn=2, rating="down", note="It is E1.0.\n\x1b[2JLook again")

    listed = await sayso("conversations", "list", "--thumbs-down", "--since", start)
    line = re.fullmatch(rf"\S+ \S+  (\w+)  {name}  \[turn (\d) thumbs-down\]  Hi\n", listed.out)
    conversation, turn = line.groups()

    shown = (await sayso("conversations", "show", conversation)).out
    assert shown.endswith(
        f"{name} gave a thumbs-down to turn 2\n    | It is E1.0.\n    | \\x1b[2JLook again\n"
    )

    recorded = (await sayso("eval", "record", conversation, "--turn", turn)).out
    assert "message: Where are the exit signs?" in recorded
    assert "#   Sheet A2." in recorded
    (tmp_path / "case.yaml").write_text(recorded)
    stack.model.play(["Sheet E1.0."])
    assert (await sayso("eval", tmp_path / "case.yaml")).code == 0


async def test_the_filters(chat, titles, name):
    await chat("earlier", ratings=["down"])
    since = "--since", now()
    await chat("liked", ratings=["down", "up"])
    await chat("taken back", ratings=["down", None])
    await chat("disliked", user=f"{name}-2", ratings=["down"])
    await chat("failed", script=refuse)

    assert await titles(*since) == ["failed", "disliked", "taken back", "liked"]
    assert await titles(*since, "--failed") == ["failed"]
    assert await titles(*since, "--thumbs-down") == ["disliked"]
    assert await titles(*since, "--failed", "--thumbs-down") == ["failed", "disliked"]
    assert await titles("--user", name, "--thumbs-down") == ["earlier"]


async def test_an_old_answer_is_listed_by_when_it_was_rated(stack, chat, sayso, name):
    conversation = await chat("Old question")
    start = now()
    async with tab_of(stack, name, conversation) as tab:
        await tab.command("feedback", turn=1, rating="down", note="Out of date")

    listed = json.loads((await sayso("conversations", "list", "--since", start, "--json")).out)

    assert (listed["id"], listed["user"]["subject"], listed["failed"]) == (conversation, name, [])
    assert [(each["turn"], each["note"]) for each in listed["thumbs_down"]] == [(1, "Out of date")]


async def test_the_list_says_when_its_limit_left_some_out(chat, sayso, name):
    for text in "one", "two", "three":
        await chat(text)

    cut = await sayso("conversations", "list", "--limit", 2)
    whole = await sayso("conversations", "list", "--limit", 3, "--user", name)

    assert [line.split()[-1] for line in cut.out.splitlines()] == ["three", "two"]
    assert cut.err == "Only the 2 last active are listed. Raise --limit.\n"
    assert (len(whole.out.splitlines()), whole.err) == (3, "")


async def test_an_unreadable_conversation_is_named_and_an_erased_one_is_not(
    stack, stack_bus, chat, sayso, name
):
    whole, garbled, cut, erased = [await chat(text) for text in ("whole", "b", "c", "d")]
    await stack_bus.js.publish(subjects.log(address_of(name, garbled)), b"not an entry")
    head = await read_head(stack_bus, address_of(name, cut))
    await stack_bus.js.delete_msg(subjects.LOG_STREAM, head.entry.previous)
    async with tab_of(stack, name, erased) as tab:
        await tab.write("command", id="erase", command={"type": "erase"})
        await tab.event("conversation.erased")

    listed = await sayso("conversations", "list", "--user", name)

    assert listed.out.endswith(f"Z  {whole}  whole\n")
    assert len(listed.out.splitlines()) == 1
    assert re.findall(r"^Conversation (\w+) is left out\. ", listed.err, re.M) == [garbled, cut]
    assert "cannot be read" in (await sayso("conversations", "show", garbled)).err
    assert (await sayso("erase", "--user", name)).code == 0


async def store_entries(bus, conversations):
    await bus.store([Outgoing(f"sayso.log.owner.{each}", b"x") for each in conversations])


async def test_a_period_costs_the_same_however_much_came_before_it(bus):
    async def store(prefix, count):
        await store_entries(bus, [f"{prefix}{number}" for number in range(count)])

    async def requests_to_read(since):
        before = bus.nats.stats["out_msgs"]
        found = [each.address.conversation async for each in read_active(bus, since)]
        assert found == [f"new{number}" for number in reversed(range(300))]
        return bus.nats.stats["out_msgs"] - before

    costs = []
    for _ in range(2):
        await store("old", 1000)
        since = datetime.now(UTC)
        await store("new", 300)
        costs.append(await requests_to_read(since))

    assert costs[0] == costs[1]


async def test_the_period_goes_on_past_a_stretch_that_was_erased(bus):
    await store_entries(bus, ["first", *["erased"] * 1000, "last"])
    await bus.js.purge_stream(subjects.LOG_STREAM, subject="sayso.log.owner.erased")

    assert [each.address.conversation async for each in read_active(bus, None)] == ["last", "first"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--since", "last week"], "--since takes a time ago"),
        (["--limit", "0"], "--limit"),
        (["--user", ""], "--user is empty"),
        (["--failed", "--since", "2999-01-01"], "no such conversations since 2999-01-01"),
        (["--user", "nobody"], "nobody of https://app.test has no conversations."),
    ],
)
async def test_it_says_why_nothing_is_listed(sayso, flags, message):
    listed = await sayso("conversations", "list", *flags)
    assert (listed.out, message in listed.err) == ("", True)
