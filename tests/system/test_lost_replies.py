"""A page that missed the reply to a command sends the command again, and is answered."""

from sayso.contracts import subjects
from tests.support.embedded import embedded


async def test_another_users_slow_command_does_not_hold_back_the_reply(bus):
    # The agent keeps this in the queue for ten minutes, for a replica of a later release.
    slow = b'{"id": "slow", "command": {"type": "not_invented_yet"}}'
    await bus.js.publish(subjects.command("user", subjects.Address("other", "talk")), slow)

    async with embedded(bus, ["Hello."]) as sayso, sayso.tab() as tab:
        await tab.chat("Hello.", id="a")
        async with sayso.tab(tab.conversation) as again:
            assert (await again.command("send", id="a", text="Hello."))["refusal"] is None
            assert len(again.seen("turn.started")) == 1
