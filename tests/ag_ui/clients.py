"""Two ways to reach `/ag-ui`: the stock clients in Node, and bare HTTP."""

import json
import os
import secrets
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx2

from sayso.testing import Call
from tests.support.servers import program
from tests.support.stack import PROJECT, ticket

FOLDER = Path(__file__).parent
NO_TELEMETRY = os.environ | {"COPILOTKIT_TELEMETRY_DISABLED": "true", "DO_NOT_TRACK": "1"}
FINDING = {"id": 7, "text": "No exit sign.", "sheet": "E1.0", "section": "1013.1"}
PROPS = {"pageContext": {"project": PROJECT, "file": "2", "page": 3}}
ARGUMENTS = {"projectId": PROJECT, "text": "No exit sign."}
ADD = Call("createFinding", ARGUMENTS)
WHO = Call("getCurrentUser")


def answer(interrupt, **payload):
    return {"interruptId": interrupt["id"], "status": "resolved", "payload": payload}


def approve(interrupt, **payload):
    return answer(interrupt, approved=True, **payload)


def cancel(interrupt):
    return {"interruptId": interrupt["id"], "status": "cancelled"}


def of_type(events, type):
    return [event for event in events if event["type"] == type]


@contextmanager
def node():
    assert (FOLDER / "node_modules").exists(), "Run `npm ci --prefix tests/ag_ui` first."
    command = [program("node"), FOLDER / "front_end.mjs"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, env=NO_TELEMETRY, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


class Page:
    """A stock client. Each of its handlers returns a finding with one field too many."""

    def __init__(self, node, client, gateway, thread=None):
        self._node, self._name = node, secrets.token_hex(8)
        self.thread = thread or secrets.token_hex(8)
        self._options = {
            "client": client,
            "url": f"{gateway.http_url}/ag-ui",
            "ticket": ticket(self.thread),
            "thread": self.thread,
            "response": FINDING | {"reviewerEmail": "sam@example.com"},
        }

    def run(self, text=None, resume=None):
        """Run until the client rests, and return its open interrupts."""
        order = {"page": self._name, "options": self._options, "props": PROPS}
        print(
            json.dumps(order | {"text": text, "resume": resume}), file=self._node.stdin, flush=True
        )
        report = json.loads(self._node.stdout.readline())
        assert not (trouble := report.get("thrown") or report["warnings"]), trouble
        self.ran, self.events, self.messages = report["ran"], report["events"], report["messages"]
        return report["interrupts"]

    @property
    def said(self):
        return [m["content"] for m in self.messages if m["role"] != "tool" and m.get("content")]


class Thread:
    """A client that sends exactly what a test says, as a user of its own."""

    def __init__(self, gateway, id=None):
        self.gateway, self.id = gateway, id or secrets.token_hex(8)
        self.user, self.messages = secrets.token_hex(8), []

    def say(self, content):
        self.messages.append({"id": secrets.token_hex(8), "role": "user", "content": content})
        return self

    def report(self, events, content, **fields):
        [call] = of_type(events, "TOOL_CALL_START")
        message = {"id": secrets.token_hex(8), "role": "tool", "toolCallId": call["toolCallId"]}
        self.messages.append(message | {"content": content, **fields})
        return self

    def post(self, gateway=None, headers=None, **fields):
        body = {"threadId": self.id, "runId": "run", "messages": self.messages, **fields}
        return httpx2.stream(
            "POST",
            f"{(gateway or self.gateway).http_url}/ag-ui",
            content=json.dumps({"forwardedProps": PROPS} | body),
            headers={"Authorization": f"Bearer {ticket(self.user)}"} | (headers or {}),
            timeout=60,
            trust_env=False,
        )

    def run(self, *resume, **options):
        with self.post(resume=resume, **options) as response:
            assert response.status_code == 200, response.read()
            return list(events_in(response))

    def card(self, text="Add it."):
        [interrupt] = self.say(text).run()[-1]["outcome"]["interrupts"]
        return interrupt


def events_in(response):
    for line in response.iter_lines():
        if line.startswith("data: "):
            yield json.loads(line.removeprefix("data: "))


def text_in(events):
    return "".join(event["delta"] for event in of_type(events, "TEXT_MESSAGE_CONTENT"))
