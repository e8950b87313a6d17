"""What to leave out of a prompt when a model refuses it, and its files may be the cause.

No vendor's API says what a model can read, and each words its refusal differently. So the request
is made again with fewer kinds of file. That way no file can break the turns that follow it.
"""

import re
from collections.abc import Mapping

from sayso.chat_agent.models.port import ModelError, Throttled
from sayso.contracts.attachments import PDF, Attachment

_LEAST_READ_FIRST = ("image/gif", PDF, "image/")
# llama.cpp refuses an image with status 500, which would otherwise count as an outage.
_ABOUT_FILES = re.compile(r"image|pdf|multimodal|vision", re.IGNORECASE)


def fewer_files(
    contents: Mapping[Attachment, bytes], error: ModelError
) -> dict[Attachment, bytes] | None:
    """None if leaving files out would not help."""
    is_refusal = error.kind == "fatal" or _ABOUT_FILES.search(error.vendor_text)
    if not is_refusal or isinstance(error, Throttled):
        return None
    for kind in _LEAST_READ_FIRST:
        rest = {
            file: data for file, data in contents.items() if not file.media_type.startswith(kind)
        }
        if len(rest) < len(contents):
            return rest
    return None
