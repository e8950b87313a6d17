"""A request as a script sees it, whichever vendor's format it came in."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from sayso.runtime.json_tree import descend

Json = dict[str, Any]

_ADDED_BY_SAYSO = re.compile(
    r"<(facts|tools|attachment|page_context|note|past_result)>([^<]*)</\1>"
)
_SEARCH = re.compile(
    r'\{"status":"ok","body":\{"tools":\{"[\w-]+":".* \[(read|write|destructive)] '
)


class Refusal(Exception):
    """The real service would refuse this request, in about these words. A script may raise it.

    `code` is the vendor's name for the error, where its status does not imply one.
    """

    def __init__(self, message: str, status: int = 400, code: str | None = None) -> None:
        super().__init__(message)
        self.status, self.code = status, code


def require(condition: object, message: str) -> None:
    if not condition:
        raise Refusal(message)


@dataclass(frozen=True)
class Result:
    """The result of a call, with the call that it answers. A `sayso_call` is unwrapped."""

    name: str
    arguments: dict[str, Any]
    text: str

    def __post_init__(self) -> None:
        if self.name == "sayso_call" and isinstance(self.arguments.get("tool"), str):
            object.__setattr__(self, "name", self.arguments["tool"])
            object.__setattr__(self, "arguments", self.arguments.get("arguments", {}))

    @cached_property
    def json(self) -> Any:
        """`text`, parsed. None if it is not JSON."""
        try:
            return json.loads(self.text)
        except ValueError:
            return None

    @property
    def status(self) -> str | None:
        """How Sayso says that the call ended: `ok`, `error`, `declined` and so on."""
        return self.json.get("status") if isinstance(self.json, dict) else None

    @property
    def body(self) -> Any:
        return self.json.get("body") if isinstance(self.json, dict) else None


@dataclass(frozen=True)
class Request:
    system: str
    tools: Sequence[str]
    """The names of the tools on offer."""
    user_texts: Sequence[Sequence[str]]
    """The text parts of each user message, oldest first."""
    results: Sequence[Result]
    """The results in the last message."""
    body: dict[str, Any]
    """The whole request, in the vendor's format."""

    @property
    def text(self) -> str:
        """What the user wrote last, without the facts, page context and notes that Sayso adds."""
        return _own_words(self._last_written)

    @property
    def starts_turn(self) -> bool:
        """The last message holds new words of the user's, not results alone."""
        return bool(_own_words(self.user_texts[-1]))

    @property
    def context(self) -> dict[str, Any]:
        """The page on which the user wrote `text`."""
        return self._with_text("page_context")

    @property
    def facts(self) -> dict[str, Any]:
        """What came with `text`: `now`, `weekday`, `time_zone`, `locale`, `user_name`, `limits`."""
        return self._with_text("facts")

    @property
    def files(self) -> list[dict[str, Any]]:
        """Those that came with `text`: `name`, `type`, `bytes`, and for a text file its `text`.

        One that the model is not shown has a `note`. The bytes of the others are in `body`.
        """
        return [json.loads(each) for each in _tagged("attachment", self._last_written)]

    @property
    def found(self) -> dict[str, str]:
        """With `search`, the tools that came with a message or from a search, each as described."""
        given = [json.loads(each) for texts in self.user_texts for each in _tagged("tools", texts)]
        # Vendors keep earlier results in different places, but always as one string.
        texts = (value for _, value in descend(self.body) if isinstance(value, str))
        searches = (json.loads(text)["body"]["tools"] for text in texts if _SEARCH.match(text))
        found: dict[str, str] = {}
        for tools in (*given, *searches):
            found |= {name: max(text, found.get(name, ""), key=len) for name, text in tools.items()}
        return found

    @property
    def notes(self) -> list[str]:
        """Sayso's own remarks in the last message."""
        return _tagged("note", self.user_texts[-1])

    @property
    def _last_written(self) -> Sequence[str]:
        """The parts of the latest message that holds words of the user's."""
        return next(filter(_own_words, reversed(self.user_texts)), ())

    def _with_text(self, tag: str) -> dict[str, Any]:
        found = _tagged(tag, self._last_written)
        return dict(json.loads(found[-1])) if found else {}


def unjoined(text: str) -> list[str]:
    """The parts of a message that was sent as one string."""
    cuts = [0, *(at for match in _ADDED_BY_SAYSO.finditer(text) for at in match.span()), len(text)]
    return [part for start, end in pairwise(cuts) if (part := text[start:end].strip())]


def _own_words(texts: Sequence[str]) -> str:
    return next((text for text in reversed(texts) if not _ADDED_BY_SAYSO.fullmatch(text)), "")


def _tagged(tag: str, texts: Sequence[str]) -> list[str]:
    matches = map(_ADDED_BY_SAYSO.fullmatch, texts)
    return [match[2] for match in matches if match and match[1] == tag]
