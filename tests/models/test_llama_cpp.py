"""The OpenAI adapter against a real llama.cpp server. docs/models.md says how to run it."""

import asyncio
import os

import pytest

from sayso.chat_agent.models.choose import open_model
from sayso.chat_agent.models.port import ModelError
from sayso.chat_agent.models.settings import ModelSettings
from tests.models.llama_cpp.server import LlamaServer
from tests.support.prompts import FIND, assistant, calls_in, prompt, result, use, user

pytestmark = pytest.mark.heavy

KEY = "local"


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    assert "LLAMA_MODEL" in os.environ, "Set LLAMA_MODEL to the file that make_model.py wrote."
    log_file = tmp_path_factory.mktemp("llama") / "server.log"
    options = "--threads", 1, "--ctx-size", 1024, "--api-key", KEY
    with LlamaServer(os.environ["LLAMA_MODEL"], "tools.jinja", log_file, *options) as server:
        yield server.endpoint


@pytest.fixture
async def model(request, endpoint):
    settings = {"model_api_key": KEY, "model_max_output_tokens": 60} | getattr(request, "param", {})
    model = open_model(
        ModelSettings(model="openai", model_id="small", model_endpoint=endpoint, **settings), 1
    )
    yield model
    await model.aclose()


def turn(page, finding):
    call = use(f"call_{page}", FIND.name, page=page)
    return [
        user(f"What is on page {page}?"),
        assistant(call),
        user(result(call, f'{{"status":"ok","body":["{finding}"]}}')),
        assistant(f"Page {page} has this finding: {finding}."),
    ]


async def test_text_is_streamed_and_counted(model):
    pieces, context = [], '<page_context>{"page":3}</page_context>'

    question = user(context, "What is the capital of France?")
    reply = await model.reply(prompt(question, tools=(), system="Answer briefly."), pieces.append)

    print(len(pieces), "pieces:", reply)
    assert "Paris" in reply.text
    assert len(pieces) > 1
    assert "".join(pieces) == reply.text
    assert reply.usage.output_tokens >= len(pieces)


async def test_a_call_is_streamed_and_its_result_is_used(model):
    """So small a model calls a tool only when earlier turns show it how."""
    history = [*turn(1, "door too narrow"), *turn(4, "ramp too steep"), user("What is on page 7?")]

    proposal = await model.reply(prompt(*history), len)
    print(proposal)
    [call] = calls_in(proposal)
    found = user(result(call, '{"status":"ok","body":["exit sign missing"]}'))
    answer = await model.reply(prompt(*history, assistant(*proposal.parts), found), len)

    print(answer)
    assert (proposal.stop, call.name, call.arguments) == ("tool_use", FIND.name, {"page": 7})
    assert "exit sign missing" in answer.text
    assert answer.usage.cache_read_tokens > 0


@pytest.mark.parametrize("model", [{"model_max_output_tokens": 3}], indirect=True)
async def test_the_output_limit_is_reported(model):
    assert (await model.reply(prompt(user("Tell a story."), tools=()), len)).stop == "too_long"


async def test_a_full_context_is_an_overflow(model):
    with pytest.raises(ModelError) as raised:
        await model.reply(prompt(user("word " * 2000)), len)

    assert raised.value.kind == "overflow"


@pytest.mark.parametrize("model", [{"model_api_key": "wrong"}], indirect=True)
async def test_a_wrong_key_is_named(model):
    with pytest.raises(ModelError, match="SAYSO_MODEL_API_KEY"):
        await model.reply(prompt(user("Hello")), len)


@pytest.mark.parametrize("model", [{"model_max_output_tokens": 900}], indirect=True)
async def test_a_cancelled_call_leaves_the_server_usable(model):
    pieces = asyncio.Queue()
    story = prompt(user("Tell a very long story."), tools=())
    telling = asyncio.create_task(model.reply(story, pieces.put_nowait))
    await pieces.get()

    telling.cancel()
    question = prompt(user("What is the capital of France?"), tools=(), system="Answer briefly.")

    assert "Paris" in (await model.reply(question, len)).text
    assert telling.cancelled()
