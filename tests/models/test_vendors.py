"""What particular vendors and models really send, as bytes written here and read by each SDK."""

import json
import threading
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.choose import open_model
from sayso.chat_agent.models.port import ModelError
from sayso.chat_agent.models.settings import ModelSettings
from sayso.chat_agent.models.thinking import answer_only, split_thinking
from sayso.testing.bedrock import event_frame
from sayso.testing.stand_in import EVENT_STREAM, Response, Server
from tests.support.prompts import WHO, assistant, calls_in, prompt, result, user

HELLO = prompt(user("Hello"))
DONE = b"data: [DONE]\n\n"


class Vendor:
    """Answers with the given responses in order, and checks nothing."""

    def __init__(self, responses):
        self.responses, self.bodies, self.shown = list(responses), [], []

    def respond(self, post):
        self.bodies.append(json.loads(post.body))
        return self.responses.pop(0)

    async def reply(self, asked=HELLO):
        return await self.model.reply(asked, self.shown.append)

    async def failure(self):
        with pytest.raises(ModelError) as raised:
            await self.reply()
        return raised.value


@pytest.fixture
async def answering():
    async with AsyncExitStack() as stack:

        def answering(kind, *responses):
            vendor = Vendor(responses)
            server = Server("127.0.0.1", 0, vendor.respond)
            stack.callback(server.stop)
            url = f"http://127.0.0.1:{server.server_address[1]}"
            settings = ModelSettings(
                model=kind, model_id="m", model_endpoint=url, model_api_key="k"
            )
            vendor.model = open_model(settings, 1)
            stack.push_async_callback(vendor.model.aclose)
            return vendor

        yield answering


def events(*items, headers=EVENT_STREAM):
    data = [i if isinstance(i, bytes) else f"data: {json.dumps(i)}\n\n".encode() for i in items]
    return Response(200, [data], headers)


def error(status, body, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response(
        status, json.dumps(body).encode(), {"Content-Type": "application/json", **named}
    )


def chunk(finish_reason=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def block(index, **delta):
    return event_frame("contentBlockDelta", contentBlockIndex=index, delta=delta)


def converse(*frames, stop="end_turn", **metadata):
    end = event_frame("messageStop", stopReason=stop), event_frame("metadata", **metadata)
    return events(*frames, *end, headers={"Content-Type": "application/vnd.amazon.eventstream"})


def candidate(text, **more):
    return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, **more}]}


TEXT_IN_PIECES = {
    "bedrock": lambda pieces: converse(*(block(0, text=piece) for piece in pieces)),
    "gemini": lambda pieces: events(*map(candidate, pieces), candidate("", finishReason="STOP")),
    "openai": lambda pieces: events(*(chunk(content=p) for p in pieces), chunk("stop"), DONE),
}
OPENAI_CALL = {"index": 0, "id": "call_1", "function": {"name": WHO.name, "arguments": "{}"}}
BEDROCK_CALL = event_frame(
    "contentBlockStart",
    contentBlockIndex=1,
    start={"toolUse": {"toolUseId": "t1", "name": WHO.name}},
)


@pytest.mark.parametrize(
    ("actions", "stop", "calls"),
    [
        (["ANONYMIZED"], "tool_use", 1),
        (["ANONYMIZED", "NONE"], "tool_use", 1),
        (["ANONYMIZED", "BLOCKED"], "filtered", 0),
        ([], "filtered", 0),
    ],
)
async def test_a_guardrail_that_only_masks_leaves_a_whole_reply(answering, actions, stop, calls):
    found = [{"match": "Ada Lovelace", "type": "NAME", "action": action} for action in actions]
    assessed = {"g1": [{"sensitiveInformationPolicy": {"piiEntities": found, "regexes": []}}]}
    trace = {"guardrail": {"modelOutput": ["Hi, Ada Lovelace."], "outputAssessments": assessed}}
    frames = block(0, text="Hi, {NAME}."), BEDROCK_CALL
    bedrock = answering("bedrock", converse(*frames, stop="guardrail_intervened", trace=trace))

    reply = await bedrock.reply()

    assert (reply.stop, reply.text, len(calls_in(reply))) == (stop, "Hi, {NAME}.", calls)
    assert "Lovelace" not in reply.model_dump_json()


@pytest.mark.parametrize("tag", ["think", "thinking"])
async def test_tagged_thinking_is_reasoning(answering, vendor, tag):
    text = f"\n<{tag}>They greet me.</{tag}>\n\nHello <{tag}>."
    model = answering(vendor, TEXT_IN_PIECES[vendor](list(text)))

    reply = await model.reply()

    assert reply.text == "".join(model.shown) == f"Hello <{tag}>."
    assert reply.parts[0].opaque == {"thinking": "They greet me."}


@pytest.mark.parametrize("text", ["<b>Bold</b>", "<thinker> is no tag", "<thin", "<"])
async def test_text_that_only_starts_like_the_tag_is_the_answer(answering, text):
    assert (await answering("openai", TEXT_IN_PIECES["openai"](list(text))).reply()).text == text


