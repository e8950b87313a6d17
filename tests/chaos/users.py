"""Users who each have two tabs, and the moves that they make. One move is one cycle."""

import asyncio
import secrets
from contextlib import suppress

from sayso.contracts.commands import Approve, Claim, Decline, Edit, Erase, Revoke, Send, Shown, Stop
from sayso.testing import Call, Reply, offline_model
from tests.support.stack import PROJECT

TOOL = "createFinding"
_FAILS = "in a file that does not exist"
_CLICK_AGAIN_AFTER = 5


def script(request):
    """For the stand-in: one write for each line of the message."""
    if not (request.tools and request.starts_turn):
        return offline_model(request)
    return Reply(*(Call(TOOL, _finding(line)) for line in request.text.splitlines()))


def _finding(text):
    return {"projectId": PROJECT, "text": text, "fileId": "none" if _FAILS in text else "2"}


class Refused(Exception):
    """A command was refused although nothing stood in its way."""


class User:
    def __init__(self, new_tab, tasks, chance):
        self._new_tab, self._tasks, self.chance = new_tab, tasks, chance
        self._connections = {}
        self.start_conversation()

    @property
    def tabs(self):
        return list(self._connections)

    @property
    def tab(self):
        """The one that the user looks at."""
        return self.tabs[0]

    def start_conversation(self):
        self.leave()
        conversation = secrets.token_hex(8)
        self._open(conversation)
        self._open(conversation)

    def lose_tab(self):
        """Its nonce, its cursor and any result that it held are gone. A new tab is opened."""
        lost = self.tab
        self._connections.pop(lost).cancel()
        self._open(lost.address.conversation)

    def leave(self):
        while self._connections:
            self._connections.popitem()[1].cancel()

    def _open(self, conversation):
        tab = self._new_tab(conversation)
        self._connections[tab] = self._tasks.create_task(tab.stay_connected())

    async def do(self, command):
        reply = await self.tab.command(command)
        if reply.refusal:
            raise Refused(f"{command.type} was refused as {reply.refusal.code}")
        return reply

    async def ask(self, writes=1, failing=None):
        """Returns the turn's number."""
        lines = [f"Exit sign {n} {_FAILS if n == failing else 'is missing'}" for n in range(writes)]
        context = {"project": PROJECT, "file": "2", "page": 3}
        sent = await self.do(Send(text="\n".join(lines), context=context))
        return (await self.tab.event("turn.started", message=sent.id)).turn

    async def cards(self, writes=1, failing=None):
        turn = await self.ask(writes, failing)
        calls = [f"{turn}-1-{number}" for number in range(1, writes + 1)]
        return [await self.tab.event("call.validated", call=call) for call in calls]

    async def granted(self):
        """A card and its grant. There is no grant if a fault held it up past its deadline."""
        [card] = await self.cards()
        reply = await self.do(_approval(self.tab, card))
        await self.tab.event("call.released", call=card.call)
        return card, reply.grant

    async def finish(self, turn, *, too_soon=False):
        """Both tabs race to approve and run whatever is open, until each sees the turn end."""
        await asyncio.gather(*(self._finish_in(tab, turn, too_soon) for tab in self.tabs))

    async def _finish_in(self, tab, turn, too_soon):
        tried = set()

        def untried():
            offers = _offers(tab, turn, too_soon)
            return [(key, command) for key, command in offers if key not in tried]

        while not tab.seen("turn.ended", turn=turn):
            if choices := untried():
                key, command = self.chance.choice(choices)
                tried.add(key)
                await tab.run((await tab.command(command)).grant)
                continue
            with suppress(TimeoutError):
                async with asyncio.timeout(_CLICK_AGAIN_AFTER):
                    await tab.until(lambda: untried() or tab.seen("turn.ended", turn=turn))
                continue
            tried.clear()

    async def race(self, turn, command):
        """The command may come before the tabs' approvals, between them, or too late."""

        async def interrupt():
            await asyncio.sleep(self.chance.choice([0, 0, 0.01, 0.05]))
            await self.tab.command(command)

        await asyncio.gather(interrupt(), self.finish(turn))

    async def erase(self):
        await self.do(Erase())
        for tab in self.tabs:
            await tab.event("conversation.erased")


def _approval(tab, card, *, queue=True, always=False):
    shown = Shown(tool=card.definition.name, arguments=card.arguments)
    fields = {"shown": shown, "queue": queue, "always": always}
    return Approve(call=card.call, revision=card.revision, nonce=tab.nonce, **fields)


