"""Stream a reply from OpenAI, Azure OpenAI or a compatible server, and sort its errors."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Set
from contextlib import AsyncExitStack, suppress
from typing import Any

import httpx2
import openai

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.openai import quirks, request
from sayso.chat_agent.models.openai.reply import DONE, ReplyReader, StreamedError
from sayso.chat_agent.models.port import ModelError, Prompt
from sayso.chat_agent.models.replies import consume, unreadable_as_error
from sayso.chat_agent.models.settings import ModelChoice
from sayso.chat_agent.models.thinking import answer_only
from sayso.contracts.base import SaysoError
from sayso.contracts.history import ModelReply

_DRAIN_SECONDS = 0.1


class OpenAIModel:
    def __init__(self, settings: ModelChoice) -> None:
        if not settings.model_id:
            raise SaysoError("Set SAYSO_MODEL_ID to the name that the server has for the model.")
        self.name = f"{settings.model}:{settings.model_id}"
        self._settings = settings
        self._quirks = quirks.known_for(settings.model_id)
        key = settings.api_key
        self._client = openai.AsyncOpenAI(
            base_url=_base_url(settings),
            # With no key the SDK would send OPENAI_API_KEY, which this server should not see.
            api_key=key.get_secret_value() if key else "none",
            max_retries=0,
            timeout=None,
        )

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> ModelReply:
        assumed = self._quirks
        while True:
            try:
                reply = await self._call(prompt, assumed, on_text)
            except _Flagged:
                return ModelReply(parts=(), stop="filtered")
            except _RefusedForQuirks as refusal:
                if refusal.quirks <= assumed:
                    raise refusal.error from None
                assumed |= refusal.quirks
            else:
                # Only a request that was accepted proves that the refusal was read rightly.
                self._quirks |= assumed
                return reply

    async def aclose(self) -> None:
        await self._client.close()

    async def _call(
        self, prompt: Prompt, assumed: Set[quirks.Quirk], on_text: Callable[[str], None]
    ) -> ModelReply:
        reader = ReplyReader(answer_only(on_text))
        arguments = request.arguments(prompt, self._settings, assumed)
        try:
            async with AsyncExitStack() as connection:
                with unreadable_as_error():
                    events = self._open(arguments, connection)
                    await consume(events, reader.take, self._settings.model_stall_timeout)
                    return reader.reply(prompt)
        except openai.APIStatusError as error:
            failure = _server_error(error.status_code, error.body, error.response.headers)
            if shown := quirks.shown_by(failure.vendor_text):
                raise _RefusedForQuirks(shown, failure) from error
            raise failure from error
        except StreamedError as error:
            raise _server_error(None, error.fault, {}) from None
        except (openai.APIError, httpx2.HTTPError) as error:
            if isinstance(error.__cause__, httpx2.ConnectError):
                raise failures.unreachable() from error
            raise failures.cut_off() from error

    async def _open(
        self, arguments: dict[str, Any], connection: AsyncExitStack
    ) -> AsyncIterator[str]:
        """The SDK's own stream hides the final `[DONE]`, so its response is read as events."""
        create = self._client.chat.completions.with_streaming_response.create
        response = await connection.enter_async_context(create(stream=True, **arguments))
        # Not every server labels its events, and `EventSource` reads no others.
        response.http_response.headers["content-type"] = "text/event-stream"
        return _until_done(aiter(httpx2.EventSource(response.http_response)))


async def _until_done(events: AsyncIterator[httpx2.ServerSentEvent]) -> AsyncIterator[str]:
    async for event in events:
        if event.data:
            yield event.data
        if event.data.startswith(DONE):
            # Reading the body to its end lets the connection be reused. The reply is whole anyway.
            with suppress(TimeoutError, httpx2.HTTPError):
                async with asyncio.timeout(_DRAIN_SECONDS):
                    await anext(events, None)
            return


def _base_url(settings: ModelChoice) -> str | None:
    endpoint = settings.model_endpoint
    if settings.model == "azure":
        if not (endpoint and settings.api_key):
            raise SaysoError(
                "Set SAYSO_MODEL_ENDPOINT to your resource, such as "
                "https://NAME.openai.azure.com, and SAYSO_MODEL_API_KEY to its key."
            )
        # Azure's portal shows the address with several different paths after the resource's own.
        url = httpx2.URL(endpoint)
        return str(url.join(f"{url.path}/".partition("/openai/")[0].rstrip("/") + "/openai/v1"))
    if not (endpoint or settings.api_key):
        raise SaysoError(
            "Set SAYSO_MODEL_ENDPOINT to your server, such as http://127.0.0.1:11434/v1 for "
            "Ollama, or SAYSO_MODEL_API_KEY to use OpenAI itself."
        )
    return endpoint


class _Flagged(Exception):
    """Azure's content filter refused the prompt. That is a filtered reply, and no failure."""


class _RefusedForQuirks(Exception):
    def __init__(self, shown: frozenset[quirks.Quirk], error: ModelError) -> None:
        self.quirks, self.error = shown, error


def _server_error(status: int | None, fault: object, headers: Mapping[str, str]) -> ModelError:
    """Raises `_Flagged`. An error in a stream has no status, but its code is often one."""
    fields = fault if isinstance(fault, dict) else {}
    code, message = str(fields.get("code")), str(fields.get("message") or fault)
    if code == "content_filter":
        raise _Flagged
    if status is None:
        is_invalid = fields.get("type") == "invalid_request_error"
        status = int(code) if len(code) == 3 and code.isdecimal() else 400 if is_invalid else 500
    if code == "context_length_exceeded":
        error = failures.overflow()
    elif code == "insufficient_quota" or status == 402:
        error = ModelError("fatal", "The account of SAYSO_MODEL_API_KEY has no credit left.")
    else:
        error = failures.from_status("The model's server", status, message)
    return error.with_details(message, failures.retry_after(headers))
