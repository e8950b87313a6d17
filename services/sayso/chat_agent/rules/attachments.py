"""A conversation's files: their names, which a model is shown, and which a call may upload."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from sayso.contracts.attachments import FILE_BYTES, FILES_PER_MESSAGE, PDF, Attachment
from sayso.contracts.base import JsonObject
from sayso.contracts.manifest import Tool
from sayso.runtime.json_tree import quoted

# One request holds the whole history, and these are the least that any vendor takes in one.
_SHOWN_FILES = 20
_SHOWN_PDFS = 5
_SHOWN_BYTES = FILES_PER_MESSAGE * FILE_BYTES


def received(
    files: Iterable[Attachment], earlier: Iterable[Attachment], budget: int
) -> tuple[Attachment, ...]:
    """A message's files, each with a name of its own. They may take half of the context budget."""
    taken, room = {file.name for file in earlier}, budget // 2
    accepted = []
    for file in files:
        name, too_long = _unused(file.name, taken), file.tokens > room
        taken.add(name)
        room -= 0 if too_long else file.tokens
        accepted.append(file.model_copy(update={"name": name, "too_long": too_long}))
    return tuple(accepted)


def _unused(name: str, taken: set[str]) -> str:
    """Browsers call every pasted screenshot `image.png`."""
    suffix = PurePosixPath(name).suffix
    numbered = (f"{name.removesuffix(suffix)} ({number}){suffix}" for number in count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name


def to_show(files: Sequence[Attachment]) -> list[Attachment]:
    """The latest files that fit in one request. Of the others a model gets only the names."""
    shown: list[Attachment] = []
    for file in reversed(files):
        together = [*shown, file]
        if (
            not file.too_long
            and len(together) <= _SHOWN_FILES
            and sum(each.media_type == PDF for each in together) <= _SHOWN_PDFS
            and sum(each.size for each in together) <= _SHOWN_BYTES
        ):
            shown.append(file)
    return shown


def named_in(arguments: JsonObject, tool: Tool) -> list[str]:
    """The values of the arguments that the tool's schema marks with `x-file`."""
    return list(dict.fromkeys(_names(arguments, tool.arguments)))


def _names(value: Any, schema: Any) -> Iterator[str]:
    if not isinstance(schema, dict):
        return
    if isinstance(value, str) and schema.get("x-file") is True:
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _names(item, schema.get("items"))
    elif isinstance(value, dict):
        for name, field in value.items():
            yield from _names(field, schema.get("properties", {}).get(name))


def no_such_file(name: str, files: Sequence[Attachment]) -> str:
    known = ", ".join(quoted(file.name) for file in files[-_SHOWN_FILES:])
    advice = f"The attached files are {known}." if files else "The user must attach one first."
    return f"No attached file is named {quoted(name)}. {advice}"
