"""Says what an uploaded file is by its content, never by its name, and what it costs to read."""

import logging
from io import BytesIO
from math import ceil
from typing import Any, NamedTuple

from PIL import Image, UnidentifiedImageError
from pypdf import PdfReader

from sayso.contracts.attachments import IMAGE_PIXELS, PDF, TEXT
from sayso.contracts.limits import BYTES_PER_TOKEN

# Its warnings quote the file, and logs must hold no content.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)

_IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
# Like the estimate of the rest of a history, these err high. Vendors shrink a large image.
_PIXELS_PER_TOKEN = 750
_LEAST_IMAGE_TOKENS, _MOST_IMAGE_TOKENS = 300, 5_000
_TOKENS_PER_PAGE = 2_500


class FileType(NamedTuple):
    media_type: str
    tokens: int


class Unacceptable(Exception):
    """The message follows the file's name in a sentence for the user."""


def identify(content: bytes) -> FileType:
    if content.startswith(b"%PDF-"):
        return _pdf(content)
    return _image(content) or _text(content)


def _image(content: bytes) -> FileType | None:
    too_large = Unacceptable(f"is more than {IMAGE_PIXELS:,} pixels wide or high.")
    try:
        with Image.open(BytesIO(content), formats=_IMAGE_FORMATS) as image:
            image.verify()
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError:
        raise too_large from None
    except Exception:  # A damaged image can make Pillow raise nearly anything.
        raise Unacceptable("is a damaged image.") from None
    if max(image.size) > IMAGE_PIXELS:
        raise too_large
    tokens = ceil(image.width * image.height / _PIXELS_PER_TOKEN)
    # Phones write JPEGs with a second picture in them, which Pillow calls MPO.
    kind = str(image.format).lower().replace("mpo", "jpeg")
    return FileType(f"image/{kind}", min(max(tokens, _LEAST_IMAGE_TOKENS), _MOST_IMAGE_TOKENS))


def _pdf(content: bytes) -> FileType:
    try:
        catalog: Any = PdfReader(BytesIO(content)).root_object
        pages = int(catalog["/Pages"]["/Count"])
    except Exception:  # The same holds for pypdf.
        raise Unacceptable("is a PDF that is damaged or needs a password.") from None
    return FileType(PDF, min(max(pages, 1), len(content)) * _TOKENS_PER_PAGE)


def _text(content: bytes) -> FileType:
    try:
        if "\0" not in content.decode():
            return FileType(TEXT, ceil(len(content) / BYTES_PER_TOKEN))
    except UnicodeDecodeError:
        pass
    raise Unacceptable("is not a PNG, JPEG, GIF or WebP image, a PDF, or text in UTF-8.")