def _offers(tab, turn, too_soon):
    """What the tab could send now, each with a key that changes when the call moves on.

    With `too_soon` it also asks for writes whose turn has not come, which must be refused.
    """
    cards, latest = {}, {}
    for position, event in enumerate(tab.events):
        if getattr(event, "call", "").startswith(f"{turn}-"):
            latest[event.call] = position, event.type
            if event.type == "call.validated":
                cards[event.call] = event
    is_due = True
    for call in sorted(cards):
        position, type = latest[call]
        if type in ("call.validated", "edit.rejected"):
            yield (position, too_soon and is_due), _approval(tab, cards[call], queue=not too_soon)
        elif type == "call.approved" and (is_due or too_soon):
            yield (position, is_due), Claim(call=call, nonce=tab.nonce)
        is_due &= type in ("call.closed", "call.noted")


def _edit(card, text):
    return Edit(call=card.call, revision=card.revision, arguments={**card.arguments, "text": text})


async def approve_in_both_tabs(user):
    await user.finish(await user.ask())


async def edit(user):
    [card] = await user.cards()
    await user.do(_edit(card, ""))
    await user.tab.event("edit.rejected", call=card.call)
    await user.do(_edit(card, "Exit sign is unlit"))
    await user.finish(card.turn)


async def edit_while_approving(user):
    [card] = await user.cards()
    await user.race(card.turn, _edit(card, "Exit sign is unlit"))


async def decline(user):
    [card] = await user.cards()
    await user.do(Decline(call=card.call, reason="Not now."))
    await user.finish(card.turn)


async def decline_one_of_several_while_approving(user):
    card = user.chance.choice(await user.cards(3))
    await user.race(card.turn, Decline(call=card.call))


async def stop_at_any_moment(user):
    turn = await user.ask(user.chance.randint(1, 2))
    await user.race(turn, Stop(turn=turn))


async def stop_a_running_call(user):
    card, grant = await user.granted()
    await user.do(Stop(turn=card.turn))
    await user.tab.run(grant)
    await user.finish(card.turn)


async def type_over_a_card(user):
    await user.cards()
    await user.finish(await user.ask())


async def approve_several_writes_last_first(user):
    *_, last = await user.cards(user.chance.randint(2, 3))
    await user.do(_approval(user.tab, last))
    await user.finish(last.turn)


async def approve_several_writes_too_soon(user):
    *_, last = await user.cards(2)
    await user.tab.run((await user.tab.command(_approval(user.tab, last, queue=False))).grant)
    await user.finish(last.turn, too_soon=True)


async def approve_several_writes_of_which_one_fails(user):
    *_, last = await user.cards(3, failing=user.chance.randint(0, 1))
    await user.do(_approval(user.tab, last))
    await user.finish(last.turn)


async def always_allow_several_writes(user):
    [card] = await user.cards()
    await user.tab.run((await user.do(_approval(user.tab, card, always=True))).grant)
    await user.finish(card.turn)
    await user.finish(await user.ask(2))
    await user.do(Revoke(tool=TOOL))


async def lose_a_tab_at_its_card(user):
    [card] = await user.cards()
    user.lose_tab()
    await user.finish(card.turn)


async def lose_a_tab_that_has_the_grant(user):
    card, grant = await user.granted()
    if grant and user.chance.random() < 0.5:
        await user.tab.call_api(grant)
    user.lose_tab()
    await user.finish(card.turn)


async def erase_at_any_moment(user):
    await user.ask()
    await asyncio.sleep(user.chance.choice([0, 0.02, 0.2]))
    await user.erase()
    user.start_conversation()


async def erase_a_running_call(user):
    _, grant = await user.granted()
    await user.erase()
    await user.tab.run(grant)
    user.start_conversation()


MOVES = {
    approve_in_both_tabs: 20,
    edit: 2,
    edit_while_approving: 2,
    decline: 2,
    decline_one_of_several_while_approving: 2,
    stop_at_any_moment: 2,
    stop_a_running_call: 1,
    type_over_a_card: 1,
    approve_several_writes_last_first: 2,
    approve_several_writes_too_soon: 1,
    approve_several_writes_of_which_one_fails: 2,
    always_allow_several_writes: 1,
    lose_a_tab_at_its_card: 1,
    lose_a_tab_that_has_the_grant: 1,
    erase_at_any_moment: 1,
    erase_a_running_call: 1,
}
"""How often each move comes in one round."""


def moves(chance, count):
    """In shuffled rounds, so that even a short run has every move."""
    one_round = [move for move, times in MOVES.items() for _ in range(times)]
    chosen = []
    while len(chosen) < count:
        chosen += chance.sample(one_round, len(one_round))
    return chosen[:count]
