"""Sort what Bedrock, botocore and urllib3 raise into what the agent should do about it."""

import botocore.exceptions as boto
import urllib3.exceptions

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.port import ModelError

CREDENTIALS_ADVICE = (
    "Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
    "or put a Bedrock API key in SAYSO_MODEL_API_KEY."
)
_BAD_CREDENTIALS = ("unrecognizedclient", "invalidsignature", "expiredtoken", "incompletesignature")
_TRANSIENT = ("internalserver", "serviceunavailable", "model")
_BAD_MODEL_ID = ("model identifier", "on-demand throughput", "end of its life")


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
        return ModelError("fatal", f"Bedrock refused the credentials. {CREDENTIALS_ADVICE}")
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


def sdk_error(error: Exception) -> ModelError:
    match error:
        case boto.ClientError(response=response):
            fault = response["Error"]
            code, message = fault.get("Code") or "", fault.get("Message") or ""
            if isinstance(error, boto.EventStreamError):
                # It has no status. One that is none of the API's exceptions is the server's fault.
                return service_error(code, message, 0 if code.endswith("Exception") else 500)
            return service_error(code, message, response["ResponseMetadata"]["HTTPStatusCode"])
        case boto.ReadTimeoutError() | urllib3.exceptions.ReadTimeoutError():
            return failures.stalled()
        case boto.ConnectionError():
            return failures.unreachable()
        case boto.HTTPClientError() | urllib3.exceptions.HTTPError():
            return failures.cut_off()
        case boto.CredentialRetrievalError():
            return ModelError("transient", "The AWS credentials could not be renewed.")
        case _:
            return ModelError(
                "fatal",
                f"The AWS SDK cannot make the call ({type(error).__name__}). {CREDENTIALS_ADVICE}",
            )
