"""Users get words for users. The cause and the setting go to the log."""

import ast
import json
import re
from pathlib import Path

import pytest
from structlog.testing import capture_logs
from websockets.asyncio.client import connect

from sayso import chat_agent
from sayso.testing import BedrockStandIn, GeminiStandIn, OpenAIStandIn
from tests.support.embedded import embedded, fallback_to
from tests.support.servers import free_port
from tests.support.stack import Stack, ticket
from tests.support.tab import open_tab

OPERATORS_WORDS = re.compile(
    r"SAYSO_|AWS|Bedrock|Gemini|OpenAI|NATS|(?i:ticket|manifest|endpoint|credential|origin\b)"
)
SERVICES = Path(chat_agent.__file__).parents[1]
CARRIERS = {"Problem", "Refused", "_Refused", "Refusal", "Hangup"}
"""Each takes the user's message as `message`, or else as its second argument."""


def nodes_of(file):
    return list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))


def messages_in(file):
    """The source of each message, or of the variable or the gateway's constant that it names."""
    nodes, constants = nodes_of(file), nodes_of(SERVICES / "gateway" / "problems.py")
    assigned = [node for node in nodes + constants if isinstance(node, ast.Assign)]
    for node in nodes:
        if isinstance(node, ast.Call) and ast.unparse(node.func) in CARRIERS:
            for given in [*node.args[1:2], *(k.value for k in node.keywords if k.arg == "message")]:
                name = ast.unparse(given).removeprefix("problems.")
                values = [a.value for a in assigned if ast.unparse(a.targets[0]) == name]
                yield from map(ast.unparse, values or [given])


def test_no_message_names_a_setting_or_passes_an_exception_on():
    files = [*(SERVICES / "chat_agent").rglob("*.py"), *(SERVICES / "gateway").rglob("*.py")]
    messages = {message for file in files for message in messages_in(file)}

    assert len(messages) > 60, "The search no longer finds the messages."
    quotes_an_error = re.compile(r"(str|repr)\(|\{error")
    assert [m for m in messages if OPERATORS_WORDS.search(m) or quotes_an_error.search(m)] == []


@pytest.mark.parametrize("kind", [BedrockStandIn, GeminiStandIn, OpenAIStandIn])
@pytest.mark.parametrize(
    ("wrong", "for_user", "logged"),
    [
        ("endpoint", "unavailable", "SAYSO_MODEL_ENDPOINT.*ConnectionRefusedError"),
        ("api_key", "not working", "SAYSO_MODEL_API_KEY"),
    ],
)
async def test_a_models_fault_is_explained_only_in_the_log(bus, kind, wrong, for_user, logged):
    with kind([], key="right", model_id="any") as vendor:
        mistakes = {"endpoint": f"http://127.0.0.1:{free_port()}", "api_key": "wrong-key"}
        chosen = fallback_to(vendor) | {wrong: mistakes[wrong]}
        settings = {f"model_{name}": value for name, value in chosen.items()}
        settings |= {"model": chosen["model"], "model_attempts": 1}
        with capture_logs() as log:
            async with embedded(bus, **settings) as sayso, sayso.tab() as tab:
                await tab.send("Private words.")
                problem = (await tab.event("turn.ended"))["problem"]

    assert problem["code"] == "model_error"
    assert for_user in problem["message"]
    assert not OPERATORS_WORDS.search(str(tab.frames))
    [failure] = [line for line in log if line["event"] == "model.failed"]
    assert re.search(logged, f"{failure['error']} {failure['cause']}")
    assert not re.search("wrong-key|Private words", str(failure))


async def test_a_refused_page_or_ticket_is_explained_only_in_the_log(tmp_path):
    async def closing_problem(url, ticket, **options):
        async with connect(url, proxy=None, **options) as socket:
            if ticket:
                await socket.send(
                    json.dumps({"type": "hello", "ticket": ticket, "conversation": "c"})
                )
            return json.loads(await socket.recv())["problem"]

    with Stack(tmp_path, services=("gateway", "chat-agent")) as stack:
        problems = [
            await closing_problem(stack.url, None, origin="https://elsewhere.test"),
            await closing_problem(stack.url, ticket(lifetime=10_000)),
        ]
        async with open_tab(stack.url, ticket=ticket(assistant="gone")) as tab:
            for context in ({"project": "another"}, {}):
                problems.append((await tab.command("send", text="Hi", context=context))["refusal"])
        log = stack["gateway"].log + stack["chat-agent"].log

    codes = [problem["code"] for problem in problems]
    assert codes == ["bad_origin", "bad_ticket", "forbidden", "unknown_assistant"]
    assert not OPERATORS_WORDS.search(str([problem["message"] for problem in problems]))
    for cause in (
        "https://elsewhere.test is not in SAYSO_ALLOWED_ORIGINS",
        "must expire within 900 seconds",
        "not among the ticket's `projects`",
        "which the manifest lacks",
    ):
        assert cause in log
