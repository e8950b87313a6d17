"""Stream a reply from Gemini."""

from collections.abc import Callable

import httpx2
from google import genai
from google.genai import errors, types

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.gemini import request
from sayso.chat_agent.models.gemini.reply import ReplyReader
from sayso.chat_agent.models.port import ModelError, Prompt
from sayso.chat_agent.models.settings import ModelSettings
from sayso.chat_agent.models.stalls import consume
from sayso.contracts.base import SaysoError
from sayso.contracts.history import ModelReply

DEFAULT_MODEL_ID = "gemini-3.8-flash"


class GeminiModel:
    def __init__(self, settings: ModelSettings, concurrency: int) -> None:
        key = settings.model_api_key or settings.gemini_api_key
        if not key:
            raise SaysoError("Gemini needs a key. Set SAYSO_MODEL_API_KEY or SAYSO_GEMINI_API_KEY.")
        self._settings = settings
        self._id = settings.model_id or DEFAULT_MODEL_ID
        # Without this client the SDK would use aiohttp, if installed, which has its own retries.
        self._http = httpx2.AsyncClient(limits=httpx2.Limits(max_connections=concurrency))
        self._client = genai.Client(
            vertexai=False,
            api_key=key.get_secret_value(),
            http_options=types.HttpOptions(
                base_url=settings.model_endpoint, httpx_async_client=self._http
            ),
        )

    @property
    def name(self) -> str:
        return f"gemini:{self._id}"

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> ModelReply:
        reader = ReplyReader(on_text)
        stream = self._client.aio.models.generate_content_stream(
            model=self._id,
            contents=request.contents(prompt),
            config=request.config(prompt, self._settings.model_max_output_tokens),
        )
        try:
            await consume(stream, reader.take, self._settings.model_stall_timeout)
        except errors.APIError as error:
            raise _api_error(error.code, error.message or "") from error
        except httpx2.ConnectError as error:
            raise failures.unreachable() from error
        except httpx2.HTTPError as error:
            raise failures.cut_off() from error
        except errors.UnknownApiResponseError as error:
            raise failures.garbled() from error
        return reader.reply(prompt)

    async def aclose(self) -> None:
        await self._client.aio.aclose()
        await self._http.aclose()
        self._client.close()


def _api_error(status: int | None, message: str) -> ModelError:
    # Gemini calls a wrong key an invalid argument.
    is_bad_key = status == 400 and "api key" in message.lower()
    return failures.from_status("Gemini", 401 if is_bad_key else status or 500, message)
