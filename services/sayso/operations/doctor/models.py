"""Checks access to the models, with one short call to each."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, suppress

from sayso.chat_agent.models.choose import FallbackModel, open_model
from sayso.chat_agent.models.port import Model, ModelError, Prompt
from sayso.chat_agent.models.settings import ModelChoice, ModelSettings
from sayso.contracts.base import SaysoError
from sayso.contracts.history import Message, Text
from sayso.contracts.manifest import Tool
from sayso.decorator.settings import LinkSettings, Mode
from sayso.manifest.loading import load_manifest
from sayso.operations.doctor.findings import Finding, is_set
from sayso.operations.terminal import count
from sayso.proposal_validator.settings import ValidatorSettings
from sayso.runtime.settings import load

_TIMEOUT_SECONDS = 40
_LONGEST_QUOTE = 500
_GREETING = Message(role="user", parts=(Text(text="Reply with the one word: ready"),))
_DECORATORS_NAMES = {
    "SAYSO_MODEL_API_KEY": "SAYSO_GEMINI_API_KEY",
    "SAYSO_MODEL_ENDPOINT": "SAYSO_GEMINI_ENDPOINT",
    "SAYSO_MODEL_ID": "SAYSO_DECORATOR_MODEL",
}


async def check_chat_model() -> AsyncIterator[Finding]:
    if not is_set("SAYSO_MODEL*"):
        yield Finding("skip", "SAYSO_MODEL is not set. Set it to `bedrock` to check the default.")
        return
    tools: list[Tool] = []
    with suppress(SaysoError):  # The manifest has a check of its own.
        tools = load_manifest(load(ValidatorSettings).manifest).tools
    settings = load(ModelSettings)
    for number, choice in enumerate([settings, *settings.model_fallbacks]):
        try:
            model = FallbackModel(number, choice, 1) if number else open_model(choice, 1)
        except SaysoError as error:
            yield Finding("fail", str(error))
            continue
        yield await _call(model, choice, tools)
        if settings.model_guardrail_id and not choice.model_guardrail_id:
            yield Finding("warn", f"{model.name} has no guardrail, unlike the first model.")


async def check_decorator_model() -> AsyncIterator[Finding]:
    links = load(LinkSettings)
    if links.mode is Mode.rules:
        yield Finding("skip", "The decorator uses its rules alone, and no model.")
        return
    if links.gemini_api_key is None:
        raise SaysoError(f"The mode `{links.mode}` needs SAYSO_GEMINI_API_KEY.")
    # Made without reading the environment, whose SAYSO_MODEL_* are the chat model's.
    settings = ModelSettings.model_construct(
        model="gemini",
        model_id=links.decorator_model,
        model_endpoint=links.gemini_endpoint,
        model_api_key=links.gemini_api_key,
    )
    level, text = await _call(open_model(settings, 1), settings, [])
    for chat_name, own_name in _DECORATORS_NAMES.items():
        text = text.replace(chat_name, own_name)
    yield Finding(level, text)


async def _call(model: Model, settings: ModelChoice, tools: Sequence[Tool]) -> Finding:
    """The call includes the tools, because a vendor can refuse a schema that is valid."""
    prompt = Prompt("This is a health check.", tools, [_GREETING])
    try:
        async with aclosing(model), asyncio.timeout(_TIMEOUT_SECONDS):
            await model.reply(prompt, lambda _: None)
    except ModelError as error:
        cause = f" ({error.cause})" if error.cause else ""
        return Finding("fail", f"{model.name}: {error}{_vendors_words(error, settings) or cause}")
    except TimeoutError:
        return Finding("fail", f"{model.name}: No answer within {_TIMEOUT_SECONDS} s.")
    accepted = f", and accepts the manifest's {count(len(tools), 'tool')}" if tools else ""
    return Finding("ok", f"{model.name} answers{accepted}.")


def _vendors_words(error: ModelError, settings: ModelChoice) -> str:
    """This prompt holds nothing private for the vendor to quote, but it may quote the key."""
    words = error.vendor_text
    if settings.api_key:
        words = words.replace(settings.api_key.get_secret_value(), "[the key]")
    return f' The vendor says: "{words[:_LONGEST_QUOTE]}"' if words else ""
