"""Rejects arguments that would send a call to another route than its tool's.

Many SDKs paste values into a URL without encoding them, and many servers decode a path before they
route it. So a value must be harmless as it stands, and also once it is decoded.

The page repeats these checks in `web/src/paths.ts`, and `tests/validator/path_vectors.json` holds
the two together. Only the comparison with other routes is not repeated: a page has no manifest.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from sayso.contracts.base import JsonObject
from sayso.contracts.manifest import Tool
from sayso.manifest.operations import PLACEHOLDER, path_arguments, path_segments, route
from sayso.proposal_validator.reasons import subject

Routes = dict[str, re.Pattern[str]]
"""For each operation, the paths that a server might give to it."""

_DECODINGS = 3
_RULES = {
    r"[\\?#\x00-\x1f\x7f-\x9f\ufeff]": "hold \\, ?, # or a control character",
    r"^\s|\s$": "start or end with a space",
    # Some servers drop what follows a semicolon, and some drop the spaces around dots.
    r"(^|/)[.\s]*(;|/|$)": "be empty or only dots, and nor may any part between slashes",
    r"(?ai)^https?:": "be a URL",
    r"%[0-9a-fA-F]{2}": "be percent-encoded again and again",
}
_VALUE_SLASH = "\0"
"""Stands for a slash that came from an argument. No value that passed `_RULES` holds it."""


def path_faults(tool: Tool, arguments: JsonObject, routes: Routes) -> Iterator[str]:
    fields: Any = tool.arguments.get("properties", {})
    texts, faults = {}, []
    for name, placeholder in path_arguments(tool).items():
        if name in arguments:
            value = arguments[name]
            items = [_text(item) for item in (value if isinstance(value, list) else [value])]
            texts[placeholder] = ",".join(filter(None, items))
            if fault := next(filter(None, map(_fault, items or [""])), None):
                faults.append(f"{subject([name])} goes into a URL's path, so it must not {fault}")
        elif name in fields and not (isinstance(fields[name], dict) and "default" in fields[name]):
            faults.append(f"{subject([name])} is required")
    yield from faults or _filled_path_faults(tool.operation or "", texts, routes)


def _text(value: Any) -> str | None:
    """As JavaScript would write it into a URL. None for what has no one spelling."""
    if isinstance(value, int | float):
        return str(value).lower().removesuffix(".0")
    return value if isinstance(value, str) else None


def _decodings(text: str) -> list[str]:
    """The text as it is sent, and as each of several proxies and servers in a row may read it."""
    readings = [text]
    for _ in range(_DECODINGS):
        readings.append(unquote(readings[-1]))
    return readings


def _fault(text: str | None) -> str | None:
    if text is None:
        return "be null, an object or a list of those"
    decoded = _decodings(text)[-1]
    return next((fault for rule, fault in _RULES.items() if re.search(rule, decoded)), None)


def _filled_path_faults(operation: str, texts: dict[str, str], routes: Routes) -> Iterator[str]:
    """Values that are harmless one by one can still combine, or spell out another route."""
    blank = [route(segment) for segment in path_segments(operation)]
    filled = [
        PLACEHOLDER.sub(lambda placeholder: texts.get(placeholder[1], "{}"), segment)
        for segment in path_segments(operation)
    ]
    for before, segment in zip(blank, filled, strict=True):
        if segment != before and (fault := _fault(segment)):
            yield f"The arguments that share a part of the URL's path must not together {fault}"
            return
    paths = dict.fromkeys(map(_as_routed, zip(*map(_decodings, filled), strict=True)))
    method, blank_path = operation.partition(" ")[0], _as_routed(blank)
    for other, pattern in routes.items():
        # A route that fits whatever the arguments are, such as the tool's own, is not their doing.
        if not pattern.match(blank_path) and any(
            # After an added slash any method counts, since the API may have more than the manifest.
            pattern.match(path) and (_VALUE_SLASH in path or other.startswith(f"{method} "))
            for path in paths
        ):
            yield f"The arguments must not make the URL's path fit another operation, {other}"
            return


def _as_routed(segments: Iterable[str]) -> str:
    """The path without `;parameters`, which routers ignore."""
    return "".join(
        "/" + re.sub(r";[^/]*", "", segment).replace("/", _VALUE_SLASH) for segment in segments
    )


def routes_of(tools: Iterable[Tool]) -> Routes:
    return {tool.operation: _pattern(tool.operation) for tool in tools if tool.operation}


def _pattern(operation: str) -> re.Pattern[str]:
    """A placeholder may take in an argument's slashes, and one that ends the path takes any."""
    first, *others = (
        re.escape(text).replace("/", f"[/{_VALUE_SLASH}]")
        for text in _as_routed(map(route, path_segments(operation))).split("{}")
    )
    if not others:
        return re.compile(f"{first}$", re.IGNORECASE)
    # Atomic groups never backtrack, so a long value cannot make the match slow.
    middle = "".join(f"(?>[^/]+?{text})" for text in others[:-1])
    last = f"[^/]+{others[-1]}$" if others[-1] else "."
    return re.compile(first + middle + last, re.IGNORECASE)
