"""The app's objects in a response, by its tool's `links`, and those that an answer may mention.

`web/src/objects/` reads a response by the same rules, and tests hold the two together.
"""

import html
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote, urljoin

from pydantic import JsonValue
from pydantic_core import Url, to_json

from sayso.contracts.limits import OBJECTS_PER_RESULT, REPORTED_BYTES
from sayso.contracts.links import AppObject
from sayso.contracts.manifest import LinkRule
from sayso.contracts.names import NameFilter, filters_of, held_by, key_of

FIELD = re.compile(r"\{([^{}]+)\}")
"""A field's place in a template."""

_NAME_CHARACTERS = 300
_URL_CHARACTERS = 2_000
# Browsers read a backslash as a slash and skip line breaks, so such a URL is not what it seems.
_MISLEADING = re.compile(r"[\\\x00-\x1f]")


class Found(NamedTuple):
    """What one result holds."""

    objects: tuple[AppObject, ...] = ()
    omitted_names: tuple[NameFilter, ...] = ()
    """The names of the objects that did not fit, or that have no page in the app."""


def objects_in(
    response: JsonValue,
    rules: Sequence[LinkRule],
    origin: str,
    room: int = REPORTED_BYTES,
    arguments: JsonValue = None,
) -> Found:
    """A relative URL is resolved against `origin`. `held_to` then drops those of other sites."""
    # The rules with the fewest objects go first, so that a long list does not crowd them out.
    groups = sorted((_by_rule(response, rule, origin, arguments) for rule in rules), key=len)
    every = _merged(each for group in groups for each in group)
    return within_limits(Found(tuple(every)), room)


def within_limits(found: Found, room: int = REPORTED_BYTES) -> Found:
    """The first objects that have a URL, for as long as they fit in `room` bytes."""
    kept, omitted = list[AppObject](), list[str]()
    for each in found.objects:
        room -= len(to_json(each)) + 1 if each.url else 0
        if each.url and room >= 0 and len(kept) < OBJECTS_PER_RESULT:
            kept.append(each)
        else:
            omitted += each.names
    return Found(tuple(kept), found.omitted_names + filters_of(omitted))


def held_to(origins: Collection[str], found: Found) -> Found:
    """Only the objects whose page is on one of these origins."""
    own = tuple(f"{origin}/" for origin in origins)
    kept, omitted = list[AppObject](), list[str]()
    for each in found.objects:
        if (url := _resolved(each.url, "")).startswith(own):
            kept.append(each.model_copy(update={"url": url}))
        else:
            omitted += each.names
    return Found(tuple(kept), found.omitted_names + filters_of(omitted))


def mentioned(
    text: str, objects: Sequence[AppObject], omitted_names: Iterable[NameFilter] = ()
) -> tuple[AppObject, ...]:
    """The objects that `text` may mention, and all that share a name with one of those.

    This errs towards too many, and the decorator decides. A name that an omitted object may have
    too is taken away, since the decorator could not see that it is in doubt.
    """
    readings = {key_of(text), key_of(html.unescape(text))}
    keyed = [(each, {name: key_of(name) for name in each.names}) for each in objects]
    wanted: set[str] = set()
    for _, keys in keyed:
        if any(key in reading for key in keys.values() for reading in readings):
            wanted.update(keys.values())
    doubtful = held_by(omitted_names, wanted)
    chosen = (
        (each, tuple(name for name, key in keys.items() if key not in doubtful))
        for each, keys in keyed
        if not wanted.isdisjoint(keys.values())
    )
    return tuple(each.model_copy(update={"names": names}) for each, names in chosen if names)


def _by_rule(
    response: JsonValue, rule: LinkRule, origin: str, arguments: JsonValue
) -> list[AppObject]:
    found = []
    for record in _records(response, rule.objects.split(".") if rule.objects else []):
        fields = record | {"arguments": arguments}
        filled = (_filled(name, fields) for name in rule.names)
        if names := tuple(name for name in filled if 0 < len(name) <= _NAME_CHARACTERS):
            url = _filled(rule.url, fields, in_url=not FIELD.fullmatch(rule.url))
            title = _filled(rule.title or "", fields)[:_NAME_CHARACTERS]
            found.append(AppObject(names=names, url=_resolved(url, origin), title=title or None))
    return _merged(found)


def _records(value: JsonValue, path: Sequence[str]) -> Iterator[dict[str, JsonValue]]:
    if isinstance(value, list):
        for item in value:
            yield from _records(item, path)
    elif isinstance(value, dict):
        yield from _records(value.get(path[0]), path[1:]) if path else [value]


def _merged(objects: Iterable[AppObject]) -> list[AppObject]:
    """The same URL is the same object, which has all of the names and the first title."""
    by_url: dict[str, list[AppObject]] = {}
    for each in objects:
        by_url.setdefault(each.url, []).append(each)
    return [
        AppObject(
            names=tuple(dict.fromkeys(name for each in same for name in each.names)),
            url=url,
            title=same[0].title,
        )
        for url, same in by_url.items()
    ]


def _filled(template: str, fields: dict[str, JsonValue], *, in_url: bool = False) -> str:
    """Empty if one of the template's fields has no value."""
    values = {path: _text_at(fields, path) for path in FIELD.findall(template)}
    if not all(values.values()) or (in_url and {".", ".."} & set(values.values())):
        return ""
    if in_url:
        values = {path: quote(value, safe="!*'()") for path, value in values.items()}
    return FIELD.sub(lambda field: values[field[1]], template)


def _text_at(value: JsonValue, path: str) -> str:
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() if type(value) in (str, int) else ""


def _resolved(url: str, origin: str) -> str:
    """As a browser would write it. Empty unless it is a plain web address."""
    if not url or _MISLEADING.search(url):
        return ""
    try:
        parsed = Url(url if re.match("https?://", url, re.I) else urljoin(f"{origin}/", url))
    except ValueError:
        return ""
    is_plain = parsed.scheme in ("http", "https") and not (parsed.username or parsed.password)
    return str(parsed) if is_plain and len(str(parsed)) <= _URL_CHARACTERS else ""
