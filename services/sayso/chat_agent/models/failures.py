"""What operators are told when a call fails, in the same words for every vendor.

A vendor's own message is never passed on, because it may quote the conversation or a key.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from sayso.chat_agent.models.port import ModelError, Outage, Throttled
from sayso.contracts.history import Usage

# No vendor has a status of its own for a prompt that is too long, so only the wording tells.
_OVERFLOW = re.compile(
    r"(input|prompt) is too long|context (length|limit|size|window)|too many (input )?tokens"
    r"|input token count.*exceeds|too many total text bytes"
    r"|input tokens exceeds|maximum prompt length",
    re.IGNORECASE,
)
# vLLM names the context length also when it is the room for the reply that does not fit.
_NO_ROOM_FOR_REPLY = re.compile(r"is too large: (\d{1,9}).* has (\d{1,9}) input tokens")
_NUMBER = re.compile(r"\d{1,9}(\.\d+)?")


def overflow() -> ModelError:
    return ModelError("overflow", "The conversation is longer than the model can read.")


def throttled() -> ModelError:
    return Throttled("The model is getting too many requests.")


def unavailable() -> ModelError:
    return Outage("The model's service is failing at the moment.")


def unreachable() -> ModelError:
    return Outage("The model cannot be reached. Check the network and SAYSO_MODEL_ENDPOINT.")


def stalled() -> ModelError:
    return Outage("The model was silent for longer than SAYSO_MODEL_STALL_TIMEOUT allows.")


def cut_off() -> ModelError:
    return Outage("The model's reply broke off.")


def garbled() -> ModelError:
    return ModelError("transient", "The model's reply was malformed.")


def empty(usage: Usage) -> ModelError:
    error = ModelError("transient", "The model sent an empty reply.")
    error.usage = usage
    return error


def from_status(vendor: str, status: int, message: str) -> ModelError:
    if status == 429:
        return throttled()
    if status in (401, 403):
        return ModelError("fatal", f"{vendor} refused the key. Check SAYSO_MODEL_API_KEY.")
    if status in (404, 405):
        advice = "Check SAYSO_MODEL_ID, and SAYSO_MODEL_ENDPOINT if it is set."
        return ModelError("fatal", f"{vendor} does not offer this model. {advice}")
    if status == 413 or _is_overflow(message):
        return overflow()
    if status == 408 or status >= 500:
        return unavailable()
    return refused(vendor, message)


def refused(vendor: str, message: str) -> ModelError:
    """For a request that the vendor calls invalid."""
    if _is_overflow(message):
        return overflow()
    if re.search(r"max_?(completion_|output_?)?tokens|maximum tokens", message, re.IGNORECASE):
        advice = "Lower SAYSO_MODEL_MAX_OUTPUT_TOKENS."
    elif "reasoning_effort" in message:
        advice = "Change or remove `reasoning_effort` in SAYSO_MODEL_EXTRA_FIELDS."
    elif "tool use in streaming mode" in message:
        advice = "This model cannot call tools while it streams. Change SAYSO_MODEL_ID."
    elif re.search(r"(not|n't) support tool|--jinja|tool.choice", message, re.IGNORECASE):
        advice = (
            "Set SAYSO_MODEL_ID to a model that can call tools, and turn them on in its server."
        )
    elif re.search(r"schema|function_?declarations", message, re.IGNORECASE):
        advice = "It does not accept the argument schema of one of the manifest's tools."
    elif re.search(
        r"unrecognized|unknown (name|param)|extra(neous| inputs)", message, re.IGNORECASE
    ):
        advice = "It does not know one of the fields. Check SAYSO_MODEL_EXTRA_FIELDS, if it is set."
    else:
        advice = "Check that SAYSO_MODEL_ID names a model that can stream and call tools."
    return ModelError("fatal", f"{vendor} refused the request. {advice}")


def _is_overflow(message: str) -> bool:
    if sizes := _NO_ROOM_FOR_REPLY.search(message):
        # A summary helps only if the prompt is the larger part.
        return int(sizes[2]) > int(sizes[1])
    return bool(_OVERFLOW.search(message))


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a response asks us to wait. Its headers are looked up in lower case."""
    if _NUMBER.fullmatch(milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if _NUMBER.fullmatch(stated := headers.get("retry-after", "")):
        return float(stated)
    with suppress(ValueError, TypeError, OverflowError):
        return max(0, (parsedate_to_datetime(stated) - datetime.now(UTC)).total_seconds())
    return None
