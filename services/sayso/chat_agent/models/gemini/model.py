"""Stream a reply from the Gemini API or Vertex AI, and sort its errors."""

import re
from collections.abc import Callable

import google.auth
import httpx2
from google import genai
from google.auth.exceptions import GoogleAuthError, TransportError
from google.genai import errors, types

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.gemini import request
from sayso.chat_agent.models.gemini.reply import ReplyReader
from sayso.chat_agent.models.port import ModelError, Outage, Prompt
from sayso.chat_agent.models.replies import consume, unreadable_as_error
from sayso.chat_agent.models.settings import ModelChoice
from sayso.chat_agent.models.thinking import answer_only
from sayso.contracts.base import SaysoError
from sayso.contracts.history import ModelReply
from sayso.runtime.gemini import open_client
from sayso.runtime.json_tree import descend

DEFAULT_MODEL_ID = "gemini-3.8-flash"

_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_CREDENTIALS_ADVICE = (
    "Set GOOGLE_APPLICATION_CREDENTIALS, or put a Vertex AI key in SAYSO_MODEL_API_KEY."
)


class GeminiModel:
    def __init__(self, settings: ModelChoice, concurrency: int) -> None:
        self._settings = settings
        self._id = settings.model_id or DEFAULT_MODEL_ID
        self.name = f"{settings.model}:{self._id}"
        self._http = httpx2.AsyncClient(limits=httpx2.Limits(max_connections=concurrency))
        connect = _open_vertex if settings.model == "vertex" else _open_gemini_api
        self._client = connect(settings, self._http)

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> ModelReply:
        reader = ReplyReader(answer_only(on_text))
        stream = self._client.aio.models.generate_content_stream(
            model=self._id,
            contents=request.contents(prompt, with_ids=not self._client.vertexai),
            config=request.config(prompt, self._settings),
        )
        try:
            with unreadable_as_error():
                await consume(stream, reader.take, self._settings.model_stall_timeout)
                return reader.reply(prompt)
        except errors.APIError as error:
            raise _api_error(error, self._settings) from error
        except GoogleAuthError as error:
            raise _credentials_error(error) from error
        except httpx2.ConnectError as error:
            raise failures.unreachable() from error
        except httpx2.HTTPError as error:
            raise failures.cut_off() from error

    async def aclose(self) -> None:
        await self._client.aio.aclose()
        await self._http.aclose()
        self._client.close()


def _open_gemini_api(settings: ModelChoice, http: httpx2.AsyncClient) -> genai.Client:
    if not settings.api_key:
        raise SaysoError(
            "Gemini needs a key. Set SAYSO_MODEL_API_KEY or, for the first model only, "
            "SAYSO_GEMINI_API_KEY."
        )
    return open_client(settings.api_key.get_secret_value(), settings.model_endpoint, http)


def _open_vertex(settings: ModelChoice, http: httpx2.AsyncClient) -> genai.Client:
    options = types.HttpOptions(base_url=settings.model_endpoint, httpx_async_client=http)
    if key := settings.api_key:
        if settings.model_region:
            raise SaysoError(
                "With a key, Vertex AI chooses the region. "
                "Unset SAYSO_MODEL_REGION or SAYSO_MODEL_API_KEY."
            )
        return genai.Client(vertexai=True, api_key=key.get_secret_value(), http_options=options)
    try:
        credentials, project = google.auth.default(scopes=[_SCOPE])
    except GoogleAuthError:
        raise SaysoError(f"No Google credentials were found. {_CREDENTIALS_ADVICE}") from None
    if not project:
        raise SaysoError("The Google credentials name no project. Set GOOGLE_CLOUD_PROJECT.")
    return genai.Client(
        vertexai=True,
        credentials=credentials,
        project=project,
        location=settings.model_region or "global",
        http_options=options,
    )


def _api_error(error: errors.APIError, settings: ModelChoice) -> ModelError:
    status, message = error.code if isinstance(error.code, int) else 500, str(error.message or "")
    if status in (401, 403) and not settings.api_key:
        failure = ModelError(
            "fatal",
            "These Google credentials may not use the model. Turn on the Vertex AI API in their "
            "project, and give them the role roles/aiplatform.user.",
        )
    else:
        # Gemini calls a wrong key an invalid argument.
        is_bad_key = status == 400 and "api key" in message.lower()
        failure = failures.from_status("Gemini", 401 if is_bad_key else status, message)
    return failure.with_details(message, _retry_after(error))


def _retry_after(error: errors.APIError) -> float | None:
    """Google puts the wait among the error's details, and seldom in a header."""
    for place, value in descend(error.details):
        if place[-1:] == ("retryDelay",) and re.fullmatch(r"\d{1,9}(\.\d+)?s", str(value)):
            return float(value[:-1])
    return failures.retry_after(getattr(error.response, "headers", {}))


def _credentials_error(error: GoogleAuthError) -> ModelError:
    if isinstance(error, TransportError) or error.retryable:
        return Outage("The Google credentials could not be renewed.")
    refused = ModelError("fatal", f"Google refused the credentials. {_CREDENTIALS_ADVICE}")
    return refused.with_details(str(error))