@given(
    st.lists(st.sampled_from(["<think", "ing", ">", "</think", "<", " ", "\n", "a", "</think>"]))
)
def test_what_is_streamed_is_the_start_of_the_answer(pieces):
    shown = []
    take = answer_only(shown.append)
    for piece in pieces:
        take(piece)

    _, answer = split_thinking("".join(pieces))
    assert "".join(shown) == answer or (not shown and "<thinking".startswith(answer.lstrip()))


async def test_a_block_of_white_space_still_parts_two_sentences(answering):
    texts = " ", "One.", "\n\n", "Two.", " "
    bedrock = answering("bedrock", converse(*(block(i, text=t) for i, t in enumerate(texts))))

    reply = await bedrock.reply()

    assert [part.text for part in reply.parts] == ["One.", "\n\nTwo."]


@pytest.mark.parametrize("in_stream", [False, True])
async def test_a_prompt_that_azure_flags_is_a_filtered_reply(answering, in_stream):
    fault = {"error": {"message": "Filtered.", "param": "prompt", "code": "content_filter"}}

    reply = await answering("azure", events(fault) if in_stream else error(400, fault)).reply()

    assert (reply.stop, reply.parts) == ("filtered", ())


async def test_azures_chunks_without_a_delta_are_read(answering):
    verdict = {"choices": [{"index": 0, "content_filter_results": {}, "finish_reason": None}]}
    opening = {"choices": [], "prompt_filter_results": []}
    azure = answering("azure", events(opening, chunk(content="Hi."), chunk("stop"), verdict, DONE))

    assert (await azure.reply()).text == "Hi."


async def test_content_may_be_a_list(answering):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    pieces = chunk(content=[thinking]), chunk(content=[{"type": "text", "text": "Hi"}])
    magistral = answering("openai", events(*pieces, chunk("stop", content="."), DONE))

    reply = await magistral.reply()

    assert (reply.text, magistral.shown) == ("Hi.", ["Hi", "."])
    assert reply.parts[0].opaque == {"thinking": "Hm."}


@pytest.mark.parametrize(
    ("kind", "response"),
    [
        ("openai", events(chunk(content=7), DONE)),
        ("openai", events(chunk(content={"text": "Hi"}), DONE)),
        ("openai", events(chunk(content=[{"text": 7}]), DONE)),
        ("openai", events(chunk(content="\ud83d"), DONE)),
        ("openai", events(chunk(content="Hi", reasoning="\ud83d"), DONE)),
        ("openai", events(chunk(tool_calls=[{"function": {"name": 7}}]), DONE)),
        ("openai", events(chunk(tool_calls="call"), DONE)),
        ("openai", events(chunk(["stop"], content="Hi"), DONE)),
        ("openai", events({"choices": [None]}, DONE)),
        ("openai", events([], DONE)),
        ("openai", events(b"data: {\n\n", DONE)),
        ("openai", events(b"data: " + b"[" * 5000 + b"\n\n", DONE)),
        ("gemini", events({"candidates": 7})),
        ("gemini", events(candidate(["Hi"], finishReason="STOP"))),
        ("gemini", events(candidate("\ud83d", finishReason="STOP"))),
        ("gemini", events(b"data: {\n\n")),
        ("bedrock", converse(block(0, text=["Hi"]))),
        ("bedrock", converse(block(0, text="Hi"), stop=7)),
        ("bedrock", converse(event_frame("contentBlockDelta", contentBlockIndex=0))),
    ],
)
async def test_a_reply_that_cannot_be_read_is_a_model_error(answering, kind, response):
    failure = await answering(kind, response).failure()

    assert (failure.kind, str(failure)) == ("transient", "The model's reply was malformed.")


async def test_openrouters_reasoning_goes_back_in_whole_blocks(answering):
    text = {"type": "reasoning.text", "format": "f", "index": 0}
    sealed = {"type": "reasoning.encrypted", "data": "abc", "id": "call_1", "index": 0}
    pieces = text | {"text": "Who "}, text | {"text": "is it?"}, text | {"signature": "s"}, sealed
    details = (chunk(reasoning_details=[piece]) for piece in pieces)
    proposal = events(b": PROCESSING\n\n", *details, chunk("tool_calls", tool_calls=[OPENAI_CALL]))
    openrouter = answering("openai", proposal, TEXT_IN_PIECES["openai"](["Ada."]))

    first = await openrouter.reply()
    results = user(result(*calls_in(first)))
    await openrouter.reply(prompt(user("Hello"), assistant(*first.parts), results))

    sent = openrouter.bodies[1]["messages"][2]["reasoning_details"]
    assert sent == [text | {"text": "Who is it?", "signature": "s"}, sealed]


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ({"code": 400, "message": "Provider returned error"}, "fatal"),
        ({"code": None, "type": "invalid_request_error", "message": "No."}, "fatal"),
        ({"code": 400, "message": "This endpoint's maximum context length is 9"}, "overflow"),
        ({"code": 429, "message": "Slow down"}, "transient"),
        ({"code": "server_error", "message": "Provider disconnected"}, "transient"),
        ("Something broke", "transient"),
    ],
)
async def test_an_error_in_mid_stream_is_sorted_by_its_code(answering, fault, kind):
    stream = events(chunk(content="Hi"), chunk("error") | {"error": fault}, DONE)

    assert (await answering("openai", stream).failure()).kind == kind


