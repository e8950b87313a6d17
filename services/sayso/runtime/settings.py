"""Settings come from `SAYSO_*` variables. Each service adds a class of its own."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    FilePath,
    HttpUrl,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from sayso.contracts.base import SaysoError


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _fits_a_header(secret: SecretStr) -> SecretStr:
    # One that was mounted from a file often ends in a newline.
    text = secret.get_secret_value().strip()
    if not (text.isascii() and text.isprintable()):
        raise ValueError("holds a character that no key or token has")
    return SecretStr(text)


def _is_url(endpoint: str) -> str:
    try:
        return str(HttpUrl(endpoint)).rstrip("/")
    except ValidationError:
        raise ValueError("must be a URL that starts with http:// or https://") from None


CommaSeparated = Annotated[list[str], NoDecode, BeforeValidator(_split)]
Endpoint = Annotated[str, AfterValidator(_is_url)]
HeaderSecret = Annotated[SecretStr, AfterValidator(_fits_a_header)]
Seconds = Annotated[float, Field(gt=0)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SAYSO_", env_ignore_empty=True, frozen=True, use_attribute_docstrings=True
    )


class BusSettings(Settings):
    nats_url: CommaSeparated = Field(default=["nats://127.0.0.1:4222"])
    nats_user: str | None = None
    nats_password: SecretStr | None = None
    nats_credentials_file: FilePath | None = None
    nats_ca_file: FilePath | None = None
    nats_cert_file: FilePath | None = None
    nats_key_file: FilePath | None = None
    max_deliveries: int = Field(default=8, ge=1)
    """How often a message may fail before it is dead-lettered."""
    drain_timeout: Seconds = 25
    """How long running work may go on after SIGTERM."""


class ProcessSettings(Settings):
    host: str = "127.0.0.1"
    port: int = Field(default=8080, ge=0, le=65535)
    """For `/healthz`, `/readyz` and `/metrics`, and for the gateway's own routes."""
    metrics_port: int | None = Field(default=None, ge=1, le=65535)
    """Serve `/metrics` only here, so that a firewall can keep it from those who reach `port`."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["json", "console"] = "json"
    log_content: bool = False
    """Also log message text, arguments, results and the text of exceptions."""


S = TypeVar("S", bound=Settings)


def load(settings: type[S], **from_flags: Any) -> S:
    """Read the environment. A fault is reported by the variable's name, without its value."""
    try:
        return settings(**from_flags)
    except ValidationError as error:
        faults = [
            (f"SAYSO_{str(fault['loc'][0]).upper()}: " if fault["loc"] else "")
            + fault["msg"].removeprefix("Value error, ")
            for fault in error.errors()
        ]
        raise SaysoError("\n".join(faults)) from None
