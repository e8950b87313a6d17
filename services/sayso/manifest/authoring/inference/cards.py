"""Infers all five keys for the tools of a manifest."""

from collections.abc import Sequence

from sayso.contracts.manifest import Tool
from sayso.manifest.authoring.inference.endpoints import Endpoint, Endpoints
from sayso.manifest.authoring.inference.id_lookups import lookups_of
from sayso.manifest.authoring.inference.links import links_of
from sayso.manifest.authoring.inference.previews import preview_of
from sayso.manifest.authoring.inference.titles import title_of
from sayso.manifest.authoring.inference.undo import undo_of
from sayso.manifest.authoring.openapi.document import Api

Card = dict[str, object]
"""Some of a tool's `title`, `preview`, `lookups`, `undo` and `links`."""


def inferred_cards(tools: Sequence[Tool], api: Api) -> dict[str, Card]:
    """By the tool's name. They name no tool but these, and ignore the keys that a tool has now."""
    endpoints = Endpoints(tools, api)
    return {name: _card(endpoint, endpoints) for name, endpoint in endpoints.by_name.items()}


def _card(endpoint: Endpoint, endpoints: Endpoints) -> Card:
    preview = preview_of(endpoint, endpoints)
    card = {
        "title": title_of(endpoint),
        "preview": preview,
        "lookups": lookups_of(endpoint, endpoints, preview),
        "undo": undo_of(endpoint, endpoints, preview),
        "links": links_of(endpoint),
    }
    return {key: value for key, value in card.items() if value}
