"""The decorator's settings."""

from enum import StrEnum
from string import Formatter
from typing import Self

from pydantic import (
    DirectoryPath,
    Field,
    FilePath,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from sayso.decorator.targets import Targets
from sayso.runtime.settings import CommaSeparated, Endpoint, HeaderSecret, Seconds, Settings

_PLACEHOLDERS = {
    "page_url": ("projectId", "fileId", "pageNumber"),
    "book_url": ("documentSlug",),
    "chapter_url": ("documentSlug", "chapterSlug"),
    "section_url": ("documentSlug", "chapterSlug", "sectionId"),
}


class Mode(StrEnum):
    rules = "rules"
    hybrid = "hybrid"
    model = "model"


class LinkSettings(Settings):
    """What the service and `sayso decorate` share."""

    page_url: str = Targets.page_url
    book_url: str = Targets.book_url
    chapter_url: str = Targets.chapter_url
    section_url: str = Targets.section_url
    decorator_max_characters: int = Field(default=50_000, ge=1)
    """A longer answer goes out undecorated."""
    decorator_kind_timeout: Seconds = 5
    """An answer goes out without the links of a kind of reference that takes longer."""
    decorator_mode: Mode | None = None
    """By default `hybrid` if there is a Gemini key, and `rules` if not."""
    decorator_model: str = "gemini-3.5-flash-lite"
    decorator_model_timeout: Seconds = 1.5
    gemini_api_key: HeaderSecret | None = None
    gemini_endpoint: Endpoint | None = None

    @field_validator(*_PLACEHOLDERS)
    @classmethod
    def _is_a_template(cls, template: str, info: ValidationInfo) -> str:
        known = _PLACEHOLDERS[str(info.field_name)]
        for literal, name, *formatting in Formatter().parse(template):
            if name is not None and (name not in known or any(formatting)):
                raise ValueError(f"The placeholders are {', '.join(f'{{{n}}}' for n in known)}.")
            if any(character.isspace() or character in "()<>|\\`\"'" for character in literal):
                raise ValueError("Percent-encode spaces, quotes and any of ( ) < > | \\.")
        if not template.startswith(("/", "#", "?", "http://", "https://")):
            raise ValueError("Start it with /, #, ?, http:// or https://.")
        return template

    @property
    def targets(self) -> Targets:
        return Targets(self.page_url, self.book_url, self.chapter_url, self.section_url)

    @property
    def mode(self) -> Mode:
        return self.decorator_mode or (Mode.hybrid if self.gemini_api_key else Mode.rules)


class DecoratorSettings(LinkSettings):
    source_address: str | None = None
    """Your app's gRPC plan service, as `host:port`."""
    source_tls: bool = False
    source_ca_file: FilePath | None = None
    """Trusted in place of the usual roots. It turns TLS on."""
    source_token: HeaderSecret | None = None
    """The service's own credential, sent as a bearer token."""
    source_timeout: Seconds = 2
    source_folder: DirectoryPath | None = None
    """Holds `plans/` and `books/`, for teams without a plan service."""
    books: CommaSeparated = Field(default_factory=list)
    """The ids of the catalog's books, the default first."""
    redis_url: SecretStr | None = None
    cache_ttl: int = Field(default=3600, ge=1)
    decorator_concurrency: int = Field(default=32, ge=1)

    @field_validator("source_address")
    @classmethod
    def _is_not_a_url(cls, address: str | None) -> str | None:
        if address and address.startswith(("http://", "https://", "grpc://")):
            raise ValueError("Write it as host:port. For TLS, set SAYSO_SOURCE_TLS=true.")
        return address

    @model_validator(mode="after")
    def _has_one_source_at_most(self) -> Self:
        if self.source_address and self.source_folder:
            raise ValueError("Set only one of SAYSO_SOURCE_ADDRESS and SAYSO_SOURCE_FOLDER.")
        return self
