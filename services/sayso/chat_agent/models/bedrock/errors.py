"""Sort the errors of Bedrock and of boto3, and say what to do about each."""

import botocore.exceptions as boto
from urllib3.exceptions import HTTPError, ReadTimeoutError

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.port import ModelError, Outage

CREDENTIALS_ADVICE = (
    "Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
    "or put a Bedrock API key in SAYSO_MODEL_API_KEY."
)
_BAD_CREDENTIALS = ("unrecognizedclient", "invalidsignature", "expiredtoken", "incompletesignature")
_TRANSIENT = ("internalserver", "serviceunavailable", "model")
_BAD_MODEL_ID = ("model identifier", "on-demand throughput", "end of its life")

# A new account meets these. Most come as "access denied", so only the wording tells them apart.
_FIRST_RUN_ADVICE = {
    "marketplace": (
        "The AWS account has not subscribed to this model. Have someone with the permission "
        "aws-marketplace:Subscribe call it once, and try again after a few minutes."
    ),
    "use case details": (
        "Anthropic's models need a form about your use case. Fill it in once, in the Bedrock "
        "console's model catalog."
    ),
    "prompt caching": (
        "This model has no prompt cache. Set SAYSO_MODEL_PROMPT_CACHE to false, or change "
        "SAYSO_MODEL_ID."
    ),
    "service control policy": (
        "A policy of your AWS organisation forbids this call. If it limits regions, set "
        "SAYSO_MODEL_ID to a profile that stays in them, such as `eu.` in place of `global.`."
    ),
    **dict.fromkeys(
        ("not available for this account", "have access to the model"),
        "The AWS account does not have this model. Ask AWS for access, or change SAYSO_MODEL_ID.",
    ),
}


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
    for phrase, advice in _FIRST_RUN_ADVICE.items():
        if phrase in wording:
            return ModelError("fatal", advice)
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
                status = 0 if code.endswith("Exception") else 500
                return service_error(code, message, status).with_details(message)
            http = response["ResponseMetadata"]
            failure = service_error(code, message, http["HTTPStatusCode"])
            return failure.with_details(message, failures.retry_after(http["HTTPHeaders"]))
        case boto.ReadTimeoutError() | ReadTimeoutError():
            return failures.stalled()
        case boto.ConnectionError():
            return failures.unreachable()
        case boto.HTTPClientError() | HTTPError():
            return failures.cut_off()
        case boto.CredentialRetrievalError():
            return Outage("The AWS credentials could not be renewed.")
        case _:
            return ModelError(
                "fatal",
                f"The AWS SDK cannot make the call ({type(error).__name__}). {CREDENTIALS_ADVICE}",
            )
