"""Whether a browser can run a schema's `pattern`, which it reads as `new RegExp(pattern, "u")`."""

import re

import jsonschema_rs
import regress

STEP_LIMIT = jsonschema_rs.FancyRegexOptions(backtrack_limit=200_000)

_PROBE_LENGTH = 40
_LITERAL_START = re.compile(r"\^?((?:[\w:/@ -]|\\[./-])*)")
_GROUP_END = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|(\))")
_INLINE_FLAGS = re.compile(r"(?<!\\)\(\?[ims-]+:")


def is_ecmascript(pattern: str) -> bool:
    try:
        regress.Regex(pattern, "u")
    except (regress.RegressError, UnicodeError):
        return False
    # Only the newest browsers know (?i:...).
    return not _INLINE_FLAGS.search(pattern)


def pattern_fault(pattern: str) -> str | None:
    if not is_ecmascript(pattern):
        return "is not a JavaScript regular expression with the u flag, so a browser cannot run it"
    try:
        backtracks = _backtracks(pattern)
    except jsonschema_rs.ValidationError:
        return "uses syntax that the validator cannot run"
    return "backtracks so much that a short text could freeze the page" if backtracks else None


def _backtracks(pattern: str) -> bool:
    """Tries the usual triggers: a run of one character that ends in a mismatch."""
    # Our engine backtracks only for lookarounds. One that always passes is added to each group,
    # so that the pattern runs as it would in a browser.
    slowed = _GROUP_END.sub(lambda end: r"(?!\u0001))" if end[1] else end[0], f"(?:{pattern})")
    probe = jsonschema_rs.Draft202012Validator({"pattern": slowed}, pattern_options=STEP_LIMIT)
    start = _LITERAL_START.findall(pattern)[0].replace("\\", "")
    return any(
        isinstance(error.kind, jsonschema_rs.ValidationErrorKind.BacktrackLimitExceeded)
        for character in set(pattern + "aA0 ")
        for error in probe.iter_errors(start + character * _PROBE_LENGTH + "\n\0")
    )
