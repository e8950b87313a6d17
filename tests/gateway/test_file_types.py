"""A file's type comes from its content."""

import pytest

from sayso.gateway.file_types import Unacceptable, identify
from tests.support.files import image, noise, pdf

ACCEPTED = {
    "png": (image("PNG"), "image/png", 300),
    "jpeg": (image("JPEG", (1500, 1000)), "image/jpeg", 2000),
    "gif": (image("GIF"), "image/gif", 300),
    "webp": (image("WEBP", (8000, 600)), "image/webp", 5000),
    "pdf": (pdf(3), "application/pdf", 7500),
    "a spreadsheet's CSV": ("\ufeffname;é\r\n".encode(), "text/plain", 4),
    "svg": (b'<svg onload="alert(1)"/>', "text/plain", 8),
    "text that starts like a GIF": (b"GIF89a is a format", "text/plain", 6),
}
REFUSED = {
    "zip": (b"PK\x03\x04\x00\x00", "is not a PNG"),
    "bmp": (image("BMP"), "is not a PNG"),
    "utf-16": ("Hello".encode("utf-16"), "text in UTF-8"),
    "latin-1": ("café".encode("latin-1"), "text in UTF-8"),
    "too wide": (image(size=(8001, 1)), "8,000 pixels"),
    "half an image": (noise(100)[:9000], "damaged image"),
    "half a pdf": (pdf()[:100], "damaged or needs a password"),
    "locked pdf": (pdf(password="secret"), "damaged or needs a password"),
}


@pytest.mark.parametrize("name", ACCEPTED)
def test_accepted(name):
    content, media_type, tokens = ACCEPTED[name]
    assert identify(content) == (media_type, tokens)


@pytest.mark.parametrize("name", REFUSED)
def test_refused_with_the_cause(name):
    content, cause = REFUSED[name]
    with pytest.raises(Unacceptable, match=cause):
        identify(content)
