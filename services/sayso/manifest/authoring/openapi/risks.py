"""Judges an operation's risk: by its method, unless its own words say that it does more."""

import re

from sayso.contracts.manifest import Risk
from sayso.manifest.authoring.openapi.document import RISK_OF_METHOD, Operation

_DESTROYS = re.compile(r"(delete|remove|destroy|purge|erase|wipe|revoke)s?")
_WRITES = re.compile(r"(create|add|send|cancel|approve|reject|enable|disable|reset)s?|logout")
_GIVES_A_SECRET = re.compile(r"(token|secret|password|credentials)/?$", re.IGNORECASE)


def risk_of(operation: Operation) -> Risk:
    """Words only ever raise a risk, because a read may run without a click."""
    usual, verb = RISK_OF_METHOD[operation.method], _verb(operation)
    if _DESTROYS.fullmatch(verb):
        return "destructive"
    needs_a_click = _WRITES.fullmatch(verb) or _GIVES_A_SECRET.search(operation.path)
    return "write" if usual == "read" and needs_a_click else usual


def _verb(operation: Operation) -> str:
    """The first word of the summary, or else of the id, or else of the path's last segment."""
    text = operation.fields.get("summary") or operation.id or operation.path.rsplit("/", 1)[-1]
    word = re.match(r"\s*([A-Z]?[a-z]+)", str(text))
    return word[1].lower() if word else ""
