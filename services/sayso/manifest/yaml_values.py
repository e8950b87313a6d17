"""Builds JSON values from YAML, by the rules of YAML 1.2, which OpenAPI prescribes.

PyYAML's own loaders follow 1.1, where `no` is false, `1:30` is 90 and `2026-01-31` is a date. They
also drop duplicate keys silently, expand aliases without limit, and are several times slower.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import yaml

MakeObject = Callable[[list[tuple[str, Any]]], dict[str, Any]]

_MAX_DEPTH = 200
_MAX_REPEATED_VALUES = 2_000_000
_WORDS = {
    spelling: value
    for word, value in {"null": None, "~": None, "": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]+)|(?P<prefixed>0x[0-9a-fA-F]+|0o[0-7]+)"
    r"|[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
)


def parse_yaml(text: str, make_object: MakeObject) -> Any:
    """Raises `yaml.YAMLError`."""
    events = yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    builder, document = _Builder(events, make_object), None
    for event in events:
        if isinstance(event, yaml.NodeEvent) and (value := builder.build(event, 0)) is not None:
            if document is not None:
                _refuse(event, "a second document starts here, and a file may hold only one")
            document = value
    return document


class _Builder:
    def __init__(self, events: Iterator[Any], make_object: MakeObject) -> None:
        self._events = events
        self._make_object = make_object
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0
        self._repeated_values = 0

    def build(self, event: Any, depth: int) -> Any:
        kind, values_before = type(event), self._values
        if kind is yaml.AliasEvent:
            return self._repeat(event)
        if depth > _MAX_DEPTH:
            _refuse(event, f"nested more than {_MAX_DEPTH} levels deep")
        if event.tag and event.tag != "!" and not event.tag.startswith("tag:yaml.org,2002:"):
            _refuse(event, f"the tag {event.tag} is not supported")
        self._values += 1
        if kind is yaml.ScalarEvent:
            value = _scalar(event)
        elif kind is yaml.SequenceStartEvent:
            value = [self.build(item, depth + 1) for item in self._until(yaml.SequenceEndEvent)]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - values_before
        return value

    def _until(self, end: type) -> Iterator[Any]:
        while type(event := next(self._events)) is not end:
            yield event

    def _mapping(self, depth: int) -> dict[str, Any]:
        pairs: list[tuple[str, Any]] = []
        merged: dict[str, Any] = {}
        for key in self._until(yaml.MappingEndEvent):
            if type(key) is not yaml.ScalarEvent:
                _refuse(key, "a key must be text, so put this one in quotes")
            value = self.build(next(self._events), depth)
            if key.value != "<<" or key.style:
                pairs.append((key.value, value))
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    _refuse(key, "<< can only merge mappings")
                merged = source | merged
        mapping = self._make_object(pairs)
        for name, value in merged.items():
            mapping.setdefault(name, value)
        return mapping

    def _repeat(self, alias: Any) -> Any:
        if alias.anchor not in self._anchors:
            _refuse(alias, f"*{alias.anchor} names no anchor that ends before it")
        value, size = self._anchors[alias.anchor]
        self._values += size
        self._repeated_values += size
        if self._repeated_values > _MAX_REPEATED_VALUES:
            _refuse(alias, f"aliases repeat more than {_MAX_REPEATED_VALUES:,} values")
        return value


def _scalar(event: Any) -> Any:
    text = event.value
    is_text = event.tag.endswith(("!", ":str")) if event.tag else event.style
    if is_text:
        return text
    if text in _WORDS:
        return _WORDS[text]
    if not (number := _NUMBER.fullmatch(text)):
        return text
    if number["prefixed"]:
        return int(text, 0)
    return int(text) if number["decimal"] else float(text)


def _refuse(event: Any, problem: str) -> NoReturn:
    raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
