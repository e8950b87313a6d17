"""The promises, under commands that come twice, out of order and late."""

import random
from collections import Counter, defaultdict
from contextlib import suppress

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from sayso.chat_agent.prompting import prompts, summaries
from sayso.chat_agent.rules import calls, turns
from sayso.chat_agent.rules.evolve import evolve
from sayso.chat_agent.rules.internal_commands import Summarise
from sayso.chat_agent.rules.state import Conversation, Refused
from sayso.contracts import commands
from sayso.contracts.events import HistorySummarised, for_browsers
from sayso.contracts.history import Usage
from sayso.contracts.scope import Access, Client
from tests.support.story import NONCE, OTHER_NONCE, TOOLS, Story

some_tools = st.lists(st.sampled_from(list(TOOLS)), min_size=1, unique=True)
late = st.sampled_from([False, False, False, True])
uses = st.lists(st.tuples(st.sampled_from([*TOOLS, "invented"]), late), max_size=4)


class Promises(RuleBasedStateMachine):
    @initialize(liberal=st.booleans())
    def start(self, liberal):
        self.options = {"always_allow": liberal, "auto_approve_reads": liberal, "max_steps": 4}
        self.story = Story(**self.options)
        self.sent, self.grants = [], defaultdict(set)
        self.may_use = {}
        self.deliver(commands.Send(text="Go."))

    def deliver(self, command, held=False):
        """A held command arrives only if `again` picks it, by when anything may have happened."""
        self.sent.append(command)
        if held:
            return
        with suppress(Refused):
            self.note_scope(command, self.story.when(command))
        is_claim = isinstance(command, commands.Approve | commands.Claim)
        story = self.story
        if is_claim and (grant := calls.grant(story.state, command, story.policy, story.now)):
            self.grants[grant.call].add(command.nonce)
            assert grant.arguments == self.of(grant.call, "call.approved")[0].arguments

    def note_scope(self, command, events):
        """Works out by itself what each turn may use, and holds each decision to its ticket."""
        ticket = self.story.access.tools
        permitted = set(TOOLS) if ticket is None else set(ticket)
        for event in events:
            if event.type == "turn.started":
                registry = command.client.tools if command.client else TOOLS
                # A registry rules out only tools that the manifest had when the turn began.
                lacking = self.story.policy.tools.keys() - set(registry)
                self.may_use[event.turn] = permitted - lacking
            elif event.type == "call.released" or getattr(event, "by", None) == "user":
                assert self.of(event.call, "call.validated")[0].definition.name in permitted

    @rule(ticket=st.none() | some_tools, registry=st.none() | some_tools)
    def change_what_the_user_may_use(self, ticket, registry):
        self.story.access = Access(tools=ticket)
        if registry is not None:
            self.deliver(commands.Send(text="From another page.", client=Client(tools=registry)))

    @invariant()
    def a_call_that_this_user_may_not_make_never_reaches_a_browser(self):
        for event in for_browsers(self.story.events):
            if event.type == "call.validated":
                assert event.definition.name in self.may_use[event.turn]

    def of(self, call, type):
        return [e for e in self.story.events if e.type == type and e.call == call]

    @property
    def turn(self):
        return self.story.state.turn

    @rule(data=st.data())
    def again(self, data):
        self.deliver(data.draw(st.sampled_from(self.sent[-12:])))

    @precondition(lambda self: self.turn is None)
    @rule()
    def ask(self):
        self.deliver(commands.Send(text="More."))

    @precondition(lambda self: self.story.state.closed_writes)
    @rule(bad=late, seed=st.integers())
    def propose_calls_of_the_user_s_own(self, bad, seed):
        """Several times over, because the faults to find here are calls that happen twice."""
        chance = random.Random(seed)
        self.deliver(commands.Stop(turn=self.story.state.turns))
        for action in chance.choices(["undo", "retry"], k=4):
            closed = [event.call for event in self.story.events if event.type == "call.closed"]
            value = {"bad": True} if bad else {"name": "previewed" if action == "undo" else "new"}
            ids = chance.choices(closed[-4:], k=chance.choice([1, 1, 2]))
            own = [commands.OwnCall(call=id, arguments=value) for id in ids]
            self.deliver(commands.Propose(action=action, calls=own))
            self.play_out(chance, kinds_of_move=chance.choice([2, None]))

    @rule(what=st.sampled_from(["send", "stop", "abandon", "revoke", "deploy", 59, 61, 3600]))
    def disturb(self, what):
        number = self.story.state.turns
        match what:
            case "send":
                self.deliver(commands.Send(text="Instead."))
            case "stop":
                self.deliver(commands.Stop(turn=number))
            case "abandon":
                self.deliver(commands.Abandon(turn=number))
            case "revoke":
                self.deliver(commands.Revoke(tool="write"))
            case "deploy":
                tools = list(TOOLS.values())
                self.story.deploy(tools[: (len(self.story.policy.tools) + 2) % 4], **self.options)
            case seconds:
                self.story.wait(seconds)
                self.deliver(commands.Expire())

    @precondition(lambda self: self.turn and self.turn.awaits_model)
    @rule(uses=uses, text=st.booleans(), thinking=st.booleans(), summarise=late, held=late)
    def model(self, uses, text, thinking, summarise, held):
        story = self.story
        attempt = story.begin()
        if summarise and (first := summaries.first_kept_turn(story.state, room=150)):
            summary = HistorySummarised(summary="So far.", first_kept_turn=first, usage=Usage())
            story.when(Summarise(attempt, summary))
        parts = ["Text."] * text + [story.use(tool, malformed=broken) for tool, broken in uses]
        self.deliver(story.reply(attempt, *parts, thinking=thinking), held)

    @precondition(lambda self: self.turn and self.turn.open_calls)
    @rule(data=st.data(), moves=st.integers(1, 5))
    def play(self, data, moves):
        for _ in range(moves):
            if self.turn and self.turn.open_calls:
                call = data.draw(st.sampled_from(self.turn.open_calls))
                self.deliver(data.draw(st.sampled_from(self.moves(call))), data.draw(late))

    @precondition(lambda self: self.turn and self.turn.awaits_model)
    @rule(
        tools=st.lists(st.sampled_from(["write", *TOOLS]), min_size=2, max_size=4),
        seed=st.integers(),
    )
    def play_out_a_step_of_several_calls(self, tools, seed):
        """Hypothesis prefers simple choices, so by itself it seldom gets to a second release."""
        story = self.story
        self.deliver(story.reply(story.begin(), *map(story.use, tools)))
        self.play_out(random.Random(seed))

    def play_out(self, chance, kinds_of_move=None):
        """The first two kinds of move are those that lead to success."""
        for _ in range(30):
            if self.turn and self.turn.open_calls:
                moves = self.moves(chance.choice(self.turn.open_calls))
                self.deliver(chance.choice(moves[:kinds_of_move]))

    def moves(self, call):
        id, revision = call.id, call.card.revision if call.card else 1
        if call.phase == "proposed":
            reject = commands.Reject(call=id, revision=call.revision, reason="No.")
            if call.tool not in TOOLS or "bad" in call.arguments:
                return [reject]
            return [commands.Accept(call=id, revision=call.revision, definition=TOOLS[call.tool])]
        others = [c for c in self.turn.open_calls if c.card and c is not call]
        the_rest = [commands.Approval(call=c.id, revision=c.card.revision) for c in others]
        return [
            commands.Approve(call=id, revision=revision, nonce=NONCE),
            commands.Report(call=id, status="ok", body=[]),
            commands.Approve(call=id, revision=revision, nonce=OTHER_NONCE, always=True),
            commands.Report(call=id, status="unknown"),
            commands.Approve(call=id, revision=revision, nonce=NONCE, queue=True),
            commands.Report(call=id, status="error"),
            commands.Claim(call=id, nonce=OTHER_NONCE),
            commands.Decline(call=id),
            commands.Decide(approve=the_rest, decline=[id]),
            commands.Decide(approve=[commands.Approval(call=id, revision=revision), *the_rest]),
            commands.Edit(call=id, revision=revision, arguments={"n": len(self.sent)}),
            commands.Edit(call=id, revision=revision, arguments={"bad": True}),
        ]

    @invariant()
    def a_browser_sees_only_valid_calls(self):
        shown = set()
        for event in for_browsers(self.story.events):
            if event.type == "call.validated":
                shown.add(event.call)
            assert getattr(event, "call", None) in {None, *shown}
            assert "bad" not in getattr(event, "arguments", {})

    @invariant()
    def what_is_released_was_shown_and_approved_and_goes_to_one_tab(self):
        cards, approved, released = {}, set(), Counter()
        for event in self.story.events:
            if event.type == "call.validated":
                assert event.call not in approved
                cards[event.call] = event
            elif event.type == "call.approved":
                card = cards[event.call]
                assert event.arguments == card.arguments
                assert event.by == "user" or card.definition.risk != "destructive"
                assert event.by == "user" or not (card.undoes or card.retries)
                approved.add(event.call)
            elif event.type == "call.released":
                assert event.call in approved
                released[event.call] += 1
            elif event.type == "call.closed":
                may_have_run = event.status in ("ok", "error", "unknown")
                assert may_have_run == (event.call in released)
        assert set(released.values()) <= {1}
        assert all(len(nonces) == 1 for nonces in self.grants.values())

    @invariant()
    def writes_run_one_at_a_time_in_order_and_not_on_an_approval_from_before_a_failure(self):
        writes, approved_at, closed = [], {}, {}
        for now, event in enumerate(self.story.events):
            if event.type == "step.recorded":
                uses = enumerate((p for p in event.reply.parts if p.type == "tool_use"), 1)
                writes = [f"{event.turn}-{event.step}-{n}" for n, use in uses if use.name != "read"]
            elif event.type == "call.proposed" and (event.undoes or event.retries):
                writes = [*(id for id in writes if id.startswith(f"{event.turn}-")), event.call]
            elif event.type == "call.approved":
                approved_at[event.call] = now if event.by == "user" else -1
            elif event.type == "call.closed":
                closed[event.call] = event.status, now
            elif event.type == "call.released" and event.call in writes:
                earlier = [closed[call] for call in writes[: writes.index(event.call)]]
                failures = [(status, at) for status, at in earlier if status != "ok"]
                # Only a user who has declined a write can go on, by a click that came afterwards.
                assert not failures or "declined" in dict(failures)
                assert {status for status, _ in failures} <= {"declined", "cancelled"}
                assert all(at < approved_at[event.call] for _, at in failures)

    @invariant()
    def every_call_is_open_or_has_one_result(self):
        events = self.story.events
        made = sum(
            part.type == "tool_use"
            for event in events
            if event.type == "step.recorded"
            for part in event.reply.parts
        )
        made += sum(bool(e.undoes or e.retries) for e in events if e.type == "call.proposed")
        closed = [event.call for event in events if event.type == "call.closed"]
        assert len(closed) == len(set(closed))
        assert len(closed) + len(self.turn.open_calls if self.turn else []) == made

    @invariant()
    def only_a_success_is_undone_and_nothing_succeeds_twice(self):
        undoes, retries, succeeded, settled = {}, {}, set(), Counter()
        for event in self.story.events:
            if event.type == "call.proposed" and event.revision == 1:
                assert event.undoes in {None, *succeeded}
                undoes[event.call] = event.undoes
                retries[event.call] = retries.get(event.retries, event.call)
            elif event.type == "call.noted" and event.status == "ok":
                succeeded.add(event.call)
            elif event.type == "call.closed" and event.status == "ok":
                succeeded.add(event.call)
                undone = undoes[event.call]
                settled[f"undo of {undone}" if undone else retries[event.call]] += 1
        assert set(settled.values()) <= {1}

    @invariant()
    def the_model_never_reads_what_an_undo_put_back(self):
        assert "previewed" not in str(self.story.state.history)

    @invariant()
    def an_open_turn_waits_for_something_that_has_a_deadline(self):
        if self.turn:
            assert self.turn.awaits_model != bool(self.turn.open_calls)
            waited = turns.deadline(self.turn, self.story.policy) - self.story.now
            assert 0 < waited.total_seconds() <= 3600

    @invariant()
    def the_stand_in_accepts_the_history(self):
        if self.turn and self.turn.awaits_model:
            assert self.story.request()["messages"][-1]["role"] == "user"

    @invariant()
    def a_replay_from_the_summary_tells_the_model_the_same(self):
        story, state = self.story, Conversation()
        cuts = [e.first_kept_turn for e in story.events if e.type == "history.summarised"]
        if not cuts:
            return
        for at, events in story.entries:
            if state.turns or any(e.type == "turn.started" and e.turn == cuts[-1] for e in events):
                for event in events:
                    state = evolve(state, event, at)
        assert prompts.messages(state, story.offer) == prompts.messages(story.state, story.offer)
        assert prompts.binding(state, "s") == prompts.binding(story.state, "s")
        assert (state.turn, state.unknown) == (story.state.turn, story.state.unknown)


TestPromises = Promises.TestCase
# Shrinking a failure of this machine takes minutes, and its steps are readable as they come.
TestPromises.settings = settings(max_examples=120, stateful_step_count=50, phases=[Phase.generate])
