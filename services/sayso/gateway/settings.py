"""The gateway's settings."""

from typing import Self
from urllib.parse import urlsplit

from pydantic import AnyHttpUrl, ByteSize, Field, SecretStr, field_validator, model_validator

from sayso.event_store.capacity import StoreSettings
from sayso.runtime.settings import CommaSeparated, Seconds, Settings


class TicketSettings(Settings):
    ticket_issuer: str
    ticket_secret: SecretStr | None = Field(default=None, min_length=32)
    """Verifies HS256 tickets."""
    ticket_previous_secret: SecretStr | None = Field(default=None, min_length=32)
    """Also verifies them, while the app changes from it to `ticket_secret`."""
    ticket_jwks_url: AnyHttpUrl | None = None
    """Verifies RS256, ES256 and EdDSA tickets."""
    ticket_max_lifetime: Seconds = 900

    @model_validator(mode="after")
    def _has_one_kind_of_key(self) -> Self:
        if (self.ticket_secret is None) == (self.ticket_jwks_url is None):
            raise ValueError("Set one of SAYSO_TICKET_SECRET and SAYSO_TICKET_JWKS_URL.")
        return self


class GatewaySettings(TicketSettings, StoreSettings):
    allowed_origins: CommaSeparated = Field(min_length=1)
    """The pages that may connect, such as `https://app.example.com`."""
    attachments: bool = False
    """Let users attach files."""
    files_per_minute: int = Field(default=12, ge=1)
    """For one user on one replica."""
    hello_timeout: Seconds = 5
    turns_per_minute: int = Field(default=30, ge=1)
    """For one user on one replica."""
    frames_per_minute: int = Field(default=1_200, ge=1)
    """For one user on one replica."""
    sockets_per_user: int = Field(default=30, ge=1)
    """On one replica."""
    replay_turns: int = Field(default=20, ge=1)
    """Turns that a page gets at first, and each time that it asks for older ones."""
    ag_ui_link_timeout: Seconds = 2
    """How long an AG-UI run waits for links before it finishes without them."""
    ag_ui_max_request_bytes: ByteSize = Field(default=ByteSize(4 * 2**20), gt=0)
    """An AG-UI client sends its whole history with every run."""

    @field_validator("allowed_origins")
    @classmethod
    def _as_browsers_send_them(cls, origins: list[str]) -> list[str]:
        return list(map(_origin, origins))


def _origin(text: str) -> str:
    url = urlsplit(text.lower())
    if not (url.scheme and url.netloc) or url.path not in ("", "/") or "*" in text:
        raise ValueError(f"{text} is not an origin. Write each like https://app.example.com.")
    default_port = {"http": ":80", "https": ":443"}.get(url.scheme, "")
    return f"{url.scheme}://{url.netloc.removesuffix(default_port)}"
