"""Which models the agent talks to."""

from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import from_json
from pydantic_settings import NoDecode

from sayso.contracts.base import JsonObject
from sayso.runtime.settings import Endpoint, HeaderSecret, Seconds, Settings

Vendor = Literal["bedrock", "gemini", "vertex", "openai", "azure"]

_SENT_BY_SAYSO = {"model", "stream", "messages", "contents", "system", "systemInstruction", "tools"}


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _parsed(value: object) -> object:
    if not isinstance(value, str):
        return value
    try:
        return from_json(value.removeprefix("\ufeff"), allow_inf_nan=False)
    except ValueError as error:
        raise ValueError(f"is not JSON: {error}") from None


class ModelChoice(BaseModel):
    """One model, and how to reach it."""

    model: Annotated[Vendor, BeforeValidator(_lower)] = "bedrock"
    model_id: str | None = None
    """Bedrock, Gemini and Vertex AI have a default. On Azure it is the deployment's name."""
    model_endpoint: Endpoint | None = None
    """Replaces the vendor's address. For an OpenAI-compatible server it usually ends in `/v1`."""
    model_region: str | None = None
    """For Bedrock, by default the AWS configuration's or `us-east-1`. For Vertex AI, `global`."""
    model_api_key: HeaderSecret | None = None
    """Without it, Bedrock and Vertex AI use their cloud's usual credentials."""
    model_max_output_tokens: int = Field(default=8192, ge=1)
    model_stall_timeout: Seconds = 60
    """How long the model may stay silent before the call counts as failed."""
    model_extra_fields: Annotated[JsonObject, NoDecode, BeforeValidator(_parsed)] = {}
    """Added to every request, in the vendor's own format."""
    model_prompt_cache: bool | None = None
    """Bedrock only. By default on for the ids of Claude and Nova models."""
    model_guardrail_id: str | None = None
    model_guardrail_version: str | None = None

    @property
    def api_key(self) -> SecretStr | None:
        return self.model_api_key

    @field_validator("model_extra_fields")
    @classmethod
    def _leave_the_conversation_alone(cls, fields: JsonObject) -> JsonObject:
        if taken := sorted(fields.keys() & _SENT_BY_SAYSO):
            raise ValueError(f"cannot replace `{taken[0]}`, which Sayso sends itself")
        return fields

    @model_validator(mode="after")
    def _guardrail_applies(self) -> Self:
        if (self.model_guardrail_id is None) != (self.model_guardrail_version is None):
            raise ValueError(
                "Set SAYSO_MODEL_GUARDRAIL_ID and SAYSO_MODEL_GUARDRAIL_VERSION together."
            )
        if self.model_guardrail_id and self.model != "bedrock":
            raise ValueError("SAYSO_MODEL_GUARDRAIL_ID works only with SAYSO_MODEL=bedrock.")
        return self


class FallbackChoice(ModelChoice):
    """An entry of SAYSO_MODEL_FALLBACKS. Its keys are the fields above, without `model_`.

    It takes nothing from the first model's settings, so a key never goes to another's endpoint.
    """

    model_config = ConfigDict(
        alias_generator=lambda name: name.removeprefix("model_"), extra="forbid", frozen=True
    )

    model: Annotated[Vendor, BeforeValidator(_lower)]


def about_fallback(number: int, message: str) -> str:
    """Reword a message that names the first model's variables, to name a fallback's keys."""
    for name in sorted(ModelChoice.model_fields, key=len, reverse=True):
        message = message.replace(f"SAYSO_{name.upper()}", f"`{name.removeprefix('model_')}`")
    return f"Fallback {number}: {message}"


def _fallbacks(value: object) -> list[FallbackChoice]:
    entries = _parsed(value)
    if not isinstance(entries, list | tuple):
        raise ValueError('must be a JSON list, such as [{"model": "gemini", "api_key": "..."}]')
    choices = []
    for number, entry in enumerate(entries, 1):
        try:
            choices.append(FallbackChoice.model_validate(entry))
        except ValidationError as error:
            fault = error.errors()[0]
            key = f"`{fault['loc'][0]}`: " if fault["loc"] else ""
            message = key + fault["msg"].removeprefix("Value error, ")
            raise ValueError(about_fallback(number, message)) from None
    return choices


class ModelSettings(Settings, ModelChoice):
    gemini_api_key: HeaderSecret | None = None
    """The decorator's key, which serves the agent too if `model_api_key` is not set."""
    model_fallbacks: Annotated[list[FallbackChoice], NoDecode, BeforeValidator(_fallbacks)] = []
    """The models that take over, in this order, while the first is throttled or down."""
    model_cooldown: Seconds = 30
    """How long a model that failed is passed over, if there is another."""

    @property
    def api_key(self) -> SecretStr | None:
        return self.model_api_key or (self.gemini_api_key if self.model == "gemini" else None)
