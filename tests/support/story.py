"""Drives the conversation rules without I/O: given this history, when this command, then this."""

import itertools
import json
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from sayso.chat_agent.models.bedrock import request as bedrock
from sayso.chat_agent.models.port import Prompt
from sayso.chat_agent.prompting import prompts
from sayso.chat_agent.rules import scopes
from sayso.chat_agent.rules.decide import decide
from sayso.chat_agent.rules.evolve import evolve_all
from sayso.chat_agent.rules.internal_commands import Attempt, BeginAttempt, FinishStep
from sayso.chat_agent.rules.state import CommandContext, Conversation, Refused
from sayso.chat_agent.service import policy_of
from sayso.chat_agent.settings import AgentSettings
from sayso.contracts.commands import Accept, Approve, Feedback, Report, Send
from sayso.contracts.history import ModelReply, Reasoning, Text, ToolUse
from sayso.contracts.manifest import Manifest, Preview, Tool
from sayso.contracts.people import User
from sayso.contracts.scope import Access
from sayso.contracts.subjects import Address
from sayso.testing import check_bedrock_request
from sayso.testing.bedrock import reasoning_signature

USER = User(issuer="https://app.test", subject="sample-user")
NONCE, OTHER_NONCE = "n" * 16, "o" * 16
ANY_OBJECT = {"type": "object"}
TOOLS = {
    tool.name: tool
    for tool in (
        Tool(name="read", description="Reads.", risk="read", projection=["name"]),
        Tool(
            name="write",
            description="Writes.",
            risk="write",
            arguments=ANY_OBJECT,
            preview=Preview(tool="read", fields={"name": "name"}),
            undo="restore",
        ),
        Tool(name="delete", description="Deletes.", risk="destructive", arguments=ANY_OBJECT),
    )
}


def types(events):
    return [event.type for event in events]


@contextmanager
def refused(code):
    with pytest.raises(Refused) as refusal:
        yield
    assert refusal.value.code == code


class Story:
    def __init__(self, **settings):
        self.state, self.now = Conversation(), datetime(2030, 1, 1, tzinfo=UTC)
        self.entries, self.events, self.store_full = [], [], False
        self.address = Address(USER.owner, "c")
        self.access, self.tokens_today = Access(), 0
        self._ids = itertools.count()
        self.deploy(**settings)

    def deploy(self, tools=None, manifest=None, **settings):
        self.settings = AgentSettings(manifest="unused", **settings)
        tools = list(TOOLS.values()) if tools is None else tools
        manifest = Manifest(tools=tools, **manifest or {})
        self.policy = policy_of(self.settings, manifest, "bedrock:test")

    @property
    def offer(self):
        started = next(e for e in reversed(self.events) if e.type == "turn.started")
        return scopes.offer(self.policy, started.scope)

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)

    def when(self, command):
        command_id, now = f"c{next(self._ids)}", self.now
        context = CommandContext(
            self.policy, self.address, command_id, now, now, user=USER, store_full=self.store_full
        )._replace(access=self.access, tokens_today=self.tokens_today)
        if isinstance(command, Feedback):
            context = context._replace(since_rated_turn=self.events)
        events = decide(self.state, command, context)
        self.state = evolve_all(self.state, events, now)
        if events:
            self.entries.append((self.now, events))
            self.events = [*self.events, *events]
        return events

    def request(self):
        """What Bedrock would be sent now. The stand-in's rules must accept it."""
        messages = prompts.messages(self.state, self.offer)
        prompt = Prompt(self.offer.system_prompt, self.offer.listed, messages)
        body = bedrock.arguments(prompt, self.settings)
        check_bedrock_request(body)
        return body

    def results(self):
        """The results in the last message to the model."""
        blocks = self.request()["messages"][-1]["content"]
        return [
            json.loads(b["toolResult"]["content"][0]["text"]) for b in blocks if "toolResult" in b
        ]

    def begin(self):
        turn = self.state.turn
        (started,) = self.when(BeginAttempt(turn.number, turn.step))
        return Attempt(started.turn, started.step, started.attempt, turn.message)

    def reply(self, attempt, *parts, stop=None, thinking=False):
        """The command that would finish the attempt. A part is a text, or from `use`."""
        parts = [Text(text=part) if isinstance(part, str) else part for part in parts]
        if thinking:
            body = self.request()
            signature = reasoning_signature(body, len(body["messages"]), "Hm.")
            thought = {"reasoningText": {"text": "Hm.", "signature": signature}}
            parts.insert(0, Reasoning(opaque={"reasoningContent": thought}))
        has_calls = any(isinstance(part, ToolUse) for part in parts)
        reply = ModelReply(parts=parts, stop=stop or ("tool_use" if has_calls else "finished"))
        return FinishStep(attempt, reply, prompts.binding(self.state, self.offer.setup))

    def model_says(self, *parts, **options):
        self.request()
        return self.when(self.reply(self.begin(), *parts, **options))

    def use(self, tool, /, *, malformed=False, **arguments):
        use_id = f"use.{next(self._ids)}"
        return ToolUse(id=use_id, name=tool, arguments=arguments, malformed=malformed)

    def accept(self, call):
        known = self.state.turn.calls[call]
        return self.when(
            Accept(
                call=call,
                revision=known.revision,
                definition=(TOOLS | self.policy.tools)[known.tool],
            )
        )

    def cards(self, *tools):
        """Start a turn in which these tools are proposed and pass. Returns the calls' ids."""
        self.when(Send(text="Go."))
        self.model_says(*map(self.use, tools))
        calls = list(self.state.turn.calls)
        for call in calls:
            self.accept(call)
        return calls

    def approve(self, call, *, revision=1, nonce=NONCE, **fields):
        return self.when(Approve(call=call, revision=revision, nonce=nonce, **fields))

    def run(self, call, body=None):
        self.approve(call)
        return self.when(Report(call=call, status="ok", body=body))
