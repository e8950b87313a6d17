"""Reads a JSON or YAML file as JSON values."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from sayso.contracts.base import SaysoError
from sayso.manifest.yaml_format import MAX_DEPTH, parse_yaml
from sayso.runtime.files import read_text
from sayso.runtime.json_tree import Place, descend

MAX_MEGABYTES = 100

_MISTAKES = {
    r"```": "this is a Markdown code fence",
    r"\xa0": "this is a no-break space",
    r"<<<<<<<": "this is an unresolved merge conflict",
}
_YAML_MISTAKES = {rf"(^ *|[:-])(?:{mistake})": cause for mistake, cause in _MISTAKES.items()} | {
    r"^ *\t": "it is indented with a tab"
}
_JSON_MISTAKES = _MISTAKES | {
    r"//|/\*|#": "JSON has no comments",
    r"[\]}]|,\s*[\]}]": "a value is missing, or a comma is left over",
    r"['‘’“”]": 'JSON needs straight double quotes (")',
}


@dataclass(frozen=True)
class Document:
    root: Any
    duplicate_keys: list[Place]


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in {".yaml", ".yml"}


def read_document(path: Path) -> Document:
    if path.is_file() and path.stat().st_size > MAX_MEGABYTES * 1_000_000:
        raise SaysoError(f"{path}: larger than {MAX_MEGABYTES} MB.")
    text = read_text(path)
    if not text.strip():
        raise SaysoError(f"{path}: the file is empty.")
    try:
        return _parse(text, as_json=not is_yaml(path) and _is_json(path, text))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise SaysoError(f"{path}: {place}: not valid JSON: {_json_cause(error)}.") from None
    except MarkedYAMLError as error:
        raise SaysoError(f"{path}: {_yaml_cause(error, text)}.") from None
    except (YAMLError, ValueError, LookupError, OverflowError) as error:
        # The last three come from a value that does not fit its tag or escape, as in `!!bool 1`.
        raise SaysoError(f"{path}: not JSON or YAML: {' '.join(str(error).split())}.") from None
    except RecursionError:
        raise SaysoError(f"{path}: nested too deeply.") from None


def _is_json(path: Path, text: str) -> bool:
    return path.suffix.lower() == ".json" or text.lstrip().startswith("{")


def _parse(text: str, *, as_json: bool) -> Document:
    repeats: dict[int, tuple[object, list[str]]] = {}

    def make_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        made = dict(pairs)
        if len(made) < len(pairs):
            counts = Counter(key for key, _ in pairs)
            # The object is kept too, because Python would reuse its id if it were freed.
            repeats[id(made)] = made, [key for key in made if counts[key] > 1]
        return made

    root = (
        json.loads(text, object_pairs_hook=make_object)
        if as_json
        else parse_yaml(text, make_object)
    )
    places = [
        (*place, key)
        for place, value in (descend(root) if repeats else ())
        if id(value) in repeats
        for key in repeats[id(value)][1]
    ]
    return Document(root, places)


def _json_cause(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos :]
    causes = (cause for start, cause in _JSON_MISTAKES.items() if re.match(start, rest))
    return next(causes, error.msg[0].lower() + error.msg[1:].removesuffix(" at"))


def _yaml_cause(error: MarkedYAMLError, text: str) -> str:
    if not (mark := error.problem_mark):
        return f"not valid YAML: {error.problem}"
    if isinstance(error, MaxDepthExceededError):
        error.problem = f"nested more than {MAX_DEPTH} levels deep"
    lines = text.split("\n")
    # The parser often notices a mistake only on the next line, so the one before is searched too.
    for number in (mark.line, mark.line - 1):
        for mistake, cause in _YAML_MISTAKES.items():
            if 0 <= number < len(lines) and (found := re.search(mistake, lines[number])):
                return f"line {number + 1}, column {found.end()}: not valid YAML: {cause}"
    return f"line {mark.line + 1}, column {mark.column + 1}: not valid YAML: {error.problem}"
