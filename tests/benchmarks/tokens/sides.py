"""Each side as a function that takes a job, has it done, and gives the requests to the model."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect as expect_in_page

from sayso.chat_agent.models.portable import portable_schema
from sayso.contracts.limits import RESULT_BYTES
from sayso.manifest.loading import load_manifest
from tests.benchmarks.peer_side import NO_TELEMETRY, settings_of_sayso
from tests.benchmarks.tokens.models import PydanticScript, SaysoScript
from tests.benchmarks.workload import expect
from tests.browser.chat import Chat
from tests.support.chromium import chromium
from tests.support.stack import WITHOUT_DECORATOR, Model, Stack

HERE = Path(__file__).parent
PEER_PYTHON = HERE.parents[2] / ".tools" / "token-peer" / "bin" / "python"


@contextmanager
def sayso(folder, manifest, api):
    """The services, and the chat element in Chromium. Only a write needs a click."""
    stack = Stack(
        folder,
        services=WITHOUT_DECORATOR,
        manifest=manifest,
        allowed_origins=api.url,
        auto_approve_reads=True,
    )
    with stack, chromium() as browser:
        expect_in_page.set_options(timeout=60_000)
        stack.sayso("manifest", "routes", str(manifest), "-o", str(folder / "routes.json"))

        def do(job):
            api.reset(stack.url)
            api.config["routes"] = json.loads((folder / "routes.json").read_bytes())
            stack.model.play(SaysoScript(job))
            with browser.new_page() as page:
                page.route("**/app.js", lambda route: route.fulfill(path=HERE / "app.js"))
                chat = Chat(page, api.url)
                chat.say(job.question)
                for _ in job.writes:
                    chat.click("Approve")
                chat.expect_answer(job.answer)
            return _checked(stack.model, api, job)

        yield do


@contextmanager
def pydantic_ai(folder, manifest, api):
    """It has Sayso's prompt, model, limit on results, and form of the tools' schemas."""
    tools = [
        {"name": t.name, "description": t.description, "operation": t.operation}
        | {"schema": portable_schema(t)}
        for t in load_manifest(manifest).tools
    ]
    command, env = [PEER_PYTHON, "-P", HERE / "with_pydantic_ai.py"], os.environ | NO_TELEMETRY
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with Model() as model, subprocess.Popen(command, env=env, **pipes) as peer:
        settings = settings_of_sayso(model.url) | {
            "tools": tools,
            "api_url": f"{api.url}/api",
            "result_bytes": RESULT_BYTES,
            "folder": str(folder / "results"),
        }
        print(json.dumps(settings), file=peer.stdin, flush=True)

        def do(job, *, knows_names=False, shown=()):
            """The tools in `shown` are offered from the start, and need no search."""
            api.reset(None)
            model.play(PydanticScript(job, knows_names=knows_names))
            asked = {"question": job.question, "shown": shown}
            print(json.dumps(asked), file=peer.stdin, flush=True)
            expect(json.loads(peer.stdout.readline()), job.answer)
            return _checked(model, api, job)

        yield do


def _checked(model, api, job):
    expect(model.refusals, [])
    expect(api.writes, list(job.writes))
    return list(model.heard)
