"""The stand-ins refuse what the services refuse. Each case breaks one thing in a valid request."""

import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.chat_agent.models.bedrock import request as bedrock
from sayso.chat_agent.models.gemini import request as gemini
from sayso.chat_agent.models.openai import request as openai
from sayso.chat_agent.models.settings import ModelSettings
from sayso.contracts.history import Reasoning
from sayso.testing import Refusal, check_bedrock_request
from sayso.testing.gemini import check_gemini_request
from sayso.testing.openai_rules import check_openai_request
from tests.support.prompts import WHO, assistant, prompt, result, use, user

GONE = object()
CALL = use("call_1")
VALID = prompt(user("Who am I?"), assistant(CALL), user(result(CALL), "Well?"))
SPEC, RESULT = "toolConfig.tools.0.toolSpec", "messages.2.content.0.toolResult"
TEXT, CACHE_POINT = {"text": "Hi"}, {"cachePoint": {"type": "default"}}
ANSWER = {"toolResult": {"toolUseId": "call_1", "content": [TEXT]}}
THOUGHT = {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": ""}}}


def gemini_body(asked):
    def wire(models):
        return [model.model_dump(mode="json", exclude_none=True, by_alias=True) for model in models]

    tools = gemini.config(asked, ModelSettings()).tools or []
    return {"contents": wire(gemini.contents(asked)), "tools": wire(tools)}


BODIES = {
    "bedrock": lambda asked: copy.deepcopy(bedrock.arguments(asked, ModelSettings())),
    "gemini": gemini_body,
    "openai": lambda asked: openai.arguments(asked, ModelSettings()),
}
CHECKS = {
    "bedrock": check_bedrock_request,
    "gemini": lambda body: check_gemini_request(body, "gemini-3.8-flash"),
    "openai": check_openai_request,
}
BROKEN = {
    "bedrock": [
        ("messages.2.content", [TEXT], "Expected toolResult blocks at messages.2.content"),
        ("messages.2.content", [TEXT, ANSWER], "must begin with a matching number"),
        ("messages.2.content", [ANSWER, ANSWER], "exceeds the number of toolUse"),
        ("messages.1.role", "user", "must alternate"),
        ("messages.0", GONE, "must start with a user message"),
        ("messages.2", GONE, "prefill"),
        ("messages.0.content", [], "is empty"),
        ("messages.0.content.0.text", " \n", "messages.0.content.0 is blank"),
        ("messages.1.content.0.toolUse.toolUseId", "a b", "toolUseId"),
        ("messages.1.content.0.toolUse.name", "a b", "toolUse.name"),
        ("messages.1.content.0", THOUGHT, "signature"),
        ("toolConfig", GONE, "toolConfig field must be defined"),
        ("toolConfig.tools", [], "greater than or equal to 1"),
        (f"{RESULT}.content", [{"json": []}], "Provide a json object"),
        (RESULT, {"toolUseId": "call_1", "content": [], "status": "error"}, "cannot be empty"),
        (f"{SPEC}.name", "x" * 65, "name must match"),
        (f"{SPEC}.description", "", "description"),
        (f"{SPEC}.inputSchema.json.type", "array", "one of the following: object"),
        (f"{SPEC}.inputSchema.json.oneOf", [], "at the top level"),
        (f"{SPEC}.inputSchema.json.properties", {"a[b]": {}}, "Property keys"),
        ("inferenceConfig.temperature", 0, "deprecated"),
        ("system", [{"text": ""}], "non-empty"),
        ("system", [TEXT, *[CACHE_POINT] * 4], "maximum of 4"),
    ],
    "gemini": [
        ("contents", [], "not specified"),
        ("contents.2", GONE, "number of function response parts"),
        ("contents.0", GONE, "immediately after a user turn"),
        ("contents.0.parts", [], "must not be empty"),
        ("contents.0.parts.0.text", "", "text parameter"),
        ("contents.3.role", "model", "ending with a model turn"),
        ("contents.1.parts.0.thoughtSignature", GONE, "missing a thought_signature"),
        ("contents.1.parts.0.thoughtSignature", "AAAA", "not valid"),
        ("contents.2.parts.0.functionResponse.id", GONE, "must match"),
        ("tools.0.functionDeclarations.0.name", "2fa", "Invalid function name"),
        ("generationConfig", {"presence_penalty": 1}, "Penalty"),
    ],
    "openai": [
        ("messages.3", GONE, "must be followed by tool messages"),
        ("messages.2", GONE, "must be a response to a preceding message"),
        ("messages.2.tool_calls.0.id", "x" * 41, "wrong length"),
        ("messages.1.content", "", "content or tool_calls"),
        ("tools", [], "empty array"),
        ("tools.0.function.parameters.properties", GONE, "missing properties"),
        ("tools.0.function.parameters.anyOf", [], "at the top level"),
    ],
}


def changed(body, path, value):
    parent = body = copy.deepcopy(body)
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
    for step in steps:
        parent = parent[step]
    if value is GONE:
        del parent[last]
    else:
        parent[last] = value
    return body


@pytest.mark.parametrize(
    ("vendor", "path", "value", "words"),
    [(vendor, *case) for vendor, cases in BROKEN.items() for case in cases],
)
def test_a_broken_request_is_refused(vendor, path, value, words):
    with pytest.raises(Refusal, match=words):
        CHECKS[vendor](changed(BODIES[vendor](VALID), path, value))


@pytest.mark.parametrize(
    ("model_id", "words"),
    [("anthropic.claude-sonnet-5-5", "on-demand"), ("us.meta.llama4", "in the same turn")],
)
def test_bedrocks_rules_depend_on_the_model(model_id, words):
    with pytest.raises(Refusal, match=words):
        check_bedrock_request(BODIES["bedrock"](VALID), model_id)


names = st.sampled_from(["", "a", "call_0", "a.b:0", "2 x", "é" * 70]) | st.text(max_size=3)
said = st.lists(st.sampled_from(["", " ", "Hi"]), max_size=2)
steps = st.tuples(said, st.lists(st.builds(use, names, names), max_size=3), said)


@pytest.mark.parametrize("vendor", CHECKS)
@given(steps=st.lists(steps, max_size=4), tools=st.sampled_from([(), (WHO,)]))
def test_any_paired_history_makes_a_valid_request(vendor, steps, tools):
    messages = [user("Hello")]
    for before, calls, after in steps:
        messages.append(assistant(Reasoning(opaque={"foreign": 1}), *before, *calls))
        messages.append(user(*map(result, calls), *after))

    CHECKS[vendor](BODIES[vendor](prompt(*messages, tools=tools)))
