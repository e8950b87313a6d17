"""What `sayso dev` was asked for."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from pydantic import AnyHttpUrl, ValidationError

from sayso.contracts.base import SaysoError


class Model(StrEnum):
    offline = "offline"
    bedrock = "bedrock"
    gemini = "gemini"
    vertex = "vertex"
    openai = "openai"
    azure = "azure"


@dataclass(frozen=True)
class Options:
    port: int
    data_dir: Path
    model: Model
    manifest: Path | None
    """Given for the user's own app. Without it, the demo runs."""
    origins: tuple[str, ...]
    script: str | None = None
    """MODULE:NAME of what the offline stand-in follows in place of its own rules."""

    def __post_init__(self) -> None:
        if self.script and self.model is not Model.offline:
            raise SaysoError(f"--script is for the offline stand-in, not for --model {self.model}.")
        if self.manifest and not self.origins:
            raise SaysoError(
                "Say where your app's page is served, as in --allow-origin http://localhost:5173"
            )


def origin_of(url: str) -> str:
    """As a browser would send it, so that an address pasted with its path works too."""
    try:
        parsed = AnyHttpUrl(url)
    except ValidationError:
        parsed = None
    if parsed is None or "*" in str(parsed.host):
        raise SaysoError(
            f"--allow-origin {url}: give the address of one site, such as http://localhost:5173"
        )
    is_default = parsed.port == {"http": 80, "https": 443}[parsed.scheme]
    return f"{parsed.scheme}://{parsed.host}" + ("" if is_default else f":{parsed.port}")
