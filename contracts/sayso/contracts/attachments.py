"""The files that a user attaches to a message. The log holds only what is said of them here."""

from typing import Annotated

from pydantic import StringConstraints

from sayso.contracts.base import Id, Record, optional

FILE_BYTES = 3_500_000
"""Bedrock takes 3.75 MB in an image."""
FILES_PER_MESSAGE = 4
"""Gemini takes 20 MB in a request, and base64 makes each file a third larger."""
IMAGE_PIXELS = 8_000
"""On each side, which is Bedrock's limit."""
PIECE_BYTES = 90_000
"""A file travels in pieces, each of which fits in a frame as base64."""

PDF = "application/pdf"
TEXT = "text/plain"

FileName = Annotated[str, StringConstraints(min_length=1, max_length=255)]


class Attachment(Record):
    id: Id
    name: str
    """Within a conversation, no two files have the same. A call's arguments name a file by it."""
    media_type: str
    """By its content: `image/png`, `image/jpeg`, `image/gif`, `image/webp`, `application/pdf` or
    `text/plain`."""
    size: int
    tokens: int
    """An estimate of what it costs a model to read."""
    too_long: bool = optional(False)
    """It does not fit the context budget, so no model is shown it. A call can still upload it."""
