"""JSON as clients really send it: with half an emoji, nested too deeply, or in the wrong shape."""

import re

from pydantic import ValidationError

_ESCAPE = re.compile(
    r"""
      \\u[dD][89abAB]\w\w \\u[dD][c-fC-F]\w\w   # Both halves of a surrogate pair
    | (?P<half> \\u[dD][89a-fA-F]\w\w )         # One half alone
    | \\.                                       # Any other escape, such as that of a backslash
    """,
    re.VERBOSE,
)
_TOKEN = re.compile(
    r"""
      "id" \s*:\s* "(?P<id> [A-Za-z0-9_-]{1,64} )"
    | " (?: [^"\\] | \\. )*+ "?                 # Any other string, whose brackets do not count
    | (?P<opens> [\[{] ) | (?P<closes> [\]}] )
    """,
    re.VERBOSE | re.DOTALL,
)


def well_formed(text: str) -> str:
    """Replace each half of an emoji with U+FFFD.

    JavaScript leaves such a half when it cuts a string, and writes it as an escape that our
    parser refuses, since it is not Unicode text.
    """
    return _ESCAPE.sub(lambda escape: "\ufffd" if escape["half"] else escape[0], text)


def top_level_id(text: str) -> str | None:
    """The `id` of a frame that no parser will read."""
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += bool(token["opens"]) - bool(token["closes"])
        if token["id"] and depth == 1:
            return token["id"]
    return None


def explain(error: ValidationError, *within: str) -> str:
    """Names the field, and never quotes its value."""
    fault = error.errors(include_input=False, include_url=False)[0]
    field = ".".join(map(str, (*within, *fault["loc"])))[:100]
    cause = "Unknown type" if fault["type"] == "union_tag_invalid" else fault["msg"]
    return f"{field}: {cause}." if field else f"{cause}."
