"""Stream a reply from Bedrock. boto3 blocks, so each call runs in a thread."""

import asyncio
import os
import struct
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

import boto3
import botocore.exceptions as boto
from botocore import UNSIGNED
from botocore.awsrequest import AWSPreparedRequest, AWSResponse
from botocore.config import Config
from botocore.eventstream import ParserError
from botocore.parsers import ResponseParserError
from urllib3 import HTTPResponse
from urllib3.exceptions import HTTPError

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.bedrock import request
from sayso.chat_agent.models.bedrock.errors import CREDENTIALS_ADVICE, StaleReasoning, sdk_error
from sayso.chat_agent.models.bedrock.reply import read_reply
from sayso.chat_agent.models.port import Prompt
from sayso.chat_agent.models.replies import unreadable_as_error
from sayso.chat_agent.models.settings import ModelChoice
from sayso.chat_agent.models.thinking import answer_only
from sayso.contracts.base import SaysoError
from sayso.contracts.history import Message, ModelReply


class BedrockModel:
    def __init__(self, settings: ModelChoice, concurrency: int) -> None:
        # A call that is cancelled before its response's headers arrive cannot be interrupted, and
        # keeps its thread until they do. The spare threads let new calls start meanwhile.
        threads = 2 * concurrency
        self.name = f"bedrock:{request.model_id(settings)}"
        self._settings = settings
        try:
            self._client = _open_client(settings, connections=threads)
        except (boto.BotoCoreError, ValueError) as error:
            raise SaysoError(f"Cannot set up the Bedrock client: {error}") from None
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="bedrock")

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> ModelReply:
        try:
            return await self._call(prompt, on_text)
        except StaleReasoning:
            # If the reasoning stayed in, every later turn of this conversation would fail too.
            return await self._call(_without_reasoning(prompt), on_text)

    async def aclose(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._client.close()

    async def _call(self, prompt: Prompt, on_text: Callable[[str], None]) -> ModelReply:
        loop = asyncio.get_running_loop()
        arguments = request.arguments(prompt, self._settings)
        connection: HTTPResponse | None = None
        is_abandoned = False

        def read_in_thread() -> ModelReply:
            nonlocal connection
            response = self._client.converse_stream(**arguments)
            connection = response["http_response"]
            with closing(response["stream"]) as events:
                if is_abandoned:
                    raise failures.cut_off()
                send = answer_only(lambda text: loop.call_soon_threadsafe(deliver, text))
                return read_reply(prompt, events, send)

        def deliver(text: str) -> None:
            if not is_abandoned:
                on_text(text)

        try:
            with unreadable_as_error():
                return await loop.run_in_executor(self._threads, read_in_thread)
        except (boto.BotoCoreError, boto.ClientError, HTTPError) as error:
            raise sdk_error(error) from error
        except (ParserError, ResponseParserError, struct.error) as error:
            raise failures.garbled() from error
        finally:
            is_abandoned = True
            if connection is not None:
                # Closing the stream from here would block the event loop until the thread's read
                # returned. `shutdown` ends that read at once. It raises if the stream is over.
                with suppress(ValueError, RuntimeError, OSError):
                    connection.shutdown()


def client_config(settings: ModelChoice, connections: int) -> dict[str, Any]:
    signature: Any = None
    if settings.model_api_key:
        signature = UNSIGNED
    elif (settings.model_endpoint or "").startswith("http://"):
        # botocore would prefer AWS_BEARER_TOKEN_BEDROCK, and then refuse to send it without TLS.
        signature = "v4"
    return {
        "signature_version": signature,
        "max_pool_connections": connections,
        "connect_timeout": min(10, settings.model_stall_timeout),
        "read_timeout": settings.model_stall_timeout,
        "retries": {"total_max_attempts": 1},
        "parameter_validation": False,
        "tcp_keepalive": True,
    }


def _open_client(settings: ModelChoice, connections: int) -> Any:
    session, key = boto3.Session(), settings.model_api_key
    if not (key or os.environ.get("AWS_BEARER_TOKEN_BEDROCK") or session.get_credentials()):
        raise SaysoError(f"No AWS credentials were found. {CREDENTIALS_ADVICE}")
    region = settings.model_region or os.environ.get("AWS_REGION") or session.region_name
    client: Any = session.client(
        "bedrock-runtime",
        region_name=region or "us-east-1",
        endpoint_url=settings.model_endpoint,
        config=Config(**client_config(settings, connections)),
    )
    client.meta.events.register("after-call", _keep_http_response)
    if key:
        # boto3 takes an API key only from the environment, so this one is added as a header.
        def authorise(request: AWSPreparedRequest, **_: Any) -> None:
            request.headers["Authorization"] = f"Bearer {key.get_secret_value()}"

        client.meta.events.register("before-send", authorise)
    return client


def _keep_http_response(http_response: AWSResponse, parsed: dict[str, Any], **_: Any) -> None:
    """boto3's event stream has no way to interrupt a read, but the response under it has."""
    parsed["http_response"] = http_response.raw


def _without_reasoning(prompt: Prompt) -> Prompt:
    messages = [
        Message(role=message.role, parts=tuple(p for p in message.parts if p.type != "reasoning"))
        for message in prompt.messages
    ]
    return replace(prompt, messages=messages)
