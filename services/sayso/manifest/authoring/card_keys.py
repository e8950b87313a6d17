"""Gives tools their inferred `title`, `preview`, `lookups`, `undo` and `links`, and keeps edits.

All but `links` are part of a tool's fingerprint, so a tool that exists gets them only on request.
"""

from collections.abc import Collection, Sequence
from typing import Any

from sayso.contracts.manifest import Tool
from sayso.manifest.authoring.inference.cards import Card, inferred_cards
from sayso.manifest.authoring.openapi.document import Api
from sayso.manifest.card_faults import CARD_KEYS, Tools, card_faults
from sayso.manifest.loading import TOOL_BYTES
from sayso.runtime.json_tree import Place, compact, size_in_bytes, spelled

_KEYS = (*CARD_KEYS, "links")


def with_card_keys(
    tools: Sequence[Tool], api: Api, *, keep: Collection[str] = ()
) -> tuple[list[Tool], list[str]]:
    """The tools, and what their author should know. Those named in `keep` gain no new key."""
    by_name = {tool.name: tool for tool in tools}
    cards = inferred_cards(tools, api)
    finished, notes, lacking = [], [], []
    for written in tools:
        tool = written
        # One at a time, because `restore` may be left without fields by an earlier removal.
        while fault := next(card_faults(tool, by_name), None):
            tool, note = _without(tool, *fault)
            notes.append(note)
        card = cards.get(tool.name, {})
        allowed = written.model_fields_set if tool.name in keep else _KEYS
        finished.append(tool := _with_missing(tool, card, allowed, by_name))
        if tool.name in keep and _with_missing(tool, card, _KEYS, by_name) is not tool:
            lacking.append(tool.name)
    if lacking:
        notes.append(
            f"--infer-missing would give {len(lacking)} of the tools, such as {lacking[0]}, a "
            "title, a preview, lookups, an undo or links. All but links end their waiting cards "
            'and "always allow".'
        )
    return finished, notes


def switched_off(tool: Tool) -> Card:
    """The keys that are written as empty, such as `undo: null`, so that no import fills them."""
    written = (key for key in _KEYS if key in tool.model_fields_set)
    return {key: getattr(tool, key) for key in written if not getattr(tool, key)}


def _with_missing(tool: Tool, card: Card, allowed: Collection[str], tools: Tools) -> Tool:
    """Adds each key that fits the rest. A removal does not if the projection drops its id."""
    room = TOOL_BYTES - size_in_bytes([tool.model_dump(), tool.http and tool.http.model_dump()])
    for key, value in card.items():
        # `restore` was judged with the inferred preview, and may be untrue with another.
        is_unjudged = (key, value) == ("undo", "restore") and tool.preview != card["preview"]
        if key in allowed and key not in tool.model_fields_set and not is_unjudged:
            extended = tool.model_copy(update={key: value})
            size = size_in_bytes(extended.model_dump(include={key}))
            if size <= room and not any(card_faults(extended, tools)):
                tool, room = extended, room - size
    return tool


def _without(tool: Tool, place: Place, cause: str) -> tuple[Tool, str]:
    """Removes the one field or lookup that is at fault, or else the whole key. The note has it."""
    written = tool.model_dump(exclude_unset=True) | switched_off(tool) | {"http": tool.http}
    depth = 3 if place[:2] == ("preview", "fields") else 2 if place[0] == "lookups" else 1
    *outer, last = map(str, place[:depth])
    holder: Any = written
    for key in outer:
        holder = holder[key]
    was = compact(holder.pop(last))
    if outer == ["lookups"] and not holder:
        del written["lookups"]  # Left empty, it would read as switched off.
    note = f"{tool.name}: {spelled(place)} {cause} Removed {spelled(place[:depth])}: {was}"
    return Tool.model_validate(written), note
