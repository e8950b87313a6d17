"""Reads and writes JSON values as YAML 1.2, the version that OpenAPI prescribes.

ruamel.yaml's optional C parser is not used: it follows YAML 1.1, and refuses `[https://a.test]`.
"""

import re
from collections import Counter
from collections.abc import Callable
from io import StringIO
from itertools import chain
from typing import Any, NoReturn

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.reader import Reader
from ruamel.yaml.representer import SafeRepresenter

MakeObject = Callable[[list[tuple[str, Any]]], dict[str, Any]]
"""Is given all the pairs of a mapping, so that it can see a repeated key."""

MAX_DEPTH = 200
_MAX_REPEATED = {"values": 2_000_000, "bytes": 20_000_000}
_TAG = "tag:yaml.org,2002:"
_NOT_INDENTATION = re.compile(r"(?m)(?<=[^\s\\])[ \t]+|^[ \t]+(?=\r?$)")
_NOT_TEXT = re.compile(
    r"null|Null|NULL|~||true|True|TRUE|false|False|FALSE"
    r"|0x[0-9a-fA-F]+|0o[0-7]+|[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
)
"""The library alone would go beyond the standard, and convert `2026_01` and `2026-01-31` too."""


def parse_yaml(text: str, make_object: MakeObject) -> Any:
    """Follows 1.2 even if the file declares another version."""
    text = re.sub(r"(?m)^%YAML 1\.\d\b", "%YAML 1.2", text)
    yaml: Any = YAML(typ="safe", pure=True)
    yaml.Reader, yaml.max_depth, yaml.composer.warn_double_anchors = _Reader, MAX_DEPTH + 1, False
    yaml.reader.untabbed = _NOT_INDENTATION.sub(lambda gap: " " * len(gap[0]), f"{text}\0")
    documents = [node for node in yaml.compose_all(text) if node.tag != f"{_TAG}null"]
    if len(documents) > 1:
        _refuse(documents[1], "a second document starts here, and a file may hold only one")
    for root in documents:
        _measure(root, {}, Counter())
        return _value(root, yaml, make_object)
    return None


class _Reader(Reader):
    """YAML allows a tab between words. The library does not, so it is shown a space instead."""

    untabbed: str

    def peek(self, index: int = 0) -> str:
        return self.untabbed[self.index + index]


def _measure(node: Node, anchors: dict[Node, Counter[str]], repeated: Counter[str]) -> Counter[str]:
    """A node's size with its aliases written out. Refuses a file that they would make huge."""
    if node in anchors:
        if not anchors[node]:
            _refuse(node, f"*{node.anchor} names no anchor that ends before it")
        repeated.update(anchors[node])
        for unit, limit in _MAX_REPEATED.items():
            if repeated[unit] > limit:
                _refuse(node, f"aliases repeat more than {limit:,} {unit}")
        return anchors[node]
    size = anchors.setdefault(node, Counter()) if node.anchor else Counter()
    if isinstance(node, ScalarNode):
        size.update(values=1, bytes=len(node.value.encode(errors="surrogatepass")))
    else:
        children = chain(*node.value) if isinstance(node, MappingNode) else node.value
        size.update(sum([_measure(c, anchors, repeated) for c in children], Counter(values=1)))
    return size


def _value(node: Node, yaml: YAML, make_object: MakeObject) -> Any:
    """Makes only what JSON has, so a key such as `200` stays text."""
    if not (tag := str(node.tag)).startswith(_TAG):
        _refuse(node, f"the tag {tag} is not supported")
    if isinstance(node, ScalarNode):
        if tag.endswith(("null", "bool", "int", "float")) and _NOT_TEXT.fullmatch(node.value):
            return yaml.constructor.construct_object(node)
        return node.value
    if not isinstance(node, MappingNode):
        return [_value(item, yaml, make_object) for item in node.value]
    pairs, merged = [], dict[str, Any]()
    for key, child in node.value:
        if not isinstance(key, ScalarNode):
            _refuse(key, "a key must be text, so put this one in quotes")
        value = _value(child, yaml, make_object)
        if key.tag != f"{_TAG}merge":
            pairs.append((key.value, value))
            continue
        for source in value if isinstance(value, list) else [value]:
            if not isinstance(source, dict):
                _refuse(key, "<< can only merge mappings")
            merged = source | merged
    mapping = make_object(pairs)
    mapping |= {name: value for name, value in merged.items() if name not in mapping}
    return mapping


def _refuse(node: Node, problem: str) -> NoReturn:
    raise MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


def write_yaml(value: Any) -> str:
    """Many tools still follow YAML 1.1, so what is written reads the same by either version."""
    yaml: Any = YAML(typ="safe", pure=True)
    yaml.Representer, yaml.version, yaml.width = _Representer, (1, 1), 1_000_000
    yaml.default_flow_style = yaml.sort_base_mapping_type_on_output = False
    yaml.dump(value, text := StringIO())
    return text.getvalue().removeprefix("%YAML 1.1\n---\n")


class _Representer(SafeRepresenter):
    """Adds quotes where only 1.2 needs them, as around `09`, and where U+0085 would be lost."""

    def represent_scalar(self, tag: Any, value: Any, style: Any = None, anchor: Any = None) -> Any:
        needs_quotes = tag == f"{_TAG}str" and (_NOT_TEXT.fullmatch(value) or "\x85" in value)
        return super().represent_scalar(tag, value, '"' if needs_quotes else style, anchor)