async def test_done_without_a_finish_reason_is_complete(answering):
    said = chunk(content="Hi\u2028.", tool_calls=[OPENAI_CALL])
    unlabelled = events(said, DONE, headers={"Content-Type": "text/plain"})
    snowflake = answering("openai", unlabelled, events(said))

    reply = await snowflake.reply()

    assert (reply.stop, reply.text, len(calls_in(reply))) == ("tool_use", "Hi\u2028.", 1)
    assert "broke off" in str(await snowflake.failure())


@pytest.mark.parametrize("stays_open", [False, True])
async def test_what_happens_after_done_does_not_matter(answering, stays_open):
    test_is_over = threading.Event()

    def body():
        yield from events(chunk(content="Hi."), DONE).body
        if stays_open:
            test_is_over.wait(120)
        raise ConnectionAbortedError

    try:
        assert (
            await answering("openai", Response(200, body(), EVENT_STREAM)).reply()
        ).text == "Hi."
    finally:
        test_is_over.set()


@pytest.mark.parametrize("completion_tokens", [5, 45], ids=["xAI", "OpenAI"])
async def test_reasoning_tokens_are_counted_once(answering, completion_tokens):
    usage = {"prompt_tokens": 100, "completion_tokens": completion_tokens, "total_tokens": 145}
    usage["completion_tokens_details"] = {"reasoning_tokens": 40}
    model = answering("openai", events(chunk("stop", content="Hi"), {"usage": usage}, DONE))

    assert (await model.reply()).usage.output_tokens == 45


def vllm(limit, read):
    words = f"'max_tokens' is too large: {limit}. This model's maximum context length is 32768"
    return {"error": {"message": f"{words} tokens and your request has {read} input tokens."}}


@pytest.mark.parametrize(
    ("kind", "body", "outcome"),
    [
        ("bedrock", {"message": "Number of input tokens exceeds maximum length."}, "overflow"),
        ("openai", {"code": "Invalid", "error": "The maximum prompt length is 9."}, "overflow"),
        ("openai", {"error": {"code": "context_length_exceeded", "message": "No."}}, "overflow"),
        ("openai", vllm(limit=8192, read=30_000), "overflow"),
        ("openai", vllm(limit=32_768, read=900), "fatal"),
    ],
)
async def test_each_vendors_words_for_too_long(answering, kind, body, outcome):
    response = error(400, body, x_amzn_ErrorType="ValidationException")

    assert (await answering(kind, response).failure()).kind == outcome


async def test_retry_after_is_read_from_every_vendor(answering, vendor):
    body = {"message": "Wait.", "error": {"code": 429, "message": "Wait."}}

    assert (await answering(vendor, error(429, body, Retry_After="10")).failure()).retry_after == 10


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "1", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        *(({"retry-after": bad}, None) for bad in ("", "soon", "-1", "nan", "inf", "9" * 400)),
    ],
)
def test_the_forms_of_retry_after(headers, seconds):
    assert failures.retry_after(headers) == seconds


def test_retry_after_may_be_a_date():
    date = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)

    assert 3000 < failures.retry_after({"retry-after": date}) <= 3600


@pytest.mark.parametrize(
    ("code", "message", "advice"),
    [
        ("AccessDenied", "not authorized to perform the AWS Marketplace actions", "subscribed"),
        ("AccessDenied", "anthropic.claude is not available for this account.", "Ask AWS"),
        ("AccessDenied", "You don't have access to the model with the specified ID.", "Ask AWS"),
        ("AccessDenied", "your request did not allow prompt caching.", "PROMPT_CACHE"),
        ("AccessDenied", "with an explicit deny in a service control policy", "`eu.`"),
        ("AccessDenied", "is not authorized to perform: bedrock:Invoke", "Allow them"),
        ("ResourceNotFound", "Model use case details have not been submitted", "form"),
        ("Validation", "This model doesn't support tool use in streaming mode.", "it streams"),
    ],
)
async def test_bedrocks_first_run_refusals(answering, code, message, advice):
    status = {"AccessDenied": 403, "ResourceNotFound": 404, "Validation": 400}[code]
    response = error(status, {"message": message}, x_amzn_ErrorType=f"{code}Exception")

    failure = await answering("bedrock", response).failure()

    assert (failure.kind, failure.vendor_text) == ("fatal", message)
    assert advice in str(failure)
    assert message not in str(failure)
