"""Names that Bedrock accepts, for tools and arguments."""

import re
import unicodedata
from collections.abc import Container, Sequence

from sayso.contracts.base import digest
from sayso.manifest.authoring.openapi.document import Operation
from sayso.manifest.operations import PLACEHOLDER

_LONGEST = 64
_TOOL_NAME = re.compile(r"(?!__proto__\Z)[a-zA-Z0-9_-]{1,64}")


def tool_names(operations: Sequence[Operation]) -> list[str]:
    """An operation id that is a legal name is kept. Other names are made so as not to clash."""
    legal = {operation.id for operation in operations if _TOOL_NAME.fullmatch(operation.id)}
    taken, names = set(legal), []
    for operation in operations:
        if operation.id in legal:
            legal.remove(name := operation.id)
        else:
            from_path = operation.method.lower() + PLACEHOLDER.sub(r" by \1", operation.path)
            name = unused(camel_case(operation.id) or camel_case(from_path), taken)
        taken.add(name)
        names.append(name)
    return names


def camel_case(text: str) -> str:
    """As SDK generators name functions: `issues/list-for-repo` is `issuesListForRepo`."""
    unaccented = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    words = re.findall(r"[A-Za-z0-9]+", unaccented)
    return "".join(words[:1] + [word[0].upper() + word[1:] for word in words[1:]])


def unused(wanted: str, taken: Container[str]) -> str:
    name, number = _shortened(wanted), 1
    while name in taken:
        number += 1
        name = _shortened(f"{wanted}_{number}")
    return name


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST else f"{name[: _LONGEST - 7]}_{digest(name)[:6]}"
