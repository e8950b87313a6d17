import os
import subprocess
import sys

import pytest

from sayso.chat_agent.models.choose import FallbackModel, open_model
from sayso.chat_agent.models.settings import ModelSettings
from sayso.contracts.base import SaysoError
from sayso.runtime.settings import load
from sayso.testing import GeminiStandIn, OpenAIStandIn
from tests.support.prompts import prompt, user

SDKS = {"bedrock": "boto3", "gemini": "google.genai", "openai": "openai"}


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        (
            {"SAYSO_MODEL": "claude"},
            "SAYSO_MODEL: .*'bedrock', 'gemini', 'vertex', 'openai' or 'azure'",
        ),
        ({"SAYSO_MODEL": " Gemini"}, "SAYSO_GEMINI_API_KEY"),
        ({"SAYSO_MODEL": "openai"}, "SAYSO_MODEL_ID"),
        ({"SAYSO_MODEL": "openai", "SAYSO_MODEL_ID": "x"}, "SAYSO_MODEL_ENDPOINT"),
        ({"SAYSO_MODEL_ENDPOINT": "localhost:11434"}, "SAYSO_MODEL_ENDPOINT: .*http://"),
        ({"SAYSO_MODEL_ENDPOINT": "http://localhost:port"}, "SAYSO_MODEL_ENDPOINT: "),
        ({"SAYSO_MODEL_API_KEY": "“key”"}, "SAYSO_MODEL_API_KEY: "),
        ({"SAYSO_MODEL_REGION": "US East"}, "region"),
        ({"SAYSO_MODEL_GUARDRAIL_ID": "abc"}, "SAYSO_MODEL_GUARDRAIL_VERSION"),
        (
            {
                "SAYSO_MODEL": "gemini",
                "SAYSO_MODEL_GUARDRAIL_ID": "abc",
                "SAYSO_MODEL_GUARDRAIL_VERSION": "1",
            },
            "only with SAYSO_MODEL=bedrock",
        ),
        ({"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "No AWS credentials"),
        ({"SAYSO_MODEL_EXTRA_FIELDS": "effort=low"}, "SAYSO_MODEL_EXTRA_FIELDS: is not JSON"),
        ({"SAYSO_MODEL_EXTRA_FIELDS": "[]"}, "SAYSO_MODEL_EXTRA_FIELDS: "),
        ({"SAYSO_MODEL_EXTRA_FIELDS": '{"tools": []}'}, "cannot replace `tools`"),
        ({"SAYSO_MODEL_FALLBACKS": "gemini"}, "SAYSO_MODEL_FALLBACKS: is not JSON"),
        ({"SAYSO_MODEL_FALLBACKS": '{"model": "gemini"}'}, "must be a JSON list"),
        ({"SAYSO_MODEL_FALLBACKS": '[{"id": "x"}]'}, "Fallback 1: `model`: Field required"),
        ({"SAYSO_MODEL_FALLBACKS": '[{"model": "openai", "key": "x"}]'}, "Fallback 1: `key`"),
        ({"AWS_PROFILE": "absent"}, "absent"),
    ],
)
def test_a_bad_set_up_stops_the_start_and_says_why(monkeypatch, variables, advice):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    with pytest.raises(SaysoError, match=advice):
        open_model(load(ModelSettings), 1)


def test_a_fallback_takes_no_key_from_the_first_model():
    keys = {"model_api_key": "first", "gemini_api_key": "decorator"}
    [choice] = ModelSettings(**keys, model_fallbacks='[{"model": "Gemini"}]').model_fallbacks

    with pytest.raises(SaysoError, match=r"Fallback 1: Gemini needs a key. Set `api_key`"):
        FallbackModel(1, choice, 1)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)

    with pytest.raises(SaysoError, match="pip install openai"):
        open_model(ModelSettings(model="openai"), 1)


async def test_gemini_falls_back_on_the_decorators_key():
    with GeminiStandIn(["Hello."], key="shared") as gemini:
        settings = ModelSettings(model="gemini", model_endpoint=gemini.url, gemini_api_key="shared")
        model = open_model(settings, 1)

        assert (await model.reply(prompt(user("Hi")), print)).text == "Hello."
        await model.aclose()


async def test_a_local_server_is_not_sent_the_key_for_openai(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-real-key")
    with OpenAIStandIn(["Hello."], key="none") as local:
        settings = ModelSettings(model="openai", model_id="x", model_endpoint=f"{local.url}/v1")
        model = open_model(settings, 1)

        assert (await model.reply(prompt(user("Hi")), print)).text == "Hello."
        await model.aclose()


async def test_extra_fields_reach_the_vendor(serve, vendor, monkeypatch):
    extra = '{"generationConfig": {"seed": 7}}' if vendor == "gemini" else '{"effort": "low"}'
    monkeypatch.setenv("SAYSO_MODEL_EXTRA_FIELDS", extra)
    model, stand_in = serve(["Hello."])

    await model.reply(prompt(user("Hi")), len)

    [body] = stand_in.requests
    if vendor == "gemini":
        assert body["generationConfig"] == {"maxOutputTokens": 8192, "seed": 7}
    else:
        assert (body["additionalModelRequestFields"] if vendor == "bedrock" else body)[
            "effort"
        ] == "low"


def test_only_the_chosen_sdk_is_imported(vendor):
    program = f"""
import sys
from sayso.chat_agent.models.choose import open_model
from sayso.chat_agent.models.settings import ModelSettings
open_model(ModelSettings(model={vendor!r}, model_id="x", model_api_key="x"), 1)
print(*(sdk for sdk in {list(SDKS.values())} if sdk in sys.modules))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], env=os.environ, text=True)

    assert printed.split() == [SDKS[vendor]]
