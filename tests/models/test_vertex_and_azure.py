"""Gemini through Vertex AI, and OpenAI through Azure."""

from contextlib import aclosing

import google.auth
import pytest
from google.auth.exceptions import DefaultCredentialsError
from google.oauth2.credentials import Credentials

from sayso.chat_agent.models.choose import open_model
from sayso.chat_agent.models.port import ModelError
from sayso.chat_agent.models.settings import ModelSettings
from sayso.contracts.base import SaysoError
from sayso.testing import Call, GeminiStandIn, OpenAIStandIn
from tests.support.prompts import WHO, assistant, calls_in, prompt, result, user


@pytest.fixture(autouse=True)
def google_account(monkeypatch):
    """Stands in for Google's search for credentials, which would ask a metadata server."""
    found = []

    def default(scopes):
        if not found:
            raise DefaultCredentialsError
        return found

    monkeypatch.setattr(google.auth, "default", default)
    return found


async def call_and_answer(stand_in, **settings):
    """Returns the paths that were asked for."""
    paths, admit = set(), stand_in._admit
    stand_in._admit = lambda post, body: paths.add(post.path) or admit(post, body)
    async with aclosing(open_model(ModelSettings(**settings), 1)) as model:
        first = await model.reply(prompt(user("Who?")), len)
        history = user("Who?"), assistant(*first.parts), user(result(*calls_in(first)))
        assert (await model.reply(prompt(*history), len)).text == "Ada."
    assert model.name.startswith(f"{settings['model']}:")
    return paths


async def test_vertex_with_a_projects_credentials(google_account):
    google_account += Credentials("token"), "plans"
    with GeminiStandIn([Call(WHO.name), "Ada."], key="token") as vertex:
        [path] = await call_and_answer(
            vertex, model="vertex", model_endpoint=vertex.url, model_region="europe-west4"
        )

    assert path.startswith("/v1beta1/projects/plans/locations/europe-west4/publishers/google/")


async def test_vertex_with_a_key():
    with GeminiStandIn([Call(WHO.name), "Ada."], key="key") as vertex:
        [path] = await call_and_answer(
            vertex, model="vertex", model_endpoint=vertex.url, model_api_key="key"
        )

    assert path.startswith("/v1beta1/publishers/google/models/gemini-")


async def test_google_credentials_that_cannot_be_renewed_are_a_model_error(google_account):
    google_account += Credentials(None), "plans"
    with GeminiStandIn([]) as vertex, pytest.raises(ModelError, match="GOOGLE_APPLICATION_CRED"):
        await call_and_answer(vertex, model="vertex", model_endpoint=vertex.url)


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"model": "vertex", "gemini_api_key": "not for Vertex"}, "No Google credentials"),
        ({"model": "vertex", "model_api_key": "k", "model_region": "eu"}, "chooses the region"),
        ({"model": "azure", "model_id": "chat", "model_api_key": "k"}, "openai.azure.com"),
    ],
)
def test_what_is_missing_stops_the_start(settings, advice):
    with pytest.raises(SaysoError, match=advice):
        open_model(ModelSettings(**settings), 1)


@pytest.mark.parametrize(
    "path",
    ["/", "/openai", "/openai/v1/", "/openai/deployments/chat/chat/completions?api-version=1"],
)
async def test_azure_takes_any_address_of_the_resource(path):
    with OpenAIStandIn([Call(WHO.name), "Ada."], key="key", model_id="chat") as azure:
        paths = await call_and_answer(
            azure,
            model="azure",
            model_id="chat",
            model_endpoint=azure.url + path,
            model_api_key="key",
        )

    assert paths == {"/openai/v1/chat/completions"}
    assert "max_completion_tokens" in azure.requests[0]
