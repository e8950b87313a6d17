"""The list of a user's conversations: its order, marks, search, titles and older pages."""

from sayso.chat_agent.conversations import Request
from sayso.contracts.commands import Erase, Rename, Send, Stop
from sayso.contracts.limits import LISTED_CONVERSATIONS
from sayso.contracts.subjects import Address
from sayso.testing import Call
from tests.support.embedded import USER, embedded, replica
from tests.support.stack import ticket


def script(request):
    return Call("getCurrentUser") if request.text == "Who am I?" else "Hello."


async def listed(tab, **request):
    return (await tab.ask("list", "conversations", **request))["conversations"]


async def titles(tab, **request):
    return [each["title"] for each in await listed(tab, **request)]


async def rename(tab, conversation, title):
    command = {"type": "rename", "title": title}
    return (
        await tab.ask(
            "command", "reply", id=f"r{len(tab.frames)}", command=command, conversation=conversation
        )
    )["refusal"]


async def test_the_last_one_written_in_comes_first_and_a_waiting_card_is_marked(bus):
    async with embedded(bus, script) as sayso, sayso.tab() as first, sayso.tab() as second:
        await first.chat("Apples")
        await second.chat("Pears")
        assert await titles(first) == ["Pears", "Apples"]
        card = await first.card("Who am I?")
        marks = [(each["title"], each.get("waiting")) for each in await listed(second)]
        assert marks == [("Apples", True), ("Pears", None)]
        await first.command("decline", call=card["call"])
        assert not any("waiting" in each for each in await listed(second))


async def test_a_title_can_be_changed_and_searched_only_by_its_owner(bus):
    async with embedded(bus, script) as sayso, sayso.tab() as tab, sayso.tab() as blank:
        await tab.chat("Apples")
        assert await rename(blank, tab.conversation, " Crème\nbrûlée ") is None
        await tab.chat("And more")
        assert await titles(tab) == await titles(tab, search="BRULEE cre") == ["Crème brûlée"]
        assert await titles(tab, search="apples") == []
        assert (await rename(tab, blank.conversation, "Nothing"))["code"] == "not_open"
        assert (await rename(tab, None, "x" * 81))["code"] == "bad_frame"
        async with sayso.tab(ticket=ticket("other")) as stranger:
            assert (await rename(stranger, tab.conversation, "Mine"))["code"] == "not_open"


async def test_conversations_past_the_index_are_listed_found_renamed_and_brought_back(bus):
    agent, count = replica(bus), LISTED_CONVERSATIONS + 3

    async def do(number, command):
        await agent.execute(Address(USER.owner, f"c{number}"), Request(command.type, command, USER))

    for number in range(count):
        await do(number, Send(text=f"Topic {number}"))
        await do(number, Stop(turn=1))
    await do(1, Rename(title="Renamed"))
    await do(100, Erase())

    async with embedded(bus, script) as sayso, sayso.tab("c1") as tab:
        page = await tab.ask("list", "conversations", limit=50)
        assert (len(page["conversations"]), page["more"]) == (50, True)
        everything = await tab.ask("list", "conversations", limit=500)
        assert (len(everything["conversations"]), "more" in everything) == (count - 1, False)
        assert (await titles(tab, limit=500))[-3:] == ["Renamed", "Topic 2", "Topic 0"]
        assert await titles(tab, search="renamed") == ["Renamed"]
        await tab.chat("Back again")
        assert await titles(tab, limit=2) == ["Renamed", f"Topic {count - 1}"]
