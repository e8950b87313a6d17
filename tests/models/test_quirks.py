"""Models with rules of their own. The stand-ins enforce them, by id or under any name."""

from contextlib import aclosing

import pytest

from sayso.chat_agent.models.choose import open_model
from sayso.chat_agent.models.port import ModelError
from sayso.chat_agent.models.settings import ModelSettings
from sayso.testing import Call, OpenAIStandIn, Reasoning, Reply
from tests.support.prompts import WHO, assistant, calls_in, prompt, result, use, user

CALL = use("tooluse_from-another_model")
# The user typed over a card, and the call has no reasoning, as after a change of the tools.
TYPED_OVER = prompt(user("Who am I?"), assistant(CALL), user(result(CALL), "Never mind."))
STRICT = ["gpt-5.6-terra", "mistral-large-latest", "deepseek-reasoner"]
openai_only = pytest.mark.parametrize("vendor", ["openai"])


@openai_only
@pytest.mark.parametrize("model_id", STRICT)
async def test_a_known_model_accepts_the_first_request(serve, model_id):
    model, stand_in = serve(["Fine."], model_id=model_id)

    assert (await model.reply(TYPED_OVER, len)).text == "Fine."
    assert stand_in.refusals == []


@pytest.mark.parametrize("family", STRICT)
async def test_under_another_name_its_rules_are_learnt_once(family):
    with OpenAIStandIn(["Fine.", "Again."], behaves_as=family) as stand_in:
        settings = ModelSettings(
            model="openai", model_id="chat", model_endpoint=f"{stand_in.url}/v1"
        )
        async with aclosing(open_model(settings, 1)) as model:
            assert (await model.reply(TYPED_OVER, len)).text == "Fine."
            refused = len(stand_in.refusals)
            assert (await model.reply(TYPED_OVER, len)).text == "Again."

    assert len(stand_in.refusals) == refused > 0


@openai_only
async def test_other_models_get_none_of_the_changes(serve):
    model, stand_in = serve(["Fine."])

    await model.reply(TYPED_OVER, len)

    [body] = stand_in.requests
    _, _, proposal, answer, words = body["messages"]
    assert "reasoning_effort" not in body
    assert "reasoning_content" not in proposal
    assert (answer["tool_call_id"], words["content"]) == (CALL.id, "Never mind.")


@openai_only
async def test_an_extra_field_that_the_model_refuses_is_named(serve):
    model, stand_in = serve([], model_id="gpt-5.6", model_extra_fields={"reasoning_effort": "high"})

    with pytest.raises(ModelError, match="SAYSO_MODEL_EXTRA_FIELDS"):
        await model.reply(TYPED_OVER, len)

    assert len(stand_in.requests) == 1


@openai_only
@pytest.mark.parametrize("model_id", ["magistral-medium", "openrouter/auto", "grok-4", *STRICT[2:]])
async def test_reasoning_in_each_form_survives_a_call(serve, model_id):
    proposal = Reply(Reasoning("I need the user's name."), "Looking.", Call(WHO.name))
    model, stand_in = serve([proposal, "Ada."], model_id=model_id)

    first = await model.reply(prompt(user("Who?")), len)
    await model.reply(
        prompt(user("Who?"), assistant(*first.parts), user(result(*calls_in(first)))), len
    )

    assert "I need the user's name." in first.parts[0].opaque.values()
    assert (first.text, first.usage.output_tokens) == ("Looking.", proposal.tokens)
    assert stand_in.refusals == []


@pytest.mark.parametrize(
    ("vendor", "settings", "reply", "outcome"),
    [
        ("openai", {}, Reply("Hi.", stop="unstated"), "finished"),
        ("openai", {}, Reply(stop="PROMPT_BLOCKED"), "filtered"),
        ("openai", {"model_id": "grok-4"}, Reply(fault="overflow"), "overflow"),
        ("bedrock", {"model_id": "us.amazon.nova-pro-v1:0"}, Reply(fault="overflow"), "overflow"),
        ("bedrock", {"model_id": "us.meta.llama3-3-70b"}, Reply("Hi."), "fatal"),
        ("bedrock", {"model_id": "us.meta.llama4", "model_prompt_cache": True}, Reply(), "fatal"),
        *(
            (v, {}, Reply("Hi.", fault="stream_refusal"), "fatal")
            for v in ("bedrock", "gemini", "openai")
        ),
    ],
)
async def test_what_the_stand_ins_can_play(serve, settings, reply, outcome):
    model, _ = serve([reply], **settings)

    try:
        seen = (await model.reply(prompt(user("Hi")), len)).stop
    except ModelError as error:
        seen = error.kind

    assert seen == outcome


async def test_a_stand_in_asks_for_a_wait_as_its_vendor_does(serve):
    model, _ = serve([Reply(fault="throttle", retry_after=7)])

    with pytest.raises(ModelError) as raised:
        await model.reply(prompt(user("Hi")), len)

    assert raised.value.retry_after == 7
