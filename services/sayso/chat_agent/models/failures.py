"""What users and operators are told when a call fails, in the same words for every vendor.

A vendor's own message is never passed on, because it may quote the conversation or a key.
"""

import re

from sayso.chat_agent.models.port import ModelError

# No vendor has a status of its own for a prompt that is too long, so only the wording tells.
_OVERFLOW = re.compile(
    r"(input|prompt) is too long|context (length|limit|size|window)|too many (input )?tokens"
    r"|input token count.*exceeds|too many total text bytes",
    re.IGNORECASE,
)


def overflow() -> ModelError:
    return ModelError("overflow", "The conversation is longer than the model can read.")


def throttled() -> ModelError:
    return ModelError("transient", "The model is getting too many requests.")


def unavailable() -> ModelError:
    return ModelError("transient", "The model's service is failing at the moment.")


def unreachable() -> ModelError:
    return ModelError(
        "transient", "The model cannot be reached. Check the network and SAYSO_MODEL_ENDPOINT."
    )


def stalled() -> ModelError:
    return ModelError(
        "transient", "The model was silent for longer than SAYSO_MODEL_STALL_TIMEOUT allows."
    )


def cut_off() -> ModelError:
    return ModelError("transient", "The model's reply broke off.")


def garbled() -> ModelError:
    return ModelError("transient", "The model's reply was malformed.")


def from_status(vendor: str, status: int, message: str) -> ModelError:
    if status == 429:
        return throttled()
    if status in (401, 403):
        return ModelError("fatal", f"{vendor} refused the key. Check SAYSO_MODEL_API_KEY.")
    if status in (404, 405):
        advice = "Check SAYSO_MODEL_ID, and SAYSO_MODEL_ENDPOINT if it is set."
        return ModelError("fatal", f"{vendor} does not offer this model. {advice}")
    if status == 413 or _OVERFLOW.search(message):
        return overflow()
    if status == 408 or status >= 500:
        return unavailable()
    return refused(vendor, message)


def refused(vendor: str, message: str) -> ModelError:
    """For a request that the vendor calls invalid."""
    if _OVERFLOW.search(message):
        return overflow()
    if re.search(r"max_?(completion_|output_?)?tokens|maximum tokens", message, re.IGNORECASE):
        advice = "Lower SAYSO_MODEL_MAX_OUTPUT_TOKENS."
    elif re.search(r"(not|n't) support tool|--jinja|tool.choice", message, re.IGNORECASE):
        advice = (
            "Set SAYSO_MODEL_ID to a model that can call tools, and turn them on in its server."
        )
    elif re.search(r"schema|function_?declarations", message, re.IGNORECASE):
        advice = "It does not accept the argument schema of one of the manifest's tools."
    else:
        advice = "Check that SAYSO_MODEL_ID names a model that can stream and call tools."
    return ModelError("fatal", f"{vendor} refused the request. {advice}")
