"""Stream a reply from Bedrock, and sort its errors. boto3 blocks, so each call runs in a thread."""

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
from urllib3.exceptions import HTTPError, ReadTimeoutError

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.bedrock import request
from sayso.chat_agent.models.bedrock.reply import read_reply
from sayso.chat_agent.models.port import ModelError, Prompt
from sayso.chat_agent.models.settings import ModelSettings
from sayso.contracts.base import SaysoError
from sayso.contracts.history import Message, ModelReply

_CREDENTIALS_ADVICE = (
    "Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
    "or put a Bedrock API key in SAYSO_MODEL_API_KEY."
)
_BAD_CREDENTIALS = ("unrecognizedclient", "invalidsignature", "expiredtoken", "incompletesignature")
_TRANSIENT = ("internalserver", "serviceunavailable", "model")
_BAD_MODEL_ID = ("model identifier", "on-demand throughput", "end of its life")


class BedrockModel:
    def __init__(self, settings: ModelSettings, concurrency: int) -> None:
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
                return read_reply(prompt, events, lambda t: loop.call_soon_threadsafe(deliver, t))

        def deliver(text: str) -> None:
            if not is_abandoned:
                on_text(text)

        try:
            return await loop.run_in_executor(self._threads, read_in_thread)
        except (boto.BotoCoreError, boto.ClientError, HTTPError) as error:
            raise _sdk_error(error) from error
        except (ParserError, ResponseParserError, struct.error, ValueError, KeyError) as error:
            raise failures.garbled() from error
        finally:
            is_abandoned = True
            if connection is not None:
                # Closing the stream from here would block the event loop until the thread's read
                # returned. `shutdown` ends that read at once. It raises if the stream is over.
                with suppress(ValueError, RuntimeError, OSError):
                    connection.shutdown()


def client_config(settings: ModelSettings, connections: int) -> dict[str, Any]:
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


def _open_client(settings: ModelSettings, connections: int) -> Any:
    session, key = boto3.Session(), settings.model_api_key
    if not (key or os.environ.get("AWS_BEARER_TOKEN_BEDROCK") or session.get_credentials()):
        raise SaysoError(f"No AWS credentials were found. {_CREDENTIALS_ADVICE}")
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


class StaleReasoning(ModelError):
    """Claude's signature on its reasoning covers the prompt before it, and that has changed."""

    def __init__(self) -> None:
        super().__init__("fatal", "Bedrock refused the model's earlier reasoning.")


def service_error(code: str, message: str, status: int) -> ModelError:
    """`code` starts in lower case within a stream, and in upper case before one."""
    code, wording = code.lower(), message.lower()
    if code.startswith(("throttling", "servicequota")) or status == 429:
        return failures.throttled()
    if code.startswith(_TRANSIENT) or status >= 500:
        return failures.overflow() if "too long" in wording else failures.unavailable()
    if code.startswith(_BAD_CREDENTIALS) or "api key" in wording or status == 401:
        return ModelError("fatal", f"Bedrock refused the credentials. {_CREDENTIALS_ADVICE}")
    if "guardrail" in wording:
        return ModelError(
            "fatal",
            "Bedrock cannot use the guardrail. Check SAYSO_MODEL_GUARDRAIL_ID, "
            "SAYSO_MODEL_GUARDRAIL_VERSION and the permission bedrock:ApplyGuardrail.",
        )
    if code.startswith("accessdenied") or status == 403:
        return ModelError(
            "fatal",
            "These AWS credentials may not use the model. Allow them "
            "bedrock:InvokeModelWithResponseStream on it, or change SAYSO_MODEL_ID.",
        )
    if status == 404 or any(phrase in wording for phrase in _BAD_MODEL_ID):
        return ModelError(
            "fatal",
            "Bedrock does not offer this model here. Check SAYSO_MODEL_REGION and SAYSO_MODEL_ID, "
            "which for most models is an inference profile that starts with `global.` or `us.`.",
        )
    if "bound to a different conversation" in wording or "in `thinking` block" in wording:
        return StaleReasoning()
    return failures.refused("Bedrock", message)


def _sdk_error(error: Exception) -> ModelError:
    match error:
        case boto.ClientError(response=response):
            fault = response["Error"]
            code, message = fault.get("Code") or "", fault.get("Message") or ""
            if isinstance(error, boto.EventStreamError):
                # It has no status. One that is none of the API's exceptions is the server's fault.
                return service_error(code, message, 0 if code.endswith("Exception") else 500)
            return service_error(code, message, response["ResponseMetadata"]["HTTPStatusCode"])
        case boto.ReadTimeoutError() | ReadTimeoutError():
            return failures.stalled()
        case boto.ConnectionError():
            return failures.unreachable()
        case boto.HTTPClientError() | HTTPError():
            return failures.cut_off()
        case boto.CredentialRetrievalError():
            return ModelError("transient", "The AWS credentials could not be renewed.")
        case _:
            return ModelError(
                "fatal",
                f"The AWS SDK cannot make the call ({type(error).__name__}). {_CREDENTIALS_ADVICE}",
            )
